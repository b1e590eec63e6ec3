// The kernel under Jupyter's own clients.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { NOTEBOOKS, cellsOf } from '../support/notebooks.js';

test('jupyter_kernel_test', (t) => {
  const { status, stderr } = spawnSync('python3', ['test/kernel/conformance.py'], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /skipped/);
  t.diagnostic(stderr.trim().split('\n').at(-1));
});

for (const notebook of NOTEBOOKS) {
  test(notebook, (t) => {
    assert.deepEqual(
      cellsOf(notebook).flatMap(({ outputs = [] }) => outputs),
      [],
      'outputs are stored',
    );
    const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const output = join(folder, 'executed.ipynb');
    const { status, stderr } = spawnSync('jupyter', ['execute', notebook, '--output', output], { encoding: 'utf8' });
    assert.equal(status, 0, stderr);
    const cells = JSON.parse(readFileSync(output, 'utf8')).cells.filter(({ cell_type }) => cell_type === 'code');
    assert.ok(cells.every(({ execution_count }) => execution_count > 0));
    const outputs = cells.flatMap((cell) => cell.outputs);
    assert.ok(outputs.length > 0);
    assert.deepEqual(
      outputs.filter(({ name, output_type }) => name === 'stderr' || output_type === 'error'),
      [],
    );
  });
}

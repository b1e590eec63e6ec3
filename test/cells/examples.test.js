// Every example in the library's help runs as a cell.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/cells.js';
import { SPARSE_EXAMPLE, examplesIn } from '../support/examples.js';

const examples = examplesIn('kernel/cp');

test('the examples in TSDoc', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
  t.after(() => rmSync(folder, { recursive: true }));
  t.mock.method(console, 'log', () => {});
  process.chdir(folder);
  writeFileSync('samples.bin', Buffer.alloc(48));
  writeFileSync('prices.csv', 'low;high\n1,5;2,5\n');
  await run("cp.savez('points.npz', { x: cp.ones(2), y: cp.ones(2) })");
  const failures = [];
  for (const example of examples)
    await run(...(/^a\b/.test(example) ? [SPARSE_EXAMPLE] : []), example).catch((error) =>
      failures.push(`${example}: ${error}`),
    );
  assert.ok(examples.length > 300);
  assert.deepEqual(failures, []);
});

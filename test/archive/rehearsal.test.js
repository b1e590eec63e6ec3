// Unpacks the GPU archive elsewhere, and runs it against the stand-in.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { filesIn } from '../../scripts/dev/files.js';
import { standinEnvironment } from '../../scripts/dev/standin-env.js';

const folder = mkdtempSync(join(tmpdir(), 'cupola archive '));
after(() => rmSync(folder, { recursive: true }));
before(() => {
  execFileSync(process.execPath, ['scripts/dev/gpu-bundle.js']);
  execFileSync('tar', ['-xf', 'build/gpu-check.tar.xz', '-C', folder]);
});

function rehearse(mode, settings) {
  const env = { ...process.env, ...standinEnvironment(), ...settings };
  const { status } = spawnSync(join(folder, 'gpu-check/run.sh'), [mode, 'out'], { cwd: folder, env });
  return { status, report: readFileSync(join(folder, 'out/report.md'), 'utf8') };
}

test('the suite passes, smoke tests first', () => {
  const { status, report } = rehearse('tests', {
    CUPOLA_CHECK_ONLY: '^(fusion|matmul|plots|printing|reductions)',
  });
  assert.equal(status, 0, report);
  assert.match(report, /stand-in[^]*PASS smoke[^]*PASS fusion/);
  assert.match(report, /SKIP the stand-in runs too few threads/);
});

test("it has every file that the suite's files import, and the licences", () => {
  const reached = new Set(filesIn('test/cp', /\.js$/).map((file) => join(folder, 'gpu-check', file)));
  for (const file of reached) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:import|export|}) .*from '(?!node:)(.+)';$/gm)) {
      const path = createRequire(file).resolve(name);
      if (name.startsWith('.')) reached.add(path);
    }
  }
  assert.ok(reached.has(join(folder, 'gpu-check/dist/cells/evaluate.js')));
  assert.ok(readdirSync(join(folder, 'gpu-check/kernel/python')).includes('start.py'));
  assert.match(readFileSync(join(folder, 'gpu-check/NOTICES.md'), 'utf8'), /Max-Planck-Society/);
  assert.deepEqual(readdirSync(join(folder, 'gpu-check/licences')).sort(), ['node', 'openblas']);
});

test('it goes on past a failure', () => {
  writeFileSync(join(folder, 'gpu-check/test/cp/a-failing.test.js'), 'process.abort()');
  const { status, report } = rehearse('tests', { CUPOLA_CHECK_ONLY: '^(a-failing|matmul)' });
  assert.equal(status, 1);
  assert.match(report, /FAIL \(SIGABRT\) a-failing/);
  assert.match(report, /PASS matmul/);
});

test('the benchmarks say what they skip', () => {
  const { status, report } = rehearse('bench', {});
  assert.equal(status, 0, report);
  assert.match(report, /stand-in.*skipped, because cupy is not installed/);
});

test("the GPU's benchmarks run, and every result equals that of NumPy in CuPy's place", () => {
  const { status, report } = rehearse('bench', {
    CUPOLA_CHECK_BENCH: '--size 1000 --rounds 1',
    CUPOLA_DEBUG_POOL: '0',
    PYTHONPATH: resolve('test/archive/peer'),
    PYTHONDONTWRITEBYTECODE: '1',
  });
  assert.equal(status, 0, report);
  assert.doesNotMatch(report, /skipped/);
  const [{ hardware, tables }] = JSON.parse(readFileSync(join(folder, 'out/bench.json'), 'utf8'));
  assert.match(hardware, /stand-in/);
  assert.equal(tables.length, 5);
  for (const { name, ratio } of tables.flatMap(({ rows }) => rows)) assert.ok(ratio > 0, name);
});

// Every example in the library's help runs as a cell, and gives the outputs that it shows.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/cells.js';
import { SPARSE_EXAMPLE, examplesIn } from '../support/examples.js';
import { wrongOutputs } from '../support/shown-outputs.js';

/** Outside the array library an example may need a front end, so it runs here only if it has a comment to check. */
const examples = new Set([...examplesIn('kernel/cp'), ...examplesIn('kernel').filter((text) => /\/[/*]/.test(text))]);

const runCell = (code) => run(code);

test('the examples in TSDoc', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
  t.after(() => rmSync(folder, { recursive: true }));
  process.chdir(folder);
  writeFileSync('samples.bin', Buffer.alloc(48));
  writeFileSync('prices.csv', 'low;high\n1,5;2,5\n');
  await run("cp.savez('points.npz', { x: cp.ones(2), y: cp.ones(2) })");
  const failures = [];
  for (const example of examples) {
    if (/^a\b/.test(example)) await run(SPARSE_EXAMPLE);
    failures.push(...(await wrongOutputs(example, runCell).catch((error) => [`${example}: ${error}`])));
  }
  assert.ok(examples.size > 300);
  assert.deepEqual(failures, []);
});

test('a shown output passes if it is right, and fails if it is wrong, wherever it stands', async () => {
  for (const [example, right, wrong] of [
    ['print(cp.arange(3).sum()); // #', '3', '4'],
    ['cp.arange(3.0) // #', '[0. 1. 2.]', '[0 1 2]'],
    ['cp.arange(3).sum(); /* # */', '3', '4'],
    ['print(cp.eye(2));\n// [[1. 0.]\n//  #\n// A remark.\nprint(1);', '[0. 1.]]', '[1. 1.]]'],
    ['for (const i of [1, 2]) {\n  print(i); // #\n}', '1 2', '1'],
    ['if (cp.ones(1).any()) print(await 2); // #', '2', 'Two.'],
    ["print('// no comment');\n// #", '// no comment', 'A remark with no code below it.'],
  ]) {
    assert.deepEqual(await wrongOutputs(example.replace('#', right), runCell), []);
    assert.equal((await wrongOutputs(example.replace('#', wrong), runCell)).length, 1, example);
  }
});

test('a comment that nothing could check fails, unless it is a remark', async () => {
  for (const example of [
    'const zeros = cp.zeros(3); // shape (3,)',
    'cp.zeros([\n  3, // rows\n]);',
    '// 3\ncp.arange(3).sum();',
    'if (false) print(1); // 1',
  ])
    assert.match((await wrongOutputs(example, runCell)).join(), /is no statement's output/, example);
  assert.deepEqual(await wrongOutputs('// A remark, which may\n// take two lines.\nprint(1);', runCell), []);
});

// Every example in the library's help runs as a cell.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesIn } from '../../scripts/files.js';
import { run } from '../support/cells.js';

const sources = filesIn('kernel/cp', /\.ts$/).map((file) => readFileSync(file, 'utf8'));
const examples = sources.flatMap((source) =>
  [...source.matchAll(/@example\s([^]*?)\*\//g)].map(([, text]) => text.replace(/^\s*\* ?/gm, '').trim()),
);

test('the examples in TSDoc', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
  t.after(() => rmSync(folder, { recursive: true }));
  t.mock.method(console, 'log', () => {});
  process.chdir(folder);
  writeFileSync('samples.bin', Buffer.alloc(48));
  writeFileSync('prices.csv', 'low;high\n1,5;2,5\n');
  await run("cp.savez('points.npz', { x: cp.ones(2), y: cp.ones(2) })");
  const failures = [];
  // The examples of a sparse matrix's methods call it `a`.
  const sparse = 'const a = cupyx.scipy.sparse.csr_matrix(cp.eye(3))';
  for (const example of examples)
    await run(...(/^a\b/.test(example) ? [sparse] : []), example).catch((error) =>
      failures.push(`${example}: ${error}`),
    );
  assert.ok(examples.length > 300);
  assert.deepEqual(failures, []);
});

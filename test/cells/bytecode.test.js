// TypeScript's bytecode in the cache folder, and the short way for cells that have no types.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { compileCell } from '../../dist/cells/compiler/index.js';
import { ts } from '../../dist/cells/compiler/typescript.js';
import { context } from '../../dist/cells/evaluate.js';
import { installTraceMapping } from '../../dist/cells/traces.js';
import { run } from '../support/cells.js';
import { scratchFolder } from '../support/scratch.js';

const folder = scratchFolder()();

async function compileWith(cache) {
  const script = `const { compileModule } = await import('${new URL('../../dist/cells/compiler/index.js', import.meta.url)}');
    console.log(compileModule('export const a: number = 1', { name: 'a.ts', self: './a.ts', library: { functions: new Set(), fusingMethods: new Set() }, options: {} }).text)`;
  const env = { ...process.env, CUPOLA_CACHE_DIR: cache };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { env });
  assert.match(stdout, /export const a = 1;/);
}

test('the entry is shared by processes that race, used, and replaced when corrupt', async () => {
  await Promise.all([compileWith(folder), compileWith(folder)]);
  const [name, ...others] = readdirSync(join(folder, 'bytecode'));
  assert.deepEqual(others, []);
  const entry = join(folder, 'bytecode', name);
  const { ino } = statSync(entry);
  await compileWith(folder);
  assert.equal(statSync(entry).ino, ino);

  const corrupt = readFileSync(entry).fill(7, 1000, 100_000);
  writeFileSync(entry, corrupt);
  await compileWith(folder);
  assert.ok(!readFileSync(entry).equals(corrupt));
});

test('a cache that cannot be made is done without', async () => {
  writeFileSync(join(folder, 'file'), '');
  await compileWith(join(folder, 'file'));
});

test('the translator of kernels, or any other importer, gets the TypeScript that is loaded already', async () => {
  assert.ok(createRequire(import.meta.url)('typescript') === ts);
  assert.ok((await import('typescript')).default === ts);
});

test('a cell with no types compiles to the same text as one with, so that one source map serves both', () => {
  const cell = `/* a */ for (const [k, v = 1] of Object.entries({ a: 1_000n, 'é': /x/u })) { // b
      if (k?.length ?? v) print(\`\${k}\\n\`, await import('node:fs'), 0x10, .5e1); else continue }
    label: while (a[1, 2] < 3) try { a **= 2 } catch { break label }`;
  // The two sources differ by a character, and so do the copy and the hashes that the text has of its source.
  const textOf = (source) =>
    compileCell('In[1]', source, context)
      .text.replace(/^.*keepSource.*$/m, '')
      .replaceAll(/[\da-f]{8,12}(?=[_" ])/g, '');
  assert.equal(textOf(`${cell}; a`), textOf(`${cell}; a!`));
});

test('a cell of simple statements, which is not printed again, keeps its places in a trace', async () => {
  installTraceMapping();
  const frameOf = (cell) => run(cell).then(assert.fail, ({ stack }) => /In\[\d+\](:\d+:\d+)/.exec(stack)[1]);
  assert.equal(await frameOf('const a = np.ones(2) // one\nlet b = 2, c = a\n  * b + np.ones(3); c'), ':3:7');
  assert.equal(await frameOf('var q = `\n`\n\nq.trim(); q.absent()'), ':4:13');
});

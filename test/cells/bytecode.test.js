// TypeScript's bytecode in the cache folder, and the short way for cells that have no types.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { compileCell } from '../../dist/cells/compiler/index.js';
import { context } from '../../dist/cells/evaluate.js';

const folder = mkdtempSync(join(tmpdir(), 'cupola-bytecode-'));
after(() => rmSync(folder, { recursive: true }));

async function compileWith(cache) {
  const script = `const { compileModule } = await import('${new URL('../../dist/cells/compiler/index.js', import.meta.url)}');
    console.log(compileModule('a.ts', 'export const a: number = 1', { functions: [], fusingMethods: [] }, 'b').text)`;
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

test('a cell with no types compiles to the same text as one with, so that one source map serves both', () => {
  const cell = `/* a */ for (const [k, v = 1] of Object.entries({ a: 1_000n, 'é': /x/u })) { // b
      if (k?.length ?? v) print(\`\${k}\\n\`, await import('node:fs'), 0x10, .5e1); else continue }
    label: while (a[1, 2] < 3) try { a **= 2 } catch { break label }`;
  const textOf = (source) => compileCell('In[1]', source, context).text;
  assert.equal(textOf(`${cell}; a`), textOf(`${cell}; a!`));
});

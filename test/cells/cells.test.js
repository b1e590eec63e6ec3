import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { run, text } from '../support/cells.js';

test('declarations outlive their cell, and can be made again', async () => {
  for (let i = 0; i < 2; i++) assert.equal(await run('const a = 1; class C {}; a'), 1);
  assert.equal(await run('let a = a + 1', 'function a() { return 3 }', 'a()'), 3);
  assert.deepEqual(
    await run('const { p, q: [r = p] } = { p: 1, q: [] }; for (var k of [5]) var j = k', '[p, r, j, k]'),
    [1, 1, 5, 5],
  );
  assert.equal(
    await run('const f = () => g(); function g() { return 1 }', 'function g() { return 2 }', 'f() + f.name + g.name'),
    '2fg',
  );
  await assert.rejects(run('const c = 1', 'c = 2'), TypeError);
  await assert.rejects(run('let d; let d'), SyntaxError);
  await assert.rejects(run('undeclared = 1'), ReferenceError);
});

test("a variable may have the name of one of Node's globals", async () => {
  assert.deepEqual(
    await run(
      'const process = (x) => x + 1, { Map } = { Map: 2 }; class Buffer {}',
      '({ n: process(Map), Map, name: Buffer.name })',
    ),
    { n: 3, Map: 2, name: 'Buffer' },
  );
  assert.equal(typeof process.pid, 'number');
});

test('TypeScript', async () => {
  const cell = `
    interface P { x: number }
    export type Q = P | null
    enum E { A, B }
    abstract class Base { constructor(readonly n: number) {} abstract twice(): number }
    class D extends Base { half = this.n / 2; constructor(n: number, public m = n * n) { super(n + 1) } twice() { return this.n! * (2 as number) } }
    namespace N { export const k = 4 }
    function id<T>(x: T): T
    function id(x: unknown) { return x }`;
  assert.deepEqual(await run(cell, 'const d = new D(3); [E.B, d.twice(), d.half, d.m, N.k, id<string>("s")]'), [
    1,
    8,
    2,
    9,
    4,
    's',
  ]);
});

test("a cell's value", async () => {
  assert.equal(await run('await Promise.resolve(4)'), 4);
  assert.deepEqual(await run('{ a: 1, b: 2 }'), { a: 1, b: 2 });
  assert.equal(await run('let nothing = 1'), undefined);
  assert.equal(await run('let x1 = 1\nx1 + 1\n-x1\nx1 * 5 // no semicolons'), 5);
});

test('a syntax error stops the whole cell', async () => {
  await assert.rejects(run('globalThis.ran = true; let = = 1'), SyntaxError);
  assert.equal(globalThis.ran, undefined);
});

test('a top-level using ends with its cell', async () => {
  const cell =
    "const log = []; using r = { [Symbol.dispose]() { log.push('closed') } }; await using s = null; log.push('body')";
  assert.deepEqual(await run(cell, 'log'), ['body', 'closed']);
});

test('imports', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
  t.after(() => rmSync(folder, { recursive: true }));
  globalThis.process.chdir(folder);
  writeFileSync('m.mjs', 'export const v = await Promise.resolve(7); export default 8');
  writeFileSync('m.ts', "import { cp } from 'cupola'; export interface T {} export const w = cp.arange(2) * 2.0");
  assert.equal(
    await run("import eight, { v } from './m.mjs'; import * as path from 'node:path'", 'v + eight + path.sep'),
    '15/',
  );
  assert.equal(await text("import { w, T } from './m.ts'", 'w'), '[0. 2.]');
  writeFileSync('m.ts', 'export const w = 5');
  utimesSync('m.ts', 1, 1);
  assert.equal(await run("(await import('./m')).w"), 5);
  assert.equal(await run("import { np as host } from 'cupola'; host === np && require('node:os').EOL"), '\n');
  await assert.rejects(run("import { absent } from './m.mjs'; absent"), /does not provide an export named 'absent'/);
});

// Functions in cell syntax keep their source and their captures, and errors point at the user's line.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/cells.js';

test('a kernel uses the helpers and constants of earlier cells, as they are at the launch', async () => {
  await run(
    'const { jit } = cupyx; enum Side { Left = 2 } const performance = 100; function bump(v: number): number { return v + Side.Left }',
    `const apply = jit.rawkernel((a: NDArray) => {
      const [j, i] = jit.grid(2);
      a[i, j] = bump(i * 10 + j) + (performance as number);
    });
    const launch = () => { const a = cp.zeros([2, 2]); apply([1], [2, 2], [a]); return a.tolist().flat(); };`,
  );
  assert.deepEqual(await run('launch()'), [102, 103, 112, 113]);
  assert.deepEqual(await run('const bump = (v) => -v', 'launch()'), [100, 99, 90, 89]);
});

test('each closure has its own captures', async () => {
  const cell = `
    const shapes = { times(k) { const square = (v) => v * v; return cp.vectorize((x) => square(x) * k); } };
    [2, 0.5].map((k) => shapes.times(k)(cp.arange(3)).tolist())`;
  assert.deepEqual(await run(cell), [
    [0, 2, 8],
    [0, 0.5, 2],
  ]);
});

test('a kernel keeps alive only what it captures', async () => {
  const cell = `
    const make = () => {
      let [gain, large] = [2, cp.zeros(1 << 20)];
      const f = cp.vectorize((x) => x * gain);
      f(1);
      return { f, drop: () => (large = null) };
    };
    const { f, drop } = make();
    const pool = cp.get_default_memory_pool();
    const before = pool.used_bytes();
    drop();
    before - pool.used_bytes()`;
  assert.equal(await run(cell), 8 << 20);
});

test('a captured parameter that a loop assigns is watched', async () => {
  const cell = `
    function sweep(k) {
      const f = cp.vectorize((x) => x * k);
      const results = [];
      for (k of [2, 3]) results.push(f(cp.array([5])).item());
      return results;
    }
    sweep(1)`;
  assert.deepEqual(await run(cell), [10, 15]);
});

test("CuPy's brackets for a launch are refused, with the remedy", async () => {
  await run('const fill = cupyx.jit.rawkernel((x) => { x[0] = 1 })');
  for (const brackets of ['[1, 32]', '[[1, 1], [8, 8]]'])
    await assert.rejects(run(`fill${brackets}(cp.ones(1))`), /fill: .*kernel\(grid, block, /);
});

test('a literal that is written as a float is one', async () => {
  const cell =
    'const times = cp.vectorize((x, k) => x * k); [times(cp.arange(2), 2.0).dtype, cp.vectorize((x) => x * 2.0)(cp.arange(2) + 1).dtype].join()';
  assert.equal(await run(cell), 'float64,float64');
});

/** Writes the files to a new folder, and returns what its main.ts prints. */
function outputOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return execFileSync(process.execPath, ['dist/cli/main.js', 'run', join(folder, 'main.ts')], { encoding: 'utf8' });
}

test('files and their imports keep their source', (t) => {
  const helpers =
    'const GAIN = 3;\nexport let bias = 0;\nexport const raise = () => { bias++; };\nexport function gain(v: number) { return v * GAIN; }\nexport const noisy = (v: number) =>\n  v + Math.random();';
  const main = `import { cp } from 'cupola';
    import { bias, gain, noisy, raise } from './helpers.js';
    const f = cp.vectorize((x: number) => gain(x) + bias);
    console.log(f(cp.arange(3)));
    raise();
    console.log(f(cp.arange(3)));
    try { cp.vectorize(noisy)(1); } catch (error) { console.log(error.message); }`;
  const printed = outputOf(t, { 'helpers.ts': helpers, 'main.ts': main });
  assert.match(printed, /^\[0 3 6\]\n\[1 4 7\]\n.*cp.random.*\nin .*helpers.ts:6:7/);
});

test('a kernel prints', (t) => {
  const main = `cupyx.jit.rawkernel((x, z) => {
      let i = cupyx.jit.grid(1);
      console.log('"thread"', i++, x[0], x[0] > 1, z, x.dtype);
      print(\`\${i * 50}% of \${cp.uint64(-1)}\`);
      console.log('%d of %s', i / 3, 'all', 7);
    })([1], [1], [cp.array([0.1], 'float32'), cp.complex(1, -2.5)]);`;
  assert.equal(
    outputOf(t, { 'main.ts': main }),
    '"thread" 0 0.1 false (1-2.5j) float32\n50% of 18446744073709551615\n0.333333333333333 of all 7\n',
  );
});

const REFUSED = [
  ['n[0] = x[0]', /cannot hold a fraction/],
  ['n[0] /= 2', /cannot hold a fraction/],
  ['cupyx.jit.atomic_add(n, 0, 0.5)', /cannot hold a fraction/],
  ['x[0] = cp.complex(1, 2)', /cannot hold a complex/],
  ['x[x[0]] = 1', /Math.floor/],
  ["x['1:'] = 1", /cannot slice/],
  ['x[0, 0] = 1', /too many indices/],
  ['x[0] = x + 1', /index it down/],
  ['x[0] = x.sum()', /no 'sum'/],
  ['x[0] = cp.sum(x)', /cp.sum cannot run in a kernel/],
  ['console.table(x[0])', /console.table cannot run/],
  ['x[threadIdx.x] = 1', /write cupyx.jit.threadIdx/],
  ['__syncthreads()', /write cupyx.jit.syncthreads/],
  ['cupyx.jit.atomicAdd(n, 0, 1)', /does not exist; write cupyx.jit.atomic_add/],
  ['x[0] = outside[0]', /pass it as an argument/],
  ['x[0] = missing', /'missing' is not defined/],
  ['x[0] = Math.sine(1)', /does not exist/],
  ['outside = 1', /cannot assign to 'outside'/],
  ['const c = x[0]; c = 2', /is a constant/],
  ['let v; if (x[0]) v = 1; x[0] = v', /may have no value/],
  ['x[0] = v; let v = 1', /before its declaration/],
  ['const f = (v) => { if (v) return 1 }; x[0] = f(x[0])', /add a return/],
  ['const f = (v) => v ? f(v - 1) : 0; x[0] = f(n[0])', /recursion/],
  [
    'let old = new Int8Array(2); for (const v of n) { const next = new Int8Array(2); old = next }',
    /ends with the loop round/,
  ],
  ['x[0] = cp.random.gamma(2)', /cannot run in a kernel/],
  ['print(x)', /index it down/],
  ['x[0] = noisy()', /cp.random[^]*Math.random[^]*called from/],
  ['for (let s = 16; s > 0; s /= 2) x[0] += s', /s >>= 1/],
  ['return 1', /returns nothing/],
  ['try { x[0] = 1 } catch {}', /cannot catch/],
  ['throw 1', /cannot throw/],
  ['const o = { a: 1 }', /cannot make objects/],
  ['x[0] = "a"', /not the string/],
  ['var v = 1', /let or const/],
  ['x[0] = x[1] ?? 2', /no operator '\?\?'/],
  ['x[0] = (x[0] > 1) === 1', /never finds a boolean/],
  ['new Map()', /typed array of a fixed length/],
  ['cupyx.jit.shared_memory(cp.int8, x.size)', /known before the launch/],
  ['cupyx.jit.shared_memory(cp.float64, 1e4)', /49152 bytes/],
  ['cupyx.jit.shfl_sync(1, 2, 3, { wide: 4 })', /wrong arguments/],
];

test('what is outside the subset is refused, at its line', async () => {
  await run('let outside = cp.ones(2); const noisy = () => Math.random()');
  for (const [line, reason] of REFUSED) {
    const cell = `const k = cupyx.jit.rawkernel((x, n) => {\n  x[0] = 0;\n  ${line};\n});\nk([1], [1], [cp.ones(2), cp.arange(2)])`;
    await assert.rejects(run(cell), (error) => {
      assert.equal(error.name, 'CompileException', `${line}: ${error.stack}`);
      assert.match(error.message, reason);
      assert.match(error.message, /In\[\d+\]:3:\d+/);
      assert.ok(error.message.includes(`3 |   ${line};`), error.message);
      return true;
    });
  }
  await assert.rejects(run('cp.vectorize((x) => x + cupyx.jit.threadIdx.x)(1)'), /knows nothing of threads/);
});

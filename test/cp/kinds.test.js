// However a number travels, it is to arrays what it would be in Python.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { plainNumbers } from '../../dist/cp/core/calls/kinds.js';
import { UNKNOWN } from '../../dist/cp/ir/kinds.js';
import { run } from '../support/cells.js';
import { python } from '../support/oracle.js';
import { check, modules, thinned } from '../support/parity.js';
import { seeded } from '../support/random.js';
import { ROUTES } from '../support/routes.js';
import { scratchFolder } from '../support/scratch.js';

// The other tests stand for Python's integers with plain numbers. These take the product as it is.
plainNumbers.kind = UNKNOWN;

const inPython = (text) =>
  python('builtins').eval(
    `(lambda xp, u8: ${text})(xp, xp.array([200, 100, 50], 'uint8'))`,
    { xp: python('numpy') },
    null,
  );

/** The cells' last value, on each back end, must be what NumPy makes of `expected`. */
async function agrees(cells, expected, ulps = 0) {
  const outcomes = new Map();
  for (const xp of Object.values(modules)) {
    const start = `const xp = ${xp === np ? 'np' : 'cp'}, u8 = xp.array([200, 100, 50], 'uint8');`;
    outcomes.set(
      xp,
      await run(start, ...[cells].flat()).then(
        (value) => () => value,
        (error) => () => {
          throw error;
        },
      ),
    );
  }
  check([cells].flat().join(' ⏎ '), (xp) => outcomes.get(xp)(), { ulps, reference: () => inPython(expected) });
}

test('a whole float stays a float, and an integer an integer', async () => {
  const ROWS = [
    [['const gain = (x, g) => x * g;', '[gain(u8, 2.0), gain(u8, 2)]'], '[u8 * 2.0, u8 * 2]'],
    ['[1.0, 1.5, 2.0, 2].map((g) => u8 * g)', '[u8 * g for g in [1.0, 1.5, 2.0, 2]]'],
    ['const o = { contrast: 2.0 }; u8 * o.contrast', 'u8 * 2.0'],
    ['let g; g = 2.0; u8 * g', 'u8 * 2.0'],
    ['const xs = []; xs.push(2.0); [u8 * xs[0], xp.array(xs)]', '[u8 * 2.0, xp.array([2.0])]'],
    ['const f = (x, g = 2.0) => x * g; [f(u8), f(u8, 2)]', '[u8 * 2.0, u8 * 2]'],
    ['function two() { return 2.0; } u8 * two()', 'u8 * 2.0'],
    [
      "[u8 * parseFloat('2'), u8 * parseInt('2'), xp.array(['2'].map(parseFloat))]",
      '[u8 * 2.0, u8 * 2, xp.array([2.0])]',
    ],
    ['const m = xp.median(u8); [u8 - m.item(), u8 - Number(m), u8 - m.tolist()]', '[u8 - 100.0] * 3'],
    ['const m = u8.min(); [u8 - m.item(), u8 - Number(m), u8 - u8.tolist()[1]]', '[u8 - 50, u8 - 50, u8 - 100]'],
    ['[xp.array(xp.ones([2, 300]).tolist()), xp.array(u8.tolist())]', '[xp.ones((2, 300)), xp.array(u8.tolist())]'],
    ['const f = (y) => xp.sum(xp.array(y) ** 2); f([1.496e11, 0.0])', 'xp.sum(xp.array([1.496e11, 0.0]) ** 2)'],
    ["xp.sum(xp.array(JSON.parse('[4.0e9,3.0e9]')) ** 2)", 'xp.sum(xp.array([4.0e9, 3.0e9]) ** 2)'],
    [
      'const fill = (n, v) => xp.full(n, v); [xp.reciprocal(fill(3, 2.0)), fill(3, 2)]',
      '[xp.full(3, 0.5), xp.full(3, 2)]',
    ],
    ['const fill = (v) => xp.full(3, { fill_value: v }); [fill(2.0), fill(2)]', '[xp.full(3, 2.0), xp.full(3, 2)]'],
    ['[u8 * new Float32Array([2])[0], u8 * new Int8Array([2])[0]]', '[u8 * 2.0, u8 * 2]'],
    [
      'const [n] = u8.shape; [u8 * n, u8 * u8.size, u8 * [0].length, u8 * { length: 2.0 }.length]',
      '[u8 * 3, u8 * 3, u8, u8 * 2.0]',
    ],
    ['const k = -1, n = 2; [u8 * (4 * n ** k), u8 * n ** 1]', '[u8 * (4 * 2 ** -1), u8 * 2]'],
    [
      'const xs = [2, 2], [i, j] = xp.arange(2); xs[j] = 2.0; [u8 * xs[i], u8 * xs[j], u8 * xs[1]]',
      '[u8 * 2, u8 * 2.0, u8 * 2.0]',
    ],
    ['const f = (a) => xp.r_[a, 2]; [f(1.0), f(1)]', '[xp.r_[1.0, 2], xp.r_[1, 2]]'],
    ['xp.array([...Array(1000).keys()].map((i) => i * i))', 'xp.arange(1000) ** 2'],
    ['const xs = []; for (let i = 0; i < 1e5; i++) xs.push(i % 7); xp.array(xs)', 'xp.arange(100000) % 7'],
    ['let s = 0; for (let i = 0; i < 1e6; i++) s += i % 2 ? 0.5 : -0.5; u8 * (s + 2)', 'u8 * 2.0'],
    [
      'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(22); [u8 * fib(3), u8 * fib(3.0)]',
      '[u8 * 2, u8 * 2.0]',
    ],
  ];
  for (const [cells, expected] of ROWS) await agrees(cells, expected);
});

test('kinds cross imports', async () => {
  const pathOf = scratchFolder();
  const write = (name, text) => (writeFileSync(pathOf(name), text), JSON.stringify(pathOf(name)));
  write(
    'a.ts',
    'export const two = 2.0, count = 2; export let live = 1; export const set = (x) => { live = x; }; export default 3.0;',
  );
  const path = write(
    'b.ts',
    "import three, { two } from './a.ts'; export * from './a.ts'; export { count as n } from './a.ts'; export const scale = (x) => [x * two, x * three];",
  );
  await agrees(
    [
      `import { two, count, n, live, set, scale } from ${path}; import * as b from ${path};`,
      'set(2.0); [u8 * two, u8 * count, u8 * n, u8 * live, u8 * b.two, ...scale(u8)]',
    ],
    '[u8 * 2.0, u8 * 2, u8 * 2, u8 * 2.0, u8 * 2.0, u8 * 2.0, u8 * 3.0]',
  );
  assert.deepEqual(await run('Object.keys(b)'), ['count', 'live', 'n', 'scale', 'set', 'two']);
});

test('a cycle of imports may call a function before its module has run', async () => {
  const pathOf = scratchFolder();
  writeFileSync(pathOf('a.ts'), "export { early } from './b.ts'; export function times(x, k) { return x * k; }");
  writeFileSync(pathOf('b.ts'), "import { times } from './a.ts'; export const early = times(3, 2.0);");
  await agrees([`import { early } from ${JSON.stringify(pathOf('a.ts'))}; u8 * early`], 'u8 * 6.0');
});

test("a hot method that is named like a collection's leaves its object's kinds alone", async () => {
  await agrees(
    ['const box = { k: 2.0, set(key, value) {} }; for (let i = 0; i < 1e5; i++) box.set("k", i);', 'u8 * box.k'],
    'u8 * 2.0',
  );
});

test('what cannot be followed is unknown, and never a guess', async () => {
  globalThis.plain = { two: () => 2, call: (_, f) => f(2), write: (o, value) => void (o.a = value) };
  for (const cell of [
    "u8 * JSON.parse('2')",
    '(() => 2)(); u8 * plain.two()',
    'plain.call(3, (g) => u8 * g)',
    "((x) => JSON.parse('[2]').map((g) => u8 * g)[0])(2)",
    'const sc = (g, passes) => u8 * g; sc.bind(null, 2.0)(2)',
    "let r; const bus = new (require('node:events'))().on('frame', (id, g) => (r = u8 * g)); bus.emit('frame', 2, 2.0); r",
    'const count = () => 2, gain = () => { try { return 2.0 } finally { count() } }; u8 * gain()',
    'const o = { g: 2 }; new Proxy(o, {}).g = 2.0; u8 * o.g',
    "const o = { g: 2 }; Object.defineProperty(o, 'g', { get: () => 2.0 }); u8 * o.g",
    'const o = { a: 1 }; plain.write(o, 2); u8 * o.a',
    'u8 * Object.assign({ a: 2 }, JSON.parse(\'{"a": 2}\')).a',
    'const o = { a: 2 }, others = Array.from({ length: 4e4 }, () => ({})); for (const p of [...others, o]) p.a = 2.0; u8 * o.a',
    'const xs = [2], ys = []; for (let i = 0; i <= 4e4; i++) (i < 4e4 ? ys : xs)[0] = 2.0; u8 * xs[0]',
  ]) {
    const { dtype } = await run(
      "const u8 = cp.array([200], 'uint8');",
      `const product = (() => { ${cell.replace(/(^|; )(?!.*; )/, '$1return ')} })(); product`,
    );
    assert.match(dtype.name, /^(int|float)64$/, cell);
    assert.deepEqual(await run('product.tolist()'), [400], cell);
  }
});

test('an unknown whole number is safe under both readings', async () => {
  const ROWS = [
    [
      '[xp.array([n, 1]), xp.asarray(ns), xp.full(n, n), xp.array(n)]',
      '[xp.array([2.0, 1]), xp.array([0.0, 2.0]), xp.full(2, 2.0), xp.array(2.0)]',
    ],
    [
      '[u8 * n, n - u8, u8 ** n, (u8 > 60) + n, xp.multiply(u8, n), u8[0] * n]',
      '(lambda w: [w * 2, 2 - w, w ** 2, (u8 > 60) + 2, w * 2, w[0] * 2])(u8.astype(int))',
    ],
    ['[xp.hypot(u8 * 0, n), xp.copysign(n, u8)]', '[xp.hypot(u8 * 0, 2.0), xp.copysign(2.0, u8)]'],
    [
      "[u8.astype('float32') * n, u8 / n, u8 >> n, u8 & n, u8 > n]",
      "[u8.astype('float32') * 2, u8 / 2, u8 >> 2, u8 & 2, u8 > 2]",
    ],
    [
      '[xp.arange(n), xp.zeros([n, n]).sum(n - 1), u8[n], u8[ns], xp.take(u8, ns), xp.repeat(u8, n), xp.bincount(ns)]',
      '[xp.arange(2), xp.zeros(2), u8[2], u8[[0, 2]], u8[[0, 2]], xp.repeat(u8, 2), xp.bincount([0, 2])]',
    ],
    [
      'u8[0] = n; u8 += n; xp.add(u8, n, { out: u8 }); [u8, xp.full_like(u8, n)]',
      "[xp.array([6, 104, 54], 'uint8'), xp.full_like(u8, 2)]",
    ],
    [
      '[xp.array([2n ** 62n - 1n, -(2n ** 62n)]) * n, n ** xp.array([62])]',
      '[xp.array([2 ** 63 - 2, -2 ** 63]), xp.array([2 ** 62])]',
    ],
  ];
  const START = "const n = JSON.parse('2'), ns = JSON.parse('[0, 2]');";
  for (const [cell, expected] of ROWS) await agrees([START, cell], expected);
  for (const cell of [
    'cp.array([2n ** 62n]) * n',
    'cp.array([2n ** 63n - 2n]) + n',
    'n - cp.array([2n - 2n ** 63n])',
    'cp.array([3037000500]) ** n',
    'n ** cp.array([63])',
    "cp.array([1], 'uint64') - n",
  ])
    await assert.rejects(
      run(`(${cell}).get()`),
      { name: 'OverflowError', message: /2 may be an integer or a float.*astype/ },
      cell,
    );
});

test('plain JavaScript gives unknown numbers, and routines keep their own', () => {
  const u8 = (xp) => xp.array([200, 100, 50], 'uint8');
  check(
    'plain',
    (xp) => [
      xp.array([1, 2]),
      xp.array([1n, 2n]),
      xp.multiply(u8(xp), 2),
      xp.multiply(u8(xp), 2n),
      xp.triu(xp.diag(u8(xp)), 1),
      xp.arange(3),
    ],
    {
      reference: () =>
        inPython(
          '[xp.array([1.0, 2.0]), xp.array([1, 2]), u8.astype(int) * 2, u8 * 2, xp.triu(xp.diag(u8), 1), xp.arange(3)]',
        ),
    },
  );
  assert.equal(cp.array([1, 2], 'int32').dtype.name, 'int32');
});

test('patterns declare a kind for each of their variables', async () => {
  const cell = `(([first, ...others], o) => {
    const { a, b = Math.max(a, 1) * a, ...more } = o;
    for (const [, ...tail] of [others]) return [np.array(tail), np.array(b), np.array(Object.values(more))];
  })([1, 2, 3.0], { a: 2, c: 4 })`;
  assert.deepEqual((await run(cell)).map(String), ['[3.]', '4.0', '[4]']);
});

test('a hot recursive function keeps its meaning, and its result a kind', async () => {
  const dtypes = await run(
    `const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
     function halves(n) { if (n === 0) return 1.0; return halves(n - 1) / 2 + halves(n - 1) / 2; }
     function mixed(n) { return n === 0 ? 1 : mixed(n - 1) * mixed(n - 1) * (n === 1 ? 1.0 : 1); }
     [fib(22), fib(22.0), halves(16), mixed(16)].map((n) => np.array(n).dtype.name)`,
  );
  assert.deepEqual(dtypes, ['int64', 'float64', 'float64', 'float64']);
  assert.equal(
    await run('const old = fib;', 'const fib = () => 1; let sum = 0; for (let i = 0; i < 4e4; i++) sum += old(5); sum'),
    8e4,
  );
});

test('a hot call keeps the kinds that can be foreseen, and costs the next statement none', async () => {
  const dtypes = await run(`
    const plus = (a, b) => a + b, scaled = (a, g) => a * g;
    let [whole, real] = [0, 0];
    for (let i = 0; i < 4e4; i++) [whole, real] = [plus(whole, i), plus(real, scaled(1, 2.0))];
    [scaled(np.ones(1, 'uint8'), 2), scaled(np.ones(1, 'uint8'), 2.0), np.array(whole), np.array(real)].map((a) => a.dtype.name)`);
  assert.deepEqual(dtypes, ['uint8', 'float64', 'int64', 'float64']);
});

test('a hot store outdates the kinds that its list is given later', async () => {
  for (const [length, start] of [
    [1000, 'list.fill(0)'],
    [10, 'list.fill(2)'],
    [10, 'list[0] = 2'],
    [10, 'list.sort()'],
  ]) {
    const product = await run(`
      const list = new Array(${length});
      function store(n) { for (let i = 0; i < n; i++) list[i % ${length}] = 2.0; }
      function twice() { store(4e4); ${start}; store(${length}); }
      twice();
      np.full(1, 200, 'uint8') * list[0]`);
    assert.equal(product.item(), 400, start);
  }
});

test('a hot method that moves items leaves no kind at their old positions', async () => {
  for (const call of ['shift()', 'reverse()', 'copyWithin(0, 1)', 'sort(() => -1)', 'unshift(null, null)']) {
    const product = await run(`
      const move = (list) => list.${call};
      function last() {
        for (let i = 0; i < 4e4; i++) move([]);
        const list = ${call.startsWith('unshift') ? '[2.0, 0, 2]' : '[2, 2.0]'};
        move(list);
        return list[${call.startsWith('unshift') ? 2 : 0}];
      }
      np.full(1, 200, 'uint8') * last()`);
    assert.equal(product.item(), 400, call);
  }
});

test("an enum's members have the kinds that they were written with", async () => {
  const dtypes = await run(`
    enum Cell { Free, Wall, Gain = 2.0, Name = 'name' }
    function inner() { enum Step { One = 1, Two } return Step.Two; }
    [Cell.Wall, Cell.Gain, inner()].map((n) => (np.ones(1, 'uint8') * n).dtype.name)`);
  assert.deepEqual(dtypes, ['uint8', 'float64', 'uint8']);
});

test('a hot async function gives unknown, whatever others have returned', async () => {
  const product = await run(`
    const [real, whole] = [async () => 2.0, async () => 2];
    async function last() {
      for (let i = 0; i < 4e4; i++) await real();
      await Promise.all([whole()]);
      return await real();
    }
    np.full(1, 200, 'uint8') * (await last())`);
  assert.equal(product.item(), 400);
});

test("a call that has rested on a user's method still serves an array's", async () => {
  const totals = await run(`
    class Own { sum() { return 1; } dot() { return 1; } }
    const total = (x, k) => 2 * (k ? x * k : x).sum() + x.dot(k ? x * k : x);
    function main(own, a, seen) {
      for (let round = 0; round < 4; round++) {
        for (let i = 0; i < 2e4; i++) total(own, 0);
        seen.push(total(a, 3));
      }
      return seen.map(Number);
    }
    main(new Own(), np.array([1, 2]), [])`);
  assert.deepEqual(totals, [33, 33, 33, 33]);
});

test('a control gives the kind of its numbers', async () => {
  const dtypes = await run(`
    const seen = [], note = (x) => void seen.push((np.ones(1, 'uint8') * x).dtype.name);
    const [real, whole] = [widgets.FloatSlider({ value: 2, max: 9 }), widgets.IntSlider(2)];
    note(real.value); note(whole.value);
    real.observe((change) => note(change.new)); real.value = 3;
    interact(({ a, b, c }) => [a, b, c].forEach(note), { a: [0.0, 4.0], b: [0, 4], c: widgets.Dropdown([2.0, 3]) });
    interact((a, b = Math.max(1, 2.0)) => [a, b].forEach(note), { a: real, b: whole });
    seen`);
  assert.deepEqual(dtypes, ['float64', 'uint8', 'float64', 'float64', 'uint8', 'float64', 'float64', 'uint8']);
});

test('each route keeps the kind of a number', async () => {
  for (const [name, route] of Object.entries(ROUTES)) {
    for (const [literal, dtype] of [
      ['3', 'uint8'],
      ['3.0', 'float64'],
    ]) {
      const steps = [route(literal, `${name}_${dtype}`)].flat();
      const product = await run(`${steps.slice(0, -1).join('\n')} np.ones(1, 'uint8') * ${steps.at(-1)}`);
      assert.deepEqual([product.dtype.name, product.item()], [dtype, 3], `${name} of ${literal}`);
    }
  }
});

test('a number that takes random routes into array arithmetic gives what NumPy gives', async () => {
  const { below, pick } = seeded(14);
  const SOURCES = [
    (n) => [`${n}`],
    (n) => [`${n}.0`],
    (n) => [`${n}e0`],
    (n) => [`(${2 * n} / 2)`],
    (n) => [`Math.sqrt(${n * n})`, `${n * n} ** 0.5`],
    (n) => [`Math.floor(${n}.5)`, `int(${n}.5)`],
    (n) => [`xp.array(${n}, 'float32').item()`],
    (n) => [`xp.array([${n}], 'int16').tolist()[0]`],
  ];
  const CHANGES = [
    (x) => `(${x} + 1)`,
    (x) => `(${x} * 1.0)`,
    (x) => `(2 * ${x})`,
    (x) => `(${x} % 5)`,
    (x) => `(-(-${x}))`,
  ];
  const USES = [
    ...['+', '-', '*', '%'].flatMap((sign) => [(a, x) => `${a} ${sign} ${x}`, (a, x) => `${x} ${sign} ${a}`]),
    (a, x) => `xp.maximum(${a}, ${x})`,
    (a, x) => `xp.where(${a} > 60, ${a}, ${x})`,
    (a, x) => `${a} * xp.array([${x}, 1, 2])`,
    (a, x) => `${a} + xp.full(3, ${x})`,
  ];
  let names = 0;
  for (let round = 0; round < thinned(150, 20); round++) {
    let [text, expected = text] = pick(SOURCES)(1 + below(9));
    const cells = [''];
    for (let steps = 1 + below(5); steps > 0; steps--) {
      if (below(4) === 0) {
        const change = pick(CHANGES);
        [text, expected] = [change(text), change(`(${expected})`)];
      }
      const statements = [pick(Object.values(ROUTES))(text, `v${names++}`)].flat();
      text = statements.pop();
      for (const statement of statements) cells.push(`${below(3) === 0 ? '' : cells.pop()}\n${statement}`);
    }
    const [use, array] = [
      pick(USES),
      `u8.astype('${pick(thinned(['uint8', 'int8', 'int32', 'uint64', 'float16', 'float32'], ['uint8']))}')`,
    ];
    await agrees([...cells, `(${use(array, text)})`], use(array, `(${expected})`));
  }
});

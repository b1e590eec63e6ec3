// Single operations, each on about `n` elements.
import { type ArrayModule, type NDArray, cp } from 'cupola';
import type { Case, Draw } from './case.ts';

const side = (n: number): number => Math.floor(Math.sqrt(n));
const third = (n: number): number => Math.floor(n / 3);

/** Each kind of input, in Cupola and in Python. */
const INPUTS = {
  a: [(draw, n) => 4 * draw(n) - 1, (n) => `4 * draw(${n}) - 1`],
  b: [(draw, n) => draw(n) + 0.5, (n) => `draw(${n}) + 0.5`],
  c: [(draw, n) => draw(n), (n) => `draw(${n})`],
  f: [(draw, n) => draw(n).astype('float32'), (n) => `draw(${n}).astype('float32')`],
  index: [(draw, n) => (draw(n) * n).astype('int64'), (n) => `(draw(${n}) * ${n}).astype('int64')`],
  labels: [(draw, n) => (draw(n) * 256).astype('int64'), (n) => `(draw(${n}) * 256).astype('int64')`],
  m: [(draw, n) => draw(side(n), side(n)), (n) => `draw(${side(n)}, ${side(n)})`],
  row: [(draw, n) => draw(side(n)), (n) => `draw(${side(n)})`],
  column: [(draw, n) => draw(side(n), 1), (n) => `draw(${side(n)}, 1)`],
  points: [(draw, n) => draw(third(n), 3), (n) => `draw(${third(n)}, 3)`],
  origin: [(draw) => draw(3), () => 'draw(3)'],
} satisfies Record<string, [(draw: Draw, n: number) => NDArray, (n: number) => string]>;

type Inputs = Record<keyof typeof INPUTS, NDArray>;
type Operation = [python: string, run: (xp: ArrayModule, inputs: Inputs) => NDArray, more?: Partial<Case>];

/** Other streams of random numbers agree only in their statistics. */
const RANDOM = { tolerance: 0.2 };

const OPERATIONS: Operation[] = [
  ['a + b', (_xp, { a, b }) => a + b, { numexpr: 'a + b' }],
  ['2 * a + 3 * b - a * c', (_xp, { a, b, c }) => 2 * a + 3 * b - a * c, { numexpr: '2 * a + 3 * b - a * c' }],
  ['f * f + 2 * f', (_xp, { f }) => f * f + 2 * f, { numexpr: 'f * f + 2 * f', tolerance: 1e-5 }],
  ['xp.exp(a)', (xp, { a }) => xp.exp(a), { numexpr: 'exp(a)' }],
  ['xp.sin(a) * xp.cos(b)', (xp, { a, b }) => xp.sin(a) * xp.cos(b), { numexpr: 'sin(a) * cos(b)' }],
  ['xp.log1p(xp.exp(-xp.abs(a)))', (xp, { a }) => xp.log1p(xp.exp(-xp.abs(a))), { numexpr: 'log1p(exp(-abs(a)))' }],
  ['b ** c', (_xp, { b, c }) => b ** c, { numexpr: 'b ** c' }],
  ['m * row + column', (_xp, { m, row, column }) => m * row + column, { numexpr: 'm * row + column' }],
  ['points - origin', (_xp, { points, origin }) => points - origin, { numexpr: 'points - origin' }],
  ['a.copy()', (_xp, { a }) => a.copy()],
  ['m + m.T', (_xp, { m }) => m + m.T],
  ['xp.ascontiguousarray(m.T)', (xp, { m }) => xp.ascontiguousarray(m.T)],
  ['a.sum()', (_xp, { a }) => a.sum()],
  ['xp.sum((a - b) ** 2)', (xp, { a, b }) => xp.sum((a - b) ** 2), { numexpr: 'sum((a - b) ** 2)' }],
  ['a.std()', (_xp, { a }) => a.std()],
  ['a.max()', (_xp, { a }) => a.max()],
  ['a.argmax()', (_xp, { a }) => a.argmax()],
  ['m.sum(0)', (_xp, { m }) => m.sum(0)],
  ['m.sum(1)', (_xp, { m }) => m.sum(1)],
  ['points.sum(0)', (_xp, { points }) => points.sum(0)],
  ['points.sum(1)', (_xp, { points }) => points.sum(1)],
  ['points.argmin(1)', (_xp, { points }) => points.argmin(1)],
  ['xp.where(a > 1, a, b)', (xp, { a, b }) => xp.where(a > 1, a, b), { numexpr: 'where(a > 1, a, b)' }],
  ['a[a > 1]', (_xp, { a }) => a[a > 1]],
  ['a[index]', (_xp, { a, index }) => a[index]],
  [
    'scattered(a, index, 2.0)',
    (_xp, { a, index }) => {
      a[index] = 2.0;
      return a;
    },
    { name: 'a[index] = 2.0' },
  ],
  ['xp.concatenate([a, b])', (xp, { a, b }) => xp.concatenate([a, b])],
  ['xp.cumsum(a)', (xp, { a }) => xp.cumsum(a)],
  ['xp.sort(a)', (xp, { a }) => xp.sort(a)],
  ['xp.argsort(a)', (xp, { a }) => xp.argsort(a)],
  ['xp.median(a)', (xp, { a }) => xp.median(a)],
  ['xp.histogram(a, 100)[0]', (xp, { a }) => xp.histogram(a, 100)[0]],
  ['xp.bincount(labels)', (xp, { labels }) => xp.bincount(labels)],
  ['xp.fft.rfft(a)', (xp, { a }) => xp.fft.rfft(a)],
  ['xp.fft.fft2(m)', (xp, { m }) => xp.fft.fft2(m)],
  ['xp.convolve(a, a[:31])', (xp, { a }) => xp.convolve(a, a[':31'])],
  ['xp.random.default_rng(1).random(a.size)', (xp, { a }) => xp.random.default_rng(1).random(a.size), RANDOM],
  [
    'xp.random.default_rng(1).standard_normal(a.size)',
    (xp, { a }) => xp.random.default_rng(1).standard_normal(a.size),
    RANDOM,
  ],
  ['round_trip(a)', (xp, { a }) => xp.array(cp.asnumpy(xp === cp ? a : a.copy())), { name: 'to the host and back' }],
];

/** An operation gets the inputs that its Python text names. */
function caseOf([python, run, more]: Operation, n: number): Case {
  const words = new Set(python.match(/\w+/g));
  const used = Object.entries(INPUTS).filter(([name]) => words.has(name));
  return {
    name: python.replace(/xp\.(random\.default_rng\(1\)\.)?/g, ''),
    prepare(xp, draw) {
      const inputs = Object.fromEntries(used.map(([name, [make]]) => [name, make(draw, n)])) as Inputs;
      return () => run(xp, inputs);
    },
    setUp: used.map(([name, [, text]]) => `${name} = ${text(n)}`).join('\n'),
    python,
    ...more,
  };
}

export const operations = (n: number): Case[] => OPERATIONS.map((operation) => caseOf(operation, n));

/** What a call costs, apart from its arithmetic. */
export const overhead = (): Case[] => [caseOf(OPERATIONS[0], 8)];

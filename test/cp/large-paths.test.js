// Sizes and layouts that take other routes than small arrays do.
import { test } from 'node:test';
import { np } from 'cupola';
import { check, hostSample, sample, thinned } from '../support/parity.js';

const N = thinned(100003, 5003);

/** Host vectors whose keys are spread in ways that a distribution sort can get wrong. */
function awkwardVectors() {
  const x = hostSample('float64', N);
  const rare = (value) => np.where(np.greater(x, 8.99), value, x);
  return {
    lognormal: np.exp(np.multiply(x, 30)),
    'few values': np.add(np.rint(x), 0),
    'one value, and rare others': np.where(np.greater(np.abs(x), 8.99), x, 1),
    outliers: rare(1e300),
    'a few NaN': rare(NaN),
    falling: np.arange(N, 0, -1, 'float64'),
    'a period that fools a sample': np.where(np.remainder(np.arange(N), 93), x, np.add(x, 100)),
    clustered: np.add(np.rint(x), np.multiply(hostSample('float64', N, { seed: 2 }), 1e-12)),
  };
}

test('long sorts, medians and quantiles of awkward distributions', () => {
  for (const [name, values] of Object.entries(awkwardVectors())) {
    check(name, (xp) => [xp.sort(xp.array(values)), xp.argsort(xp.array(values), -1, 'stable')]);
    check(`median of ${name}`, (xp) => xp.median(xp.array(values)), { ulps: 1 });
    for (const method of thinned(['lower', 'inverted_cdf', 'closest_observation', 'higher'], ['lower']))
      check(`${method} of ${name}`, (xp) => xp.quantile(xp.array(values), [0, 0.001, 0.37, 0.9, 1], { method }));
  }
  for (const dtype of thinned(['uint8', 'int16', 'float32', 'int64'], []))
    check(dtype, (xp) => xp.sort(sample(xp, dtype, [2, N], { low: -100, high: 100 })));
  for (const dtype of thinned(['int16', 'float16', 'float32', 'int32', 'uint64'], [])) {
    for (const levels of [[0.25], [0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9]]) {
      const rows = (xp) => sample(xp, dtype, [2, N], { low: 0, high: 3e4 });
      check(`${dtype} at ${levels}`, (xp) => xp.quantile(rows(xp), levels, { axis: 1, method: 'lower' }));
    }
  }
});

test('a long partition holds the same elements on each side as the sorted array', () => {
  const kth = [5, Math.floor(N / 3), N - 2];
  const sides = (xp, a) => [0, ...kth].map((k, i) => xp.sort(xp.take(a, xp.arange(k, kth[i] ?? N))));
  const reference = (xp) => sides(xp, xp.sort(sample(xp, 'float64', N)));
  check('partition', (xp) => sides(xp, xp.partition(sample(xp, 'float64', N), kth.with(2, -2))), { reference });
  check(
    'argpartition',
    (xp) => {
      const a = sample(xp, 'float64', N);
      return sides(xp, xp.take(a, xp.argpartition(a, kth)));
    },
    { reference },
  );
});

test('long histograms, with values on the edges and uneven bins', () => {
  for (const dtype of thinned(['float32', 'float64', 'int32'], ['float64'])) {
    const values = (xp) => xp.divide(sample(xp, 'int32', N, { low: -99, high: 99 }), 10).astype(dtype);
    for (const bins of [7, 98, 5000, [-9, -8.9, 0, 0, 1, 9.8], [-Infinity, 0, Infinity], [3, 3]])
      check(`${dtype} ${bins}`, (xp) => xp.histogram(values(xp), bins)[0]);
  }
  for (const dtype of thinned(['float32', 'float64'], [])) {
    for (const bins of [1, 100, [-5, -2.6, 0.3, 2.5, 5]])
      check(`${dtype} between edges`, (xp) => xp.histogram(sample(xp, dtype, N), bins, [-5, 5])[0]);
  }
  for (const high of [3, 4 * N]) check('bincount', (xp) => xp.bincount(sample(xp, 'int32', N, { low: 0, high })));
});

test('masks across chunk boundaries', () => {
  for (const size of [2047, 2048, 2049, 4096, N]) {
    for (const cut of [-10, 0, 8.99, 10])
      check(`${size} above ${cut}`, (xp) => xp.flatnonzero(xp.greater(sample(xp, 'float64', size), cut)));
  }
  for (const dtype of thinned(['bool', 'float16', 'float32', 'int64', 'complex128'], ['bool', 'complex128'])) {
    for (const cut of [-10, 0, 8.99, 10]) {
      const mask = (xp) => xp.greater(sample(xp, 'float64', [3, N], { seed: 2 }), cut);
      check(`${dtype} above ${cut}`, (xp) => sample(xp, dtype, [3, N]).getitem(mask(xp)));
    }
  }
});

test('long rows with gaps between them, broadcasts and transposes', () => {
  const inner = (xp, a) => xp.split(a, [1, a.shape[1] - 2], 1)[1];
  for (const dtype of thinned(['int8', 'float32', 'float64', 'complex128'], ['float64'])) {
    for (const shape of thinned(
      [
        [9, 70],
        [5, 600],
        [130, 4200],
      ],
      [[9, 70]],
    )) {
      check(`${dtype} ${shape}`, (xp) => {
        const [a, b] = [sample(xp, dtype, shape), sample(xp, dtype, shape, { seed: 2 })];
        const [column, across] = [
          sample(xp, dtype, [shape[0], 1]),
          xp.transpose(sample(xp, dtype, shape.toReversed())),
        ];
        xp.copyto(inner(xp, b), xp.subtract(inner(xp, a), column));
        xp.add(inner(xp, b), inner(xp, across), { out: inner(xp, b) });
        return [b, xp.max(inner(xp, a), 0), xp.argmin(inner(xp, a), 1), xp.where(xp.greater(a, column), a, across)];
      });
    }
  }
});

test('reductions over short rows', () => {
  for (const cols of thinned([2, 3, 4, 5, 8], [3])) {
    check(
      `${cols} columns`,
      (xp) => {
        const a = xp.sqrt(xp.rint(sample(xp, 'float64', [700, cols], { low: -1 })));
        return [xp.argmin(a, 1), xp.argmax(a, 1), xp.add(xp.max(a, 1), 0), xp.sum(xp.rint(a), 1)];
      },
      { signedZeros: false },
    );
  }
});

test('stacks of small matrices, and tall thin products', () => {
  for (const [a, b] of [
    [
      [40, 4, 3],
      [40, 3, 8],
    ],
    [
      [2, 5],
      [30, 5, 1],
    ],
    [
      [30, 4, 4],
      [4, 2],
    ],
    [
      [N, 6],
      [6, 5],
    ],
    [
      [N, 3],
      [3, 4],
    ],
    [
      [7, N],
      [N, 9],
    ],
  ]) {
    const close = { ulps: 64, scale: 81 * a.at(-1) };
    check(`${a} times ${b}`, (xp) => xp.matmul(sample(xp, 'float64', a), sample(xp, 'float64', b)), close);
    const flipped = (xp, shape) =>
      xp.swapaxes(sample(xp, 'float64', [...shape.slice(0, -2), shape.at(-1), shape.at(-2)]), -1, -2);
    check(`${a} times ${b}, transposed`, (xp) => xp.matmul(flipped(xp, a), flipped(xp, b)), close);
  }
});

test('the whole spectrum of a long real signal', () => {
  const close = { ulps: 32, scale: 2000 };
  for (const dtype of thinned(['float32', 'float64', 'int16'], ['float64'])) {
    for (const n of thinned([16384, 16385], [16384]))
      check(`${dtype} ${n}`, (xp) => xp.fft.fft(sample(xp, dtype, n)), close);
  }
  for (const options of thinned([{}, { axes: [2, 0] }, { axes: [0, 2], s: [1, 700] }, { norm: 'ortho' }], [{}]))
    check(JSON.stringify(options), (xp) => xp.fft.fftn(sample(xp, 'float64', [20, 27, 32]), options), close);
});

test('many stores into a large array, where the last for each place stays', () => {
  for (const length of thinned([N, 3e6], [N])) {
    const stored = (xp, values) => {
      const a = xp.zeros(length);
      xp.put(a, xp.multiply(sample(xp, 'int64', N, { low: 0, high: 3000 }), Math.floor(length / 3001)), values);
      return xp.stack([xp.flatnonzero(a), xp.compress(a, a)]);
    };
    check('one value', (xp) => stored(xp, 2.5));
    check('a value for each', (xp) => stored(xp, sample(xp, 'float64', N)));
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ALL_DTYPES, check, modules, sample, thinned } from '../support/parity.js';

const REAL = thinned(
  ALL_DTYPES.filter((dtype) => !dtype.startsWith('complex')),
  ['float32'],
);
const CLOSE = { ulps: 64, scale: 9 };

test('bincount', () => {
  for (const dtype of thinned(ALL_DTYPES, ['int32', 'uint8']))
    check(dtype, (xp) => xp.bincount(sample(xp, dtype, 3000, { low: 0 })));
  const x = (xp) => sample(xp, 'int32', 200, { low: 0 }).getitem('::-2');
  for (const dtype of thinned(['bool', 'int64', 'float32', 'complex64'], ['float32']))
    check(`${dtype} weights`, (xp) => xp.bincount(x(xp), sample(xp, dtype, 100, { seed: 2 })), CLOSE);
  for (const minlength of [0, 3, 20, -1]) check(`minlength ${minlength}`, (xp) => xp.bincount(x(xp), { minlength }));
  check('empty', (xp) => xp.bincount(xp.zeros(0, 'int32'), { minlength: 2 }));
  check('negative', (xp) => xp.bincount(xp.array([1, -1], 'int32')));
  check('a matrix', (xp) => xp.bincount(xp.zeros([2, 2], 'int32')));
  check('too few weights', (xp) => xp.bincount(x(xp), [1, 2]));
});

test('digitize', () => {
  const x = [-Infinity, 0, 0.5, 1, 2, 3, 9, NaN];
  for (const bins of [[0, 1, 1, 3], [3, 1, 1, 0], [1, 1], [1], [], [0, 2, 1], [[0, 1]]])
    for (const right of [false, true]) check(`${bins} ${right}`, (xp) => xp.digitize(xp.array(x), bins, right));
  for (const dtype of thinned(ALL_DTYPES, ['int32']))
    check(dtype, (xp) => xp.digitize(sample(xp, dtype, [4, 5]), [-2.5, 0, 4]));
});

test('histogram of every type', () => {
  for (const dtype of REAL)
    for (const options of [{}, { bins: 7, range: [-3, 4.5] }, { bins: [-5, 0, 0, 1, 7] }])
      check(`${dtype} ${JSON.stringify(options)}`, (xp) => xp.histogram(sample(xp, dtype, [50, 60]), options));
});

test('values on the edges fall as in NumPy', () => {
  for (const dtype of thinned(['float32', 'float64'], ['float64']))
    for (const bins of thinned([3, 10, 49, 100, 1000], [49])) {
      const x = Array.from({ length: 1001 }, (_, i) => i / 1000);
      check(`${dtype} in ${bins}`, (xp) => xp.histogram(xp.array(x, dtype), bins));
      check(`${dtype} in ${bins} of a range`, (xp) => xp.histogram(xp.array(x, dtype), bins, [0.1, 0.7]));
    }
});

test('histograms of awkward data and bins', () => {
  const odd = [0.5, NaN, Infinity, -Infinity, 1, 0];
  const cases = [
    [[], {}],
    [[2.5, 2.5], { bins: 3 }],
    [[4, 4], { bins: 2 }],
    [1.5, { bins: 2 }],
    [[2n ** 60n, 2n ** 61n], { bins: 2 }],
    [[1, 1 + 2 ** -52], { bins: 5 }],
    [odd, {}],
    ...[
      [0, 1],
      [1, 1],
      [1, 0],
      [0, Infinity],
      [NaN, 1],
      [0, 1, 2],
    ].map((range) => [odd, { bins: 2, range }]),
    ...[[0, 1, 1], [-Infinity, 0.75, Infinity], [0.5], [1, 0], [[0, 1]]].map((bins) => [odd, { bins }]),
    ...[0, -1, 2.5].map((bins) => [[0.5, 1], { bins }]),
    [[0.5, 1], { weights: [1] }],
    [[0.5, 1], { range: [2, 3], bins: 2, density: true }],
  ];
  cases.forEach(([x, options], i) => check(`case ${i}`, (xp) => xp.histogram(xp.array(x), options)));
});

const RULES = ['auto', 'doane', 'fd', 'rice', 'scott', 'sqrt', 'stone', 'sturges'];

test('the rules choose the bins that NumPy does', (t) => {
  t.mock.method(console, 'warn', () => {});
  for (const rule of RULES) {
    // A rule lands on a whole number for a square, a cube or a power of two.
    for (const size of thinned([1, 2, 3, 64, 343, 1000], [64]))
      for (const dtype of thinned(['int8', 'float32', 'float64'], ['float64']))
        check(`${rule} of ${size} ${dtype}`, (xp) => xp.histogram(xp.square(sample(xp, dtype, size)), rule));
    for (const range of thinned(
      [
        [-2.5, 4],
        [-20, 20],
        [50, 60],
      ],
      [[-2.5, 4]],
    ))
      check(`${rule} in ${range}`, (xp) => xp.histogram(xp.append(sample(xp, 'float64', 200), NaN), rule, range));
    for (const x of thinned([[], [1.5, 1.5, 1.5], [0, 0, 0, 0, 0, 0.5], [true, false, true], [0.5, NaN]], []))
      check(`${rule} of ${x}`, (xp) => xp.histogram_bin_edges(xp.array(x), rule));
  }
  check('an unknown rule', (xp) => xp.histogram(xp.ones(2), 'best'));
  check('a rule with weights', (xp) => xp.histogram(xp.ones(2), { bins: 'auto', weights: xp.ones(2) }));
  for (const bins of [4, [0, 1, 5]])
    check(`edges for ${bins}`, (xp) => xp.histogram_bin_edges(xp.array([0.5, 3]), bins));
});

test('weights and density', () => {
  for (const dtype of thinned(['uint8', 'int32', 'float32', 'float64', 'complex128'], ['float64', 'complex128']))
    for (const bins of [4, [-9, -1, 0.5, 8]])
      for (const density of [false, true]) {
        // Halves add up exactly, in whatever order and precision.
        const weights = (xp) => xp.divide(sample(xp, 'int32', [5, 8], { seed: 2, low: 1 }), 2).astype(dtype);
        const body = (xp) => xp.histogram(sample(xp, 'float64', [5, 8]), { bins, density, weights: weights(xp) });
        check(`${dtype} ${bins} ${density}`, body, { ulps: 2 });
      }
});

test('complex weights', () => {
  check('both parts', (xp) => xp.histogram([0, 1, 1], { bins: 2, weights: sample(xp, 'complex128', 3) }));
});

test('options that histogram cannot honour are refused', () => {
  for (const xp of Object.values(modules)) {
    assert.throws(() => xp.histogram2d(xp.ones(2), xp.ones(2), 'auto'), /histogram_bin_edges/);
    assert.throws(() => xp.histogram(xp.ones(2), 2, null, xp.ones(2)), /pass \{ weights \} by keyword/);
    assert.throws(() => xp.histogram(xp.ones(2, 'complex64')), /complex/);
  }
});

test('histogramdd', () => {
  for (const dtype of REAL.filter((each) => each !== 'bool'))
    check(dtype, (xp) => xp.histogramdd(sample(xp, dtype, [200, 3]), { bins: [2, 3, 4] }));
  const points = (xp) => sample(xp, 'float64', [200, 2]);
  const weights = Array.from({ length: 200 }, (_, i) => i / 7);
  const cases = [{}, { bins: [3, [-9, 0, 1, 5]] }, { bins: 3, range: [null, [0, 5]] }, { bins: [2, 3], density: true }];
  cases.push({ bins: 2, weights, density: true }, { bins: [2] }, { range: [[0, 1]] }, { bins: [2, 0] });
  cases.push({ bins: [2, [1, 0]] }, { weights: [1] });
  cases.forEach((options, i) =>
    check(`case ${i}`, (xp) => xp.histogramdd(points(xp), options), { ulps: i === 4 ? 64 : 0 }),
  );
  check('a list of vectors', (xp) => xp.histogramdd([xp.array([0.5, 1, 2]), xp.array([3, 1, 2])], 2));
  check('a vector', (xp) => xp.histogramdd(xp.array([0.5, 1, 2]), 2));
  check('no points', (xp) => xp.histogramdd(xp.zeros([0, 2]), 2));
  check('arrays as options', (xp) => xp.histogramdd(points(xp), xp.array([2, 3]), xp.arange(4).reshape(2, 2)));
});

test('histogram2d', () => {
  const count =
    (options, length = 300) =>
    (xp) =>
      xp.histogram2d(sample(xp, 'float64', 300), sample(xp, 'int32', length, { seed: 2 }), options);
  for (const bins of [4, [2, 3], [-5, 0, 2, 8], [[-9, 0, 9], 2]]) check(`bins ${bins}`, count({ bins }));
  check(
    'range',
    count({
      bins: 4,
      range: [
        [-2, 2],
        [0, 8],
      ],
      density: true,
    }),
  );
  check('lengths', count({}, 5));
});

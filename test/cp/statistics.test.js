// Order statistics, weighted means, reductions that skip NaN, and correlation.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { np } from 'cupola';
import { ALL_DTYPES, check, hostSample, modules, sample, thinned } from '../support/parity.js';

const TYPES = thinned(ALL_DTYPES, ['float32']);
const AXES = thinned([null, 0, -1, [2, 0], []], [1]);
const CLOSE = { ulps: 8, scale: 9 };

/** Scattered NaNs, and with `wholeRow` a row of nothing else. */
function gappy(xp, dtype, wholeRow = true) {
  const a = hostSample(dtype, [3, 4, 5]);
  if ('fc'.includes(a.dtype.kind)) {
    a.reshape(-1).setitem(['::7'], NaN);
    if (wholeRow) a.setitem([1, 2], NaN);
  }
  return xp.array(a);
}

test('ptp, median and average over types and axes', () => {
  for (const dtype of TYPES)
    for (const axis of AXES)
      for (const name of ['ptp', 'median', 'average'])
        for (const keepdims of thinned([false, true], [true]))
          check(`${name} ${dtype} ${axis}`, (xp) => xp[name](sample(xp, dtype, [3, 4, 5]), { axis, keepdims }), CLOSE);
});

test('medians of NaN, infinities, nothing and long rows', () => {
  for (const name of ['median', 'nanmedian']) {
    for (const values of [[1, NaN, 2], [NaN, NaN], [-Infinity, Infinity], [1.7e308, 0.5, 1.7e308], [], 2.5])
      check(`${name} of ${values}`, (xp) => xp[name](xp.array(values)));
    check(`${name} of long rows`, (xp) => xp[name](sample(xp, 'float64', [2500, 2]).T, 1));
    check(`${name} of no rows`, (xp) => xp[name](xp.zeros([0, 3]), 1));
  }
  check('out', (xp) => {
    const out = xp.zeros(4);
    xp.median(sample(xp, 'float64', [3, 4]), { axis: 0, out, overwrite_input: true });
    return out;
  });
});

test('weighted averages', () => {
  const weigh = (dtype, weightType, shape, options) => (xp) =>
    xp.average(sample(xp, dtype, [3, 4, 5]), {
      weights: sample(xp, weightType, shape, { seed: 2, low: 1 }),
      returned: true,
      ...options,
    });
  for (const dtype of TYPES)
    for (const weightType of thinned(['int8', 'float32', 'float64'], ['float32']))
      check(`${dtype} by ${weightType}`, weigh(dtype, weightType, [4], { axis: 1 }), CLOSE);
  check('all axes', weigh('float32', 'float32', [3, 4, 5]), CLOSE);
  check('axes out of order', weigh('float32', 'float32', [5, 3], { axis: [2, 0], keepdims: true }), CLOSE);
  check('no axis', weigh('float32', 'float32', [4]));
  check('wrong length', weigh('float32', 'float32', [5], { axis: 1 }));
  check('no weights', (xp) => xp.average(sample(xp, 'float32', [3, 4]), { axis: 0, returned: true }), CLOSE);
  check('zero total', (xp) => xp.average(xp.array([1.5, 2]), { weights: [1.5, -1.5] }));
});

const METHODS = [
  ...['linear', 'lower', 'higher', 'midpoint', 'nearest', 'inverted_cdf', 'averaged_inverted_cdf'],
  ...['closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'median_unbiased', 'normal_unbiased'],
];

test('every quantile method, on and between the elements', () => {
  const levels = Array.from({ length: 41 }, (_, i) => i / 40);
  for (const method of METHODS)
    for (const count of thinned([1, 2, 5, 8, 20, 21], [20]))
      check(`${method} of ${count}`, (xp) => xp.quantile(sample(xp, 'float64', count), levels, { method }));
});

test('the types and shapes of quantiles', () => {
  for (const dtype of TYPES)
    for (const method of thinned(['linear', 'nearest', 'midpoint'], ['linear']))
      for (const q of thinned([30, 62.5, [0, 45, 100], new Float32Array([10, 55])], [30]))
        check(`${dtype} ${method} ${q}`, (xp) => xp.percentile(sample(xp, dtype, [6, 3]), q, { axis: 0, method }));
  const grid = [
    [0.1, 0.2],
    [0.5, 1],
  ];
  for (const axis of thinned([null, 0, -1, [2, 0]], [1]))
    for (const q of thinned([0.3, [0.5], grid], [grid]))
      for (const keepdims of [false, true])
        check(`${axis} ${q}`, (xp) => xp.quantile(gappy(xp, 'float64'), q, { axis, keepdims }));
  for (const q of thinned([0, 1, [0, 1]], [1])) check(`whole ${q}`, (xp) => xp.quantile(xp.array([3, 1, 2]), q));
  check('0-d', (xp) => xp.quantile(xp.array(2.5), 0.5));
});

test('quantiles refuse bad arguments', () => {
  for (const q of [-0.1, 1.5, NaN, [0.5, 2]]) check(`q ${q}`, (xp) => xp.quantile(xp.ones(3), q));
  check('percent', (xp) => xp.percentile(xp.ones(3), 101));
  check('method', (xp) => xp.quantile(xp.ones(3), 0.5, { method: 'cubic' }));
  check('empty', (xp) => xp.quantile(xp.ones(0), 0.5));
});

test('interpolation does not wrap around in a narrow integer type', () => {
  for (const xp of Object.values(modules)) assert.equal(xp.quantile(xp.array([-100, 100], 'int8'), 0.25).item(), -50);
});

test('reductions that skip NaN', () => {
  for (const name of ['nanmin', 'nanmax', 'nansum', 'nanprod', 'nanmean', 'nanmedian', 'nanvar', 'nanstd'])
    for (const dtype of TYPES)
      for (const axis of name === 'nanprod' ? [2] : thinned([null, 0, -1, [2, 0]], [2]))
        for (const keepdims of thinned([false, true], [false]))
          check(`${name} ${dtype} ${axis}`, (xp) => xp[name](gappy(xp, dtype), { axis, keepdims }), CLOSE);
  for (const name of ['nanvar', 'nanstd'])
    for (const ddof of [1, 4])
      check(`${name} ddof ${ddof}`, (xp) => xp[name](gappy(xp, 'float32'), { axis: 2, ddof }), CLOSE);
  for (const name of thinned(['nansum', 'nanmean', 'nanvar'], ['nanmean'])) {
    const widen = (xp) => xp[name](xp.array([1, NaN, 2, 6], 'float32'), { dtype: 'float64' });
    check(`${name} in float64`, widen, { ulps: 2 });
    check(`${name} of nothing`, (xp) => xp[name](xp.zeros(0)));
  }
  check('an integer mean', (xp) => xp.nanmean(gappy(xp, 'float32'), { dtype: 'int32' }));
  check('no minimum', (xp) => xp.nanmin(xp.zeros(0)));
});

test('positions that skip NaN', () => {
  for (const name of ['nanargmin', 'nanargmax']) {
    for (const dtype of TYPES)
      for (const axis of thinned([null, 0, -1], [2]))
        check(`${name} ${dtype} ${axis}`, (xp) => xp[name](gappy(xp, dtype, false), { axis, keepdims: axis === 0 }));
    check(`${name} of only NaN`, (xp) => xp[name](gappy(xp, 'float32'), 2));
  }
});

test('cov and corrcoef', () => {
  for (const name of ['cov', 'corrcoef']) {
    const run = (dtype, shapes, options) =>
      check(
        `${name} ${dtype} ${JSON.stringify([shapes, options])}`,
        (xp) => xp[name](...shapes.map((shape, i) => sample(xp, dtype, shape, { seed: i + 1 })), { ...options }),
        { ulps: 16, scale: name === 'cov' ? 30 : 1 },
      );
    for (const dtype of thinned(ALL_DTYPES, ['float64', 'complex128'])) run(dtype, [[3, 9]]);
    for (const rowvar of [true, false])
      for (const shapes of thinned(
        [[[7]], [[7], [7]], [[4, 4], [4]], [[1, 5]], [[0, 3]], [[2, 2, 2]], [[5], [6]]],
        [[[4, 4], [4]]],
      ))
        run('float64', shapes, { rowvar });
    run('float32', [[3, 9]], { dtype: 'float32' });
  }
  const [fweights, aweights] = [np.array([1, 3, 0, 2, 1]), np.array([0.5, 1, 2, 0.25, 3])];
  const options = [{ bias: true }, { ddof: 2 }, { ddof: 5 }, { ddof: 0.5 }, { fweights }, { aweights }];
  options.push({ fweights, aweights, ddof: 2 }, { aweights, bias: true }, { fweights: aweights });
  options.push({ fweights: [1, 2] }, { aweights: [1, 1, 1, 1, -1] });
  thinned(options, options.slice(6)).forEach((each, i) =>
    check(`cov options ${i}`, (xp) => xp.cov(sample(xp, 'float64', [3, 5]), each), { ulps: 16, scale: 30 }),
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, cupyx, np } from 'cupola';
import { lacking, python } from '../support/oracle.js';
import { check, hostSample, thinned } from '../support/parity.js';

const { cdist } = cupyx.scipy.spatial.distance;
const needsSciPy = { skip: lacking('scipy') };

/** `cupyx` gives device arrays, so the host's turn downloads the result. */
function checkDistances(label, a, b, metric, options = {}, reference) {
  const body = (xp) => {
    const result = cdist(cp.asarray(a), cp.asarray(b), metric, options);
    return xp === np ? result.get() : result;
  };
  reference ??= () => python('scipy.spatial.distance').cdist(a, b, metric, options);
  check(`${metric} ${label}`, body, { ulps: 16, scale: 1, reference });
}

const points = (dtype, rows, columns, options) => [
  hostSample(dtype, [rows, columns], options),
  hostSample(dtype, [rows + 3, columns], { ...options, seed: 2 }),
];

const METRICS = ['euclidean', 'sqeuclidean', 'cityblock', 'chebyshev', 'cosine', 'correlation', 'canberra', 'hamming'];

test('the metrics equal SciPy’s', needsSciPy, () => {
  for (const metric of METRICS) {
    for (const dtype of thinned(['float64', 'float32', 'int32', 'uint8'], ['int32']))
      checkDistances(dtype, ...points(dtype, 6, 5), metric);
    for (const [rows, columns] of thinned(
      [
        [70, 130],
        [0, 3],
      ],
      [],
    ))
      checkDistances(`${rows} by ${columns}`, ...points('float64', rows, columns), metric);
  }
  for (const p of [0.5, 1, 2, 3, Infinity]) checkDistances(`p ${p}`, ...points('float64', 6, 5), 'minkowski', { p });
  checkDistances('booleans', ...points('bool', 6, 5), 'russellrao');
  checkDistances('counts', ...points('int32', 6, 5, { low: 0, high: 4 }), 'jensenshannon');
  checkDistances(
    'not distributions',
    np.array([
      [0, 0],
      [1, -2],
      [1, 2],
    ]),
    np.array([[3, 1]]),
    'jensenshannon',
  );
  checkDistances('zeros', np.zeros([2, 5]), np.eye(5), 'canberra');
  checkDistances('an alias', ...points('float64', 6, 5), 'CB');
});

test('near points far from the origin keep their distance', () => {
  assert.deepEqual(cdist([[1e9, 1e9]], [[1e9 + 3, 1e9 + 4]]).tolist(), [[5]]);
});

test('the metrics that SciPy lacks equal their definitions', () => {
  const [a, b] = [np.array([[0.5, 0.5, 0]]), np.array([[0.25, 0.25, 0.5]])];
  checkDistances('', a, b, 'kl_divergence', {}, (xp) => xp.array([[Math.LN2]]));
  checkDistances('reversed', b, a, 'kl_divergence', {}, (xp) => xp.array([[Infinity]]));
  checkDistances('', a, b, 'hellinger', {}, (xp) => xp.array([[Math.sqrt(1 - Math.SQRT1_2)]]));
});

test('out, and bad arguments', () => {
  const a = cp.eye(2);
  const out = cp.zeros([2, 2]);
  assert.equal(cdist(a, a, 'cityblock', { out }), out);
  assert.deepEqual(out.ravel().tolist(), [0, 2, 2, 0]);
  assert.throws(() => cdist(a, cp.ones(2)), /XB has shape/);
  assert.throws(() => cdist(a, cp.eye(3)), /same number of columns/);
  assert.throws(() => cdist(a, a, 'nearest'), /metric must be one of canberra/);
  assert.throws(() => cdist(a, a, { p: 3 }), /p is for the metric 'minkowski'/);
  assert.throws(() => cdist(a, a, 'minkowski', { p: 0 }), /greater than 0/);
});

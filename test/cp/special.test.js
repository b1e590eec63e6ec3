import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, cupyx, np } from 'cupola';
import { lacking, python } from '../support/oracle.js';
import { check, sample, thinned } from '../support/parity.js';

const skip = lacking('scipy');

/** `cupyx` works on a device, so a host result is brought back for the comparison. */
function checkSpecial(label, body, options) {
  const onSide = (xp, result) =>
    Array.isArray(result) ? result.map((each) => onSide(xp, each)) : xp === np ? result.get() : result;
  check(label, (xp) => onSide(xp, body(cupyx.scipy.special, xp)), {
    ...options,
    reference: (numpy) => body(python('scipy.special'), numpy),
  });
}

const SPECIAL = Float64Array.from([0, -0, 1, 2, -1, -2, 0.5, 1e-300, 200, -800, Infinity, -Infinity, NaN]);

// SciPy's erfc squares x before taking exp, and its gamma functions are a few units off themselves.
const TOLERANCES = {
  erf: { ulps: 4 },
  erfc: { ulps: 16 },
  expit: { ulps: 4 },
  gamma: { ulps: 8 },
  gammaln: { ulps: 8, scale: 1 },
};

for (const [name, options] of Object.entries(TOLERANCES)) {
  test(name, { skip }, () => {
    for (const dtype of thinned(['bool', 'int8', 'float16', 'float32', 'float64'], ['float64']))
      checkSpecial(dtype, (special, xp) => special[name](sample(xp, dtype, 200, { low: -5, high: 5 })), options);
    checkSpecial('special values', (special, xp) => special[name](xp.array(SPECIAL)), options);
    assert.throws(() => cupyx.scipy.special[name](cp.ones(1, 'complex64')), /not defined for complex/);
  });
}

test('gammaln of a subnormal, where SciPy overflows', () => {
  assert.ok(Math.abs(cupyx.scipy.special.gammaln(1e-310).item() + Math.log(1e-310)) < 1e-12);
});

test('logsumexp', { skip }, () => {
  const options = { ulps: 4, scale: 1 };
  for (const dtype of thinned(['int8', 'float16', 'float32', 'complex128'], []))
    checkSpecial(dtype, (special, xp) => special.logsumexp(sample(xp, dtype, [4, 30]), { axis: 1 }), options);
  const a = (xp) => sample(xp, 'float64', [3, 5], { low: 990, high: 1000 });
  checkSpecial(
    'all axes',
    (special, xp) => [special.logsumexp(a(xp)), special.logsumexp(a(xp), { keepdims: true })],
    options,
  );
  for (const return_sign of thinned([false, true], [true]))
    checkSpecial(
      'weights',
      (special, xp) => special.logsumexp(a(xp), { axis: 1, b: xp.array([1, -3, 0, 2, 0.5]), return_sign }),
      options,
    );
  const rows = [
    [-Infinity, -Infinity],
    [Infinity, 1],
    [NaN, 1],
    [0, -50],
    [-Infinity, 2],
  ];
  checkSpecial('extremes', (special, xp) => special.logsumexp(xp.array(rows), 1), { ulps: 4 });
  checkSpecial('no terms', (special, xp) => special.logsumexp(xp.zeros([2, 0]), 1));
});

test('softmax', { skip }, () => {
  for (const dtype of thinned(['int32', 'float16', 'float32', 'float64'], ['float32'])) {
    for (const axis of thinned([null, 0], [0]))
      checkSpecial(
        `${dtype} ${axis}`,
        (special, xp) => special.softmax(sample(xp, dtype, [4, 6], { low: 995, high: 1000 }), axis),
        { ulps: 4 },
      );
  }
});

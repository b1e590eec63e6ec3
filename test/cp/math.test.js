import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp } from 'cupola';
import { ALL_DTYPES, check, sample, thinned } from '../support/parity.js';

const TYPES = thinned(ALL_DTYPES, ['float32']);
const NUMERIC = TYPES.filter((dtype) => dtype !== 'bool');
const ODD = [0, -0, 1.5, -2.5, NaN, Infinity, -Infinity];
const odd = (xp) => xp.array(Float64Array.from(ODD));

test('clip', () => {
  for (const dtype of TYPES) check(dtype, (xp) => xp.clip(sample(xp, dtype, 40), 1, 5));
  const a = (xp) => sample(xp, 'uint8', 9);
  for (const bounds of [
    [-1, 300],
    [null, 2.5],
    [5, 1],
    [null, null],
    [300, 400],
  ])
    check(`${bounds}`, (xp) => xp.clip(a(xp), ...bounds));
  check('keywords', (xp) => xp.clip(a(xp), { min: 3 }));
  check('arrays and out', (xp) => xp.clip(odd(xp), xp.array([[-1], [1]]), 2, xp.zeros([2, 7])));
});

test('round', () => {
  for (const dtype of NUMERIC)
    for (const decimals of [0, 1, -1])
      check(`${dtype} ${decimals}`, (xp) => xp.round(sample(xp, dtype, 40, { high: 99 }), decimals));
  check('halves', (xp) => [xp.around(odd(xp)), xp.round(xp.array([15, 25]), -1)]);
});

test('angle, sinc and i0', () => {
  for (const dtype of NUMERIC) {
    check(`angle ${dtype}`, (xp) => xp.angle(sample(xp, dtype, 40), { deg: true }), { ulps: 4 });
    check(`sinc ${dtype}`, (xp) => xp.sinc(sample(xp, dtype, 40)), { ulps: 4, scale: 1 });
  }
  check('angle of booleans', (xp) => xp.angle(xp.array([true, false])));
  check('sinc at zero', (xp) => xp.sinc(odd(xp)), { ulps: 4 });
  // NumPy's own Chebyshev series is a few units off.
  for (const high of [1, 25, 700])
    check(`i0 up to ${high}`, (xp) => xp.i0(sample(xp, 'float64', 300, { low: -high, high })), { ulps: 8 });
  check('i0 of integers', (xp) => xp.i0(xp.arange(4)), { ulps: 4 });
  check('i0 of complex numbers', (xp) => xp.i0(xp.ones(2, 'complex64')));
});

test('nan_to_num and real_if_close', () => {
  for (const dtype of thinned(['float16', 'float32', 'complex128'], ['complex128']))
    check(dtype, (xp) => xp.nan_to_num(odd(xp).astype(dtype)));
  check('in place', (xp) => {
    const a = odd(xp);
    xp.nan_to_num(a, { copy: false, nan: 1, posinf: 2, neginf: 3 });
    return a;
  });
  for (const imag of [1e-15, 1e-13, NaN]) check(`${imag}`, (xp) => xp.real_if_close(xp.array([cp.complex(2, imag)])));
});

test('closeness', () => {
  for (const equal_nan of [false, true]) {
    check('isclose', (xp) => xp.isclose(odd(xp).reshape(-1, 1), odd(xp), { equal_nan }));
    check('whole arrays', (xp) => [
      xp.allclose(odd(xp), odd(xp), { equal_nan }),
      xp.array_equal(odd(xp), odd(xp), equal_nan),
    ]);
  }
  for (const dtype of TYPES)
    check(dtype, (xp) => xp.isclose(sample(xp, dtype, 60), sample(xp, dtype, 60, { seed: 2 }), 0.25, 2));
  check('a plain number', (xp) => xp.isclose(xp.array([0.1, 0.2], 'float32'), 0.1, 0, 0));
  for (const shape of [[3], [2, 1], [2], [2, 3]])
    check(`${shape}`, (xp) => [
      xp.array_equal(xp.ones([2, 3]), xp.ones(shape)),
      xp.array_equiv(xp.ones([2, 3]), xp.ones(shape)),
    ]);
});

test('diff and ediff1d', () => {
  for (const dtype of TYPES) check(dtype, (xp) => xp.diff(sample(xp, dtype, [4, 6]), 2, 0));
  const a = (xp) => sample(xp, 'int32', [2, 3]);
  for (const n of [0, 1, 5, -1]) check(`n = ${n}`, (xp) => xp.diff(a(xp), n));
  check('ends', (xp) => xp.diff(a(xp), { prepend: 0, append: a(xp) }));
  check('0-d', (xp) => xp.diff(xp.array(1)));
  check('ediff1d', (xp) => [xp.ediff1d(a(xp)), xp.ediff1d(a(xp), [7, 8], 9), xp.ediff1d(xp.zeros(0))]);
  check('a fraction at the end', (xp) => xp.ediff1d(a(xp), 0.5));
});

test('gradient', () => {
  const options = { ulps: 8, scale: 30 };
  const f = (xp, dtype = 'float64') => sample(xp, dtype, [4, 5]);
  const points = (xp) => xp.array([0, 1, 1.5, 3.5, 4.25]);
  for (const dtype of thinned(ALL_DTYPES, [])) check(dtype, (xp) => xp.gradient(f(xp, dtype)), options);
  for (const edge_order of [1, 2]) {
    check(`even, order ${edge_order}`, (xp) => xp.gradient(f(xp), 0.5, { edge_order }), options);
    check(`uneven, order ${edge_order}`, (xp) => xp.gradient(f(xp), 2, points(xp), { edge_order }), options);
    check(`two samples, order ${edge_order}`, (xp) =>
      xp.gradient(xp.array([1, 4.5]), xp.array([0, 2]), { edge_order }),
    );
  }
  check('one axis', (xp) => xp.gradient(f(xp).T, points(xp), { axis: 0 }), options);
  check('wrong coordinates', (xp) => xp.gradient(f(xp), points(xp), { axis: 0 }));
  check('too many spacings', (xp) => xp.gradient(f(xp), 1, 2, 3));
});

test('trapezoid', () => {
  const options = { ulps: 4, scale: 100 };
  for (const dtype of NUMERIC) check(dtype, (xp) => xp.trapezoid(sample(xp, dtype, [3, 5])), options);
  const y = (xp) => sample(xp, 'float64', [3, 5]);
  check('dx', (xp) => xp.trapezoid(y(xp), { dx: 0.5, axis: 0 }), options);
  check('x', (xp) => [xp.trapezoid(y(xp), [0, 1, 3], { axis: 0 }), xp.trapezoid(y(xp), y(xp))], options);
  check('one point', (xp) => xp.trapezoid(xp.ones(1)));
});

test('unwrap', () => {
  const options = { ulps: 8, scale: 30 };
  check('radians', (xp) => xp.unwrap(sample(xp, 'float64', [3, 20])), options);
  check('discont', (xp) => xp.unwrap(sample(xp, 'float32', [20, 3]), 7, 0), options);
  for (const period of thinned([4, 5], []))
    check(`period ${period}`, (xp) => xp.unwrap(sample(xp, 'int64', 50), { period }));
});

test('interp', () => {
  const options = { ulps: 4, scale: 9 };
  const points = [-4, -1, 0, 0, 2.5, 6];
  const x = (xp) => xp.concatenate([sample(xp, 'float64', 40), xp.array(points), odd(xp)]);
  const values = (xp, dtype = 'float64') => sample(xp, dtype, 6);
  for (const dtype of thinned(['int8', 'float32', 'complex64'], ['float64']))
    check(dtype, (xp) => xp.interp(x(xp), points, values(xp, dtype)), options);
  check('left and right', (xp) => xp.interp(x(xp), points, values(xp), -50, 50), options);
  check('period', (xp) => xp.interp(sample(xp, 'float64', [4, 5]), [7, -1, 0.5], [1, 5, 2], { period: 5 }), options);
  check('infinite values', (xp) => xp.interp(x(xp), points, [Infinity, Infinity, 1, 2, -Infinity, 3]), options);
  check('one point', (xp) => xp.interp(x(xp), [1], [7], 0, 9));
  check('a number', (xp) => xp.interp(2.5, [1, 2, 3], [3, 2, 0]));
  check('lengths differ', (xp) => xp.interp(1, [1, 2], [1]));
  check('no period', (xp) => xp.interp(1, [1, 2], [1, 2], { period: 0 }));
});

test('packbits and unpackbits', () => {
  for (const bitorder of ['big', 'little']) {
    for (const axis of thinned([null, 0, -1], [0])) {
      check(`pack ${bitorder} ${axis}`, (xp) =>
        xp.packbits(sample(xp, 'int16', [11, 8], { low: -2, high: 2 }), { axis, bitorder }),
      );
      check(`unpack ${bitorder} ${axis}`, (xp) =>
        xp.unpackbits(sample(xp, 'uint8', [3, 2], { high: 255 }), { axis, bitorder }),
      );
    }
  }
  for (const count of [3, -3, 20, -17])
    check(`count ${count}`, (xp) => xp.unpackbits(xp.array([165, 7], 'uint8'), { count }));
  check('nothing', (xp) => xp.packbits(xp.zeros(0, 'bool')));
  check('floats', (xp) => xp.packbits(xp.ones(3)));
  check('wide integers', (xp) => xp.unpackbits(xp.arange(3)));
  assert.throws(() => cp.packbits([1], { bitorder: 'middle' }), /bitorder must be one of/);
});

test('float_power of -Infinity to a half', () => {
  check('float_power', (xp) => xp.float_power(xp.array([-Infinity, 4]), 0.5));
});

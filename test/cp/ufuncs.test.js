import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { fromHalfBits } from '../../dist/cp/ir/scalar.js';
import { ALL_DTYPES, check, sample, thinned } from '../support/parity.js';

const words = (text) => text.split(' ');
const TYPES = thinned(ALL_DTYPES, ['float32']);
const FLOATS = thinned(['float16', 'float32', 'float64'], ['float32']);
const COMPLEX = thinned(['complex64', 'complex128'], ['complex128']);

const SPECIAL = [0, -0, 1, -1, 0.5, -2.5, 3, 4, Infinity, -Infinity, NaN, 6e-8, 1e-40, -1e-310, 65504, 1e30, 1e300];
const special = (xp, dtype) => xp.array(np.array(Float64Array.from(SPECIAL)).astype(dtype));

/** Every pair of the values, as two host vectors. */
function pairs(values, dtype) {
  const grid = np.broadcast_to(np.array(Float64Array.from(values)).astype(dtype), [values.length, values.length]);
  return [grid.T.ravel(), grid.ravel()];
}

for (const name of words(
  'fabs signbit fix modf frexp deg2rad rad2deg bitwise_count isposinf isneginf iscomplex isreal',
)) {
  test(name, () => {
    for (const dtype of TYPES) check(dtype, (xp) => xp[name](sample(xp, dtype, 67, { low: -120, high: 120 })));
    for (const dtype of FLOATS) check(`special ${dtype}`, (xp) => xp[name](special(xp, dtype)));
  });
}

for (const name of words('fmod fmax fmin divmod heaviside nextafter gcd lcm float_power logaddexp logaddexp2')) {
  test(name, () => {
    const isLogarithm = name.startsWith('log');
    const options = { ulps: isLogarithm || name === 'float_power' ? 4 : 0, scale: Number(isLogarithm) };
    for (const dtype of TYPES) {
      const range = name === 'float_power' ? { low: 0, high: 1.5 } : {};
      check(dtype, (xp) => xp[name](sample(xp, dtype, 67), sample(xp, dtype, 67, { seed: 2, ...range })), options);
    }
    // Which zero is the larger of the two is left open by NumPy.
    const signedZeros = !['fmax', 'fmin'].includes(name);
    for (const dtype of FLOATS)
      check(`special ${dtype}`, (xp) => xp[name](...pairs(SPECIAL, dtype).map((x) => xp.array(x))), {
        ...options,
        signedZeros,
      });
  });
}

test('integers at the ends of their range', () => {
  const ends = [-(2n ** 63n), 2n ** 63n - 1n, -1n, 0n, 6n];
  for (const name of words('fmod gcd lcm'))
    check(name, (xp) => xp[name](xp.array(ends, 'int64').reshape(-1, 1), xp.array(ends.slice(1), 'int64')));
  check('bitwise_count', (xp) => xp.bitwise_count(xp.array(ends, 'int64')));
});

test('nextafter of every finite float16', () => {
  const halves = Float64Array.from({ length: 0x7c00 }, (_, bits) => fromHalfBits(bits));
  for (const to of [Infinity, -Infinity]) check(`to ${to}`, (xp) => xp.nextafter(xp.array(halves, 'float16'), to));
});

test('ldexp', () => {
  const exponents = [-(2 ** 40), -1074, -149, -3, 0, 10, 1100, 2 ** 40];
  for (const dtype of FLOATS) check(dtype, (xp) => xp.ldexp(special(xp, dtype).reshape(-1, 1), xp.array(exponents)));
  check('integers', (xp) => xp.ldexp(xp.arange(3), 2));
  check('a fractional exponent', (xp) => xp.ldexp(xp.ones(2), 0.5));
});

test('reciprocal', () => {
  for (const dtype of TYPES.filter((each) => each !== 'bool'))
    check(dtype, (xp) => xp.reciprocal(sample(xp, dtype, 67, { low: 1, high: 3 })));
  check('negative integers', (xp) => xp.reciprocal(xp.array([-1, -2], 'int32')));
  for (const dtype of FLOATS) check(`special ${dtype}`, (xp) => xp.reciprocal(special(xp, dtype)));
});

test('two results go to two outputs', () => {
  check('by position', (xp) => xp.divmod(xp.arange(5), 3, xp.zeros(5), xp.zeros(5)));
  check('over the operand', (xp) => {
    const x = xp.array([2.5, -1.25]);
    return [...xp.modf(x, { out: [x, null] }), x];
  });
  check('one output', (xp) => xp.modf(xp.ones(2), { out: [xp.ones(2)] }));
});

test('dtype names the result of a test, not its operands', () => {
  check('bool', (xp) => xp.less(xp.array([1, 3]), 2, { dtype: 'bool' }));
  check('float', (xp) => xp.less(xp.array([1, 3]), 2, { dtype: 'float64' }));
});

test('aliases', () => {
  const names = 'acos acosh asin asinh atan atanh degrees radians bitwise_invert bitwise_not';
  for (const name of thinned(words(names), [])) check(name, (xp) => xp[name](xp.array([0, 1])), { ulps: 4 });
  for (const name of thinned(words('atan2 bitwise_left_shift bitwise_right_shift'), ['atan2']))
    check(name, (xp) => xp[name](xp.array([5, 9]), 2), { ulps: 4 });
});

const PARTS = [0, -0, 1, -1, 0.5, -2, 1e-40, -1e-310, 1e-9, 1e12, -3e38, 1e308, Infinity, -Infinity, NaN];

for (const name of words('rint log2 log10 arcsin arccos arctan arcsinh arccosh arctanh')) {
  test(`complex ${name}`, () => {
    for (const dtype of COMPLEX) {
      const real = dtype === 'complex64' ? 'float32' : 'float64';
      const on = (z) => (xp) => xp[name](xp.array(z));
      for (const high of [0.01, 1.5, 900])
        check(`${dtype} up to ${high}`, (xp) => xp[name](sample(xp, dtype, 300, { low: -high, high })), { ulps: 4 });
      check(`special ${dtype}`, on(np.complex(...pairs(PARTS.slice(0, -1), real))), { ulps: 4, signedZeros: true });
      // Beside a NaN, C leaves the other part's sign open.
      const undefinedParts = np.complex(...pairs([0, 2, Infinity, NaN], real));
      for (const part of ['real', 'imag'])
        check(`NaN in ${dtype}`, (xp) => xp.abs(xp[part](on(undefinedParts)(xp))), { ulps: 4 });
    }
  });
}

test('complex exp2, expm1 and log1p', () => {
  for (const dtype of COMPLEX) {
    // NumPy's own log1p has an absolute error of this size, and its exp2 rounds z·ln 2 first.
    for (const name of words('exp2 expm1 log1p'))
      check(`${name} ${dtype}`, (xp) => xp[name](sample(xp, dtype, 300, { low: -3, high: 3 })), { ulps: 4, scale: 1 });
  }
  const z = cp.complex(1e-20, -3e-20);
  for (const name of ['expm1', 'log1p']) assert.deepEqual(cp[name](cp.array([z])).item(), z);
  const edges = [cp.complex(-1, 0), cp.complex(-Infinity, 1), cp.complex(Infinity, 1), cp.complex(NaN, 1)];
  for (const name of words('exp2 expm1 log1p'))
    check(`special ${name}`, (xp) => xp[name](xp.array(edges)), { ulps: 4 });
});

test('complex sinh and cosh stay finite where the result is', () => {
  for (const name of ['sinh', 'cosh'])
    check(name, (xp) => xp[name](xp.array([cp.complex(710.6, 0.8), cp.complex(-710.6, 2.4)])), { ulps: 4 });
});

const FOLDS = thinned(
  words('add multiply maximum minimum fmax fmin logical_and logical_xor bitwise_and bitwise_or gcd hypot logaddexp'),
  ['add'],
);

for (const name of FOLDS) {
  test(`${name}.reduce, accumulate and reduceat`, () => {
    for (const dtype of thinned(['bool', 'uint8', 'int32', 'float64'], ['float64'])) {
      // NumPy folds these two only over floats, or in a dtype that is given.
      if (['hypot', 'logaddexp'].includes(name) && dtype !== 'float64') continue;
      const a = (xp) => sample(xp, dtype, [5, 9], { low: 0.5, high: 7 });
      const options = { ulps: 8 };
      check(
        `reduce ${dtype}`,
        (xp) => [xp[name].reduce(a(xp)), xp[name].reduce(a(xp), { axis: -1, keepdims: true })],
        options,
      );
      check(`reduce nothing, ${dtype}`, (xp) => xp[name].reduce(xp.zeros([0, 2], dtype)));
      check(`accumulate ${dtype}`, (xp) => xp[name].accumulate(a(xp), 1), options);
      check(`reduceat ${dtype}`, (xp) => xp[name].reduceat(a(xp), [0, 4, 1, 8, 8, 2], 1), options);
    }
  });
}

test('reduce with initial, where and out', () => {
  const a = (xp) => sample(xp, 'int64', [3, 4]);
  const where = (xp) => xp.array([true, false, true, true]);
  check('all axes', (xp) => xp.add.reduce(a(xp), { axis: null, initial: 5, where: where(xp) }));
  check('no identity', (xp) => xp.maximum.reduce(a(xp), { where: where(xp) }));
  check('initial instead', (xp) => xp.maximum.reduce(a(xp), { where: where(xp), initial: -3 }));
  check('initial alone', (xp) => xp.minimum.reduce(xp.zeros([0, 2]), { initial: 4 }));
  check('out', (xp) => xp.add.reduce(a(xp), { out: xp.zeros(4) }));
  check('a lone negative', (xp) => xp.gcd.reduce(xp.array([-4])));
});

test('folds in which order matters', () => {
  for (const name of thinned(words('subtract divide floor_divide remainder'), ['subtract'])) {
    const a = (xp) =>
      xp.array([
        [900, 7, -3],
        [50, 4, 2],
      ]);
    check(name, (xp) => [
      xp[name].reduce(a(xp), 1),
      xp[name].reduce(a(xp), { keepdims: true }),
      xp[name].accumulate(a(xp), 1),
    ]);
  }
  check('a negative base', (xp) => xp.power.reduce(xp.array([-2, 3, 2])));
  check('a negative exponent', (xp) => xp.power.reduce(xp.array([2, -3])));
  check('two axes', (xp) => xp.subtract.reduce(xp.ones([2, 2]), null));
  check('an empty axis', (xp) => xp.subtract.reduce(xp.ones(0)));
  check('a comparison of numbers', (xp) => xp.less.reduce(xp.ones(3)));
  assert.throws(() => cp.subtract.reduceat(cp.ones(3), [0]), /use reduce on each slice/);
});

test('reduceat over long and overlapping stretches', () => {
  const indices = (xp) => sample(xp, 'int64', 200, { low: 0, high: 4999 });
  check('random', (xp) => xp.add.reduceat(sample(xp, 'int64', 5001), indices(xp)));
  for (const length of thinned([1, 2, 3, 8, 9], []))
    check(`all of ${length}`, (xp) => xp.add.reduceat(xp.arange(1, length + 1), [0]));
  for (const bad of [-1, 4]) check(`index ${bad}`, (xp) => xp.add.reduceat(xp.arange(4), [0, bad]));
  assert.deepEqual(cp.add.reduceat(cp.array([1e300, 1, 2]), [0, 1]).tolist(), [1e300, 3]);
});

test('outer', () => {
  check('subtract', (xp) => xp.subtract.outer(sample(xp, 'int8', [2, 3]), sample(xp, 'float32', 4)));
  check('less', (xp) => xp.less.outer(xp.arange(3), xp.arange(4)));
});

test('at', () => {
  for (const name of thinned(words('add subtract multiply maximum fmin bitwise_xor floor_divide'), [
    'add',
    'maximum',
  ])) {
    check(name, (xp) => {
      const a = xp.arange(40, 44);
      xp[name].at(a, xp.array([0, 3, 0, -1]), xp.array([2, 50, 3, 4]));
      return a;
    });
  }
  const counts = cp.zeros([2, 2], 'int32');
  cp.add.at(counts, cp.tuple([0, 0, 1], [1, 1, 0]), 1);
  assert.deepEqual(counts.tolist(), [
    [0, 2],
    [1, 0],
  ]);
  assert.throws(() => cp.add.at(counts, [0], 0.5), /astype/);
  assert.throws(() => cp.less.at(counts, [0], 1), /cannot update/);
  assert.throws(() => cp.divide.at(counts, [0], 2), /cannot update/);
});

test('at, for functions of one operand and for composed ones', () => {
  const calls = { sqrt: [], negative: [], heaviside: [0.5], float_power: [[1, 2, 3, 0.5, 2]] };
  for (const [name, others] of Object.entries(thinned(calls, { sqrt: [], float_power: calls.float_power }))) {
    check(
      name,
      (xp) => {
        const a = xp.array([0.25, 16, 0, 9]);
        xp[name].at(a, xp.array([1, 3, 1, 1, -2]), ...others);
        return a;
      },
      { ulps: 4 },
    );
  }
  assert.throws(() => cp.sqrt.at(cp.arange(3), [0]), /cannot update/);
});

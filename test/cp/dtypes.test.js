import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { describeRemote, python } from '../support/oracle.js';
import { ALL_DTYPES, check } from '../support/parity.js';

const numpy = python('numpy');
const words = (text) => text.split(' ');
const nameOf = (type) => describeRemote(numpy.dtype(type));

test('promotion and casting between every two dtypes', () => {
  for (const a of ALL_DTYPES) {
    for (const b of ALL_DTYPES) {
      check(`${a} ${b}`, (xp) => [xp.promote_types(a, b), xp.can_cast(a, b), xp.can_cast(a, b, 'same_kind')]);
      for (const c of ['float16', 'int8']) check(`${a} ${b} ${c}`, (xp) => xp.result_type(a, b, c));
    }
    for (const value of [true, 3, 2.5, cp.complex(0, 1)])
      check(`${a} ${value}`, (xp) => xp.result_type(xp.zeros(0, a), value));
  }
  check('a number has no dtype', (xp) => xp.can_cast(1, 'int8'));
  check('nothing', (xp) => xp.result_type());
});

test('common_type and min_scalar_type', () => {
  for (const types of [['int8'], ['float16'], ['float32', 'complex64'], ['int16', 'complex64']]) {
    const common = (xp) => xp.common_type(...types.map((type) => xp.zeros(0, type)));
    assert.equal(common(cp).name, nameOf(common(numpy)));
  }
  for (const value of [
    true,
    0,
    255,
    256,
    -1,
    -129,
    2n ** 63n,
    0.5,
    65000.5,
    1e39,
    NaN,
    cp.complex(1, 2),
    cp.complex(1, 1e50),
  ])
    check(`${value}`, (xp) => [xp.min_scalar_type(value), xp.min_scalar_type(xp.array(value))]);
  check('a vector', (xp) => xp.min_scalar_type(xp.zeros(2)));
});

test('finfo and iinfo', () => {
  for (const type of words('float16 float32 float64 complex64')) {
    const [ours, theirs] = [cp.finfo(type), numpy.finfo(type)];
    assert.equal(ours.dtype.name, describeRemote(theirs.dtype));
    for (const key of Object.keys(ours).filter((each) => each !== 'dtype')) {
      const value = key === 'resolution' ? ours.dtype(ours[key]).item() : ours[key];
      assert.equal(value, numpy.asarray(theirs[key]).item(), `${type} ${key}`);
    }
  }
  for (const type of ALL_DTYPES.filter((each) => each.includes('int'))) {
    check(type, (xp) => [xp.iinfo(type).bits, Number(xp.iinfo(type).min), Number(xp.iinfo(type).max)]);
  }
  assert.equal(cp.iinfo(cp.int64).max, 2n ** 63n - 1n);
  check('finfo of an integer', (xp) => xp.finfo('int8'));
  check('iinfo of a float', (xp) => xp.iinfo('float32'));
});

test('issubdtype', () => {
  const types = [
    ...ALL_DTYPES,
    ...words('generic number integer signedinteger unsignedinteger inexact floating complexfloating'),
  ];
  for (const a of types) check(a, (xp) => types.map((b) => xp.issubdtype(xp[a], xp[b])));
});

test('names and codes', () => {
  const aliases =
    'bool_ byte ubyte short ushort intc uintc int_ intp long longlong uint uintp ulong ulonglong half single double csingle cdouble';
  for (const name of words(aliases)) assert.equal(cp[name].name, nameOf(numpy[name]));
  for (const name of ALL_DTYPES)
    check(name, (xp) => [xp.dtype(name).char, xp.dtype(name).str, xp.dtype(xp.dtype(name).str)]);
  assert.equal(cp.euler_gamma, numpy.euler_gamma);
  assert.throws(() => cp.dtype('text'), /not a dtype/);
});

test('a dtype converts a value', () => {
  const x = cp.float32(0.1);
  assert.ok(x instanceof np.ndarray && cp.isscalar(x));
  assert.deepEqual([x.dtype, x.ndim, x.item()], [cp.float32, 0, Math.fround(0.1)]);
  assert.deepEqual([cp.int8(-2.7).item(), cp.bool(2), cp.uint8().item()], [-2, true, 0]);
  assert.throws(() => cp.uint8(256), { name: 'OverflowError' });
  check('as an operand', (xp) => xp.add(xp.ones(2, 'float32'), xp.float64(0.5)));
  check('of an array', (xp) => xp.int16(xp.array([1.5, 2.5])));
  assert.equal(JSON.stringify({ type: cp.float32 }), '{"type":"float32"}');
});

test('questions about a value', () => {
  const values = [
    () => 1.5,
    () => cp.complex(1, 0),
    (xp) => xp.array(1),
    (xp) => xp.ones(2).sum(),
    (xp) => xp.zeros(2, 'complex64'),
  ];
  values.forEach((make, i) =>
    check(`value ${i}`, (xp) => [xp.isscalar(make(xp)), xp.iscomplexobj(make(xp)), xp.isrealobj(make(xp))]),
  );
  check('isfortran', (xp) => [xp.ones([2, 3]), xp.ones([2, 3]).T, xp.ones(3)].map((a) => xp.isfortran(a)));
});

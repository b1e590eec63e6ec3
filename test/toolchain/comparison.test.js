// Arrays under `node:assert` and structured cloning, in plain JavaScript.
import assert from 'node:assert';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { cp, cupyx, jit, np } from 'cupola';
import { differentPairs, equalPairs } from '../support/pairs.js';

for (const [name, make] of Object.entries(equalPairs)) {
  test(`equal: ${name}`, () => {
    assert.deepStrictEqual(...make());
    assert.deepEqual(...make());
    assert.throws(() => assert.notDeepStrictEqual(...make()), assert.AssertionError);
  });
}

for (const [name, make] of Object.entries(differentPairs)) {
  test(`different: ${name}`, () => {
    assert.equal(isDeepStrictEqual(...make()), false);
    assert.throws(() => assert.deepEqual(...make()), assert.AssertionError);
  });
}

test('a failure shows the values, and none of the fields', () => {
  assert.throws(
    () => assert.deepStrictEqual({ x: np.array([1.5, 2.5]) }, { x: np.array([1.5, 3.5]) }),
    ({ message }) => /\+ +2\.5\n.*- +3\.5/.test(message) && !/backend/.test(message),
  );
  assert.throws(() => assert.deepStrictEqual(cp.ones(1), np.ones(1)), /cp\.ndarray[^]*np\.ndarray/);
});

test('a frozen array is refused', () => {
  assert.throws(() => assert.notDeepStrictEqual(Object.freeze(cp.ones(1)), cp.ones(1)), /frozen.*cp\.testing/);
});

test('an array that has been compared works as before, and is compared afresh', () => {
  const [a, b] = [cp.zeros(4), cp.zeros(4)];
  assert.deepStrictEqual(a, b);
  a[1] = 5;
  assert.notDeepStrictEqual(a, b);
  a.shape = [2, 2];
  assert.equal(`${cp.add(a, 1)}`, '[[1. 6.]\n [1. 1.]]');
  assert.equal([...a].length, 2);
});

test('a sparse matrix that has been compared works as before', () => {
  const make = () => cupyx.scipy.sparse.csr_matrix(cp.diag(cp.array([1.5, 2.5])));
  const a = make();
  assert.deepStrictEqual(a, make());
  a.setitem([0, 1], 4);
  assert.equal(`${cupyx.scipy.sparse.csr_array(a.T.copy()).toarray()}`, '[[1.5 0. ]\n [4.  2.5]]');
  assert.equal(`${jit((x) => a.dot(x))(cp.ones(2))}`, '[5.5 2.5]');
});

test('posting an array says what to post instead, also after a comparison', () => {
  for (const value of [np.ones(2), cp.ones(2).sum(), cupyx.scipy.sparse.eye(2)]) {
    const error = { name: 'DataCloneError', message: /Cupola array.*post a\.tolist\(\)/ };
    assert.throws(() => structuredClone({ value }), error);
    assert.notDeepEqual(value, {});
    assert.throws(() => structuredClone({ value }), error);
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { check, sample } from '../support/parity.js';

const matrix = (xp) => sample(xp, 'int64', [3, 4]);

test('methods that return a value', () => {
  const calls = {
    argsort: [-1, 'stable'],
    clip: [-2, 3],
    compress: [[true, false, true], 0],
    cumsum: [0],
    cumprod: [1],
    diagonal: [1],
    dot: [[1, 2, 3, 4]],
    nonzero: [],
    repeat: [2, 0],
    round: [-1],
    take: [[0, 2], 1],
    trace: [],
    view: ['uint64'],
    byteswap: [],
  };
  for (const [name, args] of Object.entries(calls)) check(name, (xp) => matrix(xp)[name](...args));
  check('clip by keyword', (xp) => matrix(xp).clip({ max: 0 }));
  check('mT', (xp) => sample(xp, 'int64', [2, 3, 4]).mT);
});

test('methods that work in place', () => {
  for (const [name, args] of Object.entries({
    sort: [0],
    put: [
      [0, 5],
      [7, 8],
    ],
    fill: [2],
  })) {
    check(name, (xp) => {
      const a = matrix(xp);
      a[name](...args);
      return a;
    });
  }
  const a = cp.array([5, 1, 4, 2]);
  a.partition(1);
  assert.equal(a.item(1), 2);
});

test('flat', () => {
  const a = cp.arange(6).reshape(2, 3).T;
  assert.deepEqual(
    [a.flat[1].item(), a.flat['-2:'].tolist(), [...a.flat].map(Number)],
    [3, [2, 5], [0, 3, 1, 4, 2, 5]],
  );
  a.flat['::2'] = [7, 8];
  assert.deepEqual(a.tolist(), [
    [7, 3],
    [8, 4],
    [7, 5],
  ]);
  a.flat = 1;
  assert.equal(a.sum().item(), 6);
  assert.throws(() => a.flat[6], { name: 'IndexError' });
});

test('real and imag can be set', () => {
  const z = cp.zeros(2, 'complex64');
  z.real = [1, 2];
  z.imag = 3;
  assert.equal(String(z), '[1.+3.j 2.+3.j]');
  assert.throws(() => (cp.zeros(1).imag = 1), /no imaginary part/);
});

test('set, get into out, and data', () => {
  const [a, out] = [cp.zeros(3, 'int64'), np.zeros(3, 'int64')];
  a.set(np.arange(3));
  assert.equal(a.get({ out }), out);
  assert.deepEqual(out.tolist(), [0, 1, 2]);
  assert.throws(() => a.set(np.zeros(3)), /float64 cannot be set into one of int64/);
  assert.equal(a['1:'].data.ptr - a.data.ptr, 8);
});

// Orderings built on the sort, distinct values, and set operations.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ALL_DTYPES, check, hostSample, modules, sample, thinned } from '../support/parity.js';

const TYPES = thinned(ALL_DTYPES, ['float32']);
const EVERYTHING = { return_index: true, return_inverse: true, return_counts: true };

/** Few distinct values, so that many repeat. */
const coarse = (xp, dtype, shape, seed = 1, high = 4) =>
  xp.array(hostSample('int8', shape, { seed, low: 0, high }).astype(dtype));

test('lexsort', () => {
  for (const dtype of TYPES) check(dtype, (xp) => xp.lexsort(coarse(xp, dtype, [3, 2500])));
  for (const axis of [0, -1, 2]) check(`axis ${axis}`, (xp) => xp.lexsort(coarse(xp, 'float32', [2, 5, 6]), axis));
  check('mixed keys', (xp) => xp.lexsort([xp.array([NaN, 1, NaN, 0], 'float32'), xp.array([1, 1, 0, 1])]));
  check('empty keys', (xp) => xp.lexsort(xp.zeros([2, 0])));
  check('0-d keys', (xp) => xp.lexsort(xp.ones(3)));
  check('no keys', (xp) => xp.lexsort([]));
  check('unequal keys', (xp) => xp.lexsort([xp.ones(2), xp.ones(3)]));
});

test('sort_complex', () => {
  for (const dtype of thinned(ALL_DTYPES, ['float32', 'complex64']))
    check(dtype, (xp) => xp.sort_complex(sample(xp, dtype, [2, 9])));
});

test('partition puts the chosen elements in place, and keeps the rest on their sides', () => {
  const forms = {
    partition: (xp, a, kth, axis) => xp.partition(a, kth, axis),
    argpartition: (xp, a, kth, axis) => xp.take_along_axis(a, xp.argpartition(a, kth, axis), axis),
  };
  for (const [name, form] of Object.entries(forms)) {
    for (const dtype of TYPES)
      check(`${name} ${dtype}`, (xp) => {
        const result = form(xp, sample(xp, dtype, [30, 3]), [4, -2], 0);
        return [':4', '4:5', '5:-2', '-2:-1', '-1:'].map((part) => xp.sort(result.getitem(part), 0));
      });
    check(`${name} flat`, (xp) => form(xp, sample(xp, 'float32', [4, 5]), 7, null).getitem(7));
    for (const kth of [3, -4, 0.5, true]) check(`${name} kth ${kth}`, (xp) => xp[name](xp.ones(3), kth));
  }
});

test('unique', () => {
  for (const dtype of TYPES) {
    check(dtype, (xp) => xp.unique(sample(xp, dtype, [50, 60])));
    check(`${dtype} with everything`, (xp) => xp.unique(coarse(xp, dtype, [60, 50], 1, 100).T, EVERYTHING));
  }
  for (const key of Object.keys(EVERYTHING)) check(key, (xp) => xp.unique(coarse(xp, 'float32', 9), { [key]: true }));
  for (const values of [[], 2.5, [NaN], [2, NaN, 1, NaN, 2, Infinity], [0, -0, 0]])
    for (const equal_nan of [true, false])
      check(`${values} ${equal_nan}`, (xp) => xp.unique(xp.array(values, 'float32'), { ...EVERYTHING, equal_nan }));
});

test('unique along an axis', () => {
  for (const dtype of TYPES)
    for (const [shape, axis] of [
      [[40, 3], 0],
      [[2, 30, 2], 1],
      [[2, 20], -1],
      [[9], 0],
    ])
      check(`${dtype} ${shape}`, (xp) => xp.unique(coarse(xp, dtype, shape, 1, 2), { ...EVERYTHING, axis }));
  for (const shape of [
    [0, 3],
    [3, 0],
  ])
    check(`${shape}`, (xp) => xp.unique(xp.zeros(shape), { ...EVERYTHING, axis: 0 }));
  check('NaN', (xp) => xp.unique(xp.array([1, NaN, 1, NaN, 0, 2], 'float32').reshape(3, 2), { axis: 0 }));
  check('a bad axis', (xp) => xp.unique(xp.ones(2), { axis: 1 }));
});

test('the named forms of unique', () => {
  const x = (xp) => xp.array([2, NaN, 1, 2, 0, 1], 'float32').reshape(2, 3);
  for (const name of ['unique_all', 'unique_counts', 'unique_inverse']) check(name, (xp) => xp[name](x(xp)));
  check('unique_values', (xp) => xp.sort(xp.unique_values(xp.array([NaN, 1, NaN, 1], 'float32'))));
  for (const xp of Object.values(modules)) {
    const result = xp.unique_all(x(xp));
    ['values', 'indices', 'inverse_indices', 'counts'].forEach((name, i) => assert.equal(result[name], result[i]));
    assert.deepEqual(xp.unique_counts(x(xp)).counts.tolist(), [1, 2, 2, 1]);
  }
});

test('isin', () => {
  for (const dtype of TYPES)
    for (const invert of [false, true])
      check(dtype, (xp) => xp.isin(coarse(xp, dtype, [5, 6], 1, 20), coarse(xp, 'int16', [2, 4], 2, 15), { invert }));
  check('NaN', (xp) => xp.isin(xp.array([NaN, 1, -0, 7], 'float32'), xp.array([0, NaN, 1], 'float32')));
  for (const invert of [false, true]) check('no candidates', (xp) => xp.isin(xp.ones(2), [], { invert }));
  check('no elements', (xp) => xp.isin(xp.ones(0), [1]));
  check('a number', (xp) => xp.isin(2, xp.arange(3)));
});

test('isin compares signed with unsigned integers exactly', () => {
  for (const xp of Object.values(modules)) {
    const elements = xp.array([2n ** 60n, 2n ** 60n + 1n, -1n]);
    const candidates = xp.array([2n ** 60n + 1n, 2n ** 64n - 1n], 'uint64');
    assert.deepEqual(xp.isin(elements, candidates).tolist(), [false, true, false]);
  }
});

test('set operations', () => {
  const [first, second] = [(xp) => xp.array([5, NaN, 1, 3], 'float32'), (xp) => xp.array([3, NaN, 0, 5], 'float32')];
  for (const name of ['intersect1d', 'union1d', 'setdiff1d', 'setxor1d']) {
    for (const dtype of TYPES)
      check(`${name} ${dtype}`, (xp) => xp[name](coarse(xp, dtype, [4, 5], 1, 30), coarse(xp, 'int8', 15, 2, 30)));
    check(`${name} NaN`, (xp) => xp[name](first(xp), second(xp)));
    check(`${name} one empty`, (xp) => xp[name](first(xp), xp.zeros(0, 'float32')));
    check(`${name} both empty`, (xp) => xp[name](xp.zeros(0), xp.zeros(0)));
    if (name !== 'union1d') check(`${name} unique`, (xp) => xp[name](first(xp), second(xp), { assume_unique: true }));
  }
  check('indices', (xp) =>
    xp.intersect1d(coarse(xp, 'float32', 20, 1, 9), coarse(xp, 'float32', 7, 2, 9), false, true),
  );
  check('indices of sets', (xp) => xp.intersect1d(first(xp), second(xp), true, true));
});

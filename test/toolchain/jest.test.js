// Arrays under Jest's own `expect`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { np } from 'cupola';
import { expect } from 'expect';
import { differentPairs, equalPairs } from '../support/pairs.js';

test('arrays compare by value', () => {
  for (const [a, b] of Object.values(equalPairs).map((make) => make())) expect(a).toStrictEqual(b);
  for (const [a, b] of Object.values(differentPairs).map((make) => make())) expect(a).not.toEqual(b);
});

test('a failure shows what differs', () => {
  assert.throws(() => expect(np.full([1, 1], 1.5)).toEqual(np.full([1, 1], 2.5)), /- +2\.5,[^]*\+ +1\.5,/);
  assert.throws(() => expect(np.ones(1)).toEqual(np.ones(1, 'int8')), /"dtype": "int8"[^]*"dtype": "float64"/);
});

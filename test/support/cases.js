// Tables of small comparisons with NumPy, each labelled by its own source text.
import assert from 'node:assert/strict';
import { check } from './parity.js';

/** 0, 1, 2… under a shape. */
export const counting = (xp, ...shape) => xp.arange(shape.reduce((a, b) => a * b, 1)).reshape(shape);

/** Runs every body through `check`, and reports all that differ. */
export function checkAll(bodies, options) {
  const failures = bodies.flatMap((body) => {
    try {
      check(String(body), body, options);
      return [];
    } catch (error) {
      return [error.message];
    }
  });
  assert.deepEqual(failures, []);
}

// Tables of small comparisons with NumPy, each labelled by its own source text.
import assert from 'node:assert/strict';
import { check, thinned } from './parity.js';

/** 0, 1, 2… under a shape. */
export const counting = (xp, ...shape) => xp.arange(shape.reduce((a, b) => a * b, 1)).reshape(shape);

/** Runs the bodies through `check`, and reports all that differ. CUDA, where kernels cost time, gets every third. */
export function checkAll(bodies, options) {
  const few = bodies.filter((_, i) => i % 3 === 0);
  const failures = thinned(bodies, few).flatMap((body) => {
    try {
      check(String(body), body, options);
      return [];
    } catch (error) {
      return [error.message];
    }
  });
  assert.deepEqual(failures, []);
}

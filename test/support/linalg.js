// Matrices for the linear algebra tests, and checks of a factorisation that hold whatever signs it chose.
import assert from 'node:assert/strict';
import { cp, np } from 'cupola';
import { hostSample, modules, thinned } from './parity.js';

export const FLOATS = thinned(['float32', 'float64', 'complex64', 'complex128'], ['float32', 'complex128']);

/** For well-conditioned results of about unit size. */
export const CLOSE = { ulps: 500, scale: 1 };

export const adjoint = (a) => np.conj(np.swapaxes(a, -1, -2));

/** Square and well-conditioned, with its large elements off the diagonal so that rows are exchanged. */
export function regular(dtype, shape) {
  const n = shape.at(-1);
  const weights = np.multiply(np.roll(np.eye(n), 1, 0), 2 * Math.sqrt(n) + 1);
  return np.add(hostSample(dtype, shape, { low: -1, high: 1 }), weights).astype(dtype);
}

export function positiveDefinite(dtype, shape) {
  const a = regular(dtype, shape);
  return np.matmul(a, adjoint(a));
}

/** Runs `body` on each back end, with a function that calls one of `xp.linalg` on host arrays and downloads the results. */
export function onEach(body) {
  for (const xp of Object.values(modules)) {
    body((name, a, ...rest) => {
      const input = xp.array(a);
      const results = [xp.linalg[name](input, ...rest)].flat();
      assert.ok(results.every((result) => result instanceof xp.ndarray));
      assert.ok(np.array_equal(cp.asnumpy(input), a), `${name} changed its input`);
      return results.map((result) => cp.asnumpy(result));
    });
  }
}

export function assertNear(got, want, label) {
  assert.deepEqual([...got.shape], [...want.shape], label);
  if (got.size === 0) return;
  const epsilon = ['float32', 'complex64'].includes(got.dtype.name) ? 2 ** -23 : 2 ** -52;
  const error = np.abs(np.subtract(got, want)).max().item() / Math.max(1, np.abs(want).max().item());
  assert.ok(error <= 200 * epsilon, `${label}: the relative error is ${error}`);
}

export function assertOrthonormal(q, label) {
  const gram = np.matmul(adjoint(q), q);
  assertNear(gram, np.broadcast_to(np.eye(q.shape[-1]), gram.shape), `${label}, orthogonality`);
}

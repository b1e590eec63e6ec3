/** Iterative solutions of `A x = b` by short recurrences. */
import { type NumberLike, toNumber } from '../../../../core/array/arguments.js';
import { assign } from '../../../../core/array/assign.js';
import { type Lazy, force } from '../../../../core/array/convert.js';
import { copyOf } from '../../../../core/array/elementwise.js';
import type { NDArray } from '../../../../core/array/ndarray.js';
import { routine, scoped } from '../../../../core/calls/routine.js';
import { tuple } from '../../../../core/array/tuple.js';
import { zeros } from '../../../../routines/creation/from-shape.js';
import { absolute, add, divide, multiply, subtract } from '../../../../routines/math/arithmetic.js';
import { type Callback, notify } from './callbacks.js';
import {
  type Multiplier,
  inner,
  multiplierOf,
  readFiniteLength,
  readLength,
  toLimit,
  toSquare,
  toTolerance,
  toVector,
  workingType,
} from './krylov.js';
import type { OperatorLike } from './operator.js';

export type Solution = [x: NDArray, info: number];

export interface System {
  times: Multiplier;
  /** With no preconditioner, it returns its argument itself. */
  precondition: Multiplier;
  b: NDArray;
  /** The estimate, which the solver improves in place. */
  x: NDArray;
  /** The norm of a residual that is small enough. */
  goal: number;
}

export function toSystem(
  A: unknown,
  given: NDArray,
  x0: NDArray | null,
  M: unknown,
  [rtol, atol]: NumberLike[],
): System {
  const matrix = toSquare(A, 'A');
  const [n] = matrix.shape;
  const preconditioner = M === null ? null : toSquare(M, 'M', n);
  const dtype = workingType([matrix, given, preconditioner, x0]);
  const b = toVector(given, 'b', n, dtype);
  const guess = x0 && toVector(x0, 'x0', n, dtype);
  const size = readFiniteLength(b, 'b');
  return {
    goal: Math.max(toTolerance(atol, 'atol'), toTolerance(rtol, 'rtol') * size),
    times: multiplierOf(matrix, dtype),
    precondition: preconditioner ? multiplierOf(preconditioner, dtype) : (v) => v,
    b,
    x: guess && size > 0 ? force(copyOf(guess)) : zeros(n, dtype),
  };
}

/**
 * Sets a method up from the first residual, which it may overwrite. Each step improves `x`, and returns the norm of the
 * new residual, or SciPy's negative code for a breakdown.
 */
type Method = (system: System, r: NDArray) => (isFirst: boolean) => number;

const BREAKDOWN = { rho: -10, omega: -11 };

const solverOf = (method: Method) =>
  routine(
    ['?A', '@b', '@x0', 'rtol', 'atol', 'maxiter', '?M', 'callback'],
    (
      A: OperatorLike,
      rhs: NDArray,
      x0: NDArray | null = null,
      rtol: NumberLike = 1e-5,
      atol: NumberLike = 0,
      maxiter: NumberLike | null = null,
      M: OperatorLike | null = null,
      callback: Callback = null,
    ): Solution => {
      const system = toSystem(A, rhs, x0, M, [rtol, atol]);
      const { times, b, x, goal } = system;
      const limit = toLimit(maxiter, 'maxiter', 10 * b.size);
      const r = force(subtract(b, times(x)));
      const step = method(system, r);
      let residual = readLength(r);
      let steps = 0;
      for (; residual > goal && steps < limit; steps++) {
        residual = scoped(() => step(steps === 0));
        if (residual < 0) return tuple(x, residual);
        notify(callback, x);
      }
      return tuple(x, residual <= goal ? 0 : Math.max(steps, 1));
    },
  );

const ratio = (a: Lazy, b: Lazy): NDArray => force(divide(a, b));
const isZero = (a: NDArray): boolean => toNumber(absolute(a), 'a product') === 0;

/**
 * Solves `A x = b` for a Hermitian, positive definite `A`, by conjugate gradients. Returns `x`, and 0 or else the
 * number of iterations after which it gave up. `M` approximates the inverse of `A`.
 * @example const [x, info] = cupyx.scipy.sparse.linalg.cg(cupyx.scipy.sparse.eye(3), cp.ones(3), { rtol: 1e-8 });
 */
export const cg = solverOf(({ times, precondition, x }, r) => {
  const direction = zeros(r.size, r.dtype);
  const lastRho = zeros([], r.dtype);
  return (isFirst) => {
    const z = precondition(r);
    const rho = inner(r, z);
    assign(direction, isFirst ? z : add(z, multiply(ratio(rho, lastRho), direction)));
    assign(lastRho, rho);
    const image = times(direction);
    const alpha = ratio(rho, inner(direction, image));
    assign(x, add(x, multiply(alpha, direction)));
    assign(r, subtract(r, multiply(alpha, image)));
    return readLength(r);
  };
});

/**
 * Solves `A x = b` for any square `A`, by stabilised biconjugate gradients. Returns `x`, and 0, the number of
 * iterations after which it gave up, or a negative number for a breakdown.
 * @example const [x, info] = cupyx.scipy.sparse.linalg.bicgstab(cupyx.scipy.sparse.eye(3), cp.ones(3));
 */
export const bicgstab = solverOf(({ times, precondition, x, goal }, r) => {
  const shadow = force(copyOf(r));
  // The next direction is `r` and a multiple of this.
  const p = zeros(r.size, r.dtype);
  const weight = zeros([], r.dtype);
  return () => {
    const rho = inner(shadow, r);
    if (isZero(rho)) return BREAKDOWN.rho;
    assign(p, add(r, multiply(force(multiply(rho, weight)), p)));
    const y = precondition(p);
    const v = times(y);
    const sigma = inner(shadow, v);
    if (isZero(sigma)) return BREAKDOWN.omega;
    const alpha = ratio(rho, sigma);
    assign(r, subtract(r, multiply(alpha, v)));
    const halfway = readLength(r);
    if (halfway <= goal) {
      assign(x, add(x, multiply(alpha, y)));
      return halfway;
    }
    const z = precondition(r);
    const t = times(z);
    const overlap = inner(t, r);
    if (isZero(overlap)) return BREAKDOWN.omega;
    const omega = ratio(overlap, inner(t, t));
    assign(x, add(add(x, multiply(alpha, y)), multiply(omega, z)));
    assign(r, subtract(r, multiply(omega, t)));
    assign(p, subtract(p, multiply(omega, v)));
    assign(weight, divide(ratio(alpha, omega), rho));
    return readLength(r);
  };
});

/**
 * Solves `A x = b` for any square `A`, by conjugate gradients squared. Returns `x` and a status as `bicgstab` does.
 * @example const [x, info] = cupyx.scipy.sparse.linalg.cgs(cupyx.scipy.sparse.eye(3), cp.ones(3));
 */
export const cgs = solverOf(({ times, precondition, b, x }, r) => {
  const shadow = force(copyOf(r));
  const [p, q] = [zeros(r.size, r.dtype), zeros(r.size, r.dtype)];
  const lastRho = zeros([], r.dtype);
  return (isFirst) => {
    const rho = inner(shadow, r);
    if (isZero(rho)) return BREAKDOWN.rho;
    const beta = isFirst ? zeros([], r.dtype) : ratio(rho, lastRho);
    assign(lastRho, rho);
    const u = force(add(r, multiply(beta, q)));
    assign(p, add(u, multiply(beta, add(q, multiply(beta, p)))));
    const v = times(precondition(p));
    const sigma = inner(shadow, v);
    if (isZero(sigma)) return BREAKDOWN.omega;
    const alpha = ratio(rho, sigma);
    assign(q, subtract(u, multiply(alpha, v)));
    assign(x, add(x, multiply(alpha, precondition(force(add(u, q))))));
    // The recurrence for the residual drifts far from the truth in this method, and costs the same product.
    assign(r, subtract(b, times(x)));
    return readLength(r);
  };
});

/**
 * The matrix exponential, by scaling and squaring of a Taylor polynomial, in double precision.
 *
 * Scaling by a large norm leaves a diagonal so near 1 that rounding loses the difference (overscaling). So that
 * difference is carried beside the matrix, as `expm1` would give it. No system is solved, so structural zeros stay exact.
 */
import { toNumber } from '../../../core/array/arguments.js';
import { type Lazy, force } from '../../../core/array/convert.js';
import { castTo } from '../../../core/array/elementwise.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { discard } from '../../../core/array/scope.js';
import { routine, scoped } from '../../../core/calls/routine.js';
import { dtypes, isInexact, promote } from '../../../ir/dtype.js';
import { hasNonFinite } from '../../../routines/conditions.js';
import { eye } from '../../../routines/creation/from-shape.js';
import { diagonal } from '../../../routines/creation/matrices.js';
import { where } from '../../../routines/indexing/where.js';
import { norm } from '../../../routines/linalg/norms.js';
import { inDouble, requireFinite, rowMajor, splitSquare, transposed } from '../../../routines/linalg/stacks.js';
import { expand_dims } from '../../../routines/manipulation/axes.js';
import { reshape } from '../../../routines/manipulation/shape.js';
import { absolute, add, divide, maximum, multiply, negative, subtract } from '../../../routines/math/arithmetic.js';
import { greater, isfinite, less, not_equal } from '../../../routines/math/comparison.js';
import { exp2, log2 } from '../../../routines/math/exponents.js';
import { logical_not, nan_to_num } from '../../../routines/math/index.js';
import { ceil } from '../../../routines/math/rounding.js';
import { matmul } from '../../../routines/products/matmul.js';
import { max, sum } from '../../../routines/statistics/reductions.js';

/** At a 1-norm of 1, the first term left out is 1 / 21!, which is below double precision. */
const DEGREE = 20;
/** The Paterson–Stockmeyer scheme takes this many terms at a time. It divides the degree. */
const BLOCK = 4;
/** After k squarings the norm is at most exp(2^k), so fewer than this cannot overflow. */
const SAFE_SQUARINGS = 10;

const factorial = (k: number): number => (k === 0 ? 1 : k * factorial(k - 1));

/** exp(a) − I, for a 1-norm of at most 1. */
function taylorExpm1(a: NDArray): NDArray {
  const powers = [a];
  while (powers.length < BLOCK) powers.push(force(matmul(powers.at(-1)!, a)));
  const block = (before: number): Lazy =>
    powers.map((power, i) => divide(power, factorial(before + i + 1))).reduceRight((total, term) => add(total, term));
  let total = block(DEGREE - BLOCK);
  for (let before = DEGREE - 2 * BLOCK; before >= 0; before -= BLOCK)
    total = add(block(before), matmul(powers[BLOCK - 1], total));
  return force(total);
}

/** Matrices, and their diagonals less 1. */
type Power = [matrix: NDArray, excess: NDArray];

const diagonalOf = (a: NDArray): NDArray => diagonal(a, 0, -2, -1);
const isDiagonal = (a: NDArray): Lazy => eye(a.shape[-1], { dtype: dtypes.bool });

/** Of the two forms of each diagonal element, the smaller has kept more digits, and sets the other. */
function reconciled(matrix: NDArray, excess: NDArray): Power {
  const isNearOne = force(less(absolute(excess), 0.5));
  const elements = where(isNearOne, add(excess, 1), diagonalOf(matrix));
  return [
    force(where(isDiagonal(matrix), expand_dims(elements, -1), matrix)),
    force(where(isNearOne, excess, subtract(diagonalOf(matrix), 1))),
  ];
}

/** The square of matrices that have overflowed. An infinity times an exact zero counts as zero, where BLAS gives NaN. */
function overflowedSquare(matrix: NDArray): NDArray {
  const [isLost, isUsed] = [logical_not(isfinite(matrix)), not_equal(matrix, 0)].map((mask) =>
    force(castTo(mask, dtypes.float64)),
  );
  const bounded = force(nan_to_num(matrix));
  const square = force(matmul(bounded, bounded));
  return force(where(add(matmul(isLost, isUsed), matmul(isUsed, isLost)), multiply(square, Infinity), square));
}

function squared([matrix, excess]: Power, hasOverflowed: boolean): Power {
  const offDiagonal = sum(where(isDiagonal(matrix), 0, multiply(matrix, transposed(matrix))), -1);
  const square = hasOverflowed ? overflowedSquare(matrix) : force(matmul(matrix, matrix));
  return reconciled(square, force(add(multiply(excess, add(excess, 2)), offDiagonal)));
}

/**
 * The exponential of each square matrix.
 * @example cupyx.scipy.linalg.expm(cp.array([[0, -1], [1, 0]]))
 */
export const expm = routine(['@a'], (a: NDArray): Lazy => {
  const dtype = isInexact(a.dtype) ? promote(a.dtype, dtypes.float32) : dtypes.float64;
  const matrix = force(castTo(a.size === 1 && a.ndim < 2 ? reshape(a, [1, 1]) : a, inDouble(dtype)));
  splitSquare(matrix);
  if (matrix.size === 0) return rowMajor(matrix, dtype);
  const norms = force(norm(matrix, 1, [-2, -1], true));
  requireFinite(norms);
  // Each matrix of a stack is halved, and later squared, only as often as its own norm demands.
  const halvings = force(maximum(ceil(log2(norms)), 0));
  let result = scoped((): Power => {
    const difference = taylorExpm1(force(multiply(matrix, exp2(negative(halvings)))));
    return [force(add(difference, isDiagonal(matrix))), rowMajor(diagonalOf(difference))];
  });
  const most = toNumber(max(halvings), 'the number of halvings');
  for (let step = 0; step < most; step++) {
    const before = result;
    result = scoped((): Power => {
      const [next, excess] = squared(before, step >= SAFE_SQUARINGS && hasNonFinite(before[0]));
      return [force(where(greater(halvings, step), next, before[0])), excess];
    });
    for (const array of before) discard(array.node.memory);
  }
  return castTo(result[0], dtype);
});

/** Determinants, from LU factors. */
import { type Lazy, force } from '../../core/array/convert.js';
import { castTo, counter } from '../../core/array/elementwise.js';
import { emptyArray } from '../../core/array/layout.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { here } from '../../core/array/placement.js';
import { type Named, namedTuple } from '../../core/array/tuple.js';
import { routine } from '../../core/calls/routine.js';
import { dispatch, isUnderTape } from '../../core/schedule/dispatch.js';
import { DETACHED } from '../../core/schedule/instruction.js';
import { dtypes } from '../../ir/dtype.js';
import { eye } from '../creation/from-shape.js';
import { diagonal, tril, triu } from '../creation/matrices.js';
import { where } from '../indexing/where.js';
import { expand_dims } from '../manipulation/axes.js';
import { absolute, add, multiply, negative, sign, subtract } from '../math/arithmetic.js';
import { equal, not_equal } from '../math/comparison.js';
import { cumsum } from '../math/cumulative.js';
import { exp, log } from '../math/exponents.js';
import { max, prod, sum } from '../statistics/reductions.js';
import { factorLu, solveLu } from './lu.js';
import { factorType, inDouble, roundedLike, splitSquare, toStack } from './stacks.js';

const isExchanged = (pivots: NDArray): Lazy => not_equal(pivots, counter([pivots.shape[-1]], [1], 1));

/** The signs and logarithms of the determinants, in double precision. */
function logDeterminant(a: Lazy): [Lazy, Lazy] {
  splitSquare(a);
  const { lu, pivots, info } = factorLu(a, inDouble(factorType(a)));
  const factors = diagonal(lu, 0, -2, -1);
  const signs = prod(sign(where(isExchanged(pivots), negative(factors), factors)), -1);
  return [where(info, 0, signs), where(info, -Infinity, sum(log(absolute(factors)), -1))];
}

function determinant(a: Lazy): Lazy {
  const [signs, logarithms] = logDeterminant(a);
  return multiply(signs, exp(logarithms));
}

/** A copy through which no gradient flows. */
function detached(a: Lazy): NDArray {
  const out = emptyArray(a.node.shape, a.dtype);
  if (out.size > 0) dispatch(here(), 'map', { source: a.node, out: out.node, isNew: true, ...DETACHED });
  return out;
}

/**
 * The triangle with one tiny element more, in the row of its last zero pivot and the column of its first. That makes it
 * regular if its rank is n − 1, however many pivots are zero, and moves no cofactor by as much as rounding does.
 */
function nudged(upper: NDArray): NDArray {
  const isZero = force(equal(diagonal(upper, 0, -2, -1), 0));
  const ordinals = force(where(isZero, cumsum(isZero, -1), -1));
  const isLast = equal(ordinals, sum(isZero, { axis: -1, keepdims: true }));
  const columns = force(max(absolute(upper), -2));
  const row = where(equal(ordinals, 1), multiply(where(columns, columns, 1), 2 ** -100), 0);
  return force(add(upper, where(expand_dims(isLast, -1), expand_dims(row, -2), 0)));
}

/**
 * The same values as `determinant`, with a gradient that holds at a singular matrix, where det(a) inv(a)ᵀ is 0 × ∞. It
 * differentiates det(L⁻¹ P a) at a regular matrix next to U. Where there is none, every cofactor is zero.
 */
function differentiableDeterminant(a: NDArray): Lazy {
  const constant = detached(a);
  const { lu, pivots, info } = factorLu(constant, a.dtype);
  const isDiagonal = force(eye(a.shape[-1], { dtype: dtypes.bool }));
  const upper = nudged(force(triu(lu)));
  const isFlat = factorLu(upper, a.dtype).info;
  const lower = toStack(where(isDiagonal, 1, tril(lu)), a.dtype);
  // This is zero, and carries the gradient.
  const change = solveLu({ lu: lower, pivots }, force(subtract(a, constant)));
  const shifted = determinant(add(where(expand_dims(isFlat, [-2, -1]), isDiagonal, upper), change));
  const value = force(where(isFlat, 0, multiply(prod(where(isExchanged(pivots), -1, 1), -1), shifted)));
  return subtract(value, where(info, detached(value), 0));
}

/**
 * `[sign, logabsdet]`, also by those names, for determinants that would overflow. A singular matrix gives 0 and −infinity.
 * @example const [sign, logarithm] = cp.linalg.slogdet(cp.eye(500) * 0.1);
 */
export const slogdet = routine(['~a'], (a: Lazy): Named<[NDArray, NDArray], ['sign', 'logabsdet']> => {
  const [signs, logarithms] = logDeterminant(a);
  return namedTuple(['sign', 'logabsdet'], roundedLike(signs, factorType(a)), roundedLike(logarithms, factorType(a)));
});

/**
 * The determinant of each matrix.
 * @example cp.linalg.det(cp.array([[1, 2], [3, 4]]))
 */
export const det = routine(['~a'], (a: Lazy): Lazy => {
  const [[, n], dtype] = [splitSquare(a), factorType(a)];
  const isOnTape = isUnderTape() && n > 0;
  return castTo(isOnTape ? differentiableDeterminant(force(castTo(a, inDouble(dtype)))) : determinant(a), dtype);
});

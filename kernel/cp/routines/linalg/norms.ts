/** Norms, ranks and condition numbers. */
import { type Axes, type NumberLike, toAxes, toNumber } from '../../core/array/arguments.js';
import { type Lazy, type Operand, force, isLazy } from '../../core/array/convert.js';
import { castTo } from '../../core/array/elementwise.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { countOver, reduce } from '../../core/array/reduce.js';
import { routine } from '../../core/calls/routine.js';
import { dtypes, realOf } from '../../ir/dtype.js';
import { LinAlgError, ValueError, describeValue } from '../../ir/errors.js';
import { formatShape } from '../../ir/shape.js';
import { eye } from '../creation/from-shape.js';
import { where } from '../indexing/where.js';
import { expand_dims, moveaxis } from '../manipulation/axes.js';
import { absolute, divide, multiply, power, sqrt } from '../math/arithmetic.js';
import { greater, isnan, not_equal } from '../math/comparison.js';
import { squaredMagnitude } from '../math/parts.js';
import { any, max, min, sum } from '../statistics/reductions.js';
import { asInexact } from '../types/inexact.js';
import { singularValues } from './decompositions.js';
import { factorLu, solveLu } from './lu.js';
import { completed, epsilonOf, factorType, inDouble, roundedLike, splitShape, splitSquare } from './stacks.js';

type NormOrder = NumberLike | 'fro' | 'nuc' | null;

const toOrder = (ord: NormOrder): number | string | null =>
  ord === null || typeof ord === 'string' ? ord : toNumber(ord, 'ord');

/** The largest of magnitudes, which is zero when there are none. */
function largest(x: Lazy, axis: Axes, keepdims: boolean): Lazy {
  const axes = toAxes(axis, x.node.shape.length);
  return reduce(countOver(x.node.shape, axes) > 0 ? 'maximum' : 'add', x, axes, x.dtype, keepdims);
}

const euclidean = (x: Lazy, axes: number[], keepdims: boolean): Lazy =>
  sqrt(sum(squaredMagnitude(x), { axis: axes, keepdims }));

function vectorNorm(x: Lazy, order: number | string, axis: number[], keepdims: boolean): Lazy {
  if (typeof order === 'string')
    throw new ValueError(`a vector's ord must be a number, not ${describeValue(order)}; write infinity as cp.inf`);
  if (order === 2) return euclidean(x, axis, keepdims);
  if (order === Infinity) return largest(absolute(x), axis, keepdims);
  if (order === -Infinity) return min(absolute(x), { axis, keepdims });
  if (order === 0) return sum(not_equal(x, 0), { axis, keepdims, dtype: realOf(x.dtype) });
  if (order === 1) return sum(absolute(x), { axis, keepdims });
  return power(sum(power(absolute(x), order), { axis, keepdims }), 1 / order);
}

/** Over the last two axes. */
function matrixNorm(x: NDArray, order: number | string): Lazy {
  if (order === 'fro' || order === 'f') return euclidean(x, [-2, -1], false);
  if (order === 'nuc') return sum(singularValues(x), -1);
  if (typeof order === 'string' || ![1, 2, Infinity].includes(Math.abs(order)))
    throw new ValueError(`a matrix's ord must be ±1, ±2, ±cp.inf, 'fro' or 'nuc', not ${describeValue(order)}`);
  const sizes = Math.abs(order) === 2 ? singularValues(x) : sum(absolute(x), Math.abs(order) === 1 ? -2 : -1);
  return order > 0 ? largest(sizes, -1, false) : min(sizes, -1);
}

/**
 * A vector norm along one axis, or a matrix norm along two. By default, the square root of the sum of all squares.
 * @example cp.linalg.norm(cp.array([[3, 4], [5, 12]]), { axis: 1 })
 */
export const norm = routine(
  ['~x', 'ord', 'axis', 'keepdims'],
  (x: Lazy, ord: NormOrder = null, axis: Axes = null, keepdims: boolean = false): Lazy => {
    const { shape } = x.node;
    const values = asInexact(x);
    const axes = toAxes(axis, shape.length);
    const order = toOrder(ord);
    if (order === null && (axis === null || axes.length === 1 || axes.length === 2))
      return euclidean(values, axes, keepdims);
    if (axes.length === 1) return vectorNorm(values, order!, axes, keepdims);
    if (axes.length !== 2)
      throw new ValueError(`a norm runs over one or two axes of shape ${formatShape(shape)}; choose them with axis`);
    const norms = matrixNorm(moveaxis(values, axes, [-2, -1]), order!);
    return keepdims ? expand_dims(norms, axes) : norms;
  },
);

/**
 * The norm of the vectors along the given axes, or of all elements as one vector.
 * @example cp.linalg.vector_norm(cp.ones([2, 3]), { axis: 1, ord: 1 })
 */
export const vector_norm = routine(
  ['~x', 'axis', 'keepdims', 'ord'],
  (x: Lazy, axis: Axes = null, keepdims: boolean = false, ord: NumberLike | null = 2): Lazy =>
    vectorNorm(asInexact(x), toOrder(ord) ?? 2, toAxes(axis, x.node.shape.length), keepdims),
);

/**
 * The norm of each matrix; by default, Frobenius's.
 * @example cp.linalg.matrix_norm(cp.ones([4, 2, 3]), { ord: 'nuc' })
 */
export const matrix_norm = routine(
  ['~x', 'keepdims', 'ord'],
  (x: Lazy, keepdims: boolean = false, ord: NormOrder = 'fro'): Lazy => norm(x, ord, [-2, -1], keepdims),
);

/**
 * The number of singular values above `tol`, or above `rtol` times the largest. The default is the largest's rounding
 * error. With `hermitian`, only the lower triangle is read.
 * @example cp.linalg.matrix_rank(cp.array([[1, 2], [2, 4]]))
 */
export const matrix_rank = routine(
  ['~M', '#tol', 'hermitian', '#rtol'],
  (M: Lazy, tol: Operand | null = null, hermitian: boolean = false, rtol: Operand | null = null): Lazy => {
    if (tol !== null && rtol !== null) throw new ValueError('tol and rtol exclude each other; pass one');
    if (M.node.shape.length < 2) return castTo(any(M), dtypes.int64);
    const [, m, n] = splitShape(M);
    const s = singularValues(completed(M, hermitian));
    const given = tol ?? rtol ?? Math.max(m, n) * epsilonOf(s.dtype);
    const bound = isLazy(given) ? expand_dims(given, -1) : given;
    return sum(greater(s, tol === null ? multiply(largest(s, -1, true), bound) : bound), -1);
  },
);

/**
 * The condition number in the norm `p`, by default the ratio of the extreme singular values. It is infinite for a
 * singular matrix.
 * @example cp.linalg.cond(cp.array([[1, 0], [0, 100]]))
 */
export const cond = routine(['@x', 'p'], (x: NDArray, p: NormOrder = null): Lazy => {
  const [, m, n] = splitShape(x);
  if (m * n === 0) throw new LinAlgError('an empty matrix has no condition number');
  const order = toOrder(p) ?? 2;
  if (order === 2 || order === -2) {
    const s = singularValues(x);
    const ratio = force(order > 0 ? divide(max(s, -1), min(s, -1)) : divide(min(s, -1), max(s, -1)));
    return where(isnan(ratio), Infinity, ratio);
  }
  splitSquare(x);
  const dtype = factorType(x);
  const factors = factorLu(x, inDouble(dtype));
  const identity = eye(n, { dtype });
  const inverse = roundedLike(where(expand_dims(factors.info, [-2, -1]), identity, solveLu(factors, identity)), dtype);
  return where(
    factors.info,
    Infinity,
    multiply(matrixNorm(force(castTo(x, dtype)), order), matrixNorm(inverse, order)),
  );
});

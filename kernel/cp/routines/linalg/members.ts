/** What `linalg` holds. */
import { type NumberLike, toAxis } from '../../core/array/arguments.js';
import type { Lazy } from '../../core/array/convert.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { routine } from '../../core/calls/routine.js';
import type { DTypeLike } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { formatShape } from '../../ir/shape.js';
import { diagonal as diagonalOfAnyAxes, trace as traceOfAnyAxes } from '../creation/matrices.js';
import { cross as crossOfAnyLength, outer as outerOfAnyShape } from '../products/products.js';
import { singularValues } from './decompositions.js';

export { LinAlgError } from '../../ir/errors.js';
export { matrix_transpose } from '../manipulation/axes.js';
export { matmul } from '../products/matmul.js';
export { tensordot, vecdot } from '../products/products.js';
export { cholesky, qr, svd } from './decompositions.js';
export * from './eigen.js';
export * from './norms.js';
export * from './determinants.js';
export * from './solving.js';

/**
 * The cross product of three-component vectors along `axis`.
 * @example cp.linalg.cross(cp.array([1, 0, 0]), cp.array([0, 1, 0]))
 */
export const cross = routine(['@x1', '@x2', 'axis'], (x1: NDArray, x2: NDArray, axis: number = -1): Lazy => {
  const other = [x1, x2].find((x) => x.shape[toAxis(axis, x.ndim)] !== 3);
  if (other) throw new ValueError(`shape ${formatShape(other.shape)} must have three components along axis ${axis}`);
  return crossOfAnyLength(x1, x2, { axis });
});

/**
 * The singular values of each matrix, in descending order.
 * @example cp.linalg.svdvals(cp.array([[3, 0], [4, 5]]))
 */
export const svdvals = routine(['~x'], (x: Lazy): NDArray => singularValues(x));

/**
 * The matrix of all products of two vectors' elements.
 * @example cp.linalg.outer(cp.arange(3), cp.arange(2))
 */
export const outer = routine(['@x1', '@x2'], (x1: NDArray, x2: NDArray): Lazy => {
  const other = [x1, x2].find((x) => x.ndim !== 1);
  if (other)
    throw new ValueError(`shape ${formatShape(other.shape)} is not a vector's; cp.outer flattens its operands`);
  return outerOfAnyShape(x1, x2);
});

/**
 * A diagonal of each matrix, in the last two axes, as a read-only view.
 * @example cp.linalg.diagonal(cp.ones([4, 3, 3]), { offset: 1 })
 */
export const diagonal = routine(['@x', 'offset'], (x: NDArray, offset: NumberLike = 0): NDArray =>
  diagonalOfAnyAxes(x, offset, -2, -1),
);

/**
 * The sum along a diagonal of each matrix, in the last two axes.
 * @example cp.linalg.trace(cp.ones([4, 3, 3]))
 */
export const trace = routine(
  ['@x', 'offset', 'dtype'],
  (x: NDArray, offset: NumberLike = 0, dtype: DTypeLike | null = null): Lazy =>
    traceOfAnyAxes(x, offset, -2, -1, dtype),
);

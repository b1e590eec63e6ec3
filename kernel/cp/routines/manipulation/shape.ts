/** The same elements under another shape or type. */
import { type Order, type ShapeLike, toShape } from '../../core/arguments.js';
import { type Lazy, force } from '../../core/convert.js';
import { copyOf } from '../../core/elementwise.js';
import { copyInOrder, isFortran, reverseAxes } from '../../core/layout.js';
import { type NDArray, viewOf } from '../../core/ndarray.js';
import { packed } from '../../core/placement.js';
import { routine } from '../../core/routine.js';
import { type DTypeLike, toDType } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { type Shape, checkShape, formatShape, reshapedStrides, sizeOf } from '../../ir/shape.js';

function resolveUnknown(shape: Shape, size: number): Shape {
  const unknown = shape.findIndex((length) => length < 0);
  if (shape.findLastIndex((length) => length < 0) !== unknown) throw new ValueError('only one size can be -1');
  const resolved = unknown < 0 ? shape : shape.with(unknown, size / sizeOf(shape.with(unknown, 1)));
  if (sizeOf(resolved) === size && resolved.every(Number.isInteger)) return resolved;
  throw new ValueError(`an array of size ${size} does not fit the shape ${formatShape(shape)}`);
}

function reshapeRowMajor(a: NDArray, shape: Shape): NDArray {
  const strides = reshapedStrides(a.node.shape, a.node.strides, shape, a.itemsize);
  return strides ? viewOf(a, shape, strides) : reshapeRowMajor(force(copyOf(a)), shape);
}

/**
 * The elements under a new shape, as a view where the strides allow. One size may be -1.
 * @example cp.reshape(cp.arange(6), [2, -1])
 */
export const reshape = routine(
  ['@a', 'shape', 'order'],
  (a: NDArray, shape: ShapeLike, order: Exclude<Order, 'K'> = 'C'): NDArray => {
    if ((order as Order) === 'K') throw new ValueError("order must be 'C', 'F' or 'A'");
    const to = resolveUnknown(toShape(shape), a.size);
    checkShape(to, a.itemsize);
    return isFortran(order, a) ? reverseAxes(reshapeRowMajor(reverseAxes(a), to.toReversed())) : reshapeRowMajor(a, to);
  },
  { keepsArray: true },
);

/**
 * The elements as one contiguous vector, which is a view if they already lie so.
 * @example cp.ravel(cp.eye(2))
 */
export const ravel = routine(['@a', 'order'], (a: NDArray, order: Order = 'C') =>
  reshapeRowMajor(packed(isFortran(order, a) ? reverseAxes(a) : a), [a.size]),
);

/**
 * The values in another dtype. Floats are cut towards zero to make integers.
 * @example cp.astype(cp.arange(3), cp.float32)
 */
export const astype = routine(['~x', 'dtype', 'copy'], (x: Lazy, dtype: DTypeLike, copy: boolean = true) =>
  !copy && x.dtype === toDType(dtype) ? x : copyInOrder(x, toDType(dtype), 'K'),
);

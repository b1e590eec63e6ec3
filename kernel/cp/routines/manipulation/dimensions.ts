/** An array's dimensions: asking for them, raising them, and broadcasting them against others. */
import { type Axes, type ShapeLike, toAxes, toShape } from '../../core/array/arguments.js';
import type { ArrayLike, Operand } from '../../core/array/convert.js';
import { broadcastAll, shapeOf } from '../../core/array/elementwise.js';
import { ELLIPSIS } from '../../core/array/index-syntax.js';
import { basicView } from '../../core/indexing/indexing.js';
import { type NDArray, viewOf } from '../../core/array/ndarray.js';
import { countOver } from '../../core/array/reduce.js';
import type { OneForEach } from '../../core/calls/routine-types.js';
import { routine, withForms } from '../../core/calls/routine.js';
import { tuple, withNegativeIndices } from '../../core/array/tuple.js';
import { type Shape, broadcastShapes, broadcastStrides, checkShape, sameShape, sizeOf } from '../../ir/shape.js';
import { ANYWHERE } from '../traits.js';
import { withLeadingAxes } from './views.js';

/**
 * The length of each axis of an array, a number or nested lists.
 * @example cp.shape([[1, 2, 3]])
 */
export const shape = routine(['#a'], (a: Operand): Shape => withNegativeIndices(shapeOf(a)), ANYWHERE);

/**
 * The number of axes of an array, a number or nested lists.
 * @example cp.ndim([[1, 2, 3]])
 */
export const ndim = routine(['#a'], (a: Operand): number => shapeOf(a).length, ANYWHERE);

/**
 * The number of elements, in all or along one axis.
 * @example cp.size(cp.ones([2, 3]), 1)
 */
export const size = routine(
  ['#a', 'axis'],
  (a: Operand, axis: Axes = null): number => countOver(shapeOf(a), toAxes(axis, shapeOf(a).length)),
  ANYWHERE,
);

const raising = (raise: (a: NDArray) => NDArray) =>
  routine(
    ['...@arys'],
    // The declared type is that of the usual call, with one array.
    (arys: NDArray[]) => (arys.length === 1 ? raise(arys[0]) : tuple(...arys.map(raise))) as NDArray,
  );

/**
 * A view with at least one axis. Several arguments give a list.
 * @example cp.atleast_1d(5)
 */
export const atleast_1d = raising((a) => withLeadingAxes(a, 1));

/**
 * A view with at least two axes, in which a vector is one row. Several arguments give a list.
 * @example cp.atleast_2d(cp.arange(3))
 */
export const atleast_2d = raising((a) => withLeadingAxes(a, 2));

/**
 * A view with at least three axes: (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1). Several arguments give a list.
 * @example cp.atleast_3d(cp.eye(2))
 */
export const atleast_3d = raising((a) => (a.ndim >= 3 ? a : basicView(withLeadingAxes(a, 2), [ELLIPSIS, null])));

/**
 * The shape to which all the given shapes broadcast.
 * @example cp.broadcast_shapes([2, 1], [3])
 */
export const broadcast_shapes = routine(['...args'], (args: ShapeLike[]): Shape => {
  const shapes = args.map(toShape);
  shapes.forEach((each) => checkShape(each, 1));
  return withNegativeIndices(shapes.reduce((a, b) => broadcastShapes('broadcast_shapes', a, b), []));
});

function stretchAll(name: string, arrays: readonly NDArray[]): NDArray[] {
  const common = broadcastAll(name, arrays);
  checkShape(common, 1);
  return arrays.map((a) =>
    sameShape(a.node.shape, common) ? a : viewOf(a, common, broadcastStrides(a.node.shape, a.node.strides, common)),
  );
}

/**
 * Views of the arrays, all of their common shape. Elements of a stretched view share memory, so copy it before writing.
 * @example const [x, y] = cp.broadcast_arrays(cp.arange(3), cp.ones([2, 1]))
 */
export const broadcast_arrays = withForms<OneForEach>()(
  routine(['...@args'], (args: NDArray[]): NDArray[] => tuple(...stretchAll('broadcast_arrays', args)), {
    keepsArray: true,
  }),
);

class Broadcast {
  readonly shape: Shape;
  readonly size: number;
  readonly nd: number;
  readonly ndim: number;
  readonly numiter: number;

  constructor(
    /** The arrays, as views of the common shape. */
    readonly values: readonly NDArray[],
  ) {
    this.shape = values[0]?.shape ?? withNegativeIndices([]);
    this.size = sizeOf(this.shape);
    this.nd = this.ndim = this.shape.length;
    this.numiter = values.length;
    Object.freeze(this);
  }
}

/**
 * Describes the broadcast of some arrays: its `shape`, `size` and `nd`, and the stretched views as `values`.
 * @example cp.broadcast(cp.arange(3), cp.ones([2, 1])).shape
 */
export const broadcast = withForms<new (...arrays: ArrayLike[]) => Broadcast>()(
  routine(['...@arrays'], (arrays: NDArray[]): Broadcast => new Broadcast(tuple(...stretchAll('broadcast', arrays))), {
    instances: Broadcast.prototype,
  }),
);

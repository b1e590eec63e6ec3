/** Coordinates on a grid. */
import { type ShapeLike, oneOf, toShape } from '../../core/array/arguments.js';
import { type Lazy, force } from '../../core/array/convert.js';
import { assign } from '../../core/array/assign.js';
import { castTo, copyOf, counter } from '../../core/array/elementwise.js';
import { ELLIPSIS } from '../../core/array/index-syntax.js';
import { indexer } from '../../core/calls/indexer.js';
import { basicView } from '../../core/indexing/indexing.js';
import { emptyArray } from '../../core/array/layout.js';
import type { NDArray } from '../../core/array/ndarray.js';
import type { OneForEach } from '../../core/calls/routine-types.js';
import { routine, withForms } from '../../core/calls/routine.js';
import { tuple } from '../../core/array/tuple.js';
import { type DType, type DTypeLike, dtypes, promote, toDType } from '../../ir/dtype.js';
import { ValueError, describeValue } from '../../ir/errors.js';
import { formatShape, sizeOf } from '../../ir/shape.js';
import { nonzero } from '../indexing/nonzero.js';
import { swapaxes } from '../manipulation/axes.js';
import { broadcast_arrays } from '../manipulation/dimensions.js';
import { reshape } from '../manipulation/shape.js';
import { shapeAlong } from '../manipulation/views.js';
import { Range, expandRanges } from './range-syntax.js';

/** Lays each vector along an axis of its own. */
const openGrid = (vectors: readonly Lazy[]): NDArray[] =>
  tuple(...vectors.map((vector, axis) => reshape(vector, shapeAlong(axis, sizeOf(vector.node.shape), vectors.length))));

/** One array whose first axis chooses the coordinate. */
function denseGrid(vectors: readonly Lazy[], dtype: DType): NDArray {
  const grid = emptyArray([vectors.length, ...vectors.map((vector) => vector.node.shape[0])], dtype);
  openGrid(vectors).forEach((vector, axis) => assign(basicView(grid, [axis, ELLIPSIS]), vector));
  return grid;
}

/**
 * Coordinate arrays from coordinate vectors. The first two axes are exchanged unless `indexing` is 'ij'.
 * @example const [x, y] = cp.meshgrid(cp.arange(3), cp.arange(2))
 */
export const meshgrid = withForms<OneForEach<{ copy?: boolean; sparse?: boolean; indexing?: 'xy' | 'ij' }>>()(
  routine(
    ['...@xi', 'copy', 'sparse', 'indexing'],
    (xi: NDArray[], copy: boolean = true, sparse: boolean = false, indexing: 'xy' | 'ij' = 'xy'): NDArray[] => {
      const isCartesian = oneOf(indexing, 'indexing', ['xy', 'ij']) === 'xy' && xi.length > 1;
      const open = openGrid(xi).map((vector) => (isCartesian ? swapaxes(vector, 0, 1) : vector));
      const grids = sparse ? open : broadcast_arrays(...open);
      return tuple(...grids.map((grid) => (copy ? force(copyOf(grid)) : grid)));
    },
  ),
);

/**
 * The position of every element of a shape, with the first axis choosing the coordinate. `sparse` gives a list of open arrays.
 * @example const [row, column] = cp.indices([2, 3])
 */
export const indices = routine(
  ['dimensions', 'dtype', 'sparse'],
  (dimensions: ShapeLike, dtype: DTypeLike = 'int64', sparse: boolean = false): NDArray => {
    const type = toDType(dtype);
    const vectors = toShape(dimensions).map((length) => castTo(counter([length], [1]), type));
    // The declared type is that of the usual call, without `sparse`.
    return (sparse ? openGrid(vectors) : denseGrid(vectors, type)) as NDArray;
  },
);

/**
 * Index arrays that select every combination of the given positions or masks, one list for each axis.
 * @example cp.eye(4)[cp.ix_([0, 2], [1, 2])]
 */
export const ix_ = withForms<OneForEach>()(
  routine(['...@args'], (args: NDArray[]): NDArray[] =>
    openGrid(
      args.map((each) => {
        if (each.ndim !== 1)
          throw new ValueError(`give vectors, not an array of shape ${formatShape(each.node.shape)}`);
        if (each.size === 0) return castTo(each, dtypes.int64);
        return each.dtype.kind === 'b' ? nonzero(each)[0] : each;
      }),
    ),
  ),
);

const gridOfRanges = (arrange: (vectors: readonly Lazy[], dtype: DType) => NDArray | NDArray[]) =>
  routine(['...items'], (items: unknown[]) => {
    const ranges = expandRanges(items).map((item) => {
      if (item instanceof Range) return item;
      throw new TypeError(`each item must be a range such as '0:4' or '0:1:5j', not ${describeValue(item)}`);
    });
    const dtype = ranges.reduce((common, range) => promote(common, range.dtype), dtypes.int64);
    if (ranges.length === 1) return ranges[0].isCount ? ranges[0].gridValues() : ranges[0].values();
    const vectors = ranges.map((range) => castTo(range.gridValues(), dtype));
    return arrange(vectors, dtype);
  });

/**
 * A dense grid from ranges, with the first axis choosing the coordinate. A step such as `5j` means 5 values, the stop included.
 * @example const [y, x] = cp.mgrid['0:3, -1:1:5j']
 */
export const mgrid = indexer<NDArray>(gridOfRanges(denseGrid));

/**
 * As `mgrid`, but a list of arrays that broadcast to the grid. One range gives one vector.
 * @example const [y, x] = cp.ogrid['0:3, 0:4']
 */
export const ogrid = indexer<NDArray[]>(gridOfRanges(openGrid));

/** Counting values into bins. */
import { type NumberLike, toCount, toInteger, toNumber } from '../../core/arguments.js';
import { type Input, type Lazy, type Operand, force, isLazy, toArray, toOperand } from '../../core/convert.js';
import { dispatch } from '../../core/dispatch.js';
import { castTo, copyOf, resultType, shapeOf } from '../../core/elementwise.js';
import { Slice, WHOLE } from '../../core/index-syntax.js';
import { basicView } from '../../core/indexing.js';
import { emptyArray, widened } from '../../core/layout.js';
import type { NDArray } from '../../core/ndarray.js';
import { here, packed } from '../../core/placement.js';
import { readScalar, truthOf } from '../../core/read.js';
import { routine } from '../../core/routine.js';
import { greatestUnsigned, scatter } from '../../core/selection.js';
import { tuple } from '../../core/tuple.js';
import { checkCast } from '../../core/ufunc.js';
import { type DType, dtypes, isInexact, promote } from '../../ir/dtype.js';
import { ValueError, describeValue } from '../../ir/errors.js';
import { formatShape, sameShape, sizeOf } from '../../ir/shape.js';
import { zeros } from '../creation/from-shape.js';
import { linspace } from '../creation/ranges.js';
import { ravel, reshape } from '../manipulation/shape.js';
import { add, divide, multiply, subtract } from '../math/arithmetic.js';
import { equal, greater, greater_equal, less } from '../math/comparison.js';
import { allButEnds, allButFirst, allButLast } from '../sorting/runs.js';
import { searchsorted } from '../sorting/sort.js';
import { any, max, min, sum } from './reductions.js';

/** Counts positions, or floats between edges of their own type. */
function countInto(values: Lazy, bins: number, edges?: NDArray): NDArray {
  if (sizeOf(values.node.shape) === 0 || bins === 0) return zeros(bins, dtypes.int64);
  const counts = emptyArray([bins], dtypes.int64);
  dispatch(here(), 'tally', {
    values: packed(force(values)).node,
    edges: edges && packed(edges).node,
    out: counts.node,
  });
  return counts;
}

/** The total weight that falls on each position, all of which are within `length`. Without weights, the count. */
function tally(positions: Lazy, length: number, weights: NDArray | null, dtype: DType): NDArray {
  if (weights === null) return countInto(castTo(positions, dtypes.int64), length);
  const array = zeros(length, dtype);
  const offsets = multiply(castTo(positions, dtypes.int64), dtype.itemsize);
  scatter({ array, offsets, shape: positions.node.shape, isUnique: false }, weights, 'add');
  return array;
}

function checkWeights(weights: NDArray | null, shape: readonly number[]): void {
  if (weights === null || sameShape(weights.shape, shape)) return;
  throw new ValueError(
    `weights has shape ${formatShape(weights.shape)}; it needs one weight for each sample, shape ${formatShape(shape)}`,
  );
}

function checkReal(a: NDArray, name: string): void {
  if (a.dtype.kind === 'c') throw new TypeError(`${name} is complex and has no order; use its real part or cp.abs`);
}

function checkVector(a: NDArray, name: string): void {
  if (a.ndim !== 1)
    throw new ValueError(`${name} must have one dimension, not shape ${formatShape(a.shape)}; use ravel`);
}

/** Whether some element stands in this relation to the next. */
const hasStep = (a: NDArray, relation: typeof less): boolean =>
  truthOf(force(any(relation(allButLast(a), allButFirst(a)))));

/**
 * How often each whole number from zero up occurs, or the sum of its weights.
 * @example cp.bincount(cp.array([0, 1, 1, 3]))
 */
export const bincount = routine(
  ['@x', '@weights', 'minlength'],
  (x: NDArray, weights: NDArray | null = null, minlength: NumberLike | null = null): NDArray => {
    checkVector(x, 'x');
    const least = toCount(minlength ?? 0, 'minlength');
    checkWeights(weights, x.shape);
    if (x.size === 0) return zeros(least, dtypes.int64);
    if (isInexact(x.dtype)) throw new TypeError(`x must hold integers, not ${x.dtype}; use astype, or cp.histogram`);
    if (weights !== null) checkCast('weights', weights.dtype, dtypes.float64, 'safe');
    const highest = greatestUnsigned(x);
    if (highest >= 2 ** 63 && x.dtype.kind === 'i')
      throw new ValueError(
        `x must not be negative, and holds ${readScalar(force(min(x)))}; subtract its minimum first`,
      );
    const length = Math.max(least, highest + 1);
    return tally(x, length, weights, weights === null ? dtypes.int64 : dtypes.float64);
  },
);

/**
 * The bin of each value, among edges that rise or fall. With `right`, a bin includes its upper edge.
 * @example cp.digitize(cp.array([0.5, 2.5]), cp.array([0, 1, 2]))
 */
export const digitize = routine(['@x', '@bins', 'right'], (x: NDArray, bins: NDArray, right: boolean = false): Lazy => {
  checkReal(x, 'x');
  checkReal(bins, 'bins');
  checkVector(bins, 'bins');
  const side = right ? 'left' : 'right';
  if (!hasStep(bins, greater)) return searchsorted(bins, x, side);
  if (hasStep(bins, less)) throw new ValueError('bins must rise or fall monotonically; sort them');
  return subtract(bins.size, searchsorted(basicView(bins, [new Slice(null, null, -1)]), x, side));
});

/** A list's items, or an array's along its first axis. */
function itemsOf(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  if (!(isLazy(value) && value.shape.length > 0) && !ArrayBuffer.isView(value)) return undefined;
  const array = toArray(value);
  return Array.from({ length: array.length }, (_, i) => basicView(array, [i]));
}

/** The first and last edges of equal bins. */
function outerEdges(x: NDArray, range: unknown): Operand[] {
  const given = range === null ? (x.size > 0 ? [min(x), max(x)] : [0, 1]) : itemsOf(range);
  if (given?.length !== 2) throw new ValueError(`a range must be a pair [min, max], not ${describeValue(range)}`);
  const ends = given.map(toOperand);
  const [low, high] = ends.map((end) => toNumber(castNumber(end), 'an end of the range'));
  if (!Number.isFinite(low) || !Number.isFinite(high)) {
    throw new ValueError(
      range === null
        ? `the data's range [${low}, ${high}] is not finite; give a range, or drop NaN and infinities`
        : `the range [${low}, ${high}] is not finite`,
    );
  }
  if (low > high) throw new ValueError(`the range [${low}, ${high}] must have its minimum first`);
  return low < high ? ends : ends.map((end, i) => (isLazy(end) ? add(end, i - 0.5) : low + i - 0.5));
}

/** Integers beyond 2^53 can be read only as floats. */
const castNumber = (value: Operand): Operand => (isLazy(value) ? castTo(value, dtypes.float64) : value);

/** The given edges, checked, or those that `divideRange` makes for a number of bins. */
function toEdges(bins: unknown, divideRange: (count: number) => NDArray): NDArray {
  if (typeof bins === 'string') {
    throw new TypeError(`bins cannot be a rule such as '${bins}'; give the number of bins, or their edges`);
  }
  const operand = toOperand(bins);
  if (shapeOf(operand).length === 0) {
    const count = toInteger(operand, 'bins');
    if (count < 1) throw new ValueError(`the number of bins must be positive, and is ${count}`);
    return divideRange(count);
  }
  const edges = toArray(operand);
  checkVector(edges, 'bins');
  checkReal(edges, 'bins');
  if (edges.size === 0) throw new ValueError('bins is empty; give the edges, or the number of bins');
  if (hasStep(edges, greater)) throw new ValueError('bins must increase monotonically; sort them');
  return edges;
}

/** Bins count from 1, between a slot for what lies below and one for what lies above or is NaN. */
const slotOf = (x: NDArray, edges: NDArray): Lazy =>
  subtract(searchsorted(edges, x, 'right'), equal(x, basicView(edges, [-1])));

const widthsOf = (edges: NDArray): Lazy => castTo(subtract(allButFirst(edges), allButLast(edges)), dtypes.float64);

const asNumbers = (x: NDArray): NDArray => (x.dtype.kind === 'b' ? force(castTo(x, dtypes.uint8)) : x);

/**
 * `[counts, edges]` of all elements. `bins` is a number or the edges, and only the last bin includes its upper edge.
 * @example const [counts, edges] = cp.histogram(cp.array([1, 2, 2, 5]), { bins: 4 })
 */
export const histogram = routine(
  ['@x', '?bins', '?range', 'density', '@weights'],
  (
    x: NDArray,
    bins: Input = 10,
    range: Input | null = null,
    density: boolean | null = false,
    weights: NDArray | null = null,
  ): [NDArray, NDArray] => {
    checkReal(x, 'x');
    checkWeights(weights, x.shape);
    const values = asNumbers(ravel(x));
    const edges = toEdges(bins, (count) => {
      const [low, high] = outerEdges(values, range);
      const common = resultType([low, high, values]);
      const spaced = toArray(linspace(low, high, count + 1, { dtype: isInexact(common) ? common : dtypes.float64 }));
      if (!hasStep(spaced, greater_equal)) return spaced;
      throw new ValueError(`the range is too narrow for ${count} bins in ${spaced.dtype}; use fewer, or a wider range`);
    });
    const type = weights?.dtype ?? dtypes.int64;
    const wide = isInexact(type) ? promote(type, dtypes.float64) : dtypes.int64;
    const common = widened(promote(values.dtype, edges.dtype));
    const counts =
      weights === null && common.kind === 'f'
        ? countInto(castTo(values, common), edges.size - 1, force(castTo(edges, common)))
        : force(
            copyOf(allButEnds(tally(slotOf(values, edges), edges.size + 1, weights && ravel(weights), wide)), type),
          );
    return tuple(isDensity(density) ? force(divide(divide(counts, widthsOf(edges)), sum(counts))) : counts, edges);
  },
);

/** `density` and `weights` stand in either order among these functions, so a swap must not pass. */
function isDensity(density: unknown): boolean {
  if (typeof density !== 'object' || density === null) return Boolean(density);
  throw new TypeError(`density must be true or false, not ${describeValue(density)}; pass { weights } by keyword`);
}

function onePerDimension(items: unknown[], dimensions: number, name: string): unknown[] {
  if (items.length === dimensions) return items;
  throw new ValueError(`${name} has ${items.length} entries; it needs one for each of the ${dimensions} dimensions`);
}

/** The coordinates, one vector for each dimension, in their common type. */
function coordinatesOf(sample: unknown): NDArray[] {
  const points = asNumbers(toArray(sample));
  checkReal(points, 'sample');
  if (points.ndim < 2) return [ravel(points)];
  const isList = Array.isArray(sample);
  const dimensions = points.shape[isList ? 0 : 1];
  if (points.ndim > 2 || dimensions === 0) {
    throw new ValueError(`sample must be an (N, D) array or a list of D vectors, not ${formatShape(points.shape)}`);
  }
  return Array.from({ length: dimensions }, (_, i) => basicView(points, isList ? [i] : [WHOLE, i]));
}

/**
 * `[counts, edges]` of points in D dimensions: the rows of an (N, D) array, or a list of D vectors.
 * `bins` and `range` have an entry for each dimension, and one number of bins serves all.
 * @example const [counts, edges] = cp.histogramdd(cp.eye(3), { bins: 2 })
 */
export const histogramdd = routine(
  ['?sample', '?bins', '?range', '@weights', 'density'],
  (
    sample: Input,
    bins: Input = 10,
    range: Input | null = null,
    weights: NDArray | null = null,
    density: boolean | null = false,
  ): [NDArray, NDArray[]] => {
    const coordinates = coordinatesOf(sample);
    const dimensions = coordinates.length;
    checkWeights(weights, coordinates[0].shape);
    if (weights !== null) checkCast('weights', weights.dtype, dtypes.float64, 'safe');
    const binsOf = onePerDimension(itemsOf(bins) ?? coordinates.map(() => bins), dimensions, 'bins');
    const ranges = range === null ? [] : onePerDimension(itemsOf(range) ?? [range], dimensions, 'range');
    const edges = coordinates.map((x, i) =>
      toEdges(binsOf[i], (count) => {
        const [low, high] = outerEdges(x, ranges[i] ?? null);
        return toArray(linspace(low, high, count + 1));
      }),
    );
    const shape = edges.map((each) => each.size + 1);
    const slots = coordinates
      .map((x, i) => slotOf(x, edges[i]))
      .reduce((outer, inner, i) => add(multiply(outer, shape[i]), inner));
    const totals = tally(slots, sizeOf(shape), weights, weights === null ? dtypes.int64 : dtypes.float64);
    const counts = force(copyOf(allButEnds(reshape(totals, shape)), dtypes.float64));
    if (!isDensity(density)) return tuple(counts, edges);
    const perVolume = edges.reduce<Lazy>(
      (part, each, i) => divide(part, reshape(widthsOf(each), shape.map(() => 1).with(i, each.size - 1))),
      counts,
    );
    return tuple(force(divide(perVolume, sum(counts))), edges);
  },
);

/**
 * `[counts, xedges, yedges]` of points in a plane, with `x` along the first axis. `bins` is a number
 * or edges for both axes, or a pair of those.
 * @example const [counts] = cp.histogram2d(cp.arange(4), cp.arange(4), { bins: 2 })
 */
export const histogram2d = routine(
  ['@x', '@y', '?bins', '?range', '@weights', 'density'],
  (
    x: NDArray,
    y: NDArray,
    bins: Input = 10,
    range: Input | null = null,
    weights: NDArray | null = null,
    density: boolean | null = false,
  ): [NDArray, NDArray, NDArray] => {
    checkVector(x, 'x');
    checkVector(y, 'y');
    if (x.size !== y.size) throw new ValueError(`x and y must have the same length, not ${x.size} and ${y.size}`);
    const isShared = (itemsOf(bins)?.length ?? 0) > 2;
    const [counts, [xedges, yedges]] = histogramdd([x, y], isShared ? [bins, bins] : bins, range, weights, density);
    return tuple(counts, xedges, yedges);
  },
);

/** Elements that index arrays pick, as byte offsets, and the reading and writing of them. */
import { type Complaint, MAX_BOUND } from '../../backend/primitives/check.js';
import { dtypes, isInteger } from '../../ir/dtype.js';
import { type FunctionName, loopOf } from '../../ir/elementwise.js';
import { IndexError, ValueError } from '../../ir/errors.js';
import { View, cast } from '../../ir/expression.js';
import { type Shape, broadcastsTo, formatShape, sizeOf } from '../../ir/shape.js';
import { assign, mayOverlap, prepareWrite } from '../array/assign.js';
import { type Lazy, type Operand, force } from '../array/convert.js';
import { dispatch, isEager, isRecording } from '../schedule/dispatch.js';
import { applyAs, castTo, copyOf, limitTree, shapeOf } from '../array/elementwise.js';
import { emptyArray, repacked } from '../array/layout.js';
import { NDArray, viewOf } from '../array/ndarray.js';
import { here, packed } from '../array/placement.js';
import { isFaulty, readScalar, truthOf } from '../array/read.js';
import { reduce } from '../array/reduce.js';
import { checkLater, defersChecks } from '../calls/checks.js';

const { int64 } = dtypes;

export interface Selection {
  array: NDArray;
  /** In bytes from the array's first element. They broadcast to `shape`. */
  offsets: Lazy;
  shape: Shape;
  /** Whether no element is picked twice. */
  isUnique: boolean;
  unchecked?: Unchecked;
}

/** For each index array whose check is still queued: where it is out of bounds. */
export type Unchecked = (() => Lazy)[];

export type IndexMode = 'raise' | 'wrap' | 'clip';

const overAll = (name: FunctionName, a: Lazy): NDArray =>
  force(reduce(name, a, [...a.node.shape.keys()], a.dtype, false));

/** The greatest of some integers, where a negative one counts as 2^63 or more. One pass thus checks both ends. */
export const greatestUnsigned = (a: NDArray): number => Number(readScalar(unsignedMaximum(a)));

/** A plan holds for as long as what its routine reads stays the same, so on the CPU only the verdict is read. */
function areBelow(a: NDArray, length: number): boolean {
  if (isEager()) return greatestUnsigned(a) < length;
  return truthOf(force(applyAs('less', dtypes.uint64, [unsignedMaximum(a), length])));
}

function unsignedMaximum(a: NDArray): NDArray {
  const { shape, strides, offset } = a.node;
  const unsigned = a.dtype === int64 ? viewOf(a, shape, strides, offset, dtypes.uint64) : castTo(a, dtypes.uint64);
  return overAll('maximum', unsigned);
}

const outOfBounds = (index: unknown, length: number, axis: number | undefined): IndexError =>
  new IndexError(`index ${index} is out of bounds for ${axis === undefined ? '' : `axis ${axis} with `}size ${length}`);

/** A plain index, counted from the start. */
export function positionIn(index: number, length: number): number {
  if (index < -length || index >= length) throw outOfBounds(index, length, undefined);
  return index < 0 ? index + length : index;
}

const SIGN_BIT = 1n << 63n;

/** A signed index travels with its sign bit set if it is too large, and inverted if it is too small: the worst is greatest. */
const boundsComplaint = (isSigned: boolean, axis: number | undefined): Complaint => ({
  key: `index ${isSigned} ${axis}`,
  explain: (detail, length) =>
    outOfBounds(!isSigned ? detail : detail >= SIGN_BIT ? detail - SIGN_BIT : ~detail, length, axis),
});

/** Zero for an index within bounds. */
function detailsOf(given: NDArray, length: number): Lazy {
  const type = given.dtype.kind === 'u' ? dtypes.uint64 : int64;
  const op = (name: FunctionName, ...operands: Operand[]): Lazy => applyAs(name, type, operands);
  if (type !== int64) return op('where', op('greater_equal', given, length), given, 0);
  const below = op('where', op('less', given, -length), op('invert', given), 0);
  return op('where', op('greater_equal', given, length), op('bitwise_xor', given, -SIGN_BIT), below);
}

/**
 * Indices as int64 from 0 to `length - 1`. With `'raise'` on a GPU they may be any others, until the error is thrown:
 * a gather holds its addresses within the array, and a scatter needs what is added to `unchecked`.
 */
export function normalizeIndices(
  given: NDArray,
  length: number,
  mode: IndexMode,
  axis?: number,
  unchecked?: Unchecked,
): Lazy {
  if (given.size === 0) return castTo(given, int64);
  if (!isInteger(given.dtype))
    throw new IndexError(`indices must be integers, not ${given.dtype}; convert them with astype`);
  const indices = (): Lazy => castTo(given, int64);
  const op = (name: FunctionName, ...operands: Operand[]): Lazy => applyAs(name, int64, operands);
  if (mode !== 'raise') {
    if (length === 0) throw new IndexError('an empty axis has no element to pick');
    return mode === 'wrap'
      ? op('remainder', indices(), length)
      : op('minimum', op('maximum', indices(), 0), length - 1);
  }
  const fromStart = (): Lazy => op('where', op('less', indices(), 0), op('add', indices(), length), indices());
  if (defersChecks() && length > 0 && length < MAX_BOUND) {
    checkLater(detailsOf(given, length), boundsComplaint(given.dtype.kind === 'i', axis), length);
    unchecked?.push(() => detailsOf(given, length));
    return fromStart();
  }
  // A recording must hold for any values.
  if (!isRecording() && areBelow(given, length)) return indices();
  const least = given.dtype.kind === 'u' ? 0 : -length;
  if (
    isFaulty(
      overAll(
        'logical_or',
        applyAs('logical_or', dtypes.bool, [op('less', indices(), least), op('greater_equal', indices(), length)]),
      ),
    )
  ) {
    const greatest = readScalar(overAll('maximum', given));
    const culprit = Number(greatest) >= length ? greatest : readScalar(overAll('minimum', given));
    throw outOfBounds(culprit, length, axis);
  }
  return fromStart();
}

/** As in NumPy, nothing is stored if any index is out of bounds. The offsets are then all outside the array. */
export function offsetsForStoring({ offsets, unchecked = [] }: Selection): Lazy {
  return unchecked.reduce((safe, details) => {
    const isBad = castTo(details(), dtypes.bool);
    return applyAs('where', int64, [
      isBad.node.shape.length > 0 ? overAll('logical_or', isBad) : isBad,
      -SIGN_BIT,
      safe,
    ]);
  }, offsets);
}

export function gather({ array, offsets, shape }: Selection): NDArray {
  const result = emptyArray(shape, array.dtype);
  result.isScalar = shape.length === 0;
  if (result.size === 0) return result;
  limitTree([offsets], result.size);
  dispatch(here(), 'gather', { source: array.node, offsets: cast(offsets.node, int64), out: result.node });
  return result;
}

/** A vector with an element for each place in `shape`, in memory that the target does not share. */
function spreadOut(value: Lazy, shape: Shape, target: NDArray): View {
  const size = sizeOf(shape);
  const ownSize = sizeOf(value.node.shape);
  if (ownSize !== 1 && ownSize !== size) {
    const full = emptyArray(shape, value.dtype);
    assign(full, value);
    return repacked(full, [size]).node;
  }
  const { node } = packed(
    force(value instanceof NDArray && mayOverlap(value.node, target.node) ? copyOf(value) : value),
  );
  return new View(node.memory, node.dtype, [size], [ownSize === size ? node.dtype.itemsize : 0], node.offset, false);
}

/** Stores values, or with `name` combines them one by one with what is there. Of several for one place, the last stays. */
export function scatter(selection: Selection, value: Operand, name?: FunctionName): void {
  const { array, shape, isUnique } = selection;
  prepareWrite(array);
  const given = shapeOf(value);
  if (!broadcastsTo(given, [...given.slice(0, Math.max(0, given.length - shape.length)).map(() => 1), ...shape])) {
    throw new ValueError(
      `a value of shape ${formatShape(given)} does not broadcast to the ${formatShape(shape)} elements picked`,
    );
  }
  const values = castTo(value, array.dtype);
  if (sizeOf(shape) === 0) return;
  const combine = name && loopOf(name, array.dtype);
  if (name && combine?.output !== array.dtype) {
    throw new TypeError(`${name} cannot combine into ${array.dtype}; convert the array with astype`);
  }
  dispatch(here(), 'scatter', {
    out: array.node,
    offsets: spreadOut(castTo(offsetsForStoring(selection), int64), shape, array),
    values: spreadOut(values, shape, array),
    combine,
    unique: isUnique,
  });
}

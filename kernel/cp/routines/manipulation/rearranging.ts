/** The same elements in another order, or several times over. */
import { type Axes, type NumberLike, type ShapeLike, toAxes, toAxis, toInteger, toIntegers } from '../../core/arguments.js';
import { assign } from '../../core/assign.js';
import { emptyArray } from '../../core/layout.js';
import type { NDArray } from '../../core/ndarray.js';
import { routine } from '../../core/routine.js';
import { ValueError } from '../../ir/errors.js';
import { broadcastShapes } from '../../ir/shape.js';
import { swapaxes } from './axes.js';
import { reshape } from './shape.js';
import { replicate, requireDimensions, shapeAlong, sliceAxis, withLeadingAxes } from './views.js';

/**
 * A view that runs backwards along the given axes, or along all.
 * @example cp.flip(cp.eye(3), 0)
 */
export const flip = routine(['@a', 'axis'], (a: NDArray, axis: Axes = null): NDArray =>
  toAxes(axis, a.ndim).reduce((view, each) => sliceAxis(view, each, null, null, -1), a),
);

const flipping = (axis: number) =>
  routine(['@a'], (a: NDArray): NDArray => {
    requireDimensions(a.node.shape, axis + 1);
    return flip(a, axis);
  });

/**
 * A view with the rows in reverse order.
 * @example cp.flipud(cp.eye(3))
 */
export const flipud = flipping(0);

/**
 * A view with the columns in reverse order.
 * @example cp.fliplr(cp.eye(3))
 */
export const fliplr = flipping(1);

/**
 * A view turned by `k` quarter turns, from the first of `axes` towards the second.
 * @example cp.rot90(cp.arange(6).reshape(2, 3))
 */
export const rot90 = routine(
  ['@a', 'k', 'axes'],
  (a: NDArray, k: NumberLike = 1, axes: readonly number[] = [0, 1]): NDArray => {
    requireDimensions(a.node.shape, 2);
    const plane = toAxes(axes, a.ndim);
    if (plane.length !== 2) throw new ValueError(`axes must name the 2 axes of a plane, not ${plane.length}`);
    const [first, second] = plane;
    const turns = ((toInteger(k, 'k') % 4) + 4) % 4;
    const flipped = flip(a, [[], [second], plane, [first]][turns]);
    return turns % 2 === 0 ? flipped : swapaxes(flipped, first, second);
  },
);

/** Copies the two parts of each shifted axis to their new places. */
function copyRolled(to: NDArray, from: NDArray, shifts: readonly number[]): void {
  const axis = shifts.findIndex((shift) => shift !== 0);
  if (axis < 0) return assign(to, from);
  const [shift, others] = [shifts[axis], shifts.with(axis, 0)];
  copyRolled(sliceAxis(to, axis, shift, null), sliceAxis(from, axis, null, -shift), others);
  copyRolled(sliceAxis(to, axis, null, shift), sliceAxis(from, axis, -shift, null), others);
}

/**
 * A copy shifted along some axes, in which what leaves one end enters at the other. With no axis, the flattened array rolls.
 * @example cp.roll(cp.arange(5), 2)
 */
export const roll = routine(['@a', 'shift', 'axis'], (a: NDArray, shift: ShapeLike, axis: Axes = null): NDArray => {
  const source = axis === null ? reshape(a, -1) : a;
  const { shape } = source.node;
  const amounts = toIntegers(shift, 'shift');
  const axes = toIntegers(axis ?? 0, 'axis').map((each) => toAxis(each, shape.length));
  const [count] = broadcastShapes('roll', [amounts.length], [axes.length]);
  const shifts = shape.map(() => 0);
  for (let i = 0; i < count; i++) {
    const along = axes[i % axes.length];
    shifts[along] = (shifts[along] + amounts[i % amounts.length]) % (shape[along] || 1);
  }
  const rolled = emptyArray(a.node.shape, a.dtype);
  copyRolled(reshape(rolled, shape), source, shifts);
  return rolled;
});

function checkCounts(counts: readonly number[], name: string): void {
  const negative = counts.find((count) => count < 0);
  if (negative !== undefined) throw new ValueError(`${name} must not be negative, and holds ${negative}`);
}

/**
 * A new array of copies of `A`: `reps` of them along each axis, counted from the last.
 * @example cp.tile(cp.arange(3), [2, 2])
 */
export const tile = routine(['@A', 'reps'], (A: NDArray, reps: ShapeLike): NDArray => {
  const counts = toIntegers(reps, 'reps');
  checkCounts(counts, 'reps');
  const source = withLeadingAxes(A, counts.length);
  const once = source.node.shape.map(() => 1);
  return replicate(source, [...once.slice(counts.length), ...counts], once);
});

/**
 * Repeats each element along an axis, or in the flattened array. `repeats` is one count, or one for each element.
 * @example cp.repeat(cp.arange(3), 2)
 */
export const repeat = routine(
  ['@a', 'repeats', 'axis'],
  (a: NDArray, repeats: ShapeLike, axis: number | null = null): NDArray => {
    const source = axis === null || a.ndim === 0 ? reshape(a, -1) : a;
    const along = toAxis(axis ?? 0, source.ndim);
    const count = toInteger(repeats, 'repeats');
    checkCounts([count], 'repeats');
    return replicate(source, shapeAlong(along, 1, source.ndim), shapeAlong(along, count, source.ndim));
  },
);

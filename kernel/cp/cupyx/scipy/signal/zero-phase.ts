/** Filtering forwards and then backwards, which squares the gain and cancels the delay. */
import { type NumberLike, oneOf, toCount, toNumber } from '../../../core/array/arguments.js';
import { assign } from '../../../core/array/assign.js';
import { type Lazy, force } from '../../../core/array/convert.js';
import { castTo } from '../../../core/array/elementwise.js';
import { emptyArray } from '../../../core/array/layout.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { packed } from '../../../core/array/placement.js';
import { routine } from '../../../core/calls/routine.js';
import { sliceAxis } from '../../../core/indexing/indexing.js';
import { dtypes, promote } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { eye, zeros } from '../../../routines/creation/from-shape.js';
import { lstsq } from '../../../routines/linalg/solving.js';
import { broadcast_to, moveaxis } from '../../../routines/manipulation/axes.js';
import { concatenate } from '../../../routines/manipulation/joining.js';
import { flip } from '../../../routines/manipulation/rearranging.js';
import { reshape } from '../../../routines/manipulation/shape.js';
import { add, multiply, negative, subtract } from '../../../routines/math/arithmetic.js';
import { equal } from '../../../routines/math/comparison.js';
import { matmul } from '../../../routines/products/matmul.js';
import { sum } from '../../../routines/statistics/reductions.js';
import { asInexact } from '../../../routines/types/inexact.js';
import { checkDenominator, filterType, toCoefficients } from './coefficients.js';
import { type Pass, sectionsPass, transferPass } from './filtering.js';
import { checkSteadyDenominator, checkSteadySections, stepStateOf, stepStateOfSections } from './initial-states.js';
import { alongAxisOf, timeAxis, toPositive, toVector } from './lines.js';

const PAD_TYPES = ['odd', 'even', 'constant'] as const;
type PadType = (typeof PAD_TYPES)[number] | null;

function marginOf(x: NDArray, axis: number, padtype: PadType, padlen: () => NumberLike): number {
  if (padtype !== null) oneOf(padtype, 'padtype, if not null,', PAD_TYPES);
  const margin = padtype === null ? 0 : toCount(padlen(), 'padlen');
  if (x.shape[axis] > margin) return margin;
  const longer = x.node.shape.findIndex((length) => length > margin);
  const remedy = `${longer < 0 ? '' : `{ axis: ${longer} } if the samples run along that axis, or `}a smaller padlen`;
  throw new ValueError(
    `x has ${x.shape[axis]} samples along its axis, and needs more than padlen = ${margin}; give ${remedy}`,
  );
}

/** The margins are filtered apart and hand on their states, so the signal is never copied. */
function thereAndBack(pass: Pass, step: NDArray, x: NDArray, axis: number, margin: number, padtype: PadType): NDArray {
  const first = (a: NDArray): NDArray => sliceAxis(a, axis, 0, 1);
  const last = (a: NDArray): NDArray => sliceAxis(a, axis, -1, null);
  const before = (a: NDArray): NDArray => {
    const [end, mirror] = [first(a), sliceAxis(a, axis, margin, 0, -1)];
    if (padtype === 'even') return mirror;
    if (padtype === 'constant') return broadcast_to(end, mirror.shape);
    return force(subtract(multiply(asInexact(end), 2), mirror));
  };
  if (margin === 0) {
    const [there] = pass(x, multiply(step, first(x)));
    return packed(pass(there, multiply(step, last(there)), true)[0]);
  }
  const lead = before(x);
  const [there, state] = pass(x, pass(lead, multiply(step, first(lead)))[1]);
  const [trail] = pass(flip(before(flip(x, axis)), axis), state);
  return packed(pass(there, pass(trail, multiply(step, last(trail)), true)[1], true)[0]);
}

/**
 * Gustafsson's method: the two initial states are those for which filtering forwards first and backwards first agree best.
 * Their effect is followed for `reach` samples from each end. Time is the first axis of the matrix `x`.
 */
function byGustafsson(pass: Pass, order: number, x: NDArray, reach: number): NDArray {
  const forward = (a: NDArray): NDArray => pass(a, null)[0];
  const backward = (a: NDArray): NDArray => pass(a, null, true)[0];
  const y = packed(backward(forward(x)));
  if (order === 0) return y;
  const gap = force(subtract(forward(backward(x)), y));
  // Column k is what a unit in delay k of the forward filter leaves in the signal: at once, and after the backward pass.
  const [direct] = pass(force(zeros([reach, order], x.dtype)), eye(order, { dtype: x.dtype }));
  const returned = backward(direct);
  const mismatch = force(subtract(returned, direct));
  const atStart = { effect: returned, mismatch };
  const atEnd = { effect: flip(direct, 0), mismatch: force(negative(flip(mismatch, 0))) };
  const correct = (start: number, ends: (typeof atStart)[]): void => {
    const [effects, mismatches] = (['effect', 'mismatch'] as const).map((name) =>
      concatenate(
        ends.map((end) => end[name]),
        1,
      ),
    );
    const [states] = lstsq(mismatches, sliceAxis(gap, 0, start, start + reach), Number.EPSILON);
    const part = sliceAxis(y, 0, start, start + reach);
    assign(part, add(part, matmul(effects, states)));
  };
  if (reach === x.shape[0]) {
    correct(0, [atStart, atEnd]);
  } else {
    correct(0, [atStart]);
    correct(x.shape[0] - reach, [atEnd]);
  }
  return y;
}

/**
 * Applies the filter `b / a` forwards and backwards, so that nothing is delayed. The ends are padded, or with
 * `method: 'gust'` fitted over `irlen` samples. For high orders `sosfiltfilt` is more accurate.
 * @example cupyx.scipy.signal.filtfilt([0.2], [1, -0.8], cp.arange(50))
 */
export const filtfilt = routine(
  ['@b', '?a', '@x', 'axis', 'padtype', 'padlen', 'method', 'irlen'],
  (
    b: NDArray,
    a: unknown,
    x: NDArray,
    axis: number = -1,
    padtype: PadType = 'odd',
    padlen: NumberLike | null = null,
    method: 'pad' | 'gust' = 'pad',
    irlen: NumberLike | null = null,
  ): Lazy => {
    const isPadded = oneOf(method, 'method', ['pad', 'gust']) === 'pad';
    const numerator = toVector(b, 'b');
    const denominator = toCoefficients(a, isPadded ? checkSteadyDenominator : checkDenominator);
    const along = timeAxis(x, axis);
    const [dtype, taps] = [filterType(numerator, denominator, x), Math.max(numerator.size, denominator.size)];
    const margin = isPadded ? marginOf(x, along, padtype, () => padlen ?? 3 * taps) : 0;
    if (x.size === 0) return emptyArray(x.shape, dtype);
    if (isPadded) {
      const step = alongAxisOf(stepStateOf(numerator, denominator), along, x.ndim);
      return thereAndBack(transferPass(numerator, denominator, dtype, along), step, x, along, margin, padtype);
    }
    const [length, wide] = [x.shape[along], promote(dtype, dtypes.float64)];
    const limit = irlen === null ? length : toPositive(irlen, 'irlen');
    const reach = length > 2 * limit ? limit : length;
    const timeFirst = moveaxis(castTo(x, wide), along, 0);
    const pass = transferPass(numerator, denominator, wide, 0);
    const y = byGustafsson(pass, taps - 1, reshape(timeFirst, [length, -1]), reach);
    return castTo(moveaxis(reshape(y, timeFirst.shape), 0, along), reach === length && taps > 1 ? wide : dtype);
  },
);

/** SciPy's default: three times the taps of the whole cascade, less those that both polynomials lack. */
function usualMargin(sos: NDArray): number {
  const missing = [2, 5].map((column) => toNumber(sum(equal(sliceAxis(sos, 1, column, column + 1), 0)), 'a count'));
  return 3 * (2 * sos.shape[0] + 1 - Math.min(...missing));
}

/** As `sosfiltfilt`, for sections that are known to be good. */
export function sectionsThereAndBack(
  sos: NDArray,
  x: NDArray,
  axis: number,
  padtype: PadType,
  padlen: () => NumberLike,
) {
  const margin = marginOf(x, axis, padtype, padlen);
  const step = reshape(stepStateOfSections(sos), [
    sos.shape[0],
    ...x.shape.map((_, other) => (other === axis ? 2 : 1)),
  ]);
  return thereAndBack(sectionsPass(sos, filterType(sos, x), axis), step, x, axis, margin, padtype);
}

/**
 * Applies second-order sections forwards and backwards, so that nothing is delayed.
 * @example cupyx.scipy.signal.sosfiltfilt([[0.02, 0.04, 0.02, 1, -1.56, 0.64]], cp.arange(50))
 */
export const sosfiltfilt = routine(
  ['?sos', '@x', 'axis', 'padtype', 'padlen'],
  (
    sos: unknown,
    x: NDArray,
    axis: number = -1,
    padtype: PadType = 'odd',
    padlen: NumberLike | null = null,
  ): NDArray => {
    let margin = padlen;
    const sections = toCoefficients(sos, (given) => {
      const checked = checkSteadySections(given);
      if (padtype !== null) margin ??= usualMargin(checked);
      return checked;
    });
    return sectionsThereAndBack(sections, x, timeAxis(x, axis), padtype, () => margin!);
  },
);

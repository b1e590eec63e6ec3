/** Means and spreads. */
import { type Axes, type NumberLike, toAxes, toNumber } from '../../core/arguments.js';
import type { Lazy } from '../../core/convert.js';
import { applyAs, castTo } from '../../core/elementwise.js';
import type { NDArray } from '../../core/ndarray.js';
import { countOver, reduce } from '../../core/reduce.js';
import { routine } from '../../core/routine.js';
import { storeIn } from '../../core/ufunc.js';
import { type DType, type DTypeLike, dtypes, isInexact, promote, realOf, toDType } from '../../ir/dtype.js';
import { add, divide, sqrt, square, subtract } from '../math/arithmetic.js';

const meanType = (a: Lazy, dtype: DTypeLike | null): DType =>
  toDType(dtype ?? (isInexact(a.dtype) ? a.dtype : dtypes.float64));

/** float16 could not hold the total on the way. */
function average(a: Lazy, axes: number[], dtype: DType, keepdims: boolean, lost = 0): Lazy {
  const total = reduce('add', a, axes, isInexact(dtype) ? promote(dtype, dtypes.float32) : dtype, keepdims);
  return castTo(divide(total, Math.max(0, countOver(a.node.shape, axes) - lost)), dtype);
}

function squaredMagnitude(z: Lazy): Lazy {
  if (z.dtype.kind !== 'c') return square(z);
  return add(square(applyAs('real', z.dtype, [z])), square(applyAs('imag', z.dtype, [z])));
}

const spread = (finish: (variance: Lazy) => Lazy) =>
  routine(
    ['@a', 'axis', 'dtype', '>out', 'ddof', 'keepdims'],
    (
      a: NDArray,
      axis: Axes = null,
      dtype: DTypeLike | null = null,
      out: NDArray | null = null,
      ddof: NumberLike = 0,
      keepdims: boolean = false,
    ) => {
      const axes = toAxes(axis, a.ndim);
      const type = meanType(a, dtype);
      const squares = squaredMagnitude(
        subtract(a, average(a, axes, a.dtype.kind === 'c' ? promote(type, a.dtype) : type, true)),
      );
      const variance = average(squares, axes, dtype === null ? realOf(type) : type, keepdims, toNumber(ddof, 'ddof'));
      return storeIn(out, castTo(finish(variance), variance.dtype));
    },
  );

/**
 * The arithmetic mean over the given axes, or over all.
 * @example cp.mean(cp.arange(4))
 */
export const mean = routine(
  ['~a', 'axis', 'dtype', '>out', 'keepdims'],
  (a: Lazy, axis: Axes = null, dtype: DTypeLike | null = null, out: NDArray | null = null, keepdims: boolean = false) =>
    storeIn(out, average(a, toAxes(axis, a.node.shape.length), meanType(a, dtype), keepdims)),
);

/**
 * The variance. The divisor is the count less `ddof`.
 * @example cp.var(cp.arange(4), { ddof: 1 })
 */
const variance = spread((value) => value);

/**
 * The standard deviation.
 * @example cp.std(cp.arange(4))
 */
export const std = spread((value) => sqrt(value));

export { variance as var };

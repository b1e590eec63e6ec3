/** The formats of the floating-point types. */
import { type DType, realOf } from './dtype.js';

export interface FloatFormat {
  /** The bits in the fraction and in the exponent. */
  readonly nmant: number;
  readonly nexp: number;
  /** The gap between 1 and the next value. */
  readonly eps: number;
  /** The greatest finite value. */
  readonly max: number;
}

/** The format of a float type, or of a complex type's parts. */
export function formatOf(dtype: DType): FloatFormat {
  const { itemsize } = realOf(dtype);
  const nexp = itemsize === 2 ? 5 : itemsize === 4 ? 8 : 11;
  const nmant = 8 * itemsize - 1 - nexp;
  const eps = 2 ** -nmant;
  return { nmant, nexp, eps, max: (2 - eps) * 2 ** (2 ** (nexp - 1) - 1) };
}

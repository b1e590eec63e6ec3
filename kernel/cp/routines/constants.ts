/** Constants, dtypes, error classes and index builders. */
import { dtypes } from '../ir/dtype.js';

export { slice } from '../core/index-syntax.js';
export { tuple } from '../core/tuple.js';
export { AxisError, IndexError, KeyboardInterrupt, OverflowError, ValueError } from '../ir/errors.js';

export const {
  bool,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
} = dtypes;
export const bool_ = dtypes.bool;

export const pi = Math.PI;
export const e = Math.E;
export const inf = Infinity;
export const nan = NaN;
/** Adds an axis where it stands in an index. */
export const newaxis = null;

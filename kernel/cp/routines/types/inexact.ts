/** The rule of most routines that need fractions: integers and booleans count as float64. */
import type { Lazy } from '../../core/convert.js';
import { castTo } from '../../core/elementwise.js';
import { type DType, dtypes, isInexact } from '../../ir/dtype.js';

export const orFloat64 = (dtype: DType): DType => (isInexact(dtype) ? dtype : dtypes.float64);

export const asInexact = (a: Lazy): Lazy => castTo(a, orFloat64(a.dtype));

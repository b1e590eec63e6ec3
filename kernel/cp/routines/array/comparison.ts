/** What an array is to `assert.deepStrictEqual` and `toEqual`. */
import { compareByValue } from '../../core/array/comparable.js';
import { NDArray } from '../../core/array/ndarray.js';
import { readScalar, readValues } from '../../core/array/read.js';
import { ARRAY_MARK } from '../../backend/backend.js';
import type { Scalar } from '../../ir/scalar.js';
import { nested } from './values.js';

/** An integer is a `bigint` only where a number would lose digits. */
const exactly = (value: Scalar): Scalar =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

export const exactValuesOf = (a: NDArray): unknown =>
  a.ndim === 0 ? exactly(readScalar(a)) : nested(readValues(a).map(exactly), a.node.shape);

compareByValue(NDArray.prototype, (a) => ({
  dtype: a.dtype.name,
  shape: [...a.shape],
  values: exactValuesOf(a),
  is: ARRAY_MARK,
}));

/** Running totals, and the positions of true elements, which follow from one. */
import { type DType, dtypes } from '../ir/dtype.js';
import { type FunctionName, loopOf } from '../ir/elementwise.js';
import { sizeOf } from '../ir/shape.js';
import { type Lazy, force } from './convert.js';
import { dispatch } from './dispatch.js';
import { applyAs, castTo, counter } from './elementwise.js';
import { emptyArray, repacked, widened } from './layout.js';
import { type NDArray, viewOf } from './ndarray.js';
import { here, packed } from './placement.js';
import { readScalar } from './read.js';
import { scoped } from './routine.js';
import { scatter } from './selection.js';

/** The inclusive scan of `a`, converted to `dtype`, with a row of the table that takes two of a type and gives it. */
export function scan(name: FunctionName, a: Lazy, axis: number, dtype: DType): Lazy {
  const combine = loopOf(name, widened(dtype));
  if (combine?.output !== widened(dtype))
    throw new TypeError(`${name} cannot accumulate ${dtype}; convert the array with astype`);
  const { shape } = a.node;
  const result = emptyArray(shape, combine.output);
  if (result.size > 0) {
    const lines = [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
    const source = packed(force(castTo(castTo(a, dtype), combine.output)));
    dispatch(here(), 'scan', { source: repacked(source, lines).node, out: repacked(result, lines).node, combine });
  }
  return castTo(result, dtype);
}

/** The row-major positions of the elements that are not zero. Their count is read back. */
export function truePositions(a: Lazy): NDArray {
  return scoped(() => {
    const size = sizeOf(a.node.shape);
    if (size === 0) return emptyArray([0], dtypes.int64);
    const mask = repacked(packed(force(castTo(a, dtypes.bool))), [size]);
    const ranks = force(scan('add', mask, 0, size < 2 ** 31 ? dtypes.int32 : dtypes.int64));
    const count = Number(readScalar(viewOf(ranks, [], [], (size - 1) * ranks.itemsize)));
    const result = emptyArray([count], dtypes.int64);
    // A false element gets the offset -8, which lies outside the result and is skipped.
    const place = applyAs('multiply', dtypes.int64, [applyAs('multiply', ranks.dtype, [ranks, mask]), 8]);
    const offsets = applyAs('subtract', dtypes.int64, [place, 8]);
    if (count > 0) scatter({ array: result, offsets, shape: [size], isUnique: true }, counter([size], [1]));
    return result;
  });
}

import { realOf } from '../ir/dtype.js';
import type { SparsePrimitives } from './primitives/sparse.js';

/** The fields of `sparse::Product` in native/common/sparse_product.h, in order. */
export function describeProduct(args: SparsePrimitives['sparseMatmul']): number[] {
  const { indptr, indices, values, transposed, dense, out } = args;
  const flags = [out.dtype.kind === 'c', realOf(out.dtype).itemsize === 8, transposed];
  const sizes = [indptr.size - 1, (transposed ? out : dense).shape[0], values.size, out.shape[1]];
  return [...flags.map(Number), ...sizes, ...[indptr, indices, values, dense, out].map((view) => view.address)];
}

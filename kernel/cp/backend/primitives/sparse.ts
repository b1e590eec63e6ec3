import type { View } from '../../ir/expression.js';

export interface SparsePrimitives {
  /**
   * A CSR matrix, or its transpose, times `dense` (k, n) into `out` (m, n). All views are packed and none is empty.
   * Indices are int32, ascending and distinct within a row. The rest share a float or complex type other than float16.
   */
  sparseMatmul: { indptr: View; indices: View; values: View; transposed: boolean; dense: View; out: View };
}

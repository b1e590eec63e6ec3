import type { View } from '../ir/expression.js';

/** A stack of matrices in the terms of row-major BLAS. Distances are in elements. */
export interface MatrixLayout {
  transposed: boolean;
  leading: number;
  batchStride: number;
}

export const MAX_BLAS_INT = 2 ** 31 - 1;

/** Describes a (batch, rows, cols) view to BLAS, unless that would take a copy. */
export function matrixLayout({ shape, strides, offset, dtype }: View): MatrixLayout | undefined {
  const [batch, rows, cols] = shape;
  const { itemsize } = dtype;
  if (offset % itemsize || strides[0] % itemsize || strides[1] % itemsize || strides[2] % itemsize) return undefined;
  const batchStride = strides[0] / itemsize;
  const rowStride = strides[1] / itemsize;
  const colStride = strides[2] / itemsize;
  if (batch > 1 && batchStride < 0) return undefined;
  const describe = (transposed: boolean, lines: number, lineStride: number, length: number, step: number) => {
    const leading = lines === 1 ? length : lineStride;
    const fits = (step === 1 || length === 1) && leading >= length && leading <= MAX_BLAS_INT;
    return fits ? { transposed, leading, batchStride: batch > 1 ? batchStride : 0 } : undefined;
  };
  return describe(false, rows, rowStride, cols, colStride) ?? describe(true, cols, colStride, rows, rowStride);
}

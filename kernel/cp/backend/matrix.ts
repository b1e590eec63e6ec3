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
  const [batchStride, rowStride, colStride] = strides.map((stride) => stride / dtype.itemsize);
  const isWhole = [batchStride, rowStride, colStride, offset / dtype.itemsize].every(Number.isInteger);
  if (!isWhole || (batch > 1 && batchStride < 0)) return undefined;
  const describe = (transposed: boolean, lines: number, lineStride: number, length: number, step: number) => {
    const leading = lines === 1 ? length : lineStride;
    const fits = (step === 1 || length === 1) && leading >= length && leading <= MAX_BLAS_INT;
    return fits ? { transposed, leading, batchStride: batch > 1 ? batchStride : 0 } : undefined;
  };
  return describe(false, rows, rowStride, cols, colStride) ?? describe(true, cols, colStride, rows, rowStride);
}

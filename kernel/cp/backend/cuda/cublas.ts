import { realOf } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import type { Primitives } from '../backend.js';
import { matrixLayout } from '../matrix.js';
import { type Matrices, cuda, mathLibrary } from './addon.js';
import type { Gpu } from './gpu.js';

export const cublas = mathLibrary('cuBLAS', 'openCublas', 'libcublasLt.so.');

function describe(view: View): Matrices {
  const { transposed, leading, batchStride } = matrixLayout(view)!;
  return [view.address, transposed, leading, batchStride];
}

/** Read as column-major, each row-major matrix is its transpose, so this asks for Cᵀ = Bᵀ Aᵀ. */
export function gemm({ backend, stream }: Gpu, { a, b, out }: Primitives['matmul']): void {
  cublas();
  const [batch, m, n] = out.shape;
  const isComplex = out.dtype.kind === 'c';
  const isDouble = realOf(out.dtype).itemsize === 8;
  cuda().gemm(
    backend.id,
    stream,
    isComplex,
    isDouble,
    batch,
    n,
    m,
    a.shape[2],
    ...describe(b),
    ...describe(a),
    out.address,
    n,
    m * n,
  );
}

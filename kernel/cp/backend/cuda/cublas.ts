import { realOf } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import type { Primitives } from '../backend.js';
import { matrixLayout } from '../matrix.js';
import { type Matrices, cuda, mathLibrary } from './addon.js';
import type { Gpu } from './gpu.js';

export const cublas = mathLibrary('cuBLAS', 'openCublas', 'cublasLt');

function createHandle(device: number): void {
  cublas();
  cuda().prepareCublas(device);
}

export const prepareCublas = (gpu: Gpu): void => gpu.prepareOnce('cuBLAS', createHandle);

function describe(view: View): Matrices {
  const { transposed, leading, batchStride } = matrixLayout(view)!;
  return [view.address, transposed, leading, batchStride];
}

/** Read as column-major, each row-major matrix is its transpose, so this asks for Cᵀ = Bᵀ Aᵀ. */
export function gemm(gpu: Gpu, { a, b, out }: Primitives['matmul']): void {
  const { backend, stream } = gpu;
  prepareCublas(gpu);
  const [batch, m, n] = out.shape;
  const isComplex = out.dtype.kind === 'c';
  cuda().gemm(
    backend.id,
    stream,
    isComplex,
    realOf(out.dtype).itemsize,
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

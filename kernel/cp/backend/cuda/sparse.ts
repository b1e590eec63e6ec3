import { Constant } from '../../ir/expression.js';
import { convertScalar } from '../../ir/scalar.js';
import type { Implementations } from '../backend.js';
import type { SparsePrimitives } from '../primitives/sparse.js';
import { describeProduct } from '../sparse-product.js';
import { cuda, mathLibrary } from './addon.js';
import { borrowing } from './borrow.js';
import type { Gpu } from './gpu.js';

declare module './addon.js' {
  interface CudaAddon {
    openCusparse(path: string): void;
    prepareCusparse(device: number): void;
    /** `allocate` returns the address of a workspace. */
    sparseMatmul(device: number, stream: number, product: number[], allocate: (bytes: number) => number): void;
  }
}

export const cusparse = mathLibrary('cuSPARSE', 'openCusparse', 'nvJitLink');

export const sparse: Implementations<SparsePrimitives, Gpu> = {
  sparseMatmul(gpu, args) {
    const { backend, stream } = gpu;
    cusparse();
    gpu.prepareOnce('cuSPARSE', (device) => cuda().prepareCusparse(device));
    const { out } = args;
    // cuSPARSE scales the old contents by zero, which would keep a NaN among them.
    backend.compute('map', { source: new Constant(out.dtype, convertScalar(0, out.dtype)), out, isNew: true });
    borrowing(gpu, (borrow) =>
      cuda().sparseMatmul(backend.id, stream, describeProduct(args), (bytes) => borrow(bytes).address),
    );
  },
};

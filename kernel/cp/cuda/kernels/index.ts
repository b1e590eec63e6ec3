/** Kernels that users write in CUDA C, and the fusing of their functions. */
export { ElementwiseKernel } from './elementwise.js';
export { fuse } from './fuse.js';
export { RawKernel, RawModule } from './raw.js';
export { ReductionKernel } from './reduction.js';

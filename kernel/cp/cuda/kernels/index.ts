/** Kernels that users write in CUDA C. */
export { RawKernel, RawModule } from './raw.js';

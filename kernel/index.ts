/// <reference types="node" preserve="true" />
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- a project's checker looks for this file
/// <reference path="./cells/language/library-types.ts" preserve="true" />
/** The package's public exports. */
export { cp, cupyx, np } from './cp/index.js';
export { check_answer } from './display/exercise.js';
export { display, print } from './display/output.js';
export { plot } from './display/plot/index.js';
export { progress } from './display/progress.js';
export type { Plot } from './display/plot/plot.js';
export type { ArrayModule, NDArray } from './cp/index.js';
export type { ArrayLike } from './cp/core/array/convert.js';
export type { Device } from './cp/core/devices/device.js';
export type { Communicator } from './cp/cupyx/distributed/communicator.js';
export type { KernelArray } from './cp/cupyx/jit/intrinsics.js';
export type { DType, DTypeLike } from './cp/ir/dtype.js';
export type { Complex } from './cp/ir/scalar.js';
export { GPUBackend, gpu } from './portable/accelerator.js';
export type { ArrayBackend } from './portable/array-backend.js';
export {
  get_backend,
  jit,
  register_backend,
  requires_grad,
  set_backend,
  use_backend,
  value_and_grad,
} from './portable/backends.js';
export { detach } from './portable/grad/index.js';

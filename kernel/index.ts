/** The package's public exports. */
export { cp, cupyx, np } from './cp/index.js';
export type { ArrayModule, NDArray } from './cp/index.js';
export type { ArrayLike } from './cp/core/convert.js';
export type { Device } from './cp/core/device.js';
export type { DType, DTypeLike } from './cp/ir/dtype.js';
export type { Complex } from './cp/ir/scalar.js';

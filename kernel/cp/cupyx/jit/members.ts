export * from './intrinsics.js';
export { rawkernel } from './rawkernel.js';

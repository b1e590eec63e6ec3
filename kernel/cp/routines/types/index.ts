export * from './conversion.js';
export * from './hierarchy.js';
export { finfo, iinfo } from './limits.js';
export * from './promotion.js';

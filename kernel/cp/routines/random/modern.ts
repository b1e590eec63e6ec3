/** The routines of `Generator`. */
export * from './common.js';
export { integers } from './integers.js';
export { multivariate_normal } from './multivariate-normal.js';
export { permuted } from './sampling.js';

/** The routines that `Generator`, `RandomState` and the module all have. Each takes a stream first. */
export * from './continuous.js';
export * from './discrete.js';
export { bytes } from './integers.js';
export * from './multivariate.js';
export { choice, permutation, shuffle } from './sampling.js';

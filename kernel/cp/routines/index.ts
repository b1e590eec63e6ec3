/** Everything that these modules export is published in both `cp` and `np`. */
export * from './creation/from-data.js';
export * from './creation/from-shape.js';
export * from './creation/ranges.js';

export * from './manipulation/axes.js';
export * from './manipulation/shape.js';

export * from './math/arithmetic.js';
export * from './math/bits.js';
export * from './math/comparison.js';
export * from './math/complex.js';
export * from './math/exponents.js';
export * from './math/matmul.js';
export * from './math/rounding.js';
export * from './math/trigonometry.js';

export * from './statistics/moments.js';
export * from './statistics/reductions.js';

export * from './constants.js';

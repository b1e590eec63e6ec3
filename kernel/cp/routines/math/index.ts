export * from './arithmetic.js';
export * from './bits.js';
export * from './comparison.js';
export * from './complex.js';
export * from './exponents.js';
export * from './rounding.js';
export * from './trigonometry.js';

export * from './nonzero.js';
export * from './put.js';
export * from './take.js';
export * from './where.js';

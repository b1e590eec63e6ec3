export * from './order.js';
export * from './sets.js';
export * from './sort.js';

export * from './arrays.js';
export * from './numbers.js';

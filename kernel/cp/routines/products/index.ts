export * from './matmul.js';
export * from './products.js';

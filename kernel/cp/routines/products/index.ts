export * from './einsum.js';
export * from './matmul.js';
export * from './products.js';

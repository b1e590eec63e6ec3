export * from './exponentials.js';
export * from './functions.js';

export * from './moments.js';
export * from './reductions.js';

export * from './block-diag.js';
export * from './expm.js';
export * from './solving.js';

export * from './from-data.js';
export * from './from-shape.js';
export * from './matrices.js';
export * from './ranges.js';
export * from './windows.js';

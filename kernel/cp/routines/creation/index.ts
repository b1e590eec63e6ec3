export * from './from-data.js';
export * from './from-shape.js';
export * from './ranges.js';

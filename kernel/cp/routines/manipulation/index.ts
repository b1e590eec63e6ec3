export * from './axes.js';
export * from './shape.js';

export * from './where.js';

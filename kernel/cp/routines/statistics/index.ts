export * from './correlation.js';
export * from './histograms.js';
export * from './moments.js';
export * from './nan.js';
export * from './quantiles.js';
export * from './reductions.js';

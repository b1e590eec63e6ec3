export * from './correlation.js';
export * from './histograms.js';
export { average, mean, std, var } from './moments.js';
export * from './nan.js';
export * from './quantiles.js';
export * from './reductions.js';

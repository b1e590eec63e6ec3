/** `cupyx.profiler`. */
export { benchmark } from './benchmark.js';
export { time_range } from './time-range.js';

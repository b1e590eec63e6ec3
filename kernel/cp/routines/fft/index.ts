import { namespace } from '../../core/publish.js';
import { get_plan_cache, show_plan_cache_info } from './config.js';
import * as frequencies from './frequencies.js';
import * as transforms from './named.js';

export { convolve, correlate } from './convolve.js';

/** Discrete Fourier transforms. */
export const fft = namespace({
  ...transforms,
  ...frequencies,
  config: namespace({ get_plan_cache, show_plan_cache_info }),
});

import type { Implementations } from '../backend.js';
import type { FftPrimitives } from '../primitives/fft.js';
import type { Gpu } from './gpu.js';

export const fft: Implementations<FftPrimitives, Gpu> = {};

import type { Implementations } from '../backend.js';
import type { FftPrimitives } from '../primitives/fft.js';
import type { CpuBackend } from './index.js';

export const fft: Implementations<FftPrimitives, CpuBackend> = {};

import type { Implementations } from '../backend.js';
import type { RandomPrimitives } from '../primitives/random.js';
import type { CpuBackend } from './index.js';

export const random: Implementations<RandomPrimitives, CpuBackend> = {};

import type { Implementations } from '../backend.js';
import type { RandomPrimitives } from '../primitives/random.js';
import type { Gpu } from './gpu.js';

export const random: Implementations<RandomPrimitives, Gpu> = {};

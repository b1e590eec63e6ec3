import type { Implementations } from '../backend.js';
import type { LinalgPrimitives } from '../primitives/linalg.js';
import type { Gpu } from './gpu.js';

export const linalg: Implementations<LinalgPrimitives, Gpu> = {};

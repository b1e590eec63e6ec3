import type { Implementations } from '../backend.js';
import type { LinalgPrimitives } from '../primitives/linalg.js';
import type { CpuBackend } from './index.js';

export const linalg: Implementations<LinalgPrimitives, CpuBackend> = {};

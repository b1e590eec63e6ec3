import type { Implementations } from '../backend.js';
import type { SparsePrimitives } from '../primitives/sparse.js';
import type { CpuBackend } from './index.js';

export const sparse: Implementations<SparsePrimitives, CpuBackend> = {};

import type { Implementations } from '../backend.js';
import type { SparsePrimitives } from '../primitives/sparse.js';
import type { Gpu } from './gpu.js';

export const sparse: Implementations<SparsePrimitives, Gpu> = {};

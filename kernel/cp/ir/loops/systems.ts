import { type LoopDeclaration, X } from './declaration.js';

export const SYSTEM_LOOPS = {
  /** `x` is (steps, order). From the second row on, adds `a` times the row before. */
  advance_states: {
    headers: ['state_space.h'],
    dtypes: ['float64', 'complex128'],
    reads: { a: ['T', 2] },
    updates: { [X]: ['T', 2] },
  },
} as const satisfies Record<string, LoopDeclaration>;

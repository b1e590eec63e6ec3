import { INEXACT, type LoopDeclaration, X } from './declaration.js';

/** An array of three axes is (outer, length, inner), and each of its outer × inner lines is an item. */
export const SCAN_LOOPS = {
  /** Overwrites each line of `y` that is not finite with the running product of `x`. */
  redo_cumprod: {
    headers: ['products.h'],
    dtypes: INEXACT,
    reads: { [X]: ['T', 3], is_finite: ['bool', 1] },
    updates: { y: ['T', 3] },
  },
} as const satisfies Record<string, LoopDeclaration>;

import type { Traits } from '../../core/routine.js';

/** For routines that bring their operand to the namespace's own device. */
export const TRANSFER: Traits = { keepsArray: true, ignoresOperands: true };

import type { Lazy, Operand } from '../../core/convert.js';
import { applyAs, resultType } from '../../core/elementwise.js';
import { routine } from '../../core/routine.js';

/**
 * `x` where the condition holds, and `y` elsewhere.
 * @example cp.where(cp.arange(4) > 1, 1.0, 0.0)
 */
export const where = routine(['#condition', '#x', '#y'], (condition: Operand, x: Operand, y: Operand): Lazy =>
  applyAs('where', resultType([x, y]), [condition, x, y]),
);

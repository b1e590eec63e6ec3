/** What JavaScript's operators mean when an operand is an array, a complex number or a `Composite`. */
import { isTypedArray } from 'node:util/types';
import { Composite, isComposite } from '../../core/composite.js';
import { isLazy, isWeak } from '../../core/convert.js';
import { NDArray } from '../../core/ndarray.js';
import { Pending, letGo } from '../../core/pending.js';
import { deliver, invoke } from '../../core/publish.js';
import { type Definition, definitionOf, routine } from '../../core/routine.js';
import { describeValue } from '../../ir/errors.js';
import { Complex } from '../../ir/scalar.js';
import * as all from '../index.js';

const FUNCTIONS = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '%': 'remainder',
  '**': 'power',
  '&': 'bitwise_and',
  '|': 'bitwise_or',
  '^': 'bitwise_xor',
  '<<': 'left_shift',
  '>>': 'right_shift',
  '<': 'less',
  '<=': 'less_equal',
  '>': 'greater',
  '>=': 'greater_equal',
  '==': 'equal',
  '===': 'equal',
  '!=': 'not_equal',
  '!==': 'not_equal',
  'unary-': 'negative',
  'unary+': 'positive',
  'unary~': 'invert',
} as const;

export type Operator = keyof typeof FUNCTIONS;

const DEFINITIONS = Object.fromEntries(
  Object.entries(FUNCTIONS).map(([operator, name]) => [operator, definitionOf(all[name])!]),
) as Record<Operator, Definition>;

const DELEGATION = definitionOf(
  routine(['operator', '...?operands'], (operator: Operator, operands: unknown[]): unknown =>
    operands.find(isComposite)!.operate(operator, operands),
  ),
)!;

/** Whether operators have Cupola's meaning for this value. */
export function isNumeric(value: unknown): value is NDArray | Pending | Complex | Composite {
  if (typeof value !== 'object' || value === null) return typeof value === 'function' && isComposite(value);
  return value instanceof NDArray || value instanceof Pending || value instanceof Complex || value instanceof Composite;
}

/** Whether a value can stand beside an array. */
export const isOperand = (value: unknown): boolean =>
  isLazy(value) || isWeak(value) || Array.isArray(value) || isTypedArray(value) || isComposite(value);

/** Ends a value's time as pending, because code that knows nothing of fusion is about to see it. */
export function settle(value: unknown): unknown {
  if (value instanceof NDArray || !(value instanceof Pending)) return value;
  letGo(value);
  return deliver(value.settle());
}

export function applyOperator(operator: Operator, operands: unknown[], mayDefer: boolean): unknown {
  const stranger = operands.findIndex((operand) => !isOperand(operand));
  if (stranger >= 0) {
    throw new TypeError(
      `'${operator}' cannot combine an array or a complex number with ${describeValue(operands[stranger])}`,
    );
  }
  if (operands.some((operand) => !(operand instanceof NDArray) && isComposite(operand)))
    return invoke(FUNCTIONS[operator], DELEGATION, 'operands', [operator, ...operands], mayDefer);
  const isPlain = operands.every(isWeak);
  if (isPlain && /^[<>]/.test(operator))
    throw new TypeError(`complex numbers take no '${operator}'; compare cp.abs or .real`);
  const result = invoke(FUNCTIONS[operator], DEFINITIONS[operator], 'operands', operands, mayDefer && !isPlain);
  return isPlain && result instanceof NDArray ? result.item() : result;
}

/** `target op= value`. Returns false, having done nothing, if that is an assignment instead of a write in place. */
export function applyInPlace(operator: Operator, target: unknown, value: unknown): boolean {
  if (typeof value === 'string') return false;
  if (!(target instanceof NDArray)) return isComposite(target) && target.update(operator, value);
  if (target.isScalar || (!(value instanceof NDArray) && isComposite(value))) return false;
  if (!isOperand(value)) throw new TypeError(`'${operator}=' cannot combine an array with ${describeValue(value)}`);
  invoke(FUNCTIONS[operator], DEFINITIONS[operator], 'operands', [target, value, target], false);
  return true;
}

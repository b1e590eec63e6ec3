/**
 * What compiled code calls. The functions that plain values pass through are a test and a return,
 * small enough for V8 to inline at every site.
 */
import { NDArray } from '../cp/index.js';
import { Bracketed } from '../cp/core/array/brackets.js';
import { Composite } from '../cp/core/array/composite.js';
import { abandonDeferred } from '../cp/core/array/deferral.js';
import { dropHeld, Pending, settleOperands, settleShown } from '../cp/core/array/pending.js';
import { callSite, isNamespace, isPublished } from '../cp/core/calls/publish.js';
import { readNarrowed } from '../cp/core/array/read.js';
import { asTask, confine } from '../cp/core/devices/scoped-setting.js';
import { keepSource, lexicalReceivers } from '../cp/cupyx/jit/sources.js';
import {
  type Operator,
  applyFormula,
  applyInPlace,
  applyOperator,
  isNumeric,
  isOperand,
  settle,
} from '../cp/routines/array/operators.js';
import { packageVersion } from '../system/paths.js';
import { builtIns, equalShapes, testObject } from './built-ins.js';
import { CHAINED, LEFT_KIND, MAY_DEFER, RIGHT_KIND, RUNTIME, STOP_FLAG, UNGROUPED } from './compiler/contract.js';
import { resumed, stop } from './execution.js';
import { loopSite } from './hot-loops.js';
import { globalName } from './globals.js';
import { ownership } from './ownership.js';
import { Place, subscripts } from './subscripts.js';
import { habits } from './habits.js';
import { besideArray } from '../cp/core/calls/kinds.js';
import { INTEGER, type Kind, UNKNOWN, ruleOfOperator } from '../cp/ir/kinds.js';
import { countOperation } from '../cp/kinds/budget.js';
import { interruptFlag as stopFlag } from '../cp/ir/interrupt.js';
import { endCall } from '../cp/kinds/channel.js';
import { installKinds } from './kinds/runtime.js';

export { stopFlag };

installKinds();

/** JavaScript's own operators, for objects that are not Cupola's. They take any value, whatever these types say. */
const NATIVE: Record<Operator, (a: number, b: number) => unknown> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a == b || equalShapes(a, b),
  '===': (a, b) => a === b || equalShapes(a, b),
  '!=': (a, b) => a != b && !equalShapes(a, b),
  '!==': (a, b) => a !== b && !equalShapes(a, b),
  'unary-': (a) => -a,
  'unary+': (a) => +a,
  'unary~': (a) => ~a,
};

const isArray = (value: unknown): boolean => value instanceof NDArray || value instanceof Pending;

function refuseGrouping(operator: Operator, flags: number): never {
  throw new SyntaxError(
    flags & CHAINED
      ? `comparisons of arrays do not chain with '${operator}'; write (0 < z) & (z < 3)`
      : `JavaScript applies a comparison before & | and ^, unlike Python; add parentheses, as in (idx & bit) == 0 or (a > 0) & (b > 0)`,
  );
}

/** An object's `valueOf` or `toString` may write through a typed array. */
function applyNative(operator: Operator, left: unknown, right: unknown): unknown {
  settleShown();
  return NATIVE[operator](left as number, right as number);
}

/** An operand with its kind. An unknown number is an integer to the operators that compare or work on bits. */
function operandOf(operator: Operator, value: unknown, flags: number, other: unknown, isUpdate = false): unknown {
  const kind = (flags & 3) as Kind;
  if (typeof value === 'number' ? kind === INTEGER || !Number.isInteger(value) : !Array.isArray(value)) return value;
  return besideArray(value, kind, other, isUpdate || ruleOfOperator(operator) === INTEGER ? INTEGER : UNKNOWN);
}

function binary(operator: Operator, left: unknown, right: unknown, flags: number): unknown {
  if ((flags & (CHAINED | UNGROUPED)) === 0 && (isArray(left) || isArray(right))) {
    const x = typeof left === 'number' ? operandOf(operator, left, flags >> LEFT_KIND, right) : left;
    const y = typeof right === 'number' ? operandOf(operator, right, flags >> RIGHT_KIND, left) : right;
    const result = applyFormula(operator, x, y, (flags & MAY_DEFER) !== 0);
    if (result !== undefined) return (countOperation(), result);
  }
  return binaryInFull(operator, left, right, flags);
}

function binaryInFull(operator: Operator, left: unknown, right: unknown, flags: number): unknown {
  if (!isNumeric(left) && !isNumeric(right)) return applyNative(operator, left, right);
  if (flags & (CHAINED | UNGROUPED) && (isArray(left) || isArray(right))) refuseGrouping(operator, flags);
  if (!isOperand(left) || !isOperand(right)) {
    const [a, b] = [settle(left), settle(right)];
    settleShown();
    if (operator === '+' && (typeof a === 'string' || typeof b === 'string')) return `${a}${b}`;
    if (/^[=!]=/.test(operator)) return operator[0] === '!';
  }
  countOperation();
  const operands = [
    operandOf(operator, left, flags >> LEFT_KIND, right),
    operandOf(operator, right, flags >> RIGHT_KIND, left),
  ];
  return applyOperator(operator, operands, (flags & MAY_DEFER) !== 0);
}

/** `===` or `!==`, which compare objects by identity unless one is Cupola's, or both are lists and one may be a shape. */
function strictly(operator: '===' | '!==', left: unknown, right: unknown, flags: number): unknown {
  if (isNumeric(left) || isNumeric(right)) return binary(operator, left, right, flags);
  return (left === right || equalShapes(left, right)) === (operator === '===');
}

function unary(sign: '-' | '+' | '~', operand: unknown, mayDefer: boolean): unknown {
  const operator = `unary${sign}` as const;
  return isNumeric(operand) ? applyOperator(operator, [operand], mayDefer) : applyNative(operator, operand, 0);
}

/** The results of compound assignments on their way to being stored. A setter may start another. */
const updates: unknown[] = [];

/** Returns whether the result is already where it belongs. An item of an array may be a copy, so it never is. */
function update(operator: Operator, target: unknown, value: unknown, flags: number, holder: unknown): boolean {
  countOperation();
  const isInPlace =
    isNumeric(target) && applyInPlace(operator, target, operandOf(operator, value, flags >> RIGHT_KIND, target, true));
  updates.push(isInPlace ? target : binary(operator, target, value, flags));
  return isInPlace && !(holder instanceof Bracketed || holder instanceof Place);
}

const valueOfObject = (value: unknown): unknown =>
  value instanceof NDArray && value.ndim === 0 ? readNarrowed(value) : value;

/** Whether `owner`, or its member `name`, is a function of the library. */
const namesRoutine = (owner: unknown, name: string | undefined): boolean =>
  name === undefined
    ? isPublished(owner)
    : (isArray(owner) || isNamespace(owner) || owner instanceof Composite) &&
      isPublished((owner as Record<string, unknown>)[name]);

/** A call that rests has long made no array, and is taken for the user's own. Such a callee must find nothing pending. */
function isLibrary(owner: unknown, name: string | undefined, isAwake: boolean): boolean {
  const isOurs = isAwake && namesRoutine(owner, name);
  if (!isOurs) settleOperands();
  return isOurs;
}

/** Stands around an argument. Only the last one says `mayDefer`, so that nothing runs between that and the callee. */
function pass(isOurs: boolean, value: unknown, mayDefer: boolean): unknown {
  if (!isOurs) return typeof value === 'object' ? settle(value) : value;
  if (mayDefer) callSite.mayDefer = true;
  return value;
}

/** Stands around the owner of a call that has no arguments. */
function announceBare(owner: unknown, name: string | undefined, isAwake: boolean, mayDefer: boolean): unknown {
  if (isLibrary(owner, name, isAwake)) callSite.mayDefer = mayDefer;
  return owner;
}

function forgetStatement(): void {
  dropHeld();
  endCall();
  callSite.mayDefer = false;
}

/** What compiled code calls may change with each minor version. */
function expectVersion(version: string, name: string): void {
  const [theirs, ours] = [version, packageVersion()].map((it) => it.split('.', 2).join('.'));
  if (theirs !== ours)
    throw new Error(
      `${name} was built with Cupola ${theirs}, and this is ${ours}; build it again, or install ${theirs}`,
    );
}

export const runtime = {
  ...ownership,
  ...builtIns,
  ...habits,
  asTask,
  confine,
  binary,
  strictly,
  unary,
  update,
  updated: (): unknown => updates.at(-1),
  takeUpdated: (): unknown => updates.pop(),

  same: (value: unknown): unknown => value,
  test: (value: unknown): unknown => (typeof value !== 'object' ? value : testObject(value)),
  value: (value: unknown): unknown => (typeof value !== 'object' ? value : valueOfObject(value)),

  ...subscripts,
  settle,

  isLibrary,
  pass,
  announceBare,

  noteReceiver: (arrow: object, receiver: () => unknown): object => (lexicalReceivers.set(arrow, receiver), arrow),
  keepSource: (id: string, name: string, text: string, isCell: boolean): void =>
    keepSource(id, { name, text, isCell, globalName: isCell ? globalName : String }),

  loopSite,
  expectVersion,

  caught: forgetStatement,
  stop,
  resumed,
};

/** V8 takes a hidden global for a constant even in a loop that it compiles while that runs, unlike an outer variable. */
export function installRuntime(members: typeof runtime): void {
  // One that is given a second value no longer counts as a constant.
  Reflect.deleteProperty(globalThis, RUNTIME);
  Object.defineProperty(globalThis, RUNTIME, { value: members, configurable: true });
  Object.defineProperty(globalThis, STOP_FLAG, { value: stopFlag, configurable: true });
}

installRuntime(runtime);

/** Forgets what a statement was in the middle of when it threw or was terminated. */
export function resetRuntime(): void {
  forgetStatement();
  abandonDeferred();
  updates.length = 0;
}

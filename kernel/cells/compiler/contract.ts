/** What the compiler and the runtime agree on. */

/** The runtime's name in compiled code, and the start of every name that the compiler invents. */
export const RUNTIME = '__cp';
export const STOP_FLAG = `${RUNTIME}Stop`;

/**
 * An expression for the start of each function and each turn. Where a function has never read a global, V8 compiles a
 * call to read it, even in a branch that was never taken, and keeps the loop's variables on the stack for that call.
 */
export const MENTION_OF_RUNTIME = RUNTIME;

/** The property of a `Place` that stands for its items. */
export const PLACE_KEY = 'item';

/** The bits of an operator's `flags` argument. */
export const MAY_DEFER = 1;
/** `0 < z < 3` */
export const CHAINED = 8;
/** `idx & bit == 0` */
export const UNGROUPED = 16;

/** How far each operand's kind is shifted within the flags. */
export const LEFT_KIND = 8;
export const RIGHT_KIND = 10;

/** The global through which compiled code follows the kinds of numbers. */
export const KINDS = `${RUNTIME}Kinds`;
export { kindName } from '../../cp/cupyx/jit/sources.js';

/** The export of the package that a compiled module imports first. */
export const RUNTIME_MODULE = 'cupola/runtime';

/** The built-in methods whose callbacks are told of kinds, those that put numbers in or move them, and all that are followed. */
export const RELAYING_METHODS = [
  'map',
  'flatMap',
  'forEach',
  'some',
  'every',
  'reduce',
  'reduceRight',
  'filter',
  'find',
  'findLast',
  'findIndex',
  'findLastIndex',
] as const;
export const ADDING_METHODS = ['push', 'unshift', 'splice', 'fill', 'set', 'add'] as const;
export const MOVING_METHODS = ['shift', 'unshift', 'splice', 'sort', 'reverse', 'copyWithin'] as const;
export const FOLLOWED_METHODS = [
  ...RELAYING_METHODS,
  ...ADDING_METHODS,
  ...MOVING_METHODS,
  ...(['indexOf', 'lastIndexOf', 'pop', 'at', 'get', 'keys', 'values', 'entries'] as const),
  ...(['slice', 'toSorted', 'toReversed', 'concat', 'flat'] as const),
] as const;
/** The built-in functions that store in their first argument, and all that are followed. */
export const STORING_FUNCTIONS = [
  // The `call` or `apply` of a method that adds or moves.
  'method.apply',
  'Object.assign',
  'Object.defineProperty',
  'Object.defineProperties',
  'Reflect.defineProperty',
  'Reflect.set',
] as const;
export const FOLLOWED_FUNCTIONS = [
  ...STORING_FUNCTIONS,
  'Array.from',
  'Array.of',
  'Object.values',
  'Object.entries',
  'Object.fromEntries',
  'Map',
  'Set',
  'structuredClone',
] as const;
export type FollowedMethod = (typeof FOLLOWED_METHODS)[number];
export type FollowedFunction = (typeof FOLLOWED_FUNCTIONS)[number];

/** Where a cell's variable lives if it has the name of one of Node's own globals, which Node still needs. */
export const shadowName = (name: string): string => `${RUNTIME}_${name}`;

/** The names that the compiler treats as possibly the library's. The runtime checks each call. */
export interface LibraryNames {
  functions: ReadonlySet<string>;
  /** Methods that take a pending receiver. */
  fusingMethods: ReadonlySet<string>;
}

/** The variable that holds the `LoopSite` of the loop at an offset. */
export const siteName = (start: number): string => `${RUNTIME}Site${start}`;

/** How a run of specialised code ends. A jump out of the loop is its number among the loop's jumps, plus `JUMP`. */
export const AGAIN = 0;
export const DONE = 1;
export const RETURN = 2;
export const JUMP = 3;

/**
 * Declares the library's functions. A routine takes keyword arguments, gets its array arguments
 * converted and on its device, and has its temporaries freed when it returns.
 *
 * A parameter's name may start with a mark that says what the body receives:
 *
 *     @a    an NDArray            ~x    a Lazy: an array that may still be pending
 *     #x    an Operand: a Lazy or a plain number
 *     *list a list of NDArrays    >out  an NDArray to write to, which is never converted or moved
 *     ?x    the value as given, with whole floats as WholeFloat; arrays in it choose the device
 *
 * `...` before the last name gathers the remaining arguments into a list. Null and undefined pass
 * through every mark, unless the parameter is among the first, required ones.
 */
import type { Backend } from '../../backend/backend.js';
import type { Storage } from '../../backend/memory/storage.js';
import { describeValue } from '../../ir/errors.js';
import { forEachView } from '../../ir/expression.js';
import { isKeywords, refuseKeyword } from '../array/arguments.js';
import { isCallableObject } from '../array/callable-object.js';
import { hiddenFieldsOf } from '../array/comparable.js';
import { isComposite } from '../array/composite.js';
import { force, isLazy, toArray, toLazy, toOperand } from '../array/convert.js';
import { itemsOf } from '../array/heap.js';
import { NDArray } from '../array/ndarray.js';
import { Pending } from '../array/pending.js';
import { here, refuseMixing } from '../array/placement.js';
import { Formulas } from './formulas.js';
import type { Routine, WithForms } from './routine-types.js';
import { adopt, closeScope, openScope } from '../array/scope.js';

export type Mark = '' | '@' | '~' | '#' | '*' | '>' | '?';

export interface Traits {
  /** A creation, view or transfer function, whose 0-d boolean result stays an array. */
  keepsArray?: true;
  /** Works on the namespace's own device, wherever its operands are. */
  ignoresOperands?: true;
  /** Works where its operands are, in either namespace. */
  followsOperands?: true;
  /** Calls back into user code, which may keep what it is given, so nothing is freed on return. */
  callsUser?: true;
  /** Its first argument may be a plain object, which is then not taken for keywords. */
  takesObject?: true;
  /** The prototype of what it makes, if it is published as a class. */
  instances?: object;
  /** The operator that this stands for, which a `Composite` among the arguments carries out instead. */
  operator?: '@';
  /** Gives what a call with this one argument would, on the namespace's own device, or else undefined. */
  shortCut?: (argument: unknown, device: Backend) => unknown;
  /**
   * Its first arguments, this many, are broadcast into one expression tree that follows from their types alone, unless
   * the last is a plain number among `specials`.
   */
  elementwise?: { arity: number; specials?: readonly number[] };
}

export class Definition {
  readonly names: string[];
  readonly marks: Mark[];
  /** Where the gathering parameter is, or -1. Those after it are keywords only. */
  readonly restAt: number;
  /** Where the parameter that is written to is, or -1. */
  readonly destinationAt: number;
  /** Whether its work follows from its arguments alone. `routines/pure.ts` says which do. */
  isPure = false;
  readonly formulas: Formulas | undefined;
  /** Those before the first default value of the body. */
  private readonly required: number;
  /** How many arguments come before any keywords. */
  private readonly positional: number;

  constructor(
    parameters: readonly string[],
    private readonly body: (...args: unknown[]) => unknown,
    readonly traits: Traits,
  ) {
    const parts = parameters.map((parameter) => /^(\.\.\.)?(\W?)(\w+)$/.exec(parameter)!);
    this.names = parts.map((part) => part[3]);
    this.marks = parts.map((part) => part[2] as Mark);
    this.restAt = parts.findIndex((part) => part[1]);
    this.destinationAt = this.marks.indexOf('>');
    this.required = body.length;
    this.positional = traits.takesObject ? 1 : 0;
    const { elementwise } = traits;
    this.formulas = elementwise && new Formulas(elementwise.arity, body, elementwise.specials ?? []);
  }

  /** Rearranges a call's arguments, in place, to one for each parameter. */
  match(args: unknown[]): unknown[] {
    const { names, restAt } = this;
    const keywords =
      args.length > this.positional && isKeywords(args[args.length - 1])
        ? (args.pop() as Record<string, unknown>)
        : undefined;
    if (restAt >= 0) args[restAt] = args.splice(restAt);
    else if (args.length > names.length)
      throw new TypeError(`takes at most ${names.length} arguments (${names.join(', ')}), not ${args.length}`);
    for (const key in keywords) {
      const place = names.indexOf(key);
      if (place < 0) refuseKeyword(key, names);
      const isGiven = place === restAt ? (args[place] as unknown[]).length > 0 : args[place] !== undefined;
      if (isGiven) throw new TypeError(`'${key}' is given both by position and as a keyword`);
      args[place] = place === restAt ? [keywords[key]] : keywords[key];
    }
    // NumPy's ufuncs take their outputs as a tuple, also when there is only one.
    const out = this.destinationAt > 0 ? args[this.destinationAt] : undefined;
    if (Array.isArray(out) && out.length === 1) args[this.destinationAt] = out[0];
    for (let i = 0; i < this.required; i++) {
      if (args[i] === undefined) throw new TypeError(`the argument '${names[i]}' is missing or undefined`);
    }
    return args;
  }

  /** Converts matched arguments and runs the body, on the present device and in the present scope. */
  run(args: unknown[]): unknown {
    const { operator } = this.traits;
    const composite = operator && args.find(isComposite);
    if (composite) return composite.operate(operator, args);
    for (let i = 0; i < args.length; i++) {
      const value = args[i];
      if (value === undefined || (value === null && i >= this.required)) continue;
      args[i] = i === this.restAt ? this.convertEach(value as unknown[], i) : this.convert(value, i);
    }
    return this.body(...args);
  }

  private convertEach(values: unknown[], i: number): unknown[] {
    return values.map((item) => this.convert(item, i));
  }

  private convert(value: unknown, i: number): unknown {
    switch (this.marks[i]) {
      case '#':
        return toOperand(value);
      case '~':
        return toLazy(value);
      case '@':
        return toArray(value);
      case '?':
        return value;
      case '*':
        if (isLazy(value)) return itemsOf(toArray(value)).map(toArray);
        if (Array.isArray(value)) return Array.from(value, toArray);
        throw new TypeError(`${this.names[i]} must be a list of arrays, not ${describeValue(value)}`);
      case '>':
        if (!isLazy(value)) throw new TypeError(`${this.names[i]} must be an array, not ${describeValue(value)}`);
        return value.backend === here() ? force(value) : refuseMixing(value.backend, here());
      default:
        return isLazy(value) ? force(value) : value;
    }
  }
}

const partsOf = (owner: object): unknown[] =>
  hiddenFieldsOf(owner)?.map((key) => Reflect.get(owner, key)) ?? Object.values(owner);

/** Lists the blocks that a result refers to, looking into lists and objects. */
export function blocksOf(result: unknown, blocks: Storage[] = [], depth = 0): Storage[] {
  if (typeof result === 'object' ? result === null : !isCallableObject(result)) return blocks;
  if (result instanceof NDArray) {
    if (result.held === undefined) blocks.push(result.node.memory);
  } else if (result instanceof Pending) forEachView(result.node, (view) => blocks.push(view.memory as Storage));
  else if (depth < 4 && !ArrayBuffer.isView(result))
    for (const part of partsOf(result as object)) blocksOf(part, blocks, depth + 1);
  return blocks;
}

/** Runs `body`, and frees every array that it made and does not return. For the steps of an iteration. */
export function scoped<R>(body: () => R): R {
  const scope = openScope();
  let result: R | undefined;
  try {
    return (result = body());
  } finally {
    closeScope(scope, blocksOf(result)).forEach(adopt);
  }
}

/** Exempts an array from its scope, so that it can be stored beyond the routine. The collector frees it. */
export function keep(a: NDArray): NDArray {
  a.node.memory.isTemporary = false;
  return a;
}

const definitions = new WeakMap<object, Definition>();

export const definitionOf = (value: unknown): Definition | undefined => definitions.get(value as object);

/** Returns the form that other routines call. `publish` makes the forms that users call. */
export function routine<const Names extends readonly string[], Parameters extends unknown[], Result>(
  parameters: Names,
  body: (...args: Parameters) => Result,
  traits: Traits = {},
): Routine<Names, Parameters, Result> {
  const definition = new Definition(parameters, body as (...args: unknown[]) => unknown, traits);
  const call = (...args: unknown[]): unknown => definition.run(definition.match(args));
  definitions.set(call, definition);
  return call as Routine<Names, Parameters, Result>;
}

/** Adds typed forms to a routine, as in `withForms<(x: number) => number>()(routine(…))`. */
export const withForms =
  <Forms>() =>
  <T extends object>(given: T): WithForms<T, Forms> =>
    given;

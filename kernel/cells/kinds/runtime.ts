/**
 * What compiled code calls to follow kinds. It is a hidden global, which V8 takes for a constant everywhere. A
 * function's first argument `place` names the budget that it draws on, and is empty where an array is at hand.
 */
import { isGeneratorObject, isProxy } from 'node:util/types';
import { NDArray } from '../../cp/index.js';
import { FLOAT, INTEGER, type Kind, UNKNOWN, either, kindOfValue } from '../../cp/ir/kinds.js';
import { type Gate, declarePlace, renewBudgets, spend, work } from '../../cp/kinds/budget.js';
import {
  ANNOUNCED,
  IDLE,
  SLOTS,
  announceArgument,
  argumentKind,
  channel,
  checkArgument,
  giveKind,
  putArgument,
  returnedKind,
  saveArguments,
} from '../../cp/kinds/channel.js';
import {
  Stub,
  blurItems,
  isList,
  isTransparent,
  kindOfItem,
  noteList,
  setKindOfItem,
  watchOf,
} from '../../cp/kinds/items.js';
import { KINDS } from '../compiler/contract.js';
import { afterFunction, afterMethod, kindAmong } from './builtins.js';
import { relay } from './callbacks.js';
import { type Part, noteItems, noteParts, noteProperties, noteRest } from './containers.js';
import { declareKinds, noteAssignments, setKindOfGlobal } from './globals.js';
import { outOfLine, raiseInliningLimits } from './inlining.js';
import {
  describeExports,
  kindAt,
  kindInPattern,
  kindInTurn,
  kindOfConverted,
  kindOfExport,
  partOf,
  peek,
  plainKey,
} from './reads.js';

const charged =
  <A, B, C, D, Result>(body: (a: A, b: B, c: C, d: D) => Result) =>
  (place: string, a: A, b: B, c: C, d: D): Result => {
    spend(place);
    return body(a, b, c, d);
  };

const chargedByLength =
  <Given>(body: (list: unknown[], given: Given) => void) =>
  (place: string, list: unknown[], given: Given): void => {
    spend(place, 1 + (list.length >> 2));
    body(list, given);
  };

/** After a store in `owner[key]`. */
function stored(owner: unknown, given: unknown, kind: Kind): void {
  const key = plainKey(owner, given);
  if (owner === globalThis && typeof key === 'string') setKindOfGlobal(key, kind);
  else if (Object(key) === key) blurItems(owner, kind);
  // A proxy may pass the store on to any object.
  else if (typeof key === 'string' && isProxy(owner)) watchOf(key).isMissed = true;
  else setKindOfItem(owner, key, peek(owner, key), kind);
}

/** The whole numbers that async functions have returned in this turn of the event loop, until each is awaited. */
const resolved = new Map<unknown, { kind: Kind; count: number }>();
let isSweeping = false;

function resolve(value: unknown, kind: Kind): void {
  if (!Number.isInteger(value)) return;
  if (resolved.size > 1024) resolved.clear();
  const earlier = resolved.get(value) ?? { kind, count: 0 };
  resolved.set(value, { kind: either(earlier.kind, kind), count: earlier.count + 1 });
  if (!isSweeping) setImmediate(() => (resolved.clear(), (isSweeping = false))).unref();
  isSweeping = true;
}

/** For a result or a wait that rests. What others have left could pass for its number, or be left over. */
function unresolved(): Kind {
  if (resolved.size > 0) resolved.clear();
  return UNKNOWN;
}

function awaited(value: unknown): Kind {
  const entry = typeof value === 'number' ? resolved.get(value) : undefined;
  if (!entry) return kindOfValue(value);
  if (--entry.count === 0) resolved.delete(value);
  return entry.kind;
}

/** Announces the items of a list as a call's arguments, from a slot on. */
function announceAll(list: unknown, from: number): void {
  if (!isList(list)) return;
  for (let i = 0; i < Math.min(list.length, SLOTS); i++) announceArgument(from + i, peek(list, i), kindAt(list, i));
}

function announceWith(items: unknown[], itemKinds: readonly Kind[]): unknown[] {
  channel.word = IDLE | ANNOUNCED;
  items.forEach((item, i) => announceArgument(i, item, itemKinds[i]));
  return items;
}

function declare(globals: readonly string[], places: readonly string[]): void {
  declareKinds(globals);
  if (places.length > 0) raiseInliningLimits();
  places.forEach(declarePlace);
}

/** What only a place that is awake calls, or an operator that has met an array. */
const lookUps = {
  peek,
  partOf,
  at: charged(kindAt),
  item: charged(kindOfItem),
  inPattern: charged(kindInPattern),
  inTurn: charged((source: unknown, position: number, item: unknown): Kind =>
    isGeneratorObject(source) ? returnedKind(item) : kindInTurn(source, position, item),
  ),
  list: chargedByLength(noteItems),
  joined: chargedByLength((list, parts: Part[]) => noteParts(list, parts)),
  object: charged(noteProperties),
  rest: charged(noteRest),
  /** For a value that is about to be stored, or that cannot be looked at. */
  field<T>(place: string, owner: unknown, key: unknown, value: T, kind: Kind): T {
    spend(place, 1, watchOf, key);
    setKindOfItem(owner, key, value, kind);
    return value;
  },
  property(place: string, owner: unknown, name: string, kind: Kind): void {
    spend(place, 1, watchOf, name);
    stored(owner, name, kind);
  },
  element(place: string, owner: unknown, key: unknown, kind: Kind): void {
    if (isTransparent(owner) && owner instanceof NDArray) return;
    spend(place);
    stored(owner, key, kind);
  },
  resolve: charged(resolve),
  awaited: charged(awaited),
  relay,
  spend,
  /** Whether a function has a mark. The resting place then remembers it. */
  isMarked({ stub }: Gate, value: unknown, mark: string): boolean {
    const isMarked = typeof value === 'function' && Function.prototype.toString.call(value).split('"', 2)[1] === mark;
    if (isMarked && stub instanceof Stub) stub.owner = value;
    return isMarked;
  },
  afterMethod,
  afterFunction,
};

export const kinds = {
  /** Its other arguments are evaluated for their effects. */
  first: (value: unknown): unknown => value,
  isWhole: Number.isInteger,
  isView: ArrayBuffer.isView,
  /** V8 folds these tests where it knows the owner's class, which it does not for `Array.isArray`. */
  isCollection: (owner: unknown): boolean => owner instanceof Array || owner instanceof Map || owner instanceof Set,
  viewKind: Symbol('kind'),
  ofLength: (owner: unknown): Kind =>
    typeof owner === 'string' || ArrayBuffer.isView(owner) || Array.isArray(owner) ? INTEGER : UNKNOWN,
  converted: kindOfConverted,
  among: kindAmong,

  channel,
  put: putArgument,
  check: checkArgument,
  argument: argumentKind,
  defaulted: announceArgument,
  saveArguments,
  announceAll,
  announceWith,
  listed: (spread: unknown): unknown[] => (isList(spread) ? spread : [NaN]),
  give: giveKind,
  returned: returnedKind,
  unresolved,
  gathered: chargedByLength((list, from: number) => noteList(list, (item, i) => argumentKind(from + i, item))),

  ...outOfLine(lookUps),
  work,
  wake: renewBudgets,

  exports: describeExports,
  ofExport: kindOfExport,
  declare,
  startCell(globals: readonly string[], places: readonly string[], assigned: readonly string[]): void {
    noteAssignments(assigned);
    declare(globals, places);
    renewBudgets();
    work.beforeCell = work.count;
  },
};

export function installKinds(): void {
  Object.defineProperty(globalThis, KINDS, { value: kinds, configurable: true });
  Object.defineProperty(Object.getPrototypeOf(Int8Array.prototype), kinds.viewKind, { value: INTEGER });
  for (const { prototype } of [Float32Array, Float64Array])
    Object.defineProperty(prototype, kinds.viewKind, { value: FLOAT });
}

/** Finds the kind of what the program has read, by looking again in ways that the program cannot notice. */
import { isMap, isModuleNamespaceObject, isSet } from 'node:util/types';
import { NDArray } from '../../cp/index.js';
import { Bracketed } from '../../cp/core/array/brackets.js';
import { readNarrowed } from '../../cp/core/array/read.js';
import { isInexact, isInteger } from '../../cp/ir/dtype.js';
import { FLOAT, INTEGER, type Kind, UNKNOWN, kindOfLiteral, kindOfTypedArray, kindOfValue } from '../../cp/ir/kinds.js';
import { isList, isTransparent, kindOfItem, ledgerOf, notedKind, setKindOfItem } from '../../cp/kinds/items.js';
import { kindOfGlobal } from './globals.js';

const isKey = (key: unknown): key is PropertyKey => Object(key) !== key;

/** A 0-d array as the key of a list or an object is its value. One that can no longer be read stays as it is. */
export function plainKey(owner: unknown, key: unknown): unknown {
  if (typeof key !== 'object' || !isTransparent(key) || !(key instanceof NDArray) || key.ndim > 0) return key;
  if (!isInteger(key.dtype) || !isTransparent(owner) || owner instanceof Bracketed) return key;
  try {
    return readNarrowed(key);
  } catch {
    return key;
  }
}

/** The value of a data property. No getter or trap runs. */
export function peek(owner: unknown, given: unknown): unknown {
  const key = plainKey(owner, given);
  if (!isTransparent(owner) || !isKey(key)) return undefined;
  if (owner instanceof NDArray) return key === 'shape' || key === 'strides' ? owner[key] : undefined;
  return Object.getOwnPropertyDescriptor(owner, key)?.value;
}

/** What a module in cell syntax says of its exports: a function for each name, and the modules that it passes on. */
interface Exports {
  readonly named: Readonly<Record<string, () => Kind>>;
  readonly others: readonly object[];
}

const modules = new WeakMap<object, Exports>();

export function describeExports(module: object, named: Exports['named'], ...others: object[]): void {
  modules.set(module, { named, others });
}

export function kindOfExport(module: object, name: string): Kind {
  const { named = {}, others = [] } = modules.get(module) ?? {};
  if (Object.hasOwn(named, name)) return named[name]();
  const source = others.find((other) => name in other);
  return source ? kindOfExport(source, name) : kindOfValue(peek(module, name));
}

const COUNTS: unknown[] = ['length', 'size', 'ndim', 'nbytes', 'itemsize', 'byteLength'];

const hasCounts = (owner: object): boolean =>
  Array.isArray(owner) || owner instanceof NDArray || ArrayBuffer.isView(owner) || isMap(owner) || isSet(owner);

/** The kind of `owner[key]`. */
export function kindAt(owner: unknown, given: unknown): Kind {
  const key = plainKey(owner, given);
  if (!isTransparent(owner) || !isKey(key)) return typeof owner === 'string' && key === 'length' ? INTEGER : UNKNOWN;
  if (typeof key === 'string' && COUNTS.includes(key) && hasCounts(owner)) return INTEGER;
  if (owner instanceof NDArray) return UNKNOWN;
  if (owner === globalThis) return kindOfGlobal(String(key));
  const ledger = ledgerOf(owner);
  if (!ledger && isModuleNamespaceObject(owner)) return kindOfExport(owner, String(key));
  for (let holder: unknown = owner; isTransparent(holder); holder = Object.getPrototypeOf(holder)) {
    const own = Object.getOwnPropertyDescriptor(holder, key);
    if (own && 'value' in own) return kindOfItem(holder, key, own.value);
    if (own) break;
  }
  // A getter in cell syntax notes what it returns.
  return ledger ? notedKind(ledger, key) : UNKNOWN;
}

/** The iterators that `entries()` has made, and what each one walks. */
export const entryIterators = new WeakMap<object, object>();

/** The kind of the item that iterating over `source` gives at a position. If that is a pair, its kinds are noted. */
export function kindInTurn(source: unknown, position: number, item: unknown): Kind {
  if (!isTransparent(source)) return kindOfValue(item);
  if (typeof item === 'number') {
    if (ArrayBuffer.isView(source)) return kindOfTypedArray(source);
    if (Array.isArray(source)) return kindOfItem(source, position, item);
    return Number.isInteger(item) ? (ledgerOf(source)?.kindByValue(item) ?? UNKNOWN) : FLOAT;
  }
  const walked = isMap(source) ? source : entryIterators.get(source);
  if (walked && isList(item)) {
    const kind = kindOfItem(walked, item[0], item[1]);
    setKindOfItem(item, 1, item[1], kind);
    if (!isMap(walked)) noteCounter(item, kind);
  }
  return kindOfValue(item);
}

function noteCounter(pair: unknown[], kindOfSecond: Kind): void {
  setKindOfItem(pair, 0, pair[0], INTEGER);
  setKindOfItem(pair, 1, pair[1], kindOfSecond);
}

/** The kind of a variable that a pattern takes from `owner[key]`. `fallback` is the kind of its default. */
export function kindInPattern(owner: unknown, key: unknown, value: unknown, fallback?: Kind): Kind {
  if (typeof value !== 'number' || !isTransparent(owner) || !isKey(key)) return kindOfValue(value);
  if (ArrayBuffer.isView(owner) && typeof key === 'number') return kindOfTypedArray(owner);
  if (fallback !== undefined && isAbsent(owner, key)) return fallback;
  return Number.isInteger(value) ? kindAt(owner, key) : FLOAT;
}

/** What a nested pattern takes apart, whose default is an empty literal. */
export const partOf = (owner: unknown, key: unknown): unknown =>
  isTransparent(owner) && isKey(key) && isAbsent(owner, key) ? {} : peek(owner, key);

function isAbsent(owner: object, key: PropertyKey): boolean {
  if (typeof key === 'number' && !Array.isArray(owner)) return false;
  for (let holder: object | null = owner; holder; holder = Object.getPrototypeOf(holder) as object | null) {
    if (!isTransparent(holder)) return false;
    const own = Object.getOwnPropertyDescriptor(holder, key);
    if (own) return 'value' in own && own.value === undefined;
  }
  return true;
}

/** The kind of `Number(value)`. */
export function kindOfConverted(value: unknown, kind: Kind): Kind {
  if (typeof value === 'number') return kind;
  if (typeof value === 'string') return kindOfLiteral(value.replace(/^\s*[+-]?/, '')) === FLOAT ? FLOAT : UNKNOWN;
  if (isTransparent(value) && value instanceof NDArray) return isInexact(value.dtype) ? FLOAT : INTEGER;
  return kindOfValue(value);
}

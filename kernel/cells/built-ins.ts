/** The part of the runtime that lets JavaScript's built-ins see an array's truth, and a 0-d array's value. */
import { isTypedArray } from 'node:util/types';
import { Composite } from '../cp/core/array/composite.js';
import { NDArray, made } from '../cp/core/array/ndarray.js';
import { Pending } from '../cp/core/array/pending.js';
import { plainLike } from '../cp/core/array/placeholders.js';
import { isFaulty, readScalar, readValues, truthOf } from '../cp/core/array/read.js';
import { isShape } from '../cp/core/array/tuple.js';
import { isPublished } from '../cp/core/calls/publish.js';
import { ValueError } from '../cp/ir/errors.js';
import { Complex, type Scalar } from '../cp/ir/scalar.js';
import { formatShape } from '../cp/ir/shape.js';
import { work } from '../cp/kinds/budget.js';
import { applyOperator, settle } from '../cp/routines/array/operators.js';
import { holdsArray, isArray, isAssertion, replaceArrays } from './assertions.js';
import { assignedAmongArrays } from './kinds/globals.js';

/** Python takes such an array as false, and JavaScript as true. The test is a check, so `jit` repeats it. */
function refuseLoneZero(a: NDArray): void {
  if (!isFaulty(applyOperator('==', [a, 0], false) as NDArray)) return;
  throw new ValueError(
    `the truth value of an array of shape ${formatShape(a.node.shape)} that holds zero is ambiguous; ` +
      'use a.any() or a.item() for its value, or a != null for whether there is an array',
  );
}

/** An object's meaning as a condition. */
export function testObject(value: unknown): unknown {
  if (value instanceof NDArray) {
    if (value.size === 1 && value.ndim > 0 && value.dtype.kind !== 'b') refuseLoneZero(value);
    return truthOf(value);
  }
  if (value instanceof Composite) return value.truth();
  return value instanceof Complex ? value.real !== 0 || value.imag !== 0 : value;
}

/** Whether two lists have the same items, if one of them is a shape. */
export function equalShapes(left: unknown, right: unknown): boolean {
  if (!Array.isArray(left) || !Array.isArray(right) || !(isShape(left) || isShape(right))) return false;
  return left.length === right.length && left.every((size, i) => toKey(size) === toKey(right[i]));
}

const isElement = (value: unknown): boolean =>
  value instanceof NDArray ? value.ndim === 0 : value instanceof Pending && value.shape.length === 0;

/** An integer beyond 2^53 stays a `bigint`, so that no two become one key. */
const keyOfScalar = (scalar: Scalar): unknown =>
  typeof scalar === 'bigint' && Number.isSafeInteger(Number(scalar)) ? Number(scalar) : scalar;

function toKey(value: unknown): unknown {
  if (typeof value !== 'object' || !isElement(value)) return value;
  const settled = settle(value);
  if (!(settled instanceof NDArray)) return settled;
  if (settled.dtype.kind !== 'c') return keyOfScalar(readScalar(settled));
  throw new TypeError('a complex element cannot be a key, or be searched for; use String(z), or compare with ===');
}

function* keysOf(items: Iterable<unknown>, arePairs: boolean): Iterable<unknown> {
  for (const item of items) {
    const isPair = arePairs && (Array.isArray(item) || item instanceof NDArray);
    yield isPair ? [toKey((item as unknown[])[0]), (item as unknown[])[1]] : arePairs ? item : toKey(item);
  }
}

/** The argument of `new Set` or `new Map`. */
function members(items: unknown, arePairs: boolean): unknown {
  if (!made.element && !(items instanceof NDArray)) return items;
  if (items instanceof NDArray && items.ndim === 1 && items.dtype.kind !== 'c' && !arePairs)
    return readValues(items).map(keyOfScalar);
  if (Array.isArray(items)) {
    const holdsElement = arePairs ? (pair: unknown) => Array.isArray(pair) && isElement(pair[0]) : isElement;
    return items.some(holdsElement) ? keysOf(items, arePairs) : items;
  }
  const isPlain =
    typeof items !== 'object' || items === null || isTypedArray(items) || items instanceof Set || items instanceof Map;
  return isPlain || !(Symbol.iterator in items) ? items : keysOf(items as Iterable<unknown>, arePairs);
}

type Searches = Pick<unknown[], 'includes' | 'indexOf' | 'lastIndexOf'>;

function holdsElement(list: readonly unknown[], end: number): boolean {
  for (let i = 0; i < end; i++) {
    const item = list[i];
    if (typeof item === 'object' && isElement(item)) return true;
  }
  return false;
}

/** Stands for a list in one search. The list's own method answers, unless a 0-d array could change its answer. */
class Search {
  constructor(private readonly list: unknown[]) {}

  includes(item: unknown, from?: number): boolean {
    const key = toKey(item);
    return this.list.includes(key, from) || (this.values(key, this.list.length)?.includes(key, from) ?? false);
  }

  indexOf(item: unknown, from?: number): number {
    const key = toKey(item);
    const found = this.list.indexOf(key, from);
    return this.values(key, found < 0 ? this.list.length : found)?.indexOf(key, from) ?? found;
  }

  lastIndexOf(item: unknown, ...from: [number?]): number {
    const key = toKey(item);
    return (this.values(key, this.list.length) ?? this.list).lastIndexOf(key, ...from);
  }

  private values(key: unknown, end: number): Searches | undefined {
    const { list } = this;
    const isNumber = typeof key === 'number' || typeof key === 'bigint' || typeof key === 'boolean';
    if (!isNumber || !Array.isArray(list) || !holdsElement(list, end)) return undefined;
    return list.map((item) => (item instanceof NDArray && item.dtype.kind === 'c' ? item : toKey(item)));
  }
}

const ITERATOR = Object.getPrototypeOf(Object.getPrototypeOf([].keys())) as object;

/** Whether a value's `filter`, `map` and their kin are JavaScript's own. */
const isList = (owner: unknown): boolean =>
  Array.isArray(owner) || isTypedArray(owner) || Object.prototype.isPrototypeOf.call(ITERATOR, owner as object);

/** Those pass a callback more than the item, which the library's functions would misread. */
function isListCallback(owner: unknown, method: string, callback: unknown, text: string): boolean {
  if (typeof callback !== 'function' || !isList(owner)) return false;
  if (!isPublished(callback)) return true;
  const parameters = method.startsWith('reduce') ? 'a, b' : 'x';
  throw new TypeError(
    `${method} also passes an index, which ${text} would take as its next argument; ` +
      `write ${method}((${parameters}) => ${text}(${parameters}))`,
  );
}

function comparedArray(array: unknown): unknown {
  if (isElement(array)) return toKey(array);
  throw new TypeError(
    'this assertion would compare arrays by identity; use assert.deepStrictEqual, cp.testing.assert_array_equal(a, b), or assert(Object.is(a, b))',
  );
}

/** A 0-d array is its value here, as it is to `===`. Other arrays compare by value as they are. */
function deeplyCompared(array: unknown): unknown {
  const settled = settle(array);
  return settled instanceof NDArray && settled.ndim === 0 ? keyOfScalar(readScalar(settled)) : settled;
}

/** JavaScript would take an array's text, which is '1.0' for a float, and is rounded and shortened. */
function propertyKey(key: unknown): unknown {
  if (!(key instanceof NDArray)) return key;
  if (key.ndim === 0) return toKey(key);
  throw new TypeError(
    `an array of shape ${formatShape(key.node.shape)} cannot be a key of a JavaScript list or object; ` +
      'pick items with a.tolist().map((i) => list[i]), or make one key with a.tolist().join()',
  );
}

function enumerated(owner: unknown): unknown {
  if (!(owner instanceof NDArray)) return owner;
  throw new TypeError('for…in does not walk an array; write for (const x of a), or count up to a.length');
}

/**
 * `operations` is their count before the boolean was computed. For a variable's, that is taken to be in this cell, or
 * in the one that assigned the global of that `name`.
 */
function inverted(value: boolean, operations = work.beforeCell, name = ''): boolean {
  if (work.count === operations && !assignedAmongArrays.has(name)) return value;
  throw new TypeError("one boolean from an array is JavaScript's, of which ~ makes -1 or -2; write ! to negate it");
}

export const builtIns = {
  isArray,
  holdsArray,
  toKey,
  propertyKey,
  enumerated,
  inverted,
  isElement,
  keyIn: (owner: unknown, element: unknown): unknown =>
    owner instanceof Map || owner instanceof Set ? toKey(element) : element,
  members,
  searchable: (owner: unknown): unknown =>
    made.element && (Array.isArray(owner) || ArrayBuffer.isView(owner)) ? new Search(owner as unknown[]) : owner,
  isListCallback,
  verdict: (owner: unknown, result: unknown): unknown => (isList(owner) ? testObject(result) : result),
  asserted: (callee: unknown, value: unknown): unknown => (isAssertion(callee) ? testObject(settle(value)) : value),
  compared: (callee: unknown, value: unknown): unknown => (isAssertion(callee) ? comparedArray(value) : value),
  deeplyCompared: (callee: unknown, value: unknown): unknown =>
    isAssertion(callee) ? replaceArrays(value, deeplyCompared) : value,
  NDArray,
  typed: plainLike,
};

/** Finds the arrays in what `node:assert` is given, so that a 0-d one can stand for its value. */
import assert from 'node:assert';
import { isProxy } from 'node:util/types';
import { Composite } from '../cp/core/array/composite.js';
import { NDArray } from '../cp/core/array/ndarray.js';
import { Pending } from '../cp/core/array/pending.js';

const assertions = new Set<unknown>([assert, assert.strict].flatMap((module) => [module, ...Object.values(module)]));

export const isAssertion = (callee: unknown): boolean =>
  assertions.has(callee) || callee === console.assert || (typeof callee === 'function' && callee.name === 'assert');

export const isArray = (value: unknown): boolean =>
  value instanceof NDArray || value instanceof Pending || value instanceof Composite;

/** A list, a map, a set, or an object whose state is in its fields. */
const isContainer = (value: unknown): value is object =>
  typeof value === 'object' &&
  !isProxy(value) &&
  /^\[object (Object|Array|Map|Set)\]$/.test(Object.prototype.toString.call(value));

/** No getter runs. */
function partsOf(container: object): unknown[] {
  if (container instanceof Map) return [...container.keys(), ...container.values()];
  if (container instanceof Set) return [...container];
  return Object.keys(container).map((key) => Object.getOwnPropertyDescriptor(container, key)!.value as unknown);
}

/** Whether a value is an array, or has one at any depth. */
export function holdsArray(root: unknown): boolean {
  const reached = new Set([root]);
  for (const value of reached) {
    if (isArray(value)) return true;
    if (isContainer(value)) for (const part of partsOf(value)) if (typeof part === 'object') reached.add(part);
  }
  return false;
}

/** A copy in which `replace` has been applied to each array. Whatever holds none is shared. */
export function replaceArrays(
  value: unknown,
  replace: (array: unknown) => unknown,
  copies = new Map<unknown, unknown>(),
): unknown {
  if (isArray(value)) return replace(value);
  if (copies.has(value)) return copies.get(value);
  if (!isContainer(value) || !holdsArray(value)) return value;
  const copy = Array.isArray(value)
    ? new Array<unknown>(value.length)
    : value instanceof Map
      ? new Map<unknown, unknown>()
      : value instanceof Set
        ? new Set<unknown>()
        : {};
  copies.set(value, copy);
  const replaced = (part: unknown): unknown => replaceArrays(part, replace, copies);
  if (value instanceof Map) for (const [key, item] of value) (copy as typeof value).set(replaced(key), replaced(item));
  if (value instanceof Set) for (const item of value) (copy as typeof value).add(replaced(item));
  for (const key of Reflect.ownKeys(value)) {
    if (!Object.prototype.propertyIsEnumerable.call(value, key)) continue;
    Object.defineProperty(copy, key, { value: replaced(Reflect.get(value, key)), enumerable: true });
  }
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value) as object | null);
}

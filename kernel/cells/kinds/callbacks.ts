/** Takes kinds to and from the callbacks of `map`, `reduce`, `Array.from` and their kin. */
import { isMap, isSet } from 'node:util/types';
import { isPublished } from '../../cp/core/calls/publish.js';
import { BUILTIN_KINDS, INTEGER, type Kind, UNKNOWN, ruleOfMath } from '../../cp/ir/kinds.js';
import { spend } from '../../cp/kinds/budget.js';
import { ANNOUNCED, IDLE, argumentKind, channel, putArgument, returnedKind } from '../../cp/kinds/channel.js';
import { isTransparent, kindOfItem } from '../../cp/kinds/items.js';
import { kindInTurn, kindOfConverted, peek } from './reads.js';

type Callback = (this: unknown, ...args: unknown[]) => unknown;

/** A callback that has been stood in for, with the kinds of its results: by position, or the accumulator's at 0. */
export type Relay = Callback & { readonly results: Kind[] };

/** A longer list is walked at full speed, without kinds. */
const MAX_RELAYED = 65536;

const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype) as object;

/** Whether `owner[name]` is JavaScript's own method of a list, a typed array, a map or a set. */
export function isBuiltinMethod(owner: unknown, name: string): owner is object {
  if (!isTransparent(owner) || Object.hasOwn(owner, name)) return false;
  const prototype = Object.getPrototypeOf(owner) as object | null;
  if (ArrayBuffer.isView(owner)) return Object.getPrototypeOf(prototype) === TYPED_ARRAY;
  return prototype === Array.prototype || prototype === Map.prototype || prototype === Set.prototype;
}

/** The kind of the result of a built-in function that is used as a callback, from the kind of its argument. */
function ruleOfBuiltin(callback: Callback): ((item: unknown, kind: Kind) => Kind) | undefined {
  if (callback === (Number as unknown)) return kindOfConverted;
  const name = isTransparent(callback) && (Object.getOwnPropertyDescriptor(callback, 'name')?.value as unknown);
  if (typeof name !== 'string') return undefined;
  if (callback === parseFloat || callback === parseInt) return () => BUILTIN_KINDS.get(name)!;
  if (Reflect.get(Math, name) !== callback) return undefined;
  const rule = ruleOfMath(name);
  return (_, kind) => (typeof rule === 'number' ? rule : rule === 'combined' ? kind : UNKNOWN);
}

function walker(source: unknown, callback: Callback): Relay {
  const results: Kind[] = [];
  const builtin = ruleOfBuiltin(callback);
  const hasKeys = isMap(source);
  const isKeyed = hasKeys || isSet(source);
  function relay(this: unknown, item: unknown, key: unknown, all: unknown): unknown {
    let kind: Kind = UNKNOWN;
    if (item !== undefined)
      kind = hasKeys && all ? kindOfItem(source, key, item) : kindInTurn(source, key as number, item);
    putArgument(0, item);
    putArgument(1, key);
    channel.slots = 0b11;
    channel.word = (IDLE & ~15) | ANNOUNCED | kind | ((isKeyed && all ? UNKNOWN : INTEGER) << 2);
    const result = all === undefined ? callback.call(this, item, key) : callback.call(this, item, key, all);
    const returned = returnedKind(result);
    if (!isKeyed || !all) results[key as number] = builtin ? builtin(item, kind) : returned;
    return result;
  }
  return Object.assign(relay, { results });
}

function reducer(source: object, callback: Callback, hasStart: boolean, step: number): Relay {
  const results: Kind[] = [];
  function relay(this: unknown, total: unknown, item: unknown, position: unknown, all: unknown): unknown {
    results[0] ??= hasStart ? argumentKind(1, total) : kindOfItem(source, (position as number) - step, total);
    putArgument(0, total);
    putArgument(1, item);
    putArgument(2, position);
    channel.slots = 0b111;
    channel.word = (IDLE & ~63) | ANNOUNCED | results[0] | (kindOfItem(source, position, item) << 2) | (INTEGER << 4);
    const result = callback.call(this, total, item, position, all);
    results[0] = returnedKind(result);
    return result;
  }
  return Object.assign(relay, { results });
}

function lengthOf(source: unknown): number {
  if (isMap(source) || isSet(source)) return source.size;
  const length = ArrayBuffer.isView(source) ? (source as Uint8Array).length : peek(source, 'length');
  return typeof length === 'number' ? length : 0;
}

const relays = new WeakSet<object>();

export const isRelay = (value: unknown): value is Relay => relays.has(value as object);

/** What to pass in place of `callback` to `source[name]`, which is given `count` arguments, or to `Array.from`. */
export function relay(place: string, name: string, source: unknown, callback: unknown, count: number): unknown {
  if (typeof callback !== 'function' || isPublished(callback)) return callback;
  if (name !== 'Array.from' && !isBuiltinMethod(source, name)) return callback;
  const length = lengthOf(source);
  if (length > MAX_RELAYED) return (spend(place, length), callback);
  const made = name.startsWith('reduce')
    ? reducer(source as object, callback as Callback, count > 1, name === 'reduce' ? 1 : -1)
    : walker(source, callback as Callback);
  relays.add(made);
  return made;
}

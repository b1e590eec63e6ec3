/** What JavaScript's own methods and functions do to the kinds in lists, objects, maps and sets. */
import { isMap, isSet } from 'node:util/types';
import { INTEGER, type Kind, UNKNOWN, either, kindOfTypedArray, kindOfValue } from '../../cp/ir/kinds.js';
import { spend } from '../../cp/kinds/budget.js';
import { argumentKind, giveKind } from '../../cp/kinds/channel.js';
import {
  adoptList,
  blurItems,
  isList,
  isTransparent,
  kindOfItem,
  ledgerOf,
  newLedger,
  noteList,
  notePosition,
  setKindOfAll,
  setKindOfItem,
} from '../../cp/kinds/items.js';
import type { FollowedFunction, FollowedMethod } from '../compiler/contract.js';
import { isBuiltinMethod, isRelay } from './callbacks.js';
import { noteCopied, noteParts } from './containers.js';
import { entryIterators, kindAt, kindInTurn, peek } from './reads.js';

/** Runs after the call, while the kinds of its arguments are still announced. */
type Effect = (result: unknown, owner: object, args: unknown[]) => unknown;

/** The kind of a number that is or was somewhere in `owner`. */
export function kindAmong(owner: unknown, value: unknown): Kind {
  if (!Number.isInteger(value)) return kindOfValue(value);
  if (ArrayBuffer.isView(owner)) return kindOfTypedArray(owner);
  return ledgerOf(owner)?.kindByValue(value as number) ?? (isList(owner) ? kindOfItem(owner, 0, value) : UNKNOWN);
}

const reorder = (list: unknown, owner: object): void => {
  if (!isList(list)) return;
  const ledger = ledgerOf(owner);
  if (!ledger?.isBlurred) noteList(list, (item) => kindAmong(owner, item));
  else if (list !== owner) setKindOfAll(list, ledger.common ?? UNKNOWN);
};

const selected: Effect = (result, owner) => reorder(result, owner);
const picked: Effect = (result, owner) => giveKind(result, kindAmong(owner, result));
const counted: Effect = (result) => giveKind(result, INTEGER);

/** After items have been put in among those that were there. */
function inserted(list: unknown, owner: object, args: unknown[], first: number): void {
  if (!isList(list)) return;
  const before = ledgerOf(owner);
  const added = args.map((arg, i) => (i >= first && typeof arg === 'number' ? argumentKind(i, arg) : undefined));
  if (before?.isBlurred) {
    if (list !== owner) setKindOfAll(list, before.common ?? UNKNOWN);
    return added.forEach((kind) => kind !== undefined && blurItems(list, kind));
  }
  noteList(list, (item) => {
    const kinds = added.filter((kind, i): kind is Kind => kind !== undefined && args[i] === item);
    const isOld = before ? before.values.includes(item as number) : list.length > args.length - first;
    return kinds.length === 0
      ? kindAmong(owner, item)
      : [...kinds, ...(isOld ? [kindAmong(owner, item)] : [])].reduce(either);
  });
}

const reduced: Effect = (result, owner, [callback, start]) => {
  if (!isRelay(callback)) return;
  const unmoved = (): Kind => (start === undefined ? kindAmong(owner, result) : argumentKind(1, start));
  giveKind(result, callback.results[0] ?? unmoved());
};

function mapped(result: unknown, callback: unknown): void {
  if (isList(result) && isRelay(callback)) noteList(result, (_, position) => callback.results[position] ?? UNKNOWN);
}

/** An iterator or a set whose numbers are those of `source`. */
function sharing(result: unknown, source: unknown): void {
  if (!isTransparent(result)) return;
  if (ArrayBuffer.isView(source)) return void setKindOfAll(result, kindOfTypedArray(source));
  if (ledgerOf(source)?.isBlurred)
    return void setKindOfAll(result, isMap(source) ? UNKNOWN : (ledgerOf(source)!.common ?? UNKNOWN));
  if (!ledgerOf(source) || !(isList(source) || isMap(source) || isSet(source))) return;
  const ledger = newLedger(result);
  let at = 0;
  source.forEach((item: unknown, key: unknown) =>
    notePosition(ledger, at++, item, isSet(source) ? kindAmong(source, item) : kindOfItem(source, key, item)),
  );
}

function flatParts(list: unknown[], depth: number): Kind[] {
  return list.flatMap((item, i) =>
    depth > 0 && isList(item) ? flatParts(item, depth - 1) : kindOfItem(list, i, item),
  );
}

const METHODS: Record<FollowedMethod, Effect | undefined> = {
  map: (result, _, [callback]) => mapped(result, callback),
  flatMap: (result, owner, [callback]) => (result as []).length === (owner as []).length && mapped(result, callback),
  forEach: undefined,
  some: undefined,
  every: undefined,
  reduce: reduced,
  reduceRight: reduced,
  filter: selected,
  find: picked,
  findLast: picked,
  findIndex: counted,
  findLastIndex: counted,
  indexOf: counted,
  lastIndexOf: counted,
  pop: (result, owner) => giveKind(result, kindOfItem(owner, (owner as []).length, result)),
  shift(result, owner) {
    const kind = kindOfItem(owner, 0, result);
    const { values, kinds } = ledgerOf(owner) ?? {};
    values?.shift();
    kinds?.shift();
    giveKind(result, kind);
  },
  at(result, owner, [position]) {
    if (typeof position === 'number')
      giveKind(result, kindOfItem(owner, position < 0 ? position + (owner as []).length : position, result));
  },
  slice(result, owner, [start = 0]) {
    if (!isList(result) || typeof start !== 'number') return;
    if (ledgerOf(owner)?.isBlurred) return reorder(result, owner);
    const from = start < 0 ? Math.max(0, (owner as []).length + Math.trunc(start)) : Math.trunc(start);
    noteList(result, (item, position) => kindOfItem(owner, from + position, item));
  },
  sort: selected,
  reverse: selected,
  copyWithin: selected,
  toSorted: selected,
  toReversed: selected,
  concat: (result, owner, args) =>
    noteParts(result as [], [
      [owner],
      ...args.map((arg, i) => (isList(arg) ? ([arg] as const) : argumentKind(i, arg))),
    ]),
  flat(result, owner, [depth = 1]) {
    const kinds = flatParts(owner as [], Number(depth));
    if (kinds.length === (result as []).length) noteList(result as [], (_, position) => kinds[position]);
  },
  push(result, owner, args) {
    const from = (result as number) - args.length;
    if (args.some((arg) => typeof arg === 'number')) {
      const ledger = ledgerOf(owner) ?? adoptList(owner as [], from, result as number);
      args.forEach((arg, i) => notePosition(ledger, from + i, arg, argumentKind(i, arg)));
    }
    giveKind(result, INTEGER);
  },
  unshift: (_, owner, args) => inserted(owner, owner, args, 0),
  splice(result, owner, args) {
    reorder(result, owner);
    inserted(owner, owner, args, 2);
  },
  fill(_, owner, args) {
    if (!isList(owner) || typeof args[0] !== 'number') return;
    if (args.length === 1)
      setKindOfAll(owner, Number.isInteger(args[0]) ? argumentKind(0, args[0]) : kindOfValue(args[0]));
    else inserted(owner, owner, args.slice(0, 1), 0);
  },
  keys: (result, owner) =>
    !isMap(owner) && (isSet(owner) ? sharing(result, owner) : setKindOfAll(result as object, INTEGER)),
  values: sharing,
  entries: (result, owner) => !isSet(owner) && entryIterators.set(result as object, owner),
  get: (result, owner, [key]) => giveKind(result, kindOfItem(owner, key, result)),
  set: (_, owner, [key, value]) => isMap(owner) && setKindOfItem(owner, key, value, argumentKind(1, value)),
  add(_, owner, [value]) {
    if (typeof value !== 'number') return;
    if (!ledgerOf(owner) && (owner as Set<unknown>).size === 1) newLedger(owner);
    blurItems(owner, Number.isInteger(value) ? argumentKind(0, value) : kindOfValue(value));
  },
};

function copyOfValues(result: unknown, source: unknown, isPairs: boolean): void {
  if (!isTransparent(source) || !ledgerOf(source)) return;
  const kinds = Object.keys(source).map((key) => kindAt(source, key));
  if (!isPairs) return noteList(result as [], (_, position) => kinds[position] ?? UNKNOWN);
  (result as unknown[][]).forEach((pair, i) => setKindOfItem(pair, 1, pair[1], kinds[i] ?? UNKNOWN));
}

function fromPairs(result: unknown, pairs: unknown): void {
  if (isMap(pairs)) pairs.forEach((value, key) => setKindOfItem(result, key, value, kindOfItem(pairs, key, value)));
  if (!isList(pairs)) return;
  for (const pair of pairs) setKindOfItem(result, peek(pair, 0), peek(pair, 1), kindAt(pair, 1));
}

function cloned(copy: unknown, source: unknown, seen = new Set<unknown>()): void {
  if (!isTransparent(copy) || ArrayBuffer.isView(copy) || seen.has(copy)) return;
  seen.add(copy);
  if (isList(copy)) noteList(copy, (item, position) => kindOfItem(source, position, item));
  else noteCopied(copy, source);
  for (const [key, part] of Object.entries(copy)) if (typeof part === 'object') cloned(part, peek(source, key), seen);
}

const listed = (result: unknown, args: unknown[]): void =>
  noteList(result as [], (item, position) => argumentKind(position, args[position] === item ? item : undefined));

function defined(_: unknown, [owner, key, descriptor]: unknown[]): void {
  // A getter that takes a number's place must not inherit its entry.
  if (peek(descriptor, 'get')) setKindOfItem(owner, key, 0, UNKNOWN);
  else setKindOfItem(owner, key, peek(owner, key), kindAt(descriptor, 'value'));
}

const FUNCTIONS: Record<FollowedFunction, (result: unknown, args: unknown[]) => void> = {
  'Array.from'(result, [source, callback]) {
    if (callback === undefined) noteList(result as [], (item, position) => kindInTurn(source, position, item));
    else mapped(result, callback);
  },
  'Array.of': listed,
  'method.apply': (_, [owner]) => blurItems(owner, UNKNOWN),
  'Object.assign': (result, args) => args.slice(1).forEach((source) => noteCopied(result, source)),
  'Object.defineProperty': defined,
  'Object.defineProperties': (result) => blurItems(result, UNKNOWN),
  'Reflect.defineProperty': defined,
  'Reflect.set': (_, [owner, key, value]) => setKindOfItem(owner, key, value, argumentKind(2, value)),
  'Object.values': (result, [source]) => copyOfValues(result, source, false),
  'Object.entries': (result, [source]) => copyOfValues(result, source, true),
  'Object.fromEntries': (result, [pairs]) => fromPairs(result, pairs),
  Map: (result, [pairs]) => fromPairs(result, pairs),
  Set: (result, [source]) => sharing(result, source),
  structuredClone: (result, [source]) => cloned(result, source),
};

const costOf = (result: unknown): number =>
  isList(result) || ArrayBuffer.isView(result) ? 1 + ((result as []).length ?? 0) : 1;

export function afterMethod(
  place: string,
  name: FollowedMethod,
  result: unknown,
  owner: unknown,
  args: unknown[],
): void {
  if (typeof owner === 'string') giveKind(result, INTEGER);
  if (!isBuiltinMethod(owner, name)) return spend(place);
  METHODS[name]?.(result, owner, args);
  spend(place, costOf(isRelay(args[0]) ? owner : result));
}

export function afterFunction(place: string, name: FollowedFunction, result: unknown, args: unknown[]): void {
  FUNCTIONS[name](result, args);
  spend(place, costOf(result));
}

/**
 * The kinds of the numbers in lists and objects, kept in a side table. An entry counts only while the value is the one
 * that it was made for, so that a write by plain JavaScript gives unknown.
 */
import { isProxy } from 'node:util/types';
import { FLOAT, INTEGER, type Kind, UNKNOWN, either, kindOfTypedArray, kindOfValue } from '../ir/kinds.js';

/** The most numbers of one list or object that have an entry each. A longer list has one kind for all. */
const MAX_ENTRIES = 256;

interface Entry {
  readonly key: unknown;
  value: number;
  kind: Kind;
  /** When it was noted, by `clock`. */
  time: number;
  /** The entry that was made before, and how many that is in all. */
  readonly next: Entry | undefined;
  readonly count: number;
}

/** A hot place makes thousands before it rests, and they outlive their owners for a while, so one is kept small. */
export class Ledger {
  /** The entries of an object or a map. */
  named: Entry | undefined;
  /** A list's entries, at their items' positions. */
  readonly values: number[];
  readonly kinds: Kind[];
  /** The kind that all numbers of a list or a set have in common, if it ever held one. */
  common: Kind | undefined;
  /** Whether the entries have been given up, and only `common` holds. */
  isBlurred = false;
  /** Whether the list held whole numbers before it got entries, so that a value does not say which entry is meant. */
  isPartial = false;

  constructor(length: number) {
    this.values = new Array<number>(length > MAX_ENTRIES ? 0 : length);
    this.kinds = new Array<Kind>(this.values.length);
  }

  entryOf(key: unknown): Entry | undefined {
    let entry = this.named;
    while (entry && entry.key !== key) entry = entry.next;
    return entry;
  }

  include(kind: Kind): void {
    this.common = either(this.common ?? kind, kind);
  }

  /** The kind of a number that was somewhere in the list. */
  kindByValue(value: number): Kind {
    if (this.isBlurred || this.isPartial) return this.common ?? UNKNOWN;
    let found: Kind | undefined;
    for (let i = this.values.indexOf(value); i >= 0; i = this.values.indexOf(value, i + 1))
      found = either(found ?? this.kinds[i], this.kinds[i]);
    return found ?? UNKNOWN;
  }
}

const ledgers = new WeakMap<object, Ledger>();

export const ledgerOf = (owner: unknown): Ledger | undefined => ledgers.get(owner as object);

/** What a resting place keeps instead of entries: the list that it last stored in, or a function and its twin. */
export class Stub {
  /** An object from the start, as V8 compares objects faster where it has seen nothing else. */
  owner: unknown = this;
  twin: unknown;
  kind: Kind = UNKNOWN;

  /** Called when the owner or the kind is not the last one. */
  move(owner: unknown, kind: Kind): void {
    if (this.owner === this) storing.add(this);
    blurItems(owner, kind);
    this.owner = owner;
    this.kind = kind;
  }

  forget(): void {
    storing.delete(this);
    this.owner = this;
    this.twin = undefined;
  }
}

/** The stubs that store in an owner without a word, as they have blurred its ledger. */
const storing = new Set<Stub>();

function setLedger(owner: object, ledger: Ledger): void {
  ledgers.set(owner, ledger);
  for (const stub of storing) if (stub.owner === owner) stub.forget();
}

/** Starts afresh: nothing is known of the owner's numbers until they are noted. */
export function newLedger(owner: object): Ledger {
  const ledger = new Ledger(Array.isArray(owner) ? owner.length : 0);
  setLedger(owner, ledger);
  return ledger;
}

/** Tells that code which keeps no entries has stored under a name, in any object. */
export class Watch {
  isMissed = false;
  /** Entries from before this time may be stale. */
  since = 0;
}

const watches = new Map<unknown, Watch>();
let clock = 0;

export function watchOf(name: unknown): Watch {
  if (!watches.has(name)) watches.set(name, new Watch());
  return watches.get(name)!;
}

function trustedSince(name: unknown): number {
  const watch = watches.get(name);
  if (watch?.isMissed) [watch.isMissed, watch.since] = [false, ++clock];
  return watch?.since ?? 0;
}

/** Whether looking into a value runs none of the user's code, apart from its getters. */
export const isTransparent = (value: unknown): value is object =>
  (typeof value === 'object' ? value !== null : typeof value === 'function') && !isProxy(value);

export const isList = (value: unknown): value is unknown[] => isTransparent(value) && Array.isArray(value);

/**
 * Visits a list's items until `visit` returns true. A `list[i]` that all of the user's lists pass through would make V8
 * convert them to one layout, which boxes the floats of each for good.
 */
export function visitItems(list: unknown[], visit: (item: unknown, position: number) => boolean | void): void {
  Array.prototype.findIndex.call(list, visit);
}

/** Shapes and strides are frozen lists that have an item at -1. */
const isShape = (list: unknown[]): boolean => Object.hasOwn(list, -1) && Object.isFrozen(list);

const isPosition = (owner: unknown, key: unknown): key is number => typeof key === 'number' && Array.isArray(owner);

/** Brackets make text of a number, unless the owner is a list or a map. */
function normalKey(owner: object, key: unknown): unknown {
  if (Array.isArray(owner)) return typeof key === 'string' && /^\d+$/.test(key) ? Number(key) : key;
  return typeof key === 'number' && !(owner instanceof Map) ? String(key) : key;
}

/** The kind that was last noted under a name, whatever the value is now. */
export function notedKind(ledger: Ledger, key: unknown, value?: number): Kind {
  const entry = ledger.isBlurred ? undefined : ledger.entryOf(key);
  const holds = entry && (value === undefined || entry.value === value);
  return holds && entry.time >= trustedSince(key) ? entry.kind : UNKNOWN;
}

/** The kind of `value`, which has been read from `owner[key]`, or from a map's `get(key)`. */
export function kindOfItem(owner: unknown, given: unknown, value: unknown): Kind {
  if (!Number.isInteger(value) || !isTransparent(owner)) return kindOfValue(value);
  if (ArrayBuffer.isView(owner)) return kindOfTypedArray(owner);
  const ledger = ledgers.get(owner);
  if (!ledger) return Array.isArray(owner) && isShape(owner) ? INTEGER : UNKNOWN;
  const key = normalKey(owner, given);
  if (!isPosition(owner, key)) return notedKind(ledger, key, value as number);
  if (ledger.isBlurred) return ledger.common ?? UNKNOWN;
  return ledger.values[key] === value ? ledger.kinds[key] : UNKNOWN;
}

/** Notes a number of a list whose ledger is being filled. */
export function notePosition(ledger: Ledger, position: number, value: unknown, given: Kind): void {
  if (typeof value !== 'number') return;
  const kind = Number.isInteger(value) ? given : FLOAT;
  ledger.include(kind);
  ledger.isBlurred ||= position >= MAX_ENTRIES;
  if (ledger.isBlurred) return;
  ledger.values[position] = value;
  ledger.kinds[position] = kind;
}

/** Gives a new list its entries. It may be its own source, so its old ledger stays until `kindOf` has been asked. */
export function noteList(list: unknown[], kindOf: (item: number, position: number) => Kind): void {
  let ledger: Ledger | undefined;
  visitItems(list, (item, i) => {
    if (typeof item !== 'number') return false;
    notePosition((ledger ??= new Ledger(list.length)), i, item, kindOf(item, i));
    return ledger.isBlurred && ledger.common === UNKNOWN;
  });
  if (ledger) setLedger(list, ledger);
}

/** A ledger for a list that is about to get its first entries, from `from` up to `to`. Its other numbers are unknown. */
export function adoptList(list: unknown[], from: number, to: number): Ledger {
  const ledger = newLedger(list);
  // A list that holds numbers at all mostly starts with one, and a sparse one may be very long.
  const length = Math.min(list.length, 2 ** 20);
  visitItems(list, (item, i) => {
    if ((i < from || i >= to) && typeof item === 'number') ledger.include(kindOfValue(item));
    return i + 1 >= length || ledger.common === UNKNOWN;
  });
  if (length < list.length && typeof list.at(-1) === 'number' && to < list.length) ledger.include(UNKNOWN);
  ledger.isPartial = ledger.common === UNKNOWN;
  return ledger;
}

/** Notes that `value` has been stored in `owner[key]`, or by a map's `set`. */
export function setKindOfItem(owner: unknown, given: unknown, value: unknown, kind: Kind): void {
  if (typeof value !== 'number' || !isTransparent(owner) || ArrayBuffer.isView(owner)) return;
  let ledger = ledgers.get(owner);
  if (!ledger && (kind === UNKNOWN || !Number.isInteger(value))) return;
  const key = normalKey(owner, given);
  if (isPosition(owner, key)) return notePosition(ledger ?? adoptList(owner as [], key, key + 1), key, value, kind);
  // An entry would keep a map's key alive.
  if (Object(key) === key) return;
  ledger ??= Array.isArray(owner) ? adoptList(owner, 0, 0) : newLedger(owner);
  if (Array.isArray(owner)) return;
  const { named: next } = ledger;
  const count = (next?.count ?? 0) + 1;
  let entry = ledger.entryOf(key);
  if (!entry && count > MAX_ENTRIES) return;
  entry ??= ledger.named = { key, value, kind, time: 0, next, count };
  trustedSince(key);
  entry.value = value;
  entry.kind = Number.isInteger(value) ? kind : FLOAT;
  entry.time = clock;
}

/** Notes that any of the owner's items may be overwritten with numbers of a kind, now or later, without an entry. */
export function blurItems(owner: unknown, kind: Kind): void {
  const ledger = ledgerOf(owner);
  if (!ledger) return;
  ledger.isBlurred = true;
  ledger.include(kind);
}

/** Notes that all numbers of a new list have one kind. */
export function setKindOfAll<List extends object>(list: List, kind: Kind): List {
  const ledger = newLedger(list);
  if (!Array.isArray(list) || list.length > MAX_ENTRIES) [ledger.common, ledger.isBlurred] = [kind, true];
  else visitItems(list, (item, i) => notePosition(ledger, i, item, kind));
  return list;
}

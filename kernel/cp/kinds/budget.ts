/**
 * Limits what following kinds through items, properties and calls may cost. Each place in the code has a budget of look-ups,
 * which array operations refill. A place that has spent it rests, and gives unknown, until it is woken.
 *
 * Compiled code tests a global of the place's name. V8 takes a global that never changes for a constant, so a
 * resting place costs nothing, where a flag in a field would leave a call in the hot loop.
 */
import { type Kind, UNKNOWN } from '../ir/kinds.js';
import { blurItems } from './items.js';

const BUDGET = 16384;
/** The look-ups that cost about as much as one array operation. */
const PER_OPERATION = 32;

/** What a resting place keeps instead of entries: the list that it last stored in, or a function and its twin. */
export class Stub {
  /** An object from the start, as V8 compares objects faster where it has seen nothing else. */
  owner: unknown = this;
  twin: unknown;
  kind: Kind = UNKNOWN;

  /** Called when the owner or the kind is not the last one. */
  move(owner: unknown, kind: Kind): void {
    blurItems(owner, kind);
    this.owner = owner;
    this.kind = kind;
  }
}

/** What a place's global holds while it has a budget. */
export const AWAKE = Object.freeze({ isAwake: true });

interface Place {
  left: number;
  /** The count of operations at the last refill. */
  refilled: number;
  /** How many operations the next rest lasts. It grows, as each change makes V8 compile the code again. */
  patience: number;
}

const places = new Map<string, Place>();
const resting = new Map<string, number>();
/** Counts array operations. */
export const work = { count: 0, beforeCell: 0 };
let nextWaking = Infinity;

/** A global that is only assigned would no longer count as a constant, and one that is missing is slow to ask for. */
function setGlobal(name: string, value: unknown): void {
  Reflect.deleteProperty(globalThis, name);
  Object.defineProperty(globalThis, name, { value, configurable: true });
}

export function declarePlace(name: string): void {
  if (!(name in globalThis)) setGlobal(name, AWAKE);
}

/** Charges a place for look-ups. While it rests, its global holds what `stub` makes of `argument`. */
export function spend<T>(name: string, cost = 1, stub: (argument?: T) => object = newStub, argument?: T): void {
  if (name === '') return;
  let place = places.get(name);
  if (!place) places.set(name, (place = { left: BUDGET, refilled: work.count, patience: 1 }));
  if ((place.left -= cost) > 0 || resting.has(name)) return;
  place.left = Math.min(BUDGET, (work.count - place.refilled) * PER_OPERATION);
  place.refilled = work.count;
  if (place.left >= BUDGET / 16) return;
  setGlobal(name, stub(argument));
  resting.set(name, work.count + place.patience);
  nextWaking = Math.min(nextWaking, work.count + place.patience);
  place.left = BUDGET / 16;
  place.patience *= 8;
}

const newStub = (): Stub => new Stub();

function wake(until: number): void {
  nextWaking = Infinity;
  for (const [name, due] of resting) {
    if (due > until) {
      nextWaking = Math.min(nextWaking, due);
    } else {
      setGlobal(name, AWAKE);
      resting.delete(name);
    }
  }
}

export function countOperation(): void {
  if (++work.count >= nextWaking) wake(work.count);
}

export function wakeAll(): void {
  if (resting.size > 0) renewBudgets();
}

/** Gives every place its whole budget, as a cell starts. */
export function renewBudgets(): void {
  wake(Infinity);
  places.clear();
}

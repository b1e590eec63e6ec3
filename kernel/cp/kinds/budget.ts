/**
 * Limits what following kinds through items, properties and calls may cost. Each place in the code has a budget of look-ups,
 * which array operations refill. A place that has spent it rests, and gives unknown, until it is woken.
 *
 * Compiled code asks whether a global of the place's name inherits `isAwake`. V8 answers that as it compiles, so a resting
 * place costs nothing, where a flag in a field would leave a call in the hot loop. Only the prototype chain changes: code
 * that V8 is compiling while a global is replaced looks that global up on every pass, for good.
 */
import { Stub } from './items.js';

const BUDGET = 16384;
/** A place has this many look-ups for certain, and the rest of its budget until all places together have made `SHARED`. */
const LEAST = 2048;
const SHARED = 32768;
/** The look-ups that cost about as much as one array operation. */
const PER_OPERATION = 32;

/** The prototype of a place's global. Its own prototype is `AWAKE`, or null during a rest. */
export interface Gate {
  /** From the first rest on. */
  stub?: object;
}

const AWAKE = { isAwake: true };

const gateOf = (name: string): Gate => Object.getPrototypeOf(Reflect.get(globalThis, name)) as Gate;

interface Place {
  left: number;
  /** When `made` passes this, all but `LEAST` of the budget lapses. The places of one loop thus rest at about one time. */
  expiry: number;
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
/** Counts the look-ups of all places. */
let made = 0;

export function declarePlace(name: string): void {
  if (!(name in globalThis)) Object.defineProperty(globalThis, name, { value: Object.create(Object.create(AWAKE)) });
}

/** Charges a place for look-ups. While it rests, it keeps what `stub` makes of `argument`. */
export function spend<T>(name: string, cost = 1, stub: (argument?: T) => object = newStub, argument?: T): void {
  if (name === '') return;
  let place = places.get(name);
  if (!place) places.set(name, (place = { left: BUDGET, expiry: made + SHARED, refilled: work.count, patience: 1 }));
  if ((made += cost) > place.expiry) {
    place.left -= BUDGET - LEAST;
    place.expiry = Infinity;
  }
  if ((place.left -= cost) > 0 || resting.has(name)) return;
  place.expiry = Infinity;
  place.left = Math.min(BUDGET, (work.count - place.refilled) * PER_OPERATION);
  place.refilled = work.count;
  if (place.left >= BUDGET / 16) return;
  rest(name, place.patience).stub ??= stub(argument);
  place.left = BUDGET / 16;
  place.patience *= 8;
}

const newStub = (): Stub => new Stub();

function rest(name: string, operations: number): Gate {
  resting.set(name, work.count + operations);
  nextWaking = Math.min(nextWaking, work.count + operations);
  return Object.setPrototypeOf(gateOf(name), null) as Gate;
}

/** For a place with no budget, which has nothing to do before the next array operation. */
export function restUntilWork(name: string): void {
  declarePlace(name);
  rest(name, 1);
}

function wake(name: string): void {
  if (!resting.delete(name)) return;
  const { stub } = Object.setPrototypeOf(gateOf(name), AWAKE) as Gate;
  if (stub instanceof Stub) stub.forget();
}

function wakeDue(): void {
  nextWaking = Infinity;
  for (const [name, due] of resting) {
    if (due > work.count) nextWaking = Math.min(nextWaking, due);
    else wake(name);
  }
}

export function countOperation(): void {
  if (++work.count >= nextWaking) wakeDue();
}

/** Gives every place its whole budget, as a cell or a top-level call starts. */
export function renewBudgets(): void {
  if (places.size === 0) return;
  for (const name of places.keys()) wake(name);
  places.clear();
  made = 0;
}

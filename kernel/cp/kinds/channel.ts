/**
 * Carries the kinds of a call's arguments to the callee, and the kind of its result back. A kind counts only while the
 * number is the one that was announced, so that plain JavaScript between the two ends gives unknown.
 */
import { type Kind, UNKNOWN, kindOfValue } from '../ir/kinds.js';

/** How many arguments have room in the word, at two bits each. */
export const SLOTS = 12;
/** The word that says `UNKNOWN` of every argument. */
export const IDLE = 0x555555;
/** Set when cell syntax makes the call. */
export const ANNOUNCED = 1 << 24;
const RETURNED = 1 << 25;

/**
 * The first numbers are fields, which V8 passes straight from caller to callee once it has inlined one. `slots` has a bit
 * for each argument that was announced.
 */
export const channel = { word: IDLE, slots: 0, first: NaN, second: NaN, third: NaN };
const others = new Float64Array(SLOTS);

const valueIn = (slot: number): number =>
  slot === 0 ? channel.first : slot === 1 ? channel.second : slot === 2 ? channel.third : others[slot];

/** Notes the argument that a slot of the word speaks of. */
export function putArgument(slot: number, value: unknown): void {
  const number = typeof value === 'number' ? value : NaN;
  if (slot === 0) channel.first = number;
  else if (slot === 1) channel.second = number;
  else if (slot === 2) channel.third = number;
  else others[slot] = number;
}

/** Announces one argument, and leaves the others as they are. */
export function announceArgument<T>(slot: number, value: T, kind: Kind): T {
  if (slot >= SLOTS) return value;
  putArgument(slot, value);
  channel.slots = (channel.word & ANNOUNCED ? channel.slots : 0) | (1 << slot);
  channel.word = (channel.word & (IDLE * 3) & ~(3 << (2 * slot))) | (kind << (2 * slot)) | ANNOUNCED;
  return value;
}

/**
 * Withdraws the announcement, apart from the slots in `kept`, if a parameter holds a number that was not announced for it.
 * Plain JavaScript has then moved the arguments, as `bind` and `emit` do, and another may match by chance.
 */
export function checkArgument(slot: number, value: unknown, kept: number): void {
  if (typeof value !== 'number' || ((channel.slots >> slot) & 1 && Object.is(valueIn(slot), value))) return;
  channel.word = (channel.word & kept) | (IDLE & ~kept);
}

/** For a callee to ask before it calls anything else. */
export const argumentKind = (slot: number, value: unknown): Kind =>
  typeof value === 'number' && valueIn(slot) === value
    ? (((channel.word >> (2 * slot)) & 3) as Kind)
    : kindOfValue(value);

/** Stands around a function's result. */
export function giveKind<T>(value: T, kind: Kind): T {
  if (typeof value === 'number') {
    channel.first = value;
    channel.word = IDLE | RETURNED | (kind << 26);
  }
  return value;
}

/** For a caller to ask straight after the call, which this ends. */
export function returnedKind(value: unknown): Kind {
  const { word } = channel;
  channel.word = IDLE;
  if (typeof value !== 'number') return typeof value === 'boolean' ? kindOfValue(value) : UNKNOWN;
  return word >= RETURNED && channel.first === value ? ((word >> 26) as Kind) : kindOfValue(value);
}

/** Withdraws what was announced, once a call has returned or thrown. */
export function endCall(): void {
  channel.word = IDLE;
}

/** Returns a function that puts the present announcement back, after other calls have been made. */
export function saveArguments(): <T>(passing: T) => T {
  const [fields, saved] = [{ ...channel }, others.slice()];
  return (passing) => {
    Object.assign(channel, fields);
    others.set(saved);
    return passing;
  };
}

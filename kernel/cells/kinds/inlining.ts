/**
 * V8 decides what to inline by the size of a function's bytecode, most of which in cell syntax is guards and kinds
 * that vanish once it is inlined. So its limits are raised, as soon as there is code that may run hot.
 */
import { setFlagsFromString } from 'node:v8';

const LIMITS = { 'size-small': 100, size: 1600, 'size-cumulative': 3200, 'size-absolute': 12000 };

let areRaised = false;

export function raiseInliningLimits(): void {
  if (areRaised) return;
  areRaised = true;
  for (const [name, bytes] of Object.entries(LIMITS)) setFlagsFromString(`--max-inlined-bytecode-${name}=${bytes}`);
}

/**
 * The same functions, behind one call that has too many targets for V8 to inline. It would otherwise spend longer on
 * compiling them into a hot loop than the loop takes to come to rest, and then throw that code away.
 *
 * They take at most five arguments. A rest parameter would be garbage, and a collection while a program makes its first
 * objects persuades V8 that all later ones will live long.
 */
export function outOfLine<Functions extends Record<string, (...args: never[]) => unknown>>(all: Functions): Functions {
  const bodies = Object.values(all);
  const calls = Object.keys(all).map((name, i) => [
    name,
    (a: never, b: never, c: never, d: never, e: never) => bodies[i](a, b, c, d, e),
  ]);
  return Object.fromEntries(calls) as Functions;
}

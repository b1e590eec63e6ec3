/**
 * Walks all that a function can read apart from its inputs, and lists it as facts. A trace holds while they stay the
 * same. Objects count by their contents, so that an equal new one needs no new trace.
 */
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { isGeneratorObject, isMapIterator, isProxy, isSetIterator } from 'node:util/types';
import { isCallableObject } from '../../cp/core/array/callable-object.js';
import { hiddenFieldsOf } from '../../cp/core/array/comparable.js';
import { Composite } from '../../cp/core/array/composite.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { isNamespace, isPublished } from '../../cp/core/calls/publish.js';
import { type Bound, boundPartsOf, privateFieldsOf, scopesOf } from '../../cp/cupyx/jit/closures.js';
import { lexicalReceivers } from '../../cp/cupyx/jit/sources.js';
import type { Readings, Variable } from '../../cp/cupyx/jit/variables.js';
import { type AnyFunction, functionBehind } from '../../cp/cupyx/jit/wrapped.js';
import { Complex } from '../../cp/ir/scalar.js';
import { FLOAT, type Kind, UNKNOWN } from '../../cp/ir/kinds.js';
import { kindOfItem } from '../../cp/kinds/items.js';
import { authorOf, isInstance, isUsers, lineageOf } from '../authors.js';
import { type Uses, WHOLE, reachOf } from './uses.js';

const tokens = new WeakMap<object, symbol>();

/** Stands for an object's identity, without keeping it alive. */
function tokenOf(value: object): symbol {
  let token = tokens.get(value);
  if (!token) tokens.set(value, (token = Symbol()));
  return token;
}

/** Precedes the position of an object that was met before. */
const AGAIN = Symbol('again');

/** Stands for a whole number whose value does not matter, as a replay repeats the step. */
const COUNTER = Symbol('counter');

/** Whether an assignment to a place is seen, and can be repeated. */
function isCountable(holder: object | undefined, key: PropertyKey | undefined): boolean {
  if (key === undefined) return !!(holder as Variable | undefined)?.isWritable;
  const isOrdinary = !isProxy(holder) && lineageOf(Object.getPrototypeOf(holder)).isPure;
  return isOrdinary && !!Object.getOwnPropertyDescriptor(holder, key)?.writable;
}

const CHANGEABLE = new Map<unknown, string>([
  [Math.random, 'calls Math.random; draw from cp.random'],
  ...[Date, Date.now, performance.now, process.hrtime, process.hrtime.bigint, process.uptime].map(
    (clock) => [clock, 'reads the clock; pass the time as an argument'] as const,
  ),
  ...[randomBytes, randomInt, randomUUID, crypto.getRandomValues].map(
    (draw) => [draw, 'draws from crypto; draw from cp.random'] as const,
  ),
]);

const PLATFORM_OBJECTS = new Set<object>([globalThis, console, process, Math, JSON, Reflect, Atomics, Intl]);

const LIST_ITERATOR: unknown = Object.getPrototypeOf([].values());

const hidesState = (value: object): boolean =>
  value instanceof WeakMap ||
  value instanceof WeakRef ||
  value instanceof WeakSet ||
  isGeneratorObject(value) ||
  isMapIterator(value) ||
  isSetIterator(value) ||
  Object.getPrototypeOf(value) === LIST_ITERATOR;

const isFunction = (value: unknown): value is AnyFunction => typeof value === 'function';

const wrapped = new WeakMap<object, Bound[]>();

/** The functions that one of the library's, such as a result of `value_and_grad`, or a bound one, goes on to call. */
function calleesOf(fn: AnyFunction): Bound[] {
  let callees = wrapped.get(fn);
  if (callees) return callees;
  const passOn = (target: object): Bound => ({ target, receiver: AGAIN, args: [] });
  if (functionBehind(fn) !== fn) callees = [passOn(functionBehind(fn))];
  else if (isPublished(fn)) callees = [];
  else if (authorOf(fn) === 'platform')
    callees = fn.name?.startsWith?.('bound ') ? [boundPartsOf(fn) ?? []].flat() : [];
  else {
    const scopes = scopesOf(fn).filter(({ isModule }) => !isModule);
    callees = scopes.flatMap(({ variables }) => Object.values(variables).filter(isFunction).map(passOn));
  }
  wrapped.set(fn, callees);
  return callees;
}

function descriptorIn(owner: object, key: PropertyKey): PropertyDescriptor | undefined {
  if (isProxy(owner)) return undefined;
  for (let holder: object | null = owner; holder; holder = Object.getPrototypeOf(holder)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, key);
    if (descriptor) return descriptor;
  }
  return undefined;
}

/** Where an array or a number was found: in a variable, under a key of an object, or out of reach. */
export interface Place {
  readonly value: NDArray | number;
  readonly kind: Kind;
  readonly holder: Variable | object | undefined;
  readonly key: PropertyKey | undefined;
  /** Whether only the library's functions see it. */
  readonly isOperand: boolean;
}

export class Survey {
  /** Typed arrays appear as views of their memory. */
  readonly facts: unknown[] = [];
  /** The name under which each fact was found. */
  readonly names: (PropertyKey | undefined)[] = [];
  /** By the position of their facts. */
  readonly places = new Map<number, Place>();
  /** The objects, functions and arrays, with their positions in the order in which they were met. */
  readonly objects = new Map<object, number>();
  readonly variables: Variable[] = [];
  /** Why no trace can hold, if none can. */
  obstacle: string | undefined;
  /** Whether some of the code is plain JavaScript, where a 0-d array does not pass for a number. */
  hasPlainCode = false;
  usesBits = false;

  private readonly readings: Readings = new Map();
  private readonly visited = new Map<object, (Uses | AnyFunction)[]>();
  private readonly followed = new Set<object>();
  /** A queue, because a linked list may be longer than the stack is deep. */
  private readonly waiting: [object, Uses][] = [];
  private name: PropertyKey | undefined;

  constructor(fn: AnyFunction, receiver: unknown, others: readonly unknown[]) {
    this.follow(fn, receiver);
    for (const other of others) this.meet(other, WHOLE);
    for (const [owner, uses] of this.waiting) this.explore(owner, uses);
  }

  private add(fact: unknown): void {
    this.facts.push(fact);
    this.names.push(this.name);
  }

  /** Whether this is the first time that an object is put to this use. */
  private isNew(owner: object, use: Uses | AnyFunction): boolean {
    const uses = this.visited.get(owner);
    if (uses?.includes(use)) return false;
    if (uses) uses.push(use);
    else this.visited.set(owner, [use]);
    return true;
  }

  private meet(value: unknown, uses: Uses, holder?: object, key?: PropertyKey): void {
    if (uses.isCounter && Number.isSafeInteger(value) && isCountable(holder, key)) return this.add(COUNTER);
    if (typeof value === 'number' || value instanceof NDArray) {
      const kind = Number.isInteger(value) ? this.kindIn(holder, key, value) : FLOAT;
      this.places.set(this.facts.length, { value, kind, holder, key, isOperand: !uses.meetsJavaScript });
      if (kind !== FLOAT) return this.add(`\0${kind} ${Object.is(value, -0) ? '-0' : value}`);
    }
    if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return this.add(value);
    if (value instanceof NDArray) this.add(tokenOf(value.node));
    else if (isNamespace(value)) return this.add(tokenOf(value));
    const position = this.objects.get(value);
    if (position === undefined) {
      this.objects.set(value, this.objects.size);
      if (!(value instanceof NDArray))
        this.add(tokenOf(isFunction(value) ? value : (Object.getPrototypeOf(value) ?? Object)));
    } else {
      this.add(AGAIN);
      this.add(position);
    }
    if (value instanceof NDArray) return;
    if (isFunction(value)) this.follow(value, key === undefined ? undefined : holder);
    if (uses.isWhole || isCallableObject(value) || (isFunction(value) && value instanceof Composite))
      this.await(value, WHOLE);
    if (uses.members.size > 0) this.await(value, uses);
  }

  private kindIn(holder: object | undefined, key: PropertyKey | undefined, value: unknown): Kind {
    if (key !== undefined) return kindOfItem(holder, key, value);
    return (holder as Variable | undefined)?.kind(this.readings) ?? UNKNOWN;
  }

  private await(owner: object, uses: Uses): void {
    if (this.isNew(owner, uses)) this.waiting.push([owner, uses]);
  }

  private follow(fn: AnyFunction, receiver: unknown): void {
    if (Object(receiver) === receiver ? !this.isNew(receiver as object, fn) : !this.isNew(fn, fn)) return;
    if (isPublished(fn) || !isUsers(fn)) return this.followForeign(fn, receiver);
    const reach = reachOf(fn);
    if (!reach) return void (this.obstacle ??= `calls ${fn.name}, whose text cannot be read`);
    if (reach.receiver) {
      const lexical = reach.isArrow ? lexicalReceivers.get(fn) : undefined;
      // An arrow function in an instance's field was made by its constructor.
      if (
        reach.isArrow &&
        !lexical &&
        !(isInstance(receiver) && Object.values(receiver).some((field) => this.leadsTo(field, fn)))
      )
        this.obstacle ??= 'uses the this of an arrow function, which is out of sight; pass the object as an argument';
      this.name = 'this';
      this.meet(lexical ? lexical() : receiver, reach.receiver);
    }
    if (this.followed.has(fn)) return;
    this.followed.add(fn);
    this.hasPlainCode ||= authorOf(fn) === 'plain';
    this.usesBits ||= reach.usesBits;
    for (const [variable, uses] of reach.variables) {
      this.variables.push(variable);
      this.name = variable.name;
      this.meet(variable.read(this.readings), uses, variable);
    }
  }

  private leadsTo(field: unknown, fn: AnyFunction, depth = 6): boolean {
    if (field === fn) return true;
    if (depth === 0 || !isFunction(field) || isUsers(field)) return false;
    return calleesOf(field).some(({ target }) => this.leadsTo(target, fn, depth - 1));
  }

  private followForeign(fn: AnyFunction, given: unknown): void {
    this.obstacle ??= CHANGEABLE.get(fn);
    for (const { target, receiver, args } of calleesOf(fn)) {
      const isBound = receiver !== AGAIN;
      if (isBound && !isUsers(target)) this.meet(receiver, WHOLE);
      this.follow(target as AnyFunction, isBound ? receiver : given);
      for (const arg of args) this.meet(arg, WHOLE);
    }
  }

  private explore(owner: object, uses: Uses): void {
    if (uses === WHOLE) return this.exploreWhole(owner);
    for (const [key, member] of uses.members) {
      const value = this.exploreMember(owner, key, member);
      // A built-in method, such as a list's, may use all of its owner.
      if (isFunction(value) && !isUsers(value) && !(isPublished(value) && Object.hasOwn(owner, key)))
        this.await(owner, WHOLE);
    }
  }

  /** Returns the member's value, unless the user's getter would have to run for that. */
  private exploreMember(owner: object, key: PropertyKey, uses: Uses): unknown {
    const descriptor = descriptorIn(owner, key);
    this.name = key;
    if (descriptor && 'value' in descriptor) {
      this.meet(descriptor.value, uses, owner, key);
      return descriptor.value;
    }
    if (descriptor?.set) this.meet(descriptor.set, WHOLE, owner, key);
    if (isUsers(descriptor?.get)) return void this.meet(descriptor!.get, WHOLE, owner, key);
    const value: unknown = Reflect.get(owner, key);
    this.meet(value, uses, owner, key);
    return value;
  }

  private exploreWhole(owner: object): void {
    if (isCallableObject(owner)) return this.exploreFields(owner, Object.keys(owner));
    if (isFunction(owner) && !(owner instanceof Composite))
      return isUsers(owner) ? this.exploreFunction(owner) : undefined;
    const { own, isPure, hasPrivateFields } = lineageOf(Object.getPrototypeOf(owner));
    const isPlatforms = PLATFORM_OBJECTS.has(owner);
    if (isProxy(owner))
      this.obstacle ??= 'hands on a Proxy, whose traps are out of sight; pass its values as arguments';
    if (Array.isArray(owner)) {
      this.add(owner.length);
      for (let i = 0; i < owner.length; i++) this.meet(owner[i], WHOLE, owner, i);
    } else if (isPlatforms || !isPure) {
      this.exploreForeign(owner);
    }
    if (!isPlatforms && (isPure || own.length > 0 || owner instanceof Composite) && !Array.isArray(owner))
      this.exploreFields(owner, hiddenFieldsOf(owner) ?? Reflect.ownKeys(owner));
    if (hasPrivateFields) this.explorePrivate(owner);
    for (const prototype of own) this.exploreMethods(prototype);
  }

  private exploreFields(owner: object, keys: PropertyKey[]): void {
    this.add(keys.length);
    for (const key of keys) {
      this.add(key);
      this.exploreMember(owner, key, WHOLE);
    }
  }

  private explorePrivate(owner: object): void {
    for (const [name, value] of privateFieldsOf(owner)) {
      this.name = name;
      this.meet(value, WHOLE);
    }
  }

  /** Their `this` is an object that is explored whole. */
  private exploreMethods(prototype: object): void {
    if (this.followed.has(prototype)) return;
    this.followed.add(prototype);
    for (const key of Reflect.ownKeys(prototype)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(prototype, key)!;
      this.name = key;
      for (const member of [value, get, set]) if (member !== undefined) this.meet(member, WHOLE);
    }
  }

  /** A function's own fields, and a class's static members, methods and base. */
  private exploreFunction(fn: AnyFunction): void {
    const keys = Object.getOwnPropertyNames(fn).filter(
      (key) => !['length', 'name', 'prototype', 'arguments', 'caller'].includes(key),
    );
    this.exploreFields(fn, keys);
    if (!Object.hasOwn(fn, 'prototype') || Object(fn.prototype) !== fn.prototype) return;
    const { own, hasPrivateFields } = lineageOf(fn.prototype);
    if (hasPrivateFields) this.explorePrivate(fn);
    for (const prototype of own) this.exploreMethods(prototype);
  }

  private exploreForeign(owner: object): void {
    if (owner instanceof Map || owner instanceof Set) {
      this.add(owner.size);
      for (const entry of owner.entries()) for (const part of entry) this.meet(part, WHOLE);
    } else if (owner instanceof Complex || owner instanceof Date) {
      this.add(owner instanceof Date ? owner.getTime() : `${owner.real} ${owner.imag}`);
    } else if (!(owner instanceof Composite)) {
      this.add(tokenOf(owner));
      if (ArrayBuffer.isView(owner)) this.add(Buffer.from(owner.buffer, owner.byteOffset, owner.byteLength));
      else if (hidesState(owner))
        this.obstacle ??= 'uses an iterator or a weak collection; pass its values as arguments';
      // Such as a widget.
      else if ('value' in owner) this.exploreMember(owner, 'value', WHOLE);
    }
  }
}

export const isSameFact = (a: unknown, b: unknown): boolean =>
  Object.is(a, b) || (a instanceof Buffer && b instanceof Buffer && a.equals(b));

/** The facts as they are now, for later comparison. */
export const keptFacts = ({ facts }: Survey): unknown[] =>
  facts.map((fact) => (fact instanceof Buffer ? Buffer.from(fact) : fact));

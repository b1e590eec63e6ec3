/** The state of a translation: the whole source, each function in it, and each block's names. */
import type { Captures } from './captures.js';
import { type NumberType, type NumberValue, joinOf, keyOfType, numberValue } from './numbers.js';
import type { FunctionNode, Ts } from './syntax.js';
import { type ArrayValue, type Value, cTypeOf } from './values.js';

/** A place where a virtual device can end the launch. */
export interface Check {
  readonly node: Ts.Node;
  readonly Failure: new (message: string) => Error;
}

/** What outlives a pass. A slot is the type of a variable or a result, which only ever widens. */
export class Memory {
  readonly slots = new Map<string, NumberType>();
  private readonly identities = new Map<unknown, number>();

  identify(value: unknown): number {
    if (!this.identities.has(value)) this.identities.set(value, this.identities.size);
    return this.identities.get(value)!;
  }
}

/** One pass over a kernel and its helpers. Passes repeat until no slot widens. */
export class Unit {
  hasWidened = false;
  /** Tables and helper functions, each after those that it uses. */
  readonly definitions: string[] = [];
  readonly checks: Check[] = [];
  /** Each says whether something that was captured is still the same. */
  readonly guards: (() => boolean)[] = [];
  readonly helpers = new Map<string, Frame>();
  readonly tables = new Map<unknown, ArrayValue>();
  /** The functions that are being translated, outermost first. */
  readonly calling: FunctionNode[] = [];
  /** The pointers through which the kernel may write. */
  readonly written = new Set<string | undefined>();
  sharedBytes = 0;
  usesDynamicShared = false;
  private readonly names = new Set<string>();

  constructor(
    readonly memory: Memory,
    /** Whether the function is applied to elements, and so knows nothing of threads. */
    readonly isElementwise: boolean,
  ) {}

  /** A C name that is new, and by its underscore no keyword or macro. */
  name(wanted: string): string {
    const stem = wanted
      .replace(/\W/g, 'u')
      .replace(/^_+|_+$/g, '')
      .replace(/^(?![a-z])/i, 'v');
    let name = `${stem}_`;
    for (let n = 2; this.names.has(name); n++) name = `${stem}_${n}`;
    this.names.add(name);
    return name;
  }

  widen(slot: string, type: NumberType): NumberType {
    const before = this.memory.slots.get(slot);
    const widened = before ? joinOf(before, type) : type;
    this.hasWidened ||= before !== undefined && keyOfType(before) !== keyOfType(widened);
    this.memory.slots.set(slot, widened);
    return widened;
  }

  /** Returns the number by which the generated code names the place. */
  check(node: Ts.Node, Failure: Check['Failure']): number {
    return this.checks.push({ node, Failure }) - 1;
  }
}

/** A name that has a C variable. One that is declared without a value gets its type from its first assignment. */
export class Variable {
  array: ArrayValue | undefined;

  constructor(
    readonly frame: Frame,
    readonly name: string,
    readonly slot: string,
    readonly isConstant: boolean,
  ) {}

  get value(): NumberValue | ArrayValue | undefined {
    const type = this.frame.unit.memory.slots.get(this.slot);
    return this.array ?? (type && numberValue(type, this.name));
  }
}

/** The variables that may have no value yet, or null where no path leads. */
export type Flow = ReadonlySet<Variable> | null;

export const eitherFlow = (...flows: Flow[]): Flow =>
  flows.reduce((a, b) => (a && b ? new Set([...a, ...b]) : (a ?? b)));

/** One function at one set of argument types. All its variables are declared at its top, where its lambdas see them. */
export class Frame {
  readonly variables: Variable[] = [];
  readonly declarations: string[] = [];
  readonly lambdas: string[] = [];
  flow: Flow = new Set();
  /** Where `break` and `continue` lead, innermost last. A switch takes no `continue`. */
  readonly exits: { breaks: Flow[]; continues?: Flow[] }[] = [];
  /** Counts what is written or waited for, so that an expression can tell whether the order of its parts matters. */
  effects = 0;
  /** Whether a caller can notice any of those. */
  isImpure = false;
  /** A `return` that gives no value. */
  bareReturn: Ts.Node | undefined;

  constructor(
    readonly unit: Unit,
    /** The same in every pass. It is also the slot of the result. */
    readonly key: string,
    readonly name: string,
    /** The function that this one is a lambda in. */
    readonly host?: Frame,
    readonly isKernel = false,
  ) {}

  get result(): NumberType | undefined {
    return this.unit.memory.slots.get(this.key);
  }

  get outermost(): Frame {
    return this.host?.outermost ?? this;
  }

  noteEffect(isVisible = true): void {
    this.effects++;
    this.isImpure ||= isVisible;
  }

  temporary(cType: string): string {
    const name = this.unit.name('t');
    this.declarations.push(`${cType} ${name};`);
    return name;
  }

  /** Adds a step that computes the value once, and returns it for any later use. */
  hold<V extends Value>(value: V, steps: string[]): V {
    if (value.kind === 'tuple') return { ...value, items: value.items.map((item) => this.hold(item, steps)) };
    if (value.kind !== 'array' && (value.kind !== 'number' || value.constant !== undefined)) return value;
    const code = this.temporary(cTypeOf(value));
    steps.push(`${code} = ${value.code}`);
    return { ...value, code };
  }
}

/** Stands for a name from the start of its block to its declaration. */
export const UNDECLARED = Symbol('undeclared');

export class Scope {
  readonly names = new Map<string, Variable | Value | typeof UNDECLARED>();

  constructor(
    readonly frame: Frame,
    readonly captures: Captures,
    private readonly parent?: Scope,
  ) {}

  get unit(): Unit {
    return this.frame.unit;
  }

  inner(frame = this.frame): Scope {
    return new Scope(frame, this.captures, this);
  }

  find(name: string): Variable | Value | typeof UNDECLARED | undefined {
    return this.names.get(name) ?? this.parent?.find(name);
  }
}

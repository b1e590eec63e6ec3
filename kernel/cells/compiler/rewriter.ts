/** Walks a syntax tree, copying its source and letting rules replace parts of it. */
import { type Code, code, span } from './code.js';
import { type LibraryNames, RUNTIME, shadowName } from './contract.js';
import type { Facts } from './facts.js';
import { type Ts, isType, isWrapper, ts } from './typescript.js';
import { ADVICE } from './kinds/index.js';
import { Tracker } from './kinds/tracker.js';

/** Returns a replacement, or undefined to pass. With `mayDefer`, the parent can take a pending value. */
export type Rule = (rewriter: Rewriter, node: Ts.Node, mayDefer: boolean) => Code | undefined;

/** A global that a loop has borrowed, and the names of its `Loan` and of the loop's own copy. */
export interface Borrowed {
  readonly name: string;
  readonly loan: string;
  readonly local: string;
}

/** A function's temporaries, which nested expressions use as a stack, and its loans. */
interface Frame {
  inUse: number;
  total: number;
  readonly loans: Map<string, Borrowed>;
  /** Variables that last as long as the call. */
  readonly declared: Set<string>;
}

const emptyFrame = (): Frame => ({ inUse: 0, total: 0, loans: new Map(), declared: new Set() });

export class Rewriter {
  /** Whether an operand that was evaluated earlier in the statement may still be pending. */
  isHolding = false;
  readonly kinds: Tracker;
  private frame = emptyFrame();

  constructor(
    readonly facts: Facts,
    readonly library: LibraryNames,
    private readonly rules: readonly Rule[],
    /** Those among the rules that say where a variable's value is. */
    private readonly nameRules: readonly Rule[],
  ) {
    this.kinds = new Tracker(this, facts.bindings.file, ADVICE);
  }

  get loans(): Map<string, Borrowed> {
    return this.frame.loans;
  }

  /** With `after`, only the rules that follow that one apply to the node itself. */
  emit(node: Ts.Node, mayDefer = false, after?: Rule): Code {
    if (isType(node) || ts.isEnumMember(node)) return span(node.getStart(), node.end);
    if (after) return this.emitWithoutKinds(node, mayDefer, after);
    const { inUse } = this.frame;
    const wrap = this.kinds.enter(node);
    const emitted = this.emitWithoutKinds(node, mayDefer);
    const whole = wrap ? [span(node.getStart()), wrap(emitted)] : emitted;
    this.frame.inUse = inUse;
    return whole;
  }

  /** Code that reads the variable which a name stands for or declares. */
  variable(name: Ts.Identifier): string {
    return this.facts.isGlobal(name) && this.facts.isShadowed(name.text) ? shadowName(name.text) : name.text;
  }

  /** Reads a variable or `this` once more, with none of the code that its place in the program puts around it. */
  readAgain(name: Ts.Node): Code {
    for (const rule of this.nameRules) {
      const replacement = rule(this, name, false);
      if (replacement !== undefined) return [span(name.getStart()), replacement];
    }
    return span(name.getStart(), name.end);
  }

  private emitWithoutKinds(node: Ts.Node, mayDefer = false, after?: Rule): Code {
    for (let i = after ? this.rules.indexOf(after) + 1 : 0; i < this.rules.length; i++) {
      const { inUse } = this.frame;
      const replacement = this.rules[i](this, node, mayDefer);
      this.frame.inUse = inUse;
      if (replacement !== undefined) return [span(node.getStart()), replacement];
    }
    return this.copy(node, (child) =>
      mayDefer && isWrapper(node) && child === node.expression ? this.emit(child, true) : undefined,
    );
  }

  /** The node's own text around its children, each of which `replace` may supply. */
  copy(node: Ts.Node, replace?: (child: Ts.Node) => Code | undefined): Code {
    const pieces: Code[] = [];
    let at = node.getStart();
    ts.forEachChild(node, (child) => {
      pieces.push(span(at, child.getStart()), replace?.(child) ?? this.emit(child));
      at = child.end;
    });
    pieces.push(span(at, node.end));
    return pieces;
  }

  /** Emits with `isHolding` set if an earlier operand was left pending. */
  emitAfter(isHeld: boolean, node: Ts.Node, mayDefer: boolean): Code {
    const before = this.isHolding;
    this.isHolding ||= isHeld;
    const result = this.emit(node, mayDefer);
    this.isHolding = before;
    return result;
  }

  /** Frees the temporaries that `body` takes, once it returns. */
  withTemporaries<R>(body: () => R): R {
    const { inUse } = this.frame;
    const result = body();
    this.frame.inUse = inUse;
    return result;
  }

  /** A variable that is this rule's until it returns. */
  temporary(): string {
    const name = RUNTIME + this.frame.inUse++;
    this.frame.total = Math.max(this.frame.total, this.frame.inUse);
    return name;
  }

  /** A variable of the whole function, which starts as undefined. */
  declare(name: string): string {
    this.frame.declared.add(name);
    return name;
  }

  /** Emits code with temporaries of its own, and returns it with their declaration, which may be empty. */
  inFrame(emit: () => Code): [declaration: string, body: Code] {
    const [frame, isHolding] = [this.frame, this.isHolding];
    this.frame = emptyFrame();
    this.isHolding = false;
    const body = emit();
    const names = [...Array.from({ length: this.frame.total }, (_, i) => RUNTIME + i), ...this.frame.declared];
    [this.frame, this.isHolding] = [frame, isHolding];
    return [names.length > 0 ? `let ${names.join(', ')};` : '', body];
  }

  /**
   * Evaluates an object once, for several uses: returns what to write first, and its name afterwards.
   * A variable is simply read again, which keeps it in JavaScript's own error messages.
   */
  named(node: Ts.Node, emitted: Code, isUndisturbed: boolean): [first: Code, again: Code, isTemporary: boolean] {
    if (node.kind === ts.SyntaxKind.ThisKeyword || (ts.isIdentifier(node) && isUndisturbed))
      return [emitted, emitted, false];
    const name = this.temporary();
    return [code`(0, ${name} = (0, ${emitted}))`, name, true];
  }
}

/** A call of the runtime, which stack traces place at `position`. */
export function runtimeCall(name: string, position: number, ...args: (Code | number)[]): Code {
  return [
    ' ',
    span(position),
    `${RUNTIME}.${name}(`,
    args.map((arg, i) => [i > 0 ? ', ' : '', typeof arg === 'number' ? String(arg) : arg]),
    ')',
  ];
}

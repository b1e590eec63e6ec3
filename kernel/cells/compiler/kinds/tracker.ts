/**
 * Writes the code that follows kinds. Whatever needs an expression's kind asks for it before that expression is
 * emitted. The answer may plant hooks on the expression's parts, which keep what is needed in the asker's temporaries.
 */
import { FLOAT, INTEGER, type Kind, UNKNOWN } from '../../../cp/ir/kinds.js';
import { IDLE, SLOTS } from '../../../cp/kinds/channel.js';
import { type Binding, isReference, writeTo } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { KINDS, kindName } from '../contract.js';
import type { Rewriter } from '../rewriter.js';
import { type Ts, findAll, isIncrement, ownerOf, rootOf, ts, unwrap, wrapped } from '../typescript.js';
import { Analysis, parameterOf } from './analysis.js';
import { type Form, hasEffect, isAccess, termsOf } from './forms.js';
import { ModuleLinks } from './modules.js';
import { isTaken, slotOf } from './parameters.js';
import { Places, missed } from './places.js';
import { Views } from './views.js';

/** Code for a kind, to be evaluated after its expression. */
export interface KindCode {
  readonly code: Code;
  /** The same with no budget, for where an array is at hand. */
  readonly unbudgeted: Code;
  /** Whether it only reads kinds, so that it is cheap, and holds even after the program's values have changed. */
  readonly isStable: boolean;
}

export type Wrap = (emitted: Code) => Code;
/** Looks at a node before it is emitted. It may plant hooks, and may return what to put around the node. */
export type Advice = (kinds: Tracker, node: Ts.Node) => Wrap | undefined;

export const stable = (kind: Code | Kind): KindCode => {
  const text = typeof kind === 'number' ? String(kind) : kind;
  return { code: text, unbudgeted: text, isStable: true };
};

const built = (parts: readonly KindCode[], build: (codes: Code[]) => Code, isStable = true): KindCode => ({
  code: build(parts.map((part) => part.code)),
  unbudgeted: build(parts.map((part) => part.unbudgeted)),
  isStable: isStable && parts.every((part) => part.isStable),
});

export const call = (name: string, ...args: (Code | number)[]): Code =>
  code`${KINDS}.${name}(${joined(
    args.map((arg) => (typeof arg === 'number' ? String(arg) : arg)),
    ', ',
  )})`;

/** What `followedBy` has made, so that further effects join the same call: the stack limits how deeply calls may nest. */
const sequences = new WeakMap<object, readonly Code[]>();

const partsOf = (emitted: Code): readonly Code[] => sequences.get(emitted as object) ?? [emitted];

/** The value of `emitted`, after which the effects are evaluated. */
export function followedBy(emitted: Code, ...effects: Code[]): Code {
  if (effects.length === 0) return emitted;
  const parts = [...partsOf(emitted), ...effects];
  const sequence = call('first', ...parts);
  sequences.set(sequence as object, parts);
  return sequence;
}

/** As `followedBy`, for a node that may be a whole statement, which needs no value. */
export function thenDo(node: Ts.Node, emitted: Code, effects: Code[]): Code {
  const { parent } = node;
  const isUnused = ts.isExpressionStatement(parent)
    ? !ts.isSourceFile(parent.parent)
    : ts.isForStatement(parent) && parent.condition !== node;
  return isUnused && effects.length > 0
    ? code`(0, ${emitted}, ${joined(effects, ', ')})`
    : followedBy(emitted, ...effects);
}

/** Whether parentheses around a node would end the short cut of an optional chain. */
export function isWithinChain(node: Ts.Node): boolean {
  const parent = node.parent as Ts.Node & { expression?: Ts.Node; questionDotToken?: Ts.Node };
  return (
    ts.isOptionalChain(node) &&
    ts.isOptionalChain(node.parent) &&
    parent.expression === node &&
    !parent.questionDotToken
  );
}

export const isNamed = (node: Ts.Node): boolean => ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword;

/** A longer sum is unknown, unless its kind is fixed: each of its operators would repeat the terms before it. */
export const MAX_TERMS = 24;

export class Tracker {
  readonly analysis: Analysis;
  readonly modules: ModuleLinks;
  readonly views: Views;
  readonly places: Places;
  /** The cells' variables whose kinds this cell reads or sets. */
  readonly globals = new Set<string>();
  /** Those of them that it declares or assigns. */
  readonly assigned = new Set<string>();
  /** The temporary in which a call or a wait is to leave its result's kind. */
  readonly results = new Map<Ts.Node, string>();
  private readonly hooks = new Map<Ts.Node, Wrap[]>();
  private readonly answers = new Map<Ts.Node, KindCode>();
  /** For each whole expression, where the last of its calls and assignments starts. */
  private readonly lastEffects = new Map<Ts.Node, number>();
  /** While a twin is emitted: its function, and its calls of itself. */
  private twin: { readonly owner: Ts.Node; readonly calls: readonly Ts.Node[] } | undefined;

  constructor(
    readonly rewriter: Rewriter,
    file: Ts.SourceFile,
    private readonly advice: readonly Advice[],
  ) {
    this.analysis = new Analysis(rewriter.facts, file);
    this.modules = new ModuleLinks(this, file);
    this.places = new Places(file, rewriter.facts.isCell);
    this.views = new Views(rewriter.facts);
  }

  /** Gives the advice on a node, and returns what to do with its code, if anything. */
  enter(node: Ts.Node): Wrap | undefined {
    const wraps: Wrap[] = [];
    for (const advise of this.advice) {
      const wrap = advise(this, node);
      if (wrap) wraps.push(wrap);
    }
    wraps.push(...(this.hooks.get(node) ?? []));
    if (wraps.length === 0 && !this.answers.has(node)) return undefined;
    return (emitted) => {
      for (const kept of [this.hooks, this.answers, this.results]) kept.delete(node);
      return wraps.reduce(
        (inner, wrap) => wrap(inner),
        wraps.length > 0 && isCommaList(node) ? code`(0, ${emitted})` : emitted,
      );
    };
  }

  /** Whether a twin is being emitted, whose own variables and results have no kinds but fixed ones. */
  get isBlind(): boolean {
    return this.twin !== undefined;
  }

  isCallOfTwin(node: Ts.Node): boolean {
    return !!this.twin?.calls.includes(node);
  }

  blindly(calls: readonly Ts.Node[], emit: () => Code): Code {
    this.twin = { owner: ownerOf(calls[0]), calls };
    const emitted = emit();
    this.twin = undefined;
    return emitted;
  }

  /** A later hook goes around an earlier one. */
  hook(node: Ts.Node, wrap: Wrap): void {
    this.hooks.set(node, [...(this.hooks.get(node) ?? []), wrap]);
  }

  hookInside(node: Ts.Node, wrap: Wrap): void {
    this.hooks.set(node, [wrap, ...(this.hooks.get(node) ?? [])]);
  }

  /** Keeps a node's value in a temporary, which the asker must empty if it may be an object. */
  capture(node: Ts.Node): string {
    const name = this.rewriter.temporary();
    const isArgument = (node.parent as Ts.CallExpression).arguments?.includes(node as Ts.Expression);
    const takesName = ts.isFunctionLike(unwrap(node)) || ts.isClassExpression(unwrap(node));
    this.hook(node, (emitted) => {
      const [value, ...effects] = partsOf(emitted);
      const stored = code`${name} = ${takesName ? code`(0, ${value})` : value}`;
      return isArgument || effects.length > 0 ? followedBy(stored, ...effects) : code`(0, ${stored})`;
    });
    return name;
  }

  /** Code that reads a variable or a literal again. */
  again(node: Ts.Node): Code | undefined {
    const inner = unwrap(node);
    if (ts.isNumericLiteral(inner) || ts.isStringLiteral(inner)) return inner.getText();
    return isNamed(inner) ? this.rewriter.readAgain(inner) : undefined;
  }

  /** Code for a node's value after it has been evaluated. The temporary that this may take is added to `taken`. */
  valueOf(node: Ts.Node, taken: string[] = [], mayReadAgain = true): Code {
    const again = mayReadAgain || ts.isLiteralExpression(node) ? this.again(node) : undefined;
    if (again) return again;
    taken.push(this.capture(node));
    return taken.at(-1)!;
  }

  /** Code that finds the value of a path of properties again, without running any getter. */
  pathTo(wrappedNode: Ts.Node): Code | undefined {
    const node = unwrap(wrappedNode);
    if (!isAccess(node)) return this.again(node);
    const [owner, key] = [this.pathTo(node.expression), this.keyOf(node)];
    if (!owner || !key) return undefined;
    return this.isPrivateField(node) ? this.privateField(node) : call('peek', owner, key);
  }

  keyOf(access: Ts.AccessExpression): Code | undefined {
    if (ts.isElementAccessExpression(access)) return this.again(access.argumentExpression);
    return JSON.stringify(access.name.text);
  }

  isPrivateField(access: Ts.AccessExpression): access is Ts.PropertyAccessExpression {
    return ts.isPropertyAccessExpression(access) && ts.isPrivateIdentifier(access.name);
  }

  /** Reads a private field again, unless it may be an accessor or missing. */
  privateField({ expression, name, questionDotToken }: Ts.PropertyAccessExpression): Code | undefined {
    const declares = (member: Ts.ClassElement): boolean => member.name?.getText() === name.text;
    const holder = ts.findAncestor(name, (node) => ts.isClassLike(node) && node.members.some(declares));
    const isField = (holder as Ts.ClassLikeDeclaration | undefined)?.members
      .filter(declares)
      .every(ts.isPropertyDeclaration);
    const owner = isField && !questionDotToken && this.again(expression);
    return owner ? code`${owner}.${name.text}` : undefined;
  }

  /** The kind of an expression that has not been emitted yet. */
  of(node: Ts.Node): KindCode {
    const known = this.analysis.fixedKind(node);
    if (known !== undefined) return stable(known);
    const terms = termsOf(this.rewriter.facts, node).filter(([, term]) => this.analysis.fixedKind(term) !== INTEGER);
    if (terms.length > MAX_TERMS * 4) return stable(UNKNOWN);
    const parts = terms.map(([form, term]) => this.ofTerm(form, unwrap(term)));
    return parts.length === 1 ? parts[0] : built(parts, (codes) => code`(${joined(codes, ' | ')})`);
  }

  /** The same, worked out straight after the expression. With `mayStay`, a stable kind is left until it is needed. */
  settled(node: Ts.Node, mayStay = true): Code {
    const kind = this.of(node);
    if (kind.isStable && (mayStay || this.analysis.fixedKind(node) !== undefined)) return kind.code;
    const name = this.rewriter.temporary();
    this.hook(node, (emitted) => followedBy(emitted, code`${name} = ${kind.code}`));
    return name;
  }

  /** The kind of an expression that is emitted elsewhere, as far as it can be had without hooks. */
  unhooked(node: Ts.Node): Code {
    const known = this.analysis.fixedKind(node);
    if (known !== undefined) return String(known);
    const parts = termsOf(this.rewriter.facts, node).map(([form, term]): Code => {
      if (form.is === 'variable') return this.ofVariable(form.name);
      const isPath = form.is === 'traced' && isAccess(form.node);
      return (
        (isPath && this.ofPath(form.node as Ts.AccessExpression)?.code) ||
        String(this.analysis.fixedKind(term) ?? UNKNOWN)
      );
    });
    return code`(${joined(parts, ' | ')})`;
  }

  private ofTerm(form: Form, node: Ts.Node): KindCode {
    const known = this.analysis.fixedKind(node);
    if (known !== undefined) return stable(known);
    if (form.is === 'variable') return stable(this.ofVariable(form.name));
    if (this.isBlind) return stable(UNKNOWN);
    if (!this.answers.has(node)) this.answers.set(node, this.plant(form, node));
    return this.answers.get(node)!;
  }

  private plant(form: Form, node: Ts.Node): KindCode {
    switch (form.is) {
      case 'branch':
        return this.ofBranch(form.parts);
      case 'power': {
        const parts = form.parts.map((part) => this.of(part));
        const exponent = this.numberOf(form.parts[1]);
        return built(
          parts,
          ([a, b]) => code`(typeof ${exponent} === "number" && ${exponent} < 0 ? ${FLOAT} : ${a} | ${b})`,
          false,
        );
      }
      case 'chosen':
        return this.ofChosen(node, form.parts);
      case 'converted': {
        const [kind, name, taken] = [this.of(form.parts[0]), this.rewriter.temporary(), [] as string[]];
        const value = this.valueOf(form.parts[0], taken);
        this.hook(form.parts[0], (emitted) =>
          followedBy(emitted, code`${name} = ${call('converted', value, kind.code)}`, ...emptied(taken)),
        );
        return stable(name);
      }
      case 'traced':
        if (isAccess(form.node))
          return (this.precedesEffect(form.node) ? undefined : this.ofPath(form.node)) ?? this.ofAccess(form.node);
        this.results.set(node, this.rewriter.temporary());
        return stable(this.results.get(node)!);
      default:
        return stable(UNKNOWN);
    }
  }

  /**
   * Each branch settles its own kind where that is cheap. A temporary that one branch sets and a later test reads would
   * be live throughout the loop, for all that V8 can tell.
   */
  private ofBranch(branches: readonly Ts.Node[]): KindCode {
    const name = this.rewriter.temporary();
    const parts = branches.map((branch) => this.of(branch));
    const isCheap = parts.every((part) => part.isStable);
    branches.forEach((branch, i) =>
      this.hook(branch, (emitted) =>
        isCheap && this.analysis.fixedKind(branch) === undefined
          ? followedBy(emitted, code`${name} = ${parts[i].code}`)
          : code`(0, ${name} = ${isCheap ? parts[i].code : String(i)}, ${emitted})`,
      ),
    );
    return isCheap ? stable(name) : built(parts, ([first, second]) => code`(${name} === 0 ? ${first} : ${second})`);
  }

  /** A node's value, if that is a number. It keeps no object alive. */
  private numberOf(node: Ts.Node): Code {
    const again = this.again(node);
    if (again) return again;
    const name = this.capture(node);
    this.hook(node, (emitted) => followedBy(emitted, `typeof ${name} === "number" || (${name} = null)`));
    return name;
  }

  private ofChosen(node: Ts.Node, args: readonly Ts.Node[]): KindCode {
    const result = this.capture(node);
    const cases = args.map((argument): [test: Code | undefined, kind: KindCode] => {
      if (!ts.isSpreadElement(argument)) {
        const kind = this.of(argument);
        return [code`${result} === ${this.numberOf(argument)}`, kind];
      }
      const list = this.pathTo(argument.expression);
      return [undefined, stable(list && args.length === 1 ? call('among', list, result) : UNKNOWN)];
    });
    const among = (codes: Code[]): Code =>
      cases.reduceRight<Code>(
        (others, [test], i) => (test ? code`(${test} ? ${codes[i]} : ${others})` : codes[i]),
        String(UNKNOWN),
      );
    // Which of two was chosen is a branch that no processor predicts, and mostly their kinds are the same.
    const [a, b] = cases.length === 2 && cases.every(([test]) => test) ? args.map(() => this.rewriter.temporary()) : [];
    const choose = (codes: Code[]): Code =>
      a ? code`((${a} = ${codes[0]}) === (${b} = ${codes[1]}) ? ${a} : ${among([a, b])})` : among(codes);
    const parts = cases.map(([, kind]) => kind);
    const kind = built(parts, choose, false);
    if (!cases.every(([test, { isStable }]) => test && isStable)) return kind;
    this.hook(node, (emitted) => followedBy(emitted, code`${result} = ${kind.code}`));
    return stable(result);
  }

  /** Looks up `owner[key]`. `isAtHand` says that `owner` is cheap enough to evaluate without a budget. */
  private lookUp(access: Ts.AccessExpression, owner: Code, key: Code, isAtHand: boolean): KindCode {
    const view = isAtHand && ts.isElementAccessExpression(access) && this.views.of(access, owner);
    const resting = isAtHand && key === '"length"' ? call('ofLength', owner) : undefined;
    const value = this.isPrivateField(access) ? (this.privateField(access) ?? 'undefined') : undefined;
    const awake = (place: string): Code =>
      value ? call('item', place, owner, key, value) : call('at', place, owner, key);
    const viewsFirst = (place: string): Code =>
      view ? code`(${view[0]} ? ${view[1]} : ${awake(place)})` : awake(place);
    return {
      code: this.places.budgeted(this.places.of(access), viewsFirst, view ? view[1] : resting),
      unbudgeted: awake('""'),
      isStable: false,
    };
  }

  /** Whether a later part of the node's statement may change a list or an object, as `shift` does in `f(q[0], q.shift())`. */
  private precedesEffect(node: Ts.Node): boolean {
    const root = ts.findAncestor(
      node,
      ({ parent }) => ts.isStatement(parent) || ts.isFunctionLike(parent) || ts.isSourceFile(parent),
    )!;
    if (!this.lastEffects.has(root)) {
      const effects = findAll(root, (each): each is Ts.Node => hasEffect(this.rewriter.facts, each));
      this.lastEffects.set(
        root,
        effects.reduce((last, { pos }) => Math.max(last, pos), -1),
      );
    }
    return this.lastEffects.get(root)! >= node.end;
  }

  /** For an access that can be looked up afterwards from variables alone. */
  ofPath(access: Ts.AccessExpression): KindCode | undefined {
    const [owner, key] = [this.pathTo(access.expression), this.keyOf(access)];
    return owner && key ? this.lookUp(access, owner, key, isNamed(unwrap(access.expression))) : undefined;
  }

  private ofAccess(access: Ts.AccessExpression): KindCode {
    const index = ts.isElementAccessExpression(access) ? unwrap(access.argumentExpression) : undefined;
    const isWritten = writeTo(access) !== undefined || isIncrement(wrapped(access).parent);
    const isOutOfReach = access.expression.kind === ts.SyntaxKind.SuperKeyword || isWithinChain(access.expression);
    if (isWritten || isOutOfReach || (index && isCommaList(index))) return stable(UNKNOWN);
    const [name, taken] = [this.rewriter.temporary(), [] as string[]];
    const owner = this.valueOf(access.expression, taken);
    const key = this.keyOf(access) ?? this.valueOf((access as Ts.ElementAccessExpression).argumentExpression, taken);
    const kind = this.lookUp(access, owner, key, true);
    this.hook(access, (emitted) => followedBy(emitted, code`${name} = ${kind.code}`, ...emptied(taken)));
    return stable(name);
  }

  /** The name of the variable that holds a variable's kind, if it has one. */
  shadowOf(name: Ts.Identifier): string | undefined {
    const { facts } = this.rewriter;
    if (facts.isGlobal(name)) {
      this.globals.add(name.text);
      if (!isReference(name) || writeTo(name) !== undefined) this.assigned.add(name.text);
      return kindName(name.text);
    }
    const binding = facts.bindings.resolve(name);
    return binding && this.hasShadow(binding) ? kindName(name.text) : undefined;
  }

  hasShadow(binding: Binding): boolean {
    if (!this.analysis.isFollowed(binding)) return false;
    const root = rootOf(binding.declaration);
    if (ownerOf(root) === this.twin?.owner) return false;
    if (ts.isParameter(root)) return isTaken(this, root);
    if (!ts.isVariableDeclaration(root) || !ts.isVariableDeclarationList(root.parent)) return false;
    const isExportOfNamespace =
      ts.isModuleBlock(ownerOf(root)) && ts.getCombinedModifierFlags(root) & ts.ModifierFlags.Export;
    return (
      !(root.parent.flags & ts.NodeFlags.Using) && !isExportOfNamespace && !ts.isForInStatement(root.parent.parent)
    );
  }

  /** Code for the present kind of a variable, where `name` stands. */
  ofVariable(name: Ts.Identifier): Code {
    const { facts } = this.rewriter;
    const binding = facts.isGlobal(name) ? undefined : facts.bindings.resolve(name);
    const known = binding && this.analysis.fixedKindOf(binding);
    if (known !== undefined) return String(known);
    const parameter = binding && parameterOf(binding);
    // A function's own kinds are declared in its body, where its parameters' defaults cannot see them.
    if (parameter && name.pos >= parameter.parent.parameters.pos && name.end <= parameter.parent.parameters.end) {
      const isAnnounced =
        binding.declaration === parameter && ownerOf(name) === parameter.parent && slotOf(parameter) < SLOTS;
      return isAnnounced ? call('argument', slotOf(parameter), name.text) : String(UNKNOWN);
    }
    // Nor can a pattern's defaults see those of its earlier variables.
    const pattern = binding && (rootOf(binding.declaration) as Ts.VariableDeclaration).name;
    if (pattern && isReference(name) && name.pos >= pattern.pos && name.end <= pattern.end) return String(UNKNOWN);
    return this.shadowOf(name) ?? (binding && this.modules.ofImport(binding)) ?? String(UNKNOWN);
  }

  /** The shadow that an assignment to `name` must set. */
  assignedShadow(name: Ts.Identifier): string | undefined {
    const shadow = this.shadowOf(name);
    if (!shadow || this.rewriter.facts.isGlobal(name)) return shadow;
    const { declaration } = this.rewriter.facts.bindings.resolve(name)!;
    const isConstant = ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
    return isConstant || this.ofVariable(name) !== shadow ? undefined : shadow;
  }

  /** An expression that sets the kind of a variable, where `name` stands. */
  setVariable(name: Ts.Identifier, kind: Code): Code {
    const shadow = this.assignedShadow(name);
    return shadow ? code`(${shadow} = ${kind})` : '0';
  }

  /** Stands for `value` in a `return` or a `yield` of the function that `node` is in. `kind` is evaluated after it. */
  giveBack(node: Ts.Node, value: Code, kind: Code): Code {
    if (this.isBlind) return value;
    const owner = ownerOf(node) as Ts.FunctionLikeDeclaration;
    const isAsync = ts.getCombinedModifierFlags(owner) & ts.ModifierFlags.Async;
    // A generator is entered once, so each of its results has a place of its own.
    const own = owner.asteriskToken && !isAsync ? this.places.of(node, true) : '';
    const shared = isAsync || ts.isGetAccessor(owner) ? '' : own || this.places.ofFunction(owner);
    if (shared) {
      const result = this.rewriter.temporary();
      const give = (spent: string): Code => code`(${own && [call('spend', spent), ', ']}${call('give', result, kind)})`;
      return code`(0, ${result} = (0, ${value}), ${this.places.budgeted(shared, give, `(${WITHDRAWAL}, ${result})`)})`;
    }
    const [name, place] = [this.rewriter.temporary(), this.places.of(node, true)];
    if (isAsync) {
      const left = this.places.budgeted(place, (spent) => call('resolve', spent, name, kind), call('unresolved'));
      return code`(0, ${name} = (0, ${value}), ${left}, ${name})`;
    }
    if (!ts.isGetAccessor(owner) || ts.isComputedPropertyName(owner.name)) return call('give', value, kind);
    const note = (spent: string): Code =>
      call('field', spent, 'this', JSON.stringify((owner.name as Ts.Identifier).text), name, kind);
    return code`(0, ${name} = (0, ${value}), ${this.places.budgeted(place, note, missed(place))}, ${name})`;
  }
}

export const WORD = `${KINDS}.channel.word`;
/** What a resting place does instead of announcing, so that no earlier announcement is taken for its own. */
export const WITHDRAWAL = `${WORD} = ${IDLE}`;

export const emptied = (temporaries: readonly string[]): Code[] =>
  temporaries.length > 0 ? [`${temporaries.join(' = ')} = 0`] : [];

export const isCommaList = (index: Ts.Node): boolean =>
  ts.isBinaryExpression(index) && index.operatorToken.kind === ts.SyntaxKind.CommaToken;

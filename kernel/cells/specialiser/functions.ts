/** The source behind a loop or a function, and the variables that a function closes over. */
import { scopesOf } from '../../cp/cupyx/jit/closures.js';
import { type Source, accessorName, originOf } from '../../cp/cupyx/jit/sources.js';
import { type FunctionNode, fileOf, parseFunction } from '../../cp/cupyx/jit/translate/syntax.js';
import { type Binding, Bindings } from '../compiler/bindings.js';
import { kindName } from '../compiler/contract.js';
import { Facts } from '../compiler/facts.js';
import { Analysis } from '../compiler/kinds/analysis.js';
import { hasAccessor, mayChange } from '../compiler/recording.js';
import { isSimplyUsed } from '../compiler/sites.js';
import { type Ts, hasModifier, rootOf, ts } from '../compiler/typescript.js';
import { isTiedToItsPlace, isWithin, mentionsThis, usageIn } from '../compiler/usage.js';

/** A cell or a module. */
export interface Unit {
  readonly source: Source;
  readonly file: Ts.SourceFile;
  readonly bindings: Bindings;
}

export interface Captured {
  readonly binding: Binding;
  readonly name: Ts.Identifier;
  /** Whether it may change, and so is reached through its accessor. */
  readonly isShared: boolean;
}

/** A loop or a function, as it was written. */
export interface Written<Node extends Ts.Node = Ts.Node> extends Unit {
  readonly node: Node;
  readonly captured: readonly Captured[];
}

const units = new WeakMap<Source, Unit>();

export function unitOf(source: Source): Unit {
  const file = fileOf(source);
  if (!units.has(source)) units.set(source, { source, file, bindings: new Bindings(file) });
  return units.get(source)!;
}

const analyses = new WeakMap<Bindings, Analysis>();

/** The cell compiler's analysis of kinds. */
export function kindsIn({ source, file, bindings }: Unit): Analysis {
  if (!analyses.has(bindings))
    analyses.set(bindings, new Analysis(new Facts(bindings, source.isCell, () => false), file));
  return analyses.get(bindings)!;
}

/** The declaration behind a name, unless that is a global. */
export function localBinding({ source, bindings }: Unit, name: Ts.Identifier): Binding | undefined {
  const binding = bindings.resolve(name);
  return binding?.isTopLevel && source.isCell ? undefined : binding;
}

function describe(unit: Unit, node: FunctionNode): Written<FunctionNode> | undefined {
  const suspends = hasModifier(node, ts.SyntaxKind.AsyncKeyword) || node.asteriskToken;
  if (suspends || isTiedToItsPlace(node) || (ts.isArrowFunction(node) && mentionsThis(node))) return undefined;
  const captured: Captured[] = [];
  for (const [binding, { references, writes }] of usageIn(unit.bindings, unit.file)) {
    const name = references.find((reference) => isWithin(reference, node));
    const isOwn = isWithin(binding.declaration, node) && binding.declaration !== node;
    if (!name || isOwn || !localBinding(unit, name)) continue;
    const isShared = mayChange(binding, { references, writes });
    if (isShared && !(hasAccessor(binding) && isSimplyUsed(writes.filter((write) => isWithin(write, node)))))
      return undefined;
    captured.push({ binding, name, isShared });
  }
  return { ...unit, node, captured };
}

const byNode = new WeakMap<Ts.Node, Written<FunctionNode> | undefined>();
const byFunction = new WeakMap<object, Written<FunctionNode> | undefined>();

/** Undefined unless the function is in cell syntax, and can be inlined. */
export function writtenOf(subject: object): Written<FunctionNode> | undefined {
  if (!byFunction.has(subject)) {
    const isMarked = originOf(Function.prototype.toString.call(subject)) !== undefined;
    const { node, source } = (isMarked && parseFunction(subject as () => void)) || {};
    if (node && source && !byNode.has(node)) byNode.set(node, describe(unitOf(source), node));
    byFunction.set(subject, node && byNode.get(node));
  }
  return byFunction.get(subject);
}

/** What an undeclared or uninitialised variable holds. It has no type, so that general code meets it and throws. */
export const MISSING = Symbol('missing');

const closures = new WeakMap<object, Map<string, unknown>>();

/** The name under which a closure holds a variable that does not change, or the accessor of one that does. */
export const keyOfCaptured = ({ name, isShared }: Captured): string => (isShared ? accessorName(name.text) : name.text);

/** What a function closes over. Undefined while one of its variables is not initialised, as the inspector shows that. */
export function closureOf(subject: unknown, { captured }: Written): ReadonlyMap<string, unknown> | undefined {
  if (typeof subject !== 'function') return undefined;
  if (closures.has(subject)) return closures.get(subject);
  const scopes = scopesOf(subject);
  const closure = new Map<string, unknown>();
  for (const each of captured) {
    for (const key of [keyOfCaptured(each), kindName(each.name.text)])
      closure.set(key, scopes.find(({ variables }) => Object.hasOwn(variables, key))?.variables[key]);
    const isParameter = ts.isParameter(rootOf(each.binding.declaration));
    if (closure.get(keyOfCaptured(each)) === undefined && !isParameter) return undefined;
  }
  closures.set(subject, closure);
  return closure;
}

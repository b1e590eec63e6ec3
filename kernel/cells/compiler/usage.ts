/** How a piece of code uses the variables that are declared outside it. */
import { type Binding, type Bindings, isReference, isVar, writeTo } from './bindings.js';
import { type Ts, isIncrement, isType, ownerOf, rootOf, ts, wrapped } from './typescript.js';

export const isWithin = (node: Ts.Node, root: Ts.Node): boolean => node.pos >= root.pos && node.end <= root.end;

export const isWritten = (name: Ts.Identifier): boolean =>
  writeTo(name) !== undefined || isIncrement(wrapped(name).parent);

export const isConstant = ({ declaration }: Binding): boolean =>
  !!(ts.getCombinedNodeFlags(declaration) & (ts.NodeFlags.Const | ts.NodeFlags.Using));

/** Visits all that is not a type, the bodies of functions too. */
export function forEachValue(root: Ts.Node, visit: (node: Ts.Node) => void): void {
  if (isType(root)) return;
  visit(root);
  ts.forEachChild(root, (child) => forEachValue(child, visit));
}

export interface Usage {
  readonly references: Ts.Identifier[];
  readonly writes: Ts.Identifier[];
}

const usages = new WeakMap<Bindings, Map<Binding, Usage>>();

/** The uses of each variable in a file. `+=` on a constant writes to an array, and not to the variable. */
export function usageIn(bindings: Bindings, file: Ts.SourceFile): ReadonlyMap<Binding, Usage> {
  if (!usages.has(bindings)) {
    const all = new Map<Binding, Usage>();
    forEachValue(file, (node) => {
      const binding = ts.isIdentifier(node) && isReference(node) ? bindings.resolve(node) : undefined;
      if (!binding) return;
      if (!all.has(binding)) all.set(binding, { references: [], writes: [] });
      all.get(binding)!.references.push(node as Ts.Identifier);
      if (isWritten(node as Ts.Identifier) && !isConstant(binding))
        all.get(binding)!.writes.push(node as Ts.Identifier);
    });
    usages.set(bindings, all);
  }
  return usages.get(bindings)!;
}

export const isInInnerFunction = (name: Ts.Node, { declaration }: Binding): boolean =>
  ownerOf(name) !== ownerOf(declaration);

/** It stands for a call of a function that its module imports, as the project's options say. */
export const isJsx = (node: Ts.Node): boolean => ts.isJsxOpeningLikeElement(node) || ts.isJsxFragment(node);

/** Whether code means the same only where it stands, so that it cannot be compiled again elsewhere. */
export function isTiedToItsPlace(root: Ts.Node): boolean {
  let isTied = false;
  forEachValue(root, (node) => {
    isTied ||=
      isVar(node) ||
      isJsx(node) ||
      ts.isAwaitExpression(node) ||
      ts.isYieldExpression(node) ||
      ts.isPrivateIdentifier(node) ||
      ts.isMetaProperty(node) ||
      [ts.SyntaxKind.AwaitKeyword, ts.SyntaxKind.SuperKeyword, ts.SyntaxKind.ImportKeyword].includes(node.kind) ||
      (ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.AwaitUsing) === ts.NodeFlags.AwaitUsing) ||
      (ts.isIdentifier(node) && ['arguments', 'eval'].includes(node.text) && isReference(node));
  });
  return isTied;
}

export function mentionsThis(root: Ts.Node): boolean {
  let does = false;
  forEachValue(root, (node) => (does ||= node.kind === ts.SyntaxKind.ThisKeyword));
  return does;
}

/** A switch can jump over a declaration. */
const isInCase = ({ parent }: Ts.VariableDeclaration): boolean =>
  ts.isVariableStatement(parent.parent) && ts.isCaseOrDefaultClause(parent.parent.parent);

/** Whether a variable belongs to the function that `node` is in, and is certainly initialised at offset `before`. */
export function existsAt({ declaration }: Binding, node: Ts.Node, before: number): boolean {
  const root = rootOf(declaration);
  const isVariable = ts.isParameter(root) || (ts.isVariableDeclaration(root) && !isInCase(root));
  return isVariable && root.end <= before && ownerOf(root) === ownerOf(node);
}

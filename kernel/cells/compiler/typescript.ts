import type TypeScript from 'typescript';
import { isWrapper, loadTypeScript } from '../../cp/cupyx/jit/typescript.js';
import { requireCached } from './code-cache.js';

const loaded = requireCached('typescript');
export const ts = loaded.exports as typeof TypeScript;
export const keepBytecode = loaded.keep;
export type { TypeScript as Ts };
export {
  isAssignment,
  isIncrement,
  isWrapper,
  operatorOf,
  scriptKindOf,
  unwrap,
} from '../../cp/cupyx/jit/typescript.js';

loadTypeScript(ts);

/** The expression together with the parentheses and type-only wrappers around it. */
export const wrapped = (node: TypeScript.Node): TypeScript.Node =>
  isWrapper(node.parent) ? wrapped(node.parent) : node;

/** Whether a node is only a type. A base class is written as one, but is a value. */
export const isType = (node: TypeScript.Node): boolean =>
  ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node);

/** The variable declaration or parameter whose pattern holds a declaration, or else the declaration itself. */
export const rootOf = (declaration: TypeScript.Node): TypeScript.Node =>
  ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;

export const isLoop = (node: TypeScript.Node): node is TypeScript.IterationStatement =>
  ts.isIterationStatement(node, false);

/** Whether `test` holds for the node or for one inside it, not counting the bodies of functions. */
export function contains(node: TypeScript.Node, test: (node: TypeScript.Node) => boolean): boolean {
  return test(node) || (!ts.isFunctionLike(node) && !!ts.forEachChild(node, (child) => contains(child, test)));
}

/** All that `contains` could find. */
export function findAll<Found extends TypeScript.Node>(
  root: TypeScript.Node,
  test: (node: TypeScript.Node) => node is Found,
): Found[] {
  const found: Found[] = [];
  contains(root, (node) => (test(node) && found.push(node), false));
  return found;
}

/** The function, static block, namespace or file whose own code a node is part of. */
export const ownerOf = (node: TypeScript.Node): TypeScript.Node => ts.findAncestor(node.parent, holdsVars)!;

export const holdsVars = (node: TypeScript.Node): boolean =>
  ts.isFunctionLike(node) || ts.isSourceFile(node) || ts.isModuleBlock(node) || ts.isClassStaticBlockDeclaration(node);

export function hasModifier(node: TypeScript.Node, kind: TypeScript.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && !!ts.getModifiers(node)?.some((modifier) => modifier.kind === kind);
}

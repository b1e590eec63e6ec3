import type TypeScript from 'typescript';
import { requireCached } from './code-cache.js';

const loaded = requireCached('typescript');
export const ts = loaded.exports as typeof TypeScript;
export const keepBytecode = loaded.keep;
export type { TypeScript as Ts };

/** The expression inside parentheses and type-only wrappers. */
export function unwrap(node: TypeScript.Node): TypeScript.Node {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

/** The expression together with the parentheses and type-only wrappers around it. */
export const wrapped = (node: TypeScript.Node): TypeScript.Node =>
  isWrapper(node.parent) ? wrapped(node.parent) : node;

export function isWrapper(node: TypeScript.Node): node is TypeScript.ParenthesizedExpression {
  const isTyping =
    ts.isAsExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isTypeAssertionExpression(node);
  return isTyping || ts.isParenthesizedExpression(node);
}

export const operatorOf = (node: TypeScript.BinaryExpression): string => ts.tokenToString(node.operatorToken.kind)!;

export function isAssignment(node: TypeScript.Node): node is TypeScript.BinaryExpression & { readonly assigns: true } {
  if (!ts.isBinaryExpression(node)) return false;
  const { kind } = node.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

export function isIncrement(node: TypeScript.Node): boolean {
  if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return false;
  return node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken;
}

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

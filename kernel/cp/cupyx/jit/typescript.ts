/** The TypeScript package, and the tests of syntax that the translator of kernels shares with the cell compiler. */
import { createRequire } from 'node:module';
import type TypeScript from 'typescript';

/** Absent until `loadTypeScript`, as it takes a while. */
export let ts: typeof TypeScript;

/** The cell compiler offers its own copy, so that a kernel in a cell does not load a second. */
export function loadTypeScript(loaded?: typeof TypeScript): void {
  ts ??= loaded ?? (createRequire(import.meta.url)('typescript') as typeof TypeScript);
}

/** For the name of a cell or a file. */
export const scriptKindOf = (name: string): TypeScript.ScriptKind =>
  name.endsWith('.tsx') ? ts.ScriptKind.TSX : ts.ScriptKind.TS;

export function isWrapper(node: TypeScript.Node): node is TypeScript.ParenthesizedExpression {
  const isTyping = ts.isAssertionExpression(node) || ts.isNonNullExpression(node) || ts.isSatisfiesExpression(node);
  return isTyping || ts.isParenthesizedExpression(node);
}

/** The expression inside parentheses and type-only wrappers. */
export function unwrap(node: TypeScript.Expression): TypeScript.Expression;
export function unwrap(node: TypeScript.Node): TypeScript.Node;
export function unwrap(node: TypeScript.Node): TypeScript.Node {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

export const operatorOf = (node: TypeScript.BinaryExpression): string => ts.tokenToString(node.operatorToken.kind)!;

export function isAssignment(node: TypeScript.Node): node is TypeScript.BinaryExpression & { readonly assigns: true } {
  if (!ts.isBinaryExpression(node)) return false;
  const { kind } = node.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

export function isIncrement(
  node: TypeScript.Node,
): node is (TypeScript.PrefixUnaryExpression | TypeScript.PostfixUnaryExpression) & { readonly counts: true } {
  if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return false;
  return node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken;
}

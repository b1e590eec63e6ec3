/** Vitest finds `vi.mock` and `vi.hoisted` by their syntax and moves them above the imports, so they must stay as written. */
import { UNKNOWN } from '../../cp/ir/kinds.js';
import { identifiersOf } from './bindings.js';
import { type Code, code } from './code.js';
import type { Rewriter, Rule } from './rewriter.js';
import { type Ts, ts, unwrap } from './typescript.js';

function isMockCall(node: Ts.Node | undefined): boolean {
  const inner = node && unwrap(node);
  if (inner && ts.isAwaitExpression(inner)) return isMockCall(inner.expression);
  if (!inner || !ts.isCallExpression(inner) || !ts.isPropertyAccessExpression(inner.expression)) return false;
  const { expression: owner, name } = inner.expression;
  return (
    ts.isIdentifier(owner) && /^vi(test)?\.(mock|unmock|doMock|doUnmock|hoisted)$/.test(`${owner.text}.${name.text}`)
  );
}

/** Only the functions in it are compiled. */
const asWritten = (rewriter: Rewriter, node: Ts.Node): Code =>
  rewriter.copy(node, (child) => (ts.isFunctionLike(child) ? undefined : asWritten(rewriter, child)));

export const mockCalls: Rule = (rewriter, node) => {
  if (ts.isExpressionStatement(node)) return isMockCall(node.expression) ? asWritten(rewriter, node) : undefined;
  if (!ts.isVariableStatement(node) || !ts.isSourceFile(node.parent)) return undefined;
  const [first, ...others] = node.declarationList.declarations;
  if (others.length > 0 || !isMockCall(first.initializer)) return undefined;
  const kinds = identifiersOf(first.name).map((name) => code`(${rewriter.kinds.setVariable(name, String(UNKNOWN))});`);
  return [asWritten(rewriter, node), ';', kinds];
};

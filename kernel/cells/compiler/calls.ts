/** Calls that may be the library's: these can take pending arguments, and return one. */
import { type Code, code } from './code.js';
import { ARRAY_OPERATORS } from './facts.js';
import { call } from './kinds/tracker.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { type Ts, contains, isAssignment, isIncrement, operatorOf, ts, unwrap } from './typescript.js';

/** The library's classes are functions that also work with `new`. */
type Call = (Ts.CallExpression | Ts.NewExpression) & { readonly arguments: readonly Ts.Expression[] };

const isCall = (node: Ts.Node): node is Call =>
  ts.isCallExpression(node) || (ts.isNewExpression(node) && !!node.arguments?.length);

function declaresOwnFunction(declaration: Ts.Node): boolean {
  const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : declaration;
  return !!value && (ts.isFunctionLike(unwrap(value)) || ts.isClassLike(unwrap(value)));
}

function mayBeLibraryCall(rewriter: Rewriter, node: Ts.Node): boolean {
  if (!isCall(node) || ts.isOptionalChain(node) || node.arguments.some(ts.isSpreadElement)) return false;
  const { facts, library } = rewriter;
  const callee = node.expression;
  if (ts.isPropertyAccessExpression(callee)) {
    const isForeign =
      callee.expression.kind === ts.SyntaxKind.SuperKeyword ||
      ['Math', 'console'].some((name) => facts.isBuiltin(callee.expression, name));
    return library.functions.has(callee.name.text) && !isForeign;
  }
  if (!ts.isIdentifier(callee)) return false;
  const declaration = facts.bindings.resolve(callee)?.declaration;
  return library.functions.has(callee.text) && !(declaration && declaresOwnFunction(declaration));
}

/** Whether an expression can leave its value pending. */
export function canDefer(rewriter: Rewriter, wrapped: Ts.Node): boolean {
  const node = unwrap(wrapped);
  if (rewriter.facts.isPrimitive(node)) return false;
  return ts.isBinaryExpression(node)
    ? ARRAY_OPERATORS.includes(operatorOf(node))
    : ts.isPrefixUnaryExpression(node) || mayBeLibraryCall(rewriter, node);
}

/** Whether an expression may write anything, or suspend. What precedes it is then computed first. */
export function disturbs(rewriter: Rewriter, root: Ts.Node): boolean {
  return contains(root, (node) => {
    if (ts.isCallExpression(node))
      return !mayBeLibraryCall(rewriter, node) && rewriter.facts.memberOf(node.expression, 'Math') === undefined;
    const runsCode =
      ts.isNewExpression(node) ||
      ts.isTaggedTemplateExpression(node) ||
      ts.isSpreadElement(node) ||
      ts.isClassExpression(node);
    return (
      runsCode || ts.isAwaitExpression(node) || ts.isYieldExpression(node) || isAssignment(node) || isIncrement(node)
    );
  });
}

/** Whether an expression may run a getter, a proxy's trap or a conversion, which can write through a typed array. */
export function mayCallBack({ facts }: Rewriter, root: Ts.Node): boolean {
  return contains(root, (node) => {
    if (ts.isPropertyAccessExpression(node)) {
      const isCallee = ts.isCallExpression(node.parent) && node.parent.expression === node;
      return isCallee === (facts.memberOf(node, 'Math') !== undefined);
    }
    if (ts.isElementAccessExpression(node)) return !/['"`][^'"`]*:/.test(node.argumentExpression.getText());
    if (ts.isTemplateExpression(node)) return !node.templateSpans.every((part) => facts.isPrimitive(part.expression));
    return ts.isBinaryExpression(node) && ['in', 'instanceof', '>>>'].includes(operatorOf(node));
  });
}

export const libraryCalls: Rule = (rewriter, node, mayDefer) => {
  if (!isCall(node) || !mayBeLibraryCall(rewriter, node)) return undefined;
  const callee = node.expression;
  const member = ts.isPropertyAccessExpression(callee) ? callee : undefined;
  const at = (member?.name ?? callee).getStart();
  const lastDisturbing = node.arguments.findLastIndex((argument) => disturbs(rewriter, argument));
  const defers = node.arguments.map((argument, i) => i >= lastDisturbing && canDefer(rewriter, argument));
  const ownerDefers =
    !!member &&
    rewriter.library.fusingMethods.has(member.name.text) &&
    lastDisturbing < 0 &&
    canDefer(rewriter, member.expression);
  if (!mayDefer && !rewriter.isHolding && !ownerDefers && !defers.includes(true)) return undefined;

  const ownerNode = member?.expression ?? callee;
  const emitted = rewriter.emit(ownerNode, ownerDefers);
  const name = member ? JSON.stringify(member.name.text) : 'undefined';
  const select: Code = member ? ['.', rewriter.emit(member.name)] : '';
  // A call with arguments has been charged for announcing them.
  const awake = (place: string): Code => (node.arguments.length > 0 ? 'true' : code`(${call('spend', place)}, true)`);
  const isAwake = rewriter.kinds.places.budgeted(rewriter.kinds.places.ofCall(node), awake, 'false');
  if (node.arguments.length === 0) {
    return code`${runtimeCall('announceBare', at, emitted, name, isAwake, String(mayDefer))}${select}()`;
  }

  // The check comes before any argument, so a variable can be read again for it.
  const [first, owner, isTemporary] = rewriter.named(ownerNode, emitted, true);
  const isOurs = rewriter.temporary();
  const args = node.arguments.map((argument, i): Code => {
    const isHolding = ownerDefers || defers.slice(0, i).includes(true);
    let value = rewriter.emitAfter(isHolding, argument, defers[i]);
    if (isHolding && mayCallBack(rewriter, argument)) value = code`(${runtimeCall('settleShown', at)}, ${value})`;
    const isLast = i === node.arguments.length - 1;
    if (defers[i] || (isLast && mayDefer)) value = runtimeCall('pass', at, isOurs, value, String(isLast && mayDefer));
    if (i === 0)
      value = code`(0, ${isOurs} = ${runtimeCall('isLibrary', at, owner, name, isAwake)}, ${isTemporary ? [owner, ' = 0, '] : ''}${value})`;
    return isLast ? value : [value, ', '];
  });
  return code`${ts.isNewExpression(node) ? 'new ' : ''}${first}${select}(${args})`;
};

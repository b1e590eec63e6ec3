/** Conditions, waits and function bodies. */
import { type Code, code, span } from './code.js';
import { MENTION_OF_RUNTIME, RUNTIME } from './contract.js';
import { openingMark } from './marks.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { type Ts, operatorOf, rootOf, ts } from './typescript.js';
import { prologueOf } from './kinds/parameters.js';
import { twinOf } from './kinds/recursion.js';

/** Passes a value through the runtime, unless it cannot be an array. */
export function through(rewriter: Rewriter, helper: 'test' | 'value', node: Ts.Node): Code {
  const emitted = rewriter.emit(node);
  if (rewriter.facts.isPrimitive(node)) return emitted;
  return rewriter.withTemporaries(() => {
    const kept = rewriter.temporary();
    const call = runtimeCall(helper, node.getStart(), kept, `${kept} = 0`);
    return code`(0, ${kept} = (0, ${emitted}), typeof ${kept} !== "object" ? ${kept} : ${call})`;
  });
}

function conditionOf(node: Ts.Node): Ts.Node | undefined {
  if (ts.isIfStatement(node)) return node.expression;
  if (ts.isConditionalExpression(node)) return node.condition;
  return ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken
    ? node.operand
    : undefined;
}

export const conditions: Rule = (rewriter, node) => {
  const condition = conditionOf(node);
  return (
    condition && rewriter.copy(node, (child) => (child === condition ? through(rewriter, 'test', child) : undefined))
  );
};

export const shortCircuits: Rule = (rewriter, node) => {
  if (!ts.isBinaryExpression(node) || !['&&', '||'].includes(operatorOf(node)) || rewriter.facts.isPrimitive(node.left))
    return undefined;
  const [left, right] = [rewriter.emit(node.left), rewriter.emit(node.right)];
  const kept = rewriter.temporary();
  const test = code`(typeof ${kept} !== "object" ? ${kept} : ${runtimeCall('test', node.getStart(), kept)})`;
  return code`(0, ${kept} = (0, ${left}), ${operatorOf(node) === '&&' ? '' : '!'}${test} ? (${kept} = 0, ${right}) : ${kept})`;
};

/** The places other than conditions where JavaScript looks at a value without converting it. */
export const inspections: Rule = (rewriter, node) => {
  if (ts.isSwitchStatement(node) || ts.isCaseClause(node)) {
    return rewriter.copy(node, (child) => (child === node.expression ? through(rewriter, 'value', child) : undefined));
  }
  if (!ts.isCallExpression(node) || node.arguments.length !== 1 || ts.isSpreadElement(node.arguments[0]))
    return undefined;
  const isTest = rewriter.facts.isBuiltin(node.expression, 'Boolean');
  if (!isTest && !rewriter.facts.memberOf(node.expression, 'Number')?.startsWith('is')) return undefined;
  return rewriter.copy(node, (child) =>
    child === node.arguments[0] ? through(rewriter, isTest ? 'test' : 'value', child) : undefined,
  );
};

const isFinally = (node: Ts.Node): boolean =>
  !!node.parent && ts.isTryStatement(node.parent) && node.parent.finallyBlock === node;

/** Code of a stopped cell ends when it wakes, apart from its clean-up. */
export const waits: Rule = (rewriter, node) => {
  if (!ts.isAwaitExpression(node) || ts.findAncestor(node, isFinally)) return undefined;
  return runtimeCall('resumed', node.getStart(), rewriter.copy(node));
};

export const catches: Rule = (rewriter, node) => {
  if (!ts.isCatchClause(node)) return undefined;
  return rewriter.copy(node, (child) =>
    child === node.block ? code`{ ${RUNTIME}.caught(); ${rewriter.emit(child)} }` : undefined,
  );
};

/** A rewritten statement may start with a parenthesis, which would continue a line that has no semicolon. */
export const statementStarts: Rule = (rewriter, node) =>
  ts.isExpressionStatement(node) && !ts.isStringLiteral(node.expression) && !node.getText().startsWith('super')
    ? ['0, ', rewriter.copy(node)]
    : undefined;

export function functionBody(rewriter: Rewriter, body: Ts.Node): Code {
  let prologue: Code[] = [];
  const [temporaries, emitted] = rewriter.inFrame(() => {
    const twin = twinOf(rewriter.kinds, body, () => functionBody(rewriter, body));
    prologue = [...twin, ...prologueOf(rewriter.kinds, body.parent)];
    return rewriter.emit(body);
  });
  const mark = openingMark(rewriter, body);
  const hasStatements = temporaries !== '' || prologue.length > 0 || rewriter.kinds.isBlind;
  if (!mark && !hasStatements) return emitted;
  const opening = [mark ? `${mark};` : '', temporaries && `${temporaries} ${MENTION_OF_RUNTIME};`, prologue];
  if (!ts.isBlock(body))
    return hasStatements ? code`{ ${opening} return (${emitted}); }` : code`(${mark!}, ${emitted})`;
  if (body.statements.length === 0) return code`{ ${opening} }`;
  // A constructor's call of super must stay at the top of its body, so the block is opened, not wrapped.
  return [
    span(body.getStart()),
    '{ ',
    opening,
    (emitted as Code[]).with(0, span(body.getStart() + 1, body.statements[0].getStart())),
  ];
}

/** Each function has its own temporaries. So has each initialiser that runs outside any function's body. */
export const frames: Rule = (rewriter, node) => {
  if (ts.isFunctionLike(node) || ts.isClassStaticBlockDeclaration(node)) {
    return rewriter.copy(node, (child) =>
      child === (node as Ts.FunctionLikeDeclaration).body ? functionBody(rewriter, child) : undefined,
    );
  }
  if (!ts.isParameter(rootOf(node)) && !ts.isPropertyDeclaration(node)) return undefined;
  return rewriter.copy(node, (child) => {
    if (child !== (node as Ts.HasExpressionInitializer).initializer) return undefined;
    const [temporaries, emitted] = rewriter.inFrame(() => rewriter.emit(child));
    return temporaries ? code`(() => { ${temporaries} return (${emitted}); })()` : emitted;
  });
};

/**
 * Loops look for a request to stop, and are shaped for V8. It compiles a long loop while that runs, and then knows
 * nothing of the variables that enter it. A branch that has never been taken, as every guard has, keeps it from
 * learning: it would box each float and repeat each guard. So an innermost loop is told which variables are numbers.
 */
import { type Binding, isReference } from './bindings.js';
import { type Code, code, span } from './code.js';
import { MENTION_OF_RUNTIME, RUNTIME, STOP_FLAG } from './contract.js';
import { through } from './control.js';
import { withLoans } from './loans.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { withSite } from './sites.js';
import { type Ts, contains, findAll, isLoop, ownerOf, ts, wrapped } from './typescript.js';
import { existsAt, isConstant } from './usage.js';

type Loop = Ts.IterationStatement;

/** A loop on its own runs in stretches of this many turns, since what it is told takes effect only as it starts. */
const STRETCH = 256;

const isCounted = (loop: Loop): boolean => ts.isForStatement(loop) && !!loop.condition && !!loop.incrementor;
const awaits = (node: Ts.Node): boolean => ts.isAwaitExpression(node) || node.kind === ts.SyntaxKind.AwaitKeyword;
const captures = (node: Ts.Node): boolean => ts.isFunctionLike(node) || ts.isClassLike(node);
const isInnermost = (loop: Loop): boolean => !contains(loop.statement, isLoop);

function isNested(loop: Loop): boolean {
  const around = ts.findAncestor(loop.parent, (node) => isLoop(node) || ts.isFunctionLike(node));
  return !!around && isLoop(around);
}

const conditionOf = (loop: Loop): Ts.Expression | undefined =>
  ts.isForStatement(loop)
    ? loop.condition
    : ts.isWhileStatement(loop) || ts.isDoStatement(loop)
      ? loop.expression
      : undefined;

const stopCheck = (loop: Loop): Code =>
  code`if (${MENTION_OF_RUNTIME}, ${STOP_FLAG}[0] !== 0) ${runtimeCall('stop', loop.getStart())};`;

/** An innermost counted loop within another goes unchecked: a check there costs half as much again. */
function checkedBody(rewriter: Rewriter, loop: Loop): Code {
  const body = rewriter.emit(loop.statement);
  const waits = contains(loop, awaits);
  if (isCounted(loop) && isNested(loop) && !waits && isInnermost(loop)) return body;
  return code`{ ${stopCheck(loop)}${waits ? [runtimeCall('resumed', loop.getStart()), ';'] : ''} ${body} }`;
}

function asWritten(rewriter: Rewriter, loop: Loop): Code {
  return rewriter.copy(loop, (child) => {
    if (child === conditionOf(loop)) return through(rewriter, 'test', child);
    return child === loop.statement ? checkedBody(rewriter, loop) : undefined;
  });
}

/** The function's own variables that the loop applies operators to, and that certainly exist at offset `before`. */
function operandsOf({ facts }: Rewriter, loop: Loop, before: number): Map<string, Binding> {
  const operands = new Map<string, Binding>();
  for (const name of findAll(loop, ts.isIdentifier)) {
    const binding = isReference(name) && ts.isBinaryExpression(wrapped(name).parent) && facts.bindings.resolve(name);
    if (!binding || facts.isGlobal(name)) continue;
    if (!existsAt(binding, loop, before)) continue;
    if (!isConstant(binding) || !facts.isPrimitive(name)) operands.set(name.text, binding);
  }
  return operands;
}

/** The same value. While the call has never been made, V8 takes it for a number. */
const asNumber = (name: string): string => `typeof ${name} === "number" ? +${name} : ${RUNTIME}.same(${name})`;

/** Runs `inner` with the operands known as numbers. A constant is hidden behind a copy. */
function withNumbers(rewriter: Rewriter, operands: Map<string, Binding>, inner: Code): Code {
  const [copies, hiding, renewed] = [[], [], []] as string[][];
  for (const { loan, local } of rewriter.loans.values()) renewed.push(`${local} = +${loan}.value`);
  for (const [name, binding] of operands) {
    const copy = `${RUNTIME}Copy_${name}`;
    if (!isConstant(binding)) renewed.push(`${name} = ${asNumber(name)}`);
    else {
      copies.push(`${copy} = ${name}`);
      hiding.push(`${name} = ${asNumber(copy)}`);
    }
  }
  const block = renewed.length > 0 ? code`{ ${renewed.join(', ')}; ${inner} }` : inner;
  return copies.length > 0 ? code`{ const ${copies.join(', ')}; { const ${hiding.join(', ')}; ${block} } }` : block;
}

/** Whether one turn may take long. An array's operators look for a request to stop by themselves. */
function mayBeSlow({ facts }: Rewriter, loop: Loop): boolean {
  return contains(loop, (node) =>
    ts.isCallExpression(node)
      ? facts.memberOf(node.expression, 'Math') === undefined
      : ts.isNewExpression(node) ||
        ts.isTaggedTemplateExpression(node) ||
        ts.isSpreadElement(node) ||
        ts.isSpreadAssignment(node),
  );
}

function inStretches(rewriter: Rewriter, loop: Ts.ForStatement | Ts.WhileStatement, labels: Code): Code {
  const { initializer, incrementor } = ts.isForStatement(loop) ? loop : ({} as Partial<Ts.ForStatement>);
  const [condition, at] = [conditionOf(loop), span(loop.getStart())];
  const [again, turns] = [`${RUNTIME}Stretch`, `${RUNTIME}Turns`];
  const start = initializer ? [ts.isVariableDeclarationList(initializer) ? '' : '0, ', rewriter.emit(initializer)] : '';
  const isSlow = mayBeSlow(rewriter, loop);
  const stretch = code`${labels}${at}for (let ${turns} = ${STRETCH + 1}; ; ${incrementor ? rewriter.emit(incrementor) : ''}) {
    ${at}if ((${turns} = (${turns} - 1) | 0) === 0) continue ${again};
    ${condition ? code`if (!(${through(rewriter, 'test', condition)})) break;` : ''}
    ${isSlow ? stopCheck(loop) : ''} ${rewriter.emit(loop.statement)}
  }`;
  const told = withNumbers(rewriter, operandsOf(rewriter, loop, initializer?.end ?? loop.getStart()), stretch);
  return code`{ ${start}; ${at}${again}: for (;;) { ${isSlow ? '' : stopCheck(loop)} ${told} break; } }`;
}

function innermost(rewriter: Rewriter, loop: Loop, labels: Code): Code {
  // A function that is made in a loop keeps the variables of its own turn, which stretches would share.
  if ((ts.isForStatement(loop) || ts.isWhileStatement(loop)) && !isNested(loop) && !contains(loop, captures))
    return inStretches(rewriter, loop, labels);
  return withNumbers(rewriter, operandsOf(rewriter, loop, loop.getStart()), [labels, asWritten(rewriter, loop)]);
}

/** Takes a loop together with its labels, as nothing may come between them. */
export const loops: Rule = (rewriter, node) => {
  let loop = node;
  while (ts.isLabeledStatement(loop)) loop = loop.statement;
  if (!isLoop(loop)) return undefined;
  const labels = span(node.getStart(), loop.getStart());
  if (contains(loop, (inner) => awaits(inner) || ts.isYieldExpression(inner)))
    return [labels, asWritten(rewriter, loop)];
  const shaped = (): Code =>
    isInnermost(loop)
      ? rewriter.kinds.views.around(loop, () => innermost(rewriter, loop, labels))
      : [labels, asWritten(rewriter, loop)];
  const emit = (): Code => withSite(rewriter, loop, shaped);
  return rewriter.loans.size > 0 || !ts.isSourceFile(ownerOf(loop)) ? emit() : withLoans(rewriter, loop, emit);
};

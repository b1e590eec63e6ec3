/** Translates statements to lines of C. */
import { dtypes, isInteger } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { range } from '../intrinsics.js';
import { asArray, lengthOf, localList, readItem, wholeCode } from './arrays.js';
import { type Flow, type Scope, UNDECLARED, eitherFlow } from './context.js';
import { condition, evaluate, perform } from './expressions.js';
import { COUNT, codeAs, codeIn, constantOf, numberValue } from './numbers.js';
import { type Ts, refuse, refuseSyntax, ts, unwrap } from './syntax.js';
import { type Value, asConstant, asNumber } from './values.js';
import { declare, namesIn } from './variables.js';

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

const asStatements = (steps: readonly string[]): string[] => steps.map((step) => `${step};`);

function isConstantList(list: Ts.VariableDeclarationList): boolean {
  const kind = list.flags & ts.NodeFlags.BlockScoped;
  if (kind !== ts.NodeFlags.Let && kind !== ts.NodeFlags.Const)
    refuse(list, 'unsupported syntax: a kernel declares its variables with let or const');
  return kind === ts.NodeFlags.Const;
}

function variables(scope: Scope, list: Ts.VariableDeclarationList): string[] {
  const steps: string[] = [];
  const isConstant = isConstantList(list);
  for (const { name, initializer } of list.declarations)
    declare(scope, name, initializer && evaluate(scope, initializer), isConstant, steps);
  return steps;
}

/** Opens a block's scope, in which its functions can be called from the start. */
function enter(outer: Scope, statements: readonly Ts.Statement[]): Scope {
  const scope = outer.inner();
  for (const node of statements) {
    if (ts.isFunctionDeclaration(node) && node.body) scope.names.set(node.name!.text, { kind: 'closure', node, scope });
    const declarations = ts.isVariableStatement(node) ? node.declarationList.declarations : [];
    for (const name of declarations.flatMap((each) => namesIn(each.name))) scope.names.set(name, UNDECLARED);
  }
  return scope;
}

function sequence(scope: Scope, statements: readonly Ts.Statement[]): string[] {
  return statements.flatMap((node) => (scope.frame.flow ? statement(scope, node) : []));
}

function branch(scope: Scope, node: Ts.IfStatement): string[] {
  const { frame } = scope;
  const test = condition(scope, node.expression);
  const otherwise = (): string[] => (node.elseStatement ? statement(scope, node.elseStatement) : []);
  // The branch that a constant rules out may not suit these arguments at all.
  if (test.constant !== undefined) return test.constant ? statement(scope, node.thenStatement) : otherwise();
  const before = frame.flow;
  const first = statement(scope, node.thenStatement);
  const afterFirst = frame.flow;
  frame.flow = before;
  const second = otherwise();
  frame.flow = eitherFlow(afterFirst, frame.flow);
  return [`if (${test.code}) {`, ...indent(first), ...(second.length > 0 ? ['} else {', ...indent(second)] : []), '}'];
}

/** Translates a loop's body, and leaves the flow at the end of a round. Returns the flows that break out, too. */
function round(scope: Scope, body: Ts.Statement): [lines: string[], breaks: Flow[]] {
  const { frame } = scope;
  const exit = { breaks: [], continues: [] };
  frame.exits.push(exit);
  const lines = indent(statement(scope, body));
  frame.exits.pop();
  frame.flow = eitherFlow(frame.flow, ...exit.continues);
  return [lines, exit.breaks];
}

/** `for (let s = 16; s > 0; s /= 2)` ends in C, and in JavaScript goes on through a thousand fractions. */
function refuseEndlessHalving(test: Ts.Expression, step: Ts.Expression): void {
  const [, name] = /^([\w$]+)(?:\/=|=\1\/)\d+$/.exec(step.getText().replace(/\s/g, '')) ?? [];
  if (name && [name, `${name}>0`, `0<${name}`, `${name}!=0`, `${name}!==0`].includes(test.getText().replace(/\s/g, '')))
    refuse(
      step,
      `'/' keeps the fraction, so ${name} would go on to 0.5, 0.25 and so on; use ${name} >>= 1 or Math.floor`,
    );
}

function loop(outer: Scope, node: Ts.ForStatement | Ts.WhileStatement): string[] {
  const scope = outer.inner();
  const { frame } = scope;
  const {
    initializer,
    condition: written,
    incrementor,
  } = ts.isForStatement(node) ? node : { initializer: undefined, condition: node.expression, incrementor: undefined };
  if (written && incrementor) refuseEndlessHalving(written, incrementor);
  const start = !initializer
    ? []
    : ts.isVariableDeclarationList(initializer)
      ? variables(scope, initializer)
      : [perform(scope, initializer)];
  const test = written ? condition(scope, written) : constantOf(true);
  const skipped = test.constant === true ? null : frame.flow;
  const [body, breaks] = round(scope, node.statement);
  const step = incrementor ? perform(scope, incrementor) : '';
  frame.flow = eitherFlow(skipped, ...breaks);
  return [
    ts.isForStatement(node) ? `for (${start.join(', ')}; ${test.code}; ${step}) {` : `while (${test.code}) {`,
    ...body,
    '}',
  ];
}

function doLoop(scope: Scope, node: Ts.DoStatement): string[] {
  const [body, breaks] = round(scope, node.statement);
  const test = condition(scope, node.expression);
  scope.frame.flow = eitherFlow(test.constant === true ? null : scope.frame.flow, ...breaks);
  return ['do {', ...body, `} while (${test.code});`];
}

/** The head of a C loop over `jit.range(…)` or over an array, and the item of each round. */
function walk(scope: Scope, written: Ts.Expression, steps: string[]): [head: string, item: Value] {
  const { frame, unit } = scope;
  const node = unwrap(written);
  const at = numberValue(COUNT, frame.temporary('int64'));
  const callee = ts.isCallExpression(node) ? evaluate(scope, node.expression) : undefined;
  if (ts.isCallExpression(node) && callee?.kind === 'static' && callee.value === range) {
    if (node.arguments.length < 1 || node.arguments.length > 3)
      refuse(node, 'range takes (stop) or (start, stop, step)');
    const bounds = node.arguments.map(
      (bound) => frame.hold(numberValue(COUNT, wholeCode(unit, bound, evaluate(scope, bound))), steps).code,
    );
    const [start, stop, step = '1LL'] = bounds.length === 1 ? ['0LL', ...bounds] : bounds;
    const test = `js::in_range(${at.code}, ${stop}, ${step}, ${unit.check(node, ValueError)})`;
    return [`for (${at.code} = ${start}; ${test}; ${at.code} += ${step}) {`, at];
  }
  const value = evaluate(scope, node);
  const array =
    value.kind === 'tuple'
      ? localList(frame, node, `${frame.key}/${node.pos}[]`, value.items, steps)
      : frame.hold(asArray(unit, node, value), steps);
  return [
    `for (${at.code} = 0; ${at.code} < ${lengthOf(array).code}; ${at.code}++) {`,
    readItem(unit, node, array, [at]),
  ];
}

function forOf(outer: Scope, node: Ts.ForOfStatement): string[] {
  const { initializer } = node;
  if (node.awaitModifier || !ts.isVariableDeclarationList(initializer))
    refuse(node, 'unsupported syntax: in a kernel, write for (const item of array)');
  const scope = outer.inner();
  const [setUp, binding]: string[][] = [[], []];
  const [head, item] = walk(scope, node.expression, setUp);
  const skipped = scope.frame.flow;
  declare(scope, initializer.declarations[0].name, item, isConstantList(initializer), binding);
  const [body] = round(scope, node.statement);
  scope.frame.flow = skipped;
  return [...asStatements(setUp), head, ...indent(asStatements(binding)), ...body, '}'];
}

function switchOn(outer: Scope, node: Ts.SwitchStatement): string[] {
  const { clauses } = node.caseBlock;
  const scope = enter(
    outer,
    clauses.flatMap((clause) => [...clause.statements]),
  );
  const { frame } = scope;
  const subject = asNumber(node.expression, evaluate(outer, node.expression));
  if (!isInteger(subject.type.dtype))
    refuse(node.expression, 'a switch in a kernel needs an integer; convert it with | 0, or use if');
  const entry = frame.flow;
  const exit = { breaks: clauses.some(ts.isDefaultClause) ? [] : [entry] };
  const seen = new Set<string>();
  frame.exits.push(exit);
  const lines = clauses.flatMap((clause) => {
    const label = ts.isDefaultClause(clause)
      ? 'default'
      : `case ${asConstant(clause.expression, evaluate(scope, clause.expression), 'a case')}`;
    if (seen.has(label)) refuse(clause, `${label} is there twice; remove one`);
    seen.add(label);
    frame.flow = eitherFlow(entry, frame.flow);
    return [`${label}:;`, ...indent(sequence(scope, clause.statements))];
  });
  frame.exits.pop();
  frame.flow = eitherFlow(frame.flow, ...exit.breaks);
  return [`switch (${codeAs(subject, dtypes.int64)}) {`, ...indent(lines), '}'];
}

function jump({ frame }: Scope, node: Ts.BreakOrContinueStatement): string[] {
  const isBreak = ts.isBreakStatement(node);
  const exit = frame.exits.findLast(({ continues }) => isBreak || continues)!;
  (isBreak ? exit.breaks : exit.continues!).push(frame.flow);
  frame.flow = null;
  return [isBreak ? 'break;' : 'continue;'];
}

/** A `return`, or with `isImplicit` the body of an arrow function, whose value a kernel drops. */
export function leave(scope: Scope, node: Ts.Node, result: Ts.Expression | undefined, isImplicit = false): string[] {
  const { frame, unit } = scope;
  const value = result && (frame.isKernel && isImplicit ? undefined : evaluate(scope, result));
  const lastStep = value?.kind === 'void' ? value.code : result && !value ? perform(scope, result) : undefined;
  frame.flow = null;
  if (!value || value.kind === 'void') {
    frame.bareReturn ??= node;
    return [...(lastStep ? [`${lastStep};`] : []), 'return;'];
  }
  if (frame.isKernel) refuse(node, 'a kernel returns nothing; write the value to an array, or use cp.vectorize');
  if (value.kind === 'tuple')
    refuse(node, 'a function in a kernel returns one number; write further results to an array');
  const number = asNumber(result!, value);
  return [`return ${codeIn(number, unit.widen(frame.key, number.type))};`];
}

export function statement(scope: Scope, node: Ts.Statement): string[] {
  if (ts.isBlock(node)) return sequence(enter(scope, node.statements), node.statements);
  if (ts.isVariableStatement(node)) return asStatements(variables(scope, node.declarationList));
  if (ts.isExpressionStatement(node)) return [`${perform(scope, node.expression)};`];
  if (ts.isIfStatement(node)) return branch(scope, node);
  if (ts.isForStatement(node) || ts.isWhileStatement(node)) return loop(scope, node);
  if (ts.isDoStatement(node)) return doLoop(scope, node);
  if (ts.isForOfStatement(node)) return forOf(scope, node);
  if (ts.isSwitchStatement(node)) return switchOn(scope, node);
  if (ts.isBreakOrContinueStatement(node)) return jump(scope, node);
  if (ts.isReturnStatement(node)) return leave(scope, node, node.expression);
  const leavesNoCode =
    ts.isFunctionDeclaration(node) ||
    ts.isEmptyStatement(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isInterfaceDeclaration(node);
  return leavesNoCode ? [] : refuseSyntax(node);
}

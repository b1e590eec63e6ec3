/**
 * The place at the start of a loop's body from which the specialiser can take the loop over. It hands over the
 * variables in a list, and takes them back.
 */
import { accessorName } from '../../cp/cupyx/jit/sources.js';
import type { Binding, Bindings } from './bindings.js';
import { type Code, code, joined, span } from './code.js';
import { DONE, JUMP, KINDS, RETURN, RUNTIME, siteName } from './contract.js';
import { isAwake } from './kinds/places.js';
import { markLoop } from './marks.js';
import { hasAccessor } from './recording.js';
import type { Rewriter } from './rewriter.js';
import { type Ts, contains, findAll, isAssignment, isIncrement, isLoop, ts, wrapped } from './typescript.js';
import { existsAt, isInInnerFunction, isTiedToItsPlace, isWithin, mentionsThis, usageIn } from './usage.js';

export interface OuterVariable {
  readonly binding: Binding;
  /** One of its uses in the loop. */
  readonly name: Ts.Identifier;
  readonly isAssigned: boolean;
  /** Whether other functions may see it change, so that the list holds its accessor and not its value. */
  readonly isShared: boolean;
}

export interface Outline {
  readonly variables: readonly OuterVariable[];
  /** The statements that leave the loop for another place than its end. */
  readonly jumps: readonly string[];
}

/** Places in the list. Each holds a value, and the next one its kind. A `for…of` gives what it walks, and how far it is. */
export const THIS = 0;
export const RESULT = 2;
export const ITEMS = 4;
export const POSITION = 6;
export const FIRST_VARIABLE = 8;

const COUNT = `${KINDS}.work.count`;

/** The first of a walk's jumps. */
const NEXT_TURN = 'continue ';

type Jump = Ts.BreakOrContinueStatement;

/** The loop, `switch` or labelled statement that a jump is aimed at. */
export function targetOf(jump: Jump): Ts.Node {
  const isTarget = (node: Ts.Node): boolean =>
    jump.label
      ? ts.isLabeledStatement(node) && node.label.text === jump.label.text
      : isLoop(node) || (ts.isSwitchStatement(node) && ts.isBreakStatement(jump));
  const labelled = ts.findAncestor(jump, isTarget) ?? jump.getSourceFile();
  let target = labelled;
  while (ts.isLabeledStatement(target)) target = target.statement;
  return isLoop(target) ? target : labelled;
}

export const textOfJump = (jump: Jump): string =>
  `${ts.isBreakStatement(jump) ? 'break' : 'continue'} ${jump.label?.text ?? ''}`;

/** These keep their iterator to themselves. Unless that walks an array or a list, they are taken over turn by turn. */
export const isWalk = (loop: Ts.Node): boolean => ts.isForOfStatement(loop) || ts.isForInStatement(loop);

/** The parts of a loop that run once the body has been entered. */
export function turnOf(loop: Ts.IterationStatement): { test?: Ts.Expression; step?: Ts.Expression } {
  if (ts.isForStatement(loop)) return { test: loop.condition, step: loop.incrementor };
  return ts.isWhileStatement(loop) || ts.isDoStatement(loop) ? { test: loop.expression } : {};
}

/** Whether a shared variable is only read, assigned or counted, so that calls can stand in for its uses. */
export function isSimplyUsed(writes: readonly Ts.Identifier[]): boolean {
  return writes.map(wrapped).every(({ parent }) => {
    const isInPattern = ts.isArrayLiteralExpression(parent.parent) || ts.isPropertyAssignment(parent.parent);
    return isIncrement(parent) || (isAssignment(parent) && !isInPattern);
  });
}

/** Undefined if the loop cannot be taken over. */
export function outlineOf(bindings: Bindings, isCell: boolean, loop: Ts.IterationStatement): Outline | undefined {
  const parts = [loop.statement, ...Object.values(turnOf(loop))].filter((part) => part !== undefined);
  if (isTiedToItsPlace(loop)) return undefined;
  const isInTurn = (node: Ts.Node): boolean => parts.some((part) => isWithin(node, part));
  const variables: OuterVariable[] = [];
  for (const [binding, { references, writes }] of usageIn(bindings, loop.getSourceFile())) {
    const name = references.find(isInTurn);
    if (!name || (isCell && binding.isTopLevel) || isInTurn(binding.declaration)) continue;
    const own = writes.filter(isInTurn);
    const isElsewhere = (use: Ts.Node): boolean => isInInnerFunction(use, binding);
    const isShared = writes.some(isElsewhere) || (own.length > 0 && references.some(isElsewhere));
    if (isShared && !(hasAccessor(binding) && isSimplyUsed(own))) return undefined;
    variables.push({ binding, name, isAssigned: own.length > 0, isShared });
  }
  const leaving = findAll(loop.statement, ts.isBreakOrContinueStatement).filter(
    (jump) => !isWithin(targetOf(jump), loop),
  );
  return { variables, jumps: [...new Set([...(isWalk(loop) ? [NEXT_TURN] : []), ...leaving.map(textOfJump)])] };
}

function mayTouchArrays({ facts }: Rewriter, loop: Ts.Node): boolean {
  return contains(loop, (node) =>
    ts.isCallExpression(node)
      ? facts.memberOf(node.expression, 'Math') === undefined
      : ts.isElementAccessExpression(node) || (ts.isBinaryExpression(node) && !facts.isPrimitive(node)),
  );
}

const isInitialised = ({ binding, isShared }: OuterVariable, loop: Ts.IterationStatement): boolean =>
  isShared || (!binding.isTopLevel && existsAt(binding, loop, loop.statement.getStart()));

/** Whether what the loop assigns can still be read once it has thrown. */
function outlivesError({ binding, isAssigned, isShared }: OuterVariable, loop: Ts.Node): boolean {
  const isSeen = ts.findAncestor(loop, (node) =>
    ts.isFunctionLike(node) ? 'quit' : ts.isTryStatement(node) || ts.isModuleBlock(node),
  );
  return isAssigned && !isShared && (binding.isTopLevel || !!isSeen);
}

export function withSite(rewriter: Rewriter, loop: Ts.IterationStatement, emit: () => Code): Code {
  const { facts, kinds } = rewriter;
  const outline = mayTouchArrays(rewriter, loop) && outlineOf(facts.bindings, facts.isCell, loop);
  if (!outline) return emit();
  const at = span(loop.getStart());
  const site = siteName(loop.getStart());
  const [list, outcome, items, turns, ahead, floor] = ['List', 'Outcome', 'Items', 'Turns', 'Ahead', 'Floor'].map(
    (name) => RUNTIME + name + loop.getStart(),
  );
  const given = outline.variables.map(({ name, isShared }): Code =>
    isShared ? `${accessorName(name.text)}, 0` : code`${name.text}, ${kinds.ofVariable(name)}`,
  );
  const taken = outline.variables.flatMap(({ name, isAssigned, isShared }, i) => {
    const slot = FIRST_VARIABLE + 2 * i;
    return isAssigned && !isShared
      ? [code`${name.text} = ${list}[${slot}], ${kinds.setVariable(name, `${list}[${slot + 1}]`)};`]
      : [];
  });
  const ends = [
    `if (${outcome} === ${DONE}) break;`,
    contains(loop, ts.isReturnStatement)
      ? code`if (${outcome} === ${RETURN}) return ${kinds.giveBack(loop, `${list}[${RESULT}]`, `${list}[${RESULT + 1}]`)};`
      : '',
    outline.jumps.map((jump, i) => `if (${outcome} === ${JUMP + i}) ${jump};`),
  ];
  let depth = 0;
  for (let node = loop.parent; node && !ts.isFunctionLike(node); node = node.parent) if (isLoop(node)) depth++;
  const place = `${kinds.places.of(loop)}Site`;
  const made = `${RUNTIME}.loopSite(${JSON.stringify(markLoop(loop))}, ${loop.getStart()}, ${depth}, "${place}")`;
  const walked = ts.isForOfStatement(loop) ? loop.expression : undefined;
  // Reading a variable beforehand keeps its name in JavaScript's own error.
  const early = walked && ts.isIdentifier(walked) ? rewriter.readAgain(walked) : undefined;
  const fixed = [mentionsThis(loop) ? 'this' : '0', '0, 0, 0', walked ? `${items}, 0, ${turns} - 1, 0` : '0, 0, 0, 0'];
  // V8 folds the test against the floor in a loop that it can see leaves the count alone.
  const entry = code`${at}let ${floor} = (${site} ??= ${made}).driver === void 0 ? ${COUNT} : ${RUNTIME}.same(-1)${walked ? code`, ${turns} = 0, ${ahead} = 0, ${items} = ${early ?? '0'}` : ''};`;
  const listing = code`${list} = [${joined([...fixed, ...given], ', ')}];`;
  const run = code`${outcome} = ${at}${site}.run(${list});`;
  const takeBack = taken.length > 0 ? code`if (${list}) { ${taken} }` : '';
  // A variable that is not yet initialised leaves no list, and the loop to general code.
  const check = code`${at}${walked ? `if (${turns}++ < ${ahead}) continue;` : ''}
    if (${isAwake(place)} && ${COUNT} > ${floor} && ${site}.isDue()) {
      let ${list}, ${outcome};
      ${!mentionsThis(loop) && outline.variables.every((each) => isInitialised(each, loop)) ? listing : code`try { ${listing} } catch {}`}
      ${outline.variables.some((each) => outlivesError(each, loop)) ? code`try { ${run} } finally { ${takeBack} }` : [run, takeBack]}
      ${ends}
      ${walked ? `if (${list} && (${ahead} = ${list}[${POSITION}]) >= ${turns}) continue;` : ''}
    }`;
  kinds.hookInside(loop.statement, (body) => code`{ ${check} ${body} }`);
  if (walked && !early) kinds.hookInside(walked, (value) => code`(${items} = (0, ${value}))`);
  return code`{ ${entry} ${emit()} }`;
}

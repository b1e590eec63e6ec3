/**
 * Declarations, assignments and `for…of`. A variable whose kind varies has a shadow: a second variable, declared
 * beside it, that holds the kind.
 */
import { FLOAT, INTEGER, UNKNOWN, ruleOfOperator } from '../../../cp/ir/kinds.js';
import { identifiersOf, isVar, writeTo } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { RUNTIME } from '../contract.js';
import { type Ts, hasModifier, isAssignment, operatorOf, ts, unwrap } from '../typescript.js';
import { isLogical } from './forms.js';
import { type Outcome, isFollowed, isPattern, outcomesOf, takeApart } from './patterns.js';
import { storeInPattern } from './stores.js';
import { type Advice, type Tracker, call, emptied, followedBy, thenDo } from './tracker.js';
import { isView, ofView } from './views.js';

/** The outcomes as expressions, for variables that are declared elsewhere. */
function effectsOf(kinds: Tracker, outcomes: readonly Outcome[]): Code[] {
  return outcomes.flatMap(({ target, kind }): Code[] => {
    if (!target) return [kind];
    if (!ts.isIdentifier(target)) return storeInPattern(kinds, target, kind);
    const shadow = kinds.shadowOf(target);
    return shadow &&
      (ts.isBindingElement(target.parent) || ts.isVariableDeclaration(target.parent) || kinds.assignedShadow(target))
      ? [code`${shadow} = ${kind}`]
      : [];
  });
}

/** An empty pattern, which lets effects stand among declarations. */
const asDeclarator = (effects: Code[]): Code =>
  effects.length > 0 ? code`, {} = (0, ${joined(effects, ', ')}, 0)` : '';

/** The outcomes as further declarators, after that of their variables. */
export function declaratorsOf(kinds: Tracker, outcomes: readonly Outcome[]): Code {
  const shadows = outcomes.map(({ target, kind }) => {
    const shadow = target && kinds.shadowOf(target as Ts.Identifier);
    return shadow ? code`, ${shadow} = ${kind}` : '';
  });
  return [shadows, asDeclarator(outcomes.flatMap(({ target, kind }) => (target ? [] : [kind])))];
}

function outcomesOfDeclaration(kinds: Tracker, { name, initializer, parent }: Ts.VariableDeclaration): Outcome[] {
  if (!ts.isIdentifier(name)) return initializer ? takeApart(kinds, name, initializer) : [];
  if (!kinds.shadowOf(name)) return [];
  if (!initializer) return [{ target: name, kind: isVar(parent) ? kinds.shadowOf(name)! : String(UNKNOWN) }];
  // A name that is declared again may be read by its own initialiser, and declaring a global forgets its kind.
  const isFresh = !isVar(parent) && !kinds.rewriter.facts.isGlobal(name);
  return [{ target: name, kind: isFresh ? kinds.of(initializer).code : kinds.settled(initializer, false) }];
}

/** The expressions that follow the declaration of a cell's variables. Ask before its initialiser is emitted. */
export const afterDeclaring = (kinds: Tracker, declaration: Ts.VariableDeclaration): Code[] =>
  effectsOf(kinds, outcomesOfDeclaration(kinds, declaration));

const isTopLevel = (kinds: Tracker, name: Ts.BindingName): boolean =>
  identifiersOf(name).some((each) => kinds.rewriter.facts.bindings.resolve(each)?.isTopLevel);

export const declarations: Advice = (kinds, node) => {
  if (!ts.isVariableDeclaration(node) || !ts.isVariableDeclarationList(node.parent)) return undefined;
  const holder = node.parent.parent;
  if (ts.isForInStatement(holder) || ts.isForOfStatement(holder) || hasModifier(holder, ts.SyntaxKind.DeclareKeyword))
    return undefined;
  const outcomes = outcomesOfDeclaration(kinds, node);
  if (outcomes.length === 0) return undefined;
  // A module's shadows are declared at its top, so that `export` does not take them along.
  const more = isTopLevel(kinds, node.name) ? asDeclarator(effectsOf(kinds, outcomes)) : declaratorsOf(kinds, outcomes);
  return (emitted) => [emitted, more];
};

/** The kind after `before op= right`. */
export function updatedKind(kinds: Tracker, operator: string, right: Ts.Node): (before: Code) => Code {
  const rule = ruleOfOperator(operator);
  if (typeof rule === 'number') return () => String(rule);
  const known = kinds.analysis.fixedKind(right);
  if (known === FLOAT) return () => String(FLOAT);
  const kind = kinds.settled(right);
  if (rule === 'power' && !ts.isNumericLiteral(right)) {
    const [exponent, isNegative] = [kinds.capture(right), kinds.rewriter.temporary()];
    kinds.hook(right, (emitted) =>
      followedBy(emitted, `${isNegative} = typeof ${exponent} === "number" && ${exponent} < 0, ${exponent} = 0`),
    );
    return (before) => code`(${isNegative} ? ${FLOAT} : ${before} | ${kind})`;
  }
  return (before) => (known === INTEGER ? before : code`(${before} | ${kind})`);
}

export const assignments: Advice = (kinds, node) => {
  // Within a pattern it only gives a default.
  if (!isAssignment(node) || writeTo(node) !== undefined) return undefined;
  const target = unwrap(node.left);
  if (isPattern(target)) {
    const effects = effectsOf(kinds, takeApart(kinds, target, node.right));
    return (emitted) => thenDo(node, emitted, effects);
  }
  const shadow = ts.isIdentifier(target) && kinds.assignedShadow(target);
  if (!shadow) return undefined;
  const operator = operatorOf(node).slice(0, -1);
  if (isLogical(operator)) {
    const { code: kind } = kinds.of(node.right);
    const takesName = ts.isFunctionLike(unwrap(node.right)) || ts.isClassExpression(unwrap(node.right));
    if (!takesName) kinds.hook(node.right, (emitted) => followedBy(emitted, code`${shadow} = ${kind}`));
    return undefined;
  }
  const kind = operator ? updatedKind(kinds, operator, node.right)(shadow) : kinds.settled(node.right);
  return kind === shadow ? undefined : (emitted) => thenDo(node, emitted, [code`${shadow} = ${kind}`]);
};

const ITEM = `${RUNTIME}Item`;

/** The statement that starts each turn. `turn` is code for the item's kind, which also notes the kinds of a pair. */
function startOfTurn(kinds: Tracker, head: Ts.ForInitializer, turn: (item: Code) => Code): Code {
  const list = ts.isVariableDeclarationList(head) ? head : undefined;
  const target = list ? list.declarations[0].name : unwrap(head);
  const isScoped = !!list && !isVar(list);
  const keyword = !isScoped ? 'var' : list.flags & ts.NodeFlags.Const ? 'const' : 'let';
  if (isScoped && !ts.isIdentifier(target)) {
    const pattern = kinds.rewriter.emit(target);
    kinds.hook(target, () => ITEM);
    return code`0, ${turn(ITEM)}; ${keyword} ${pattern} = ${ITEM}${declaratorsOf(kinds, outcomesOf(kinds, target, ITEM))};`;
  }
  const outcomes = ts.isIdentifier(target)
    ? [{ target, kind: turn(kinds.rewriter.variable(target)) }]
    : isPattern(target)
      ? outcomesOf(kinds, target, 'undefined')
      : [{ target, kind: String(UNKNOWN) }];
  if (list && !isTopLevel(kinds, target as Ts.BindingName))
    return code`${keyword} {} = 0${declaratorsOf(kinds, outcomes)};`;
  return code`0, ${joined([...effectsOf(kinds, outcomes), '0'], ', ')};`;
}

/** Takes a loop together with its labels, as nothing may come between them. */
export const walks: Advice = (kinds, node) => {
  let loop = node;
  while (ts.isLabeledStatement(loop)) loop = loop.statement;
  if (!ts.isForOfStatement(loop) || (ts.isLabeledStatement(node.parent) && loop === node)) return undefined;
  const { initializer: head, expression, statement } = loop;
  const target = ts.isVariableDeclarationList(head) ? head.declarations[0].name : unwrap(head);
  // A variable that is used for its items may hold a pair, whose kinds are noted as it comes.
  const mayBePair =
    ts.isIdentifier(target) &&
    !ts.isArrayLiteralExpression(expression) &&
    statement.getText().includes(`${target.text}[`);
  if (
    !(ts.isIdentifier(target) ? kinds.shadowOf(target) || mayBePair : !isPattern(target) || isFollowed(kinds, target))
  )
    return undefined;

  const [position, taken] = [kinds.rewriter.temporary(), [] as string[]];
  const walked = unwrap(expression);
  const binding = ts.isIdentifier(walked) ? kinds.rewriter.facts.bindings.resolve(walked) : undefined;
  const isHidden =
    ts.isIdentifier(walked) &&
    target
      .getText()
      .split(/[^\w$]+/)
      .includes(walked.text);
  const source = kinds.valueOf(expression, taken, !binding?.writes.length && !isHidden);
  const turn = (item: Code): Code => {
    if (loop.awaitModifier)
      return kinds.places.budgeted(
        kinds.places.of(statement),
        (place) => call('awaited', place, item),
        call('unresolved'),
      );
    const others = kinds.places.budgeted(
      kinds.places.of(statement),
      (place) => call('inTurn', place, source, `${position}++`, item),
      `(${position}++, ${UNKNOWN})`,
    );
    return code`(${isView(source)} ? ${ofView(source)} : ${others})`;
  };
  const start =
    ts.isIdentifier(target) && !kinds.shadowOf(target)
      ? code`0, ${turn(kinds.rewriter.variable(target))};`
      : startOfTurn(kinds, head, turn);
  kinds.hook(statement, (emitted) => code`{ ${start} ${emitted} }`);
  return (emitted) => code`{ ${position} = 0; ${emitted}; ${emptied(taken)} }`;
};

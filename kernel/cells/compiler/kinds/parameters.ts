/** The callee's end of a call: the kinds of parameters, of their defaults, and of results. */
import { UNKNOWN } from '../../../cp/ir/kinds.js';
import { SLOTS } from '../../../cp/kinds/channel.js';
import { identifiersOf } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { RUNTIME, kindName } from '../contract.js';
import { type Ts, contains, findAll, ts } from '../typescript.js';
import { mayBeNumber } from './forms.js';
import { isFollowed, outcomesOf } from './patterns.js';
import { noteOfField } from './stores.js';
import { type Advice, type Tracker, call, followedBy } from './tracker.js';
import { declaratorsOf } from './variables.js';

type Callable = Ts.FunctionLikeDeclaration;

const isThis = ({ name }: Ts.ParameterDeclaration): boolean => ts.isIdentifier(name) && name.text === 'this';

/** The position of a parameter's argument. */
export const slotOf = (parameter: Ts.ParameterDeclaration): number =>
  parameter.parent.parameters.indexOf(parameter) - Number(isThis(parameter.parent.parameters[0]));

const runsCode = (root: Ts.Node): boolean =>
  contains(
    root,
    (node) => ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isTaggedTemplateExpression(node),
  );

/** Whether the patterns among a function's parameters can be taken apart in its body instead, with nothing changed. */
function canMovePatterns({ rewriter }: Tracker, { parameters, body, asteriskToken }: Callable): boolean {
  const later = parameters.slice(parameters.findIndex(({ name }) => !ts.isIdentifier(name)));
  const isInert = (value: Ts.Node): boolean =>
    !runsCode(value) &&
    findAll(value, ts.isIdentifier).every(
      (name) => ts.isPropertyAssignment(name.parent) && name.parent.name === name,
    ) &&
    !contains(value, ts.isFunctionLike);
  const declared = rewriter.facts.bindings.declaredIn(body!);
  return (
    !asteriskToken &&
    later.every(
      ({ name, initializer, dotDotDotToken }, i) =>
        (i === 0 || !initializer || isInert(initializer)) &&
        (ts.isIdentifier(name) ||
          (!dotDotDotToken &&
            !name
              .getText()
              .split(/[^\w$]+/)
              .some((word) => declared.has(word)))),
    )
  );
}

/** A generator's body starts long after its call, so it takes its kinds in a rest parameter of its own. */
const canAddParameter = ({ parameters, body }: Callable): boolean =>
  !parameters.hasTrailingComma && !parameters.at(-1)!.dotDotDotToken && !body!.getText().includes('use strict');

/** Whether a parameter's variables can have shadows. */
export function isTaken(kinds: Tracker, parameter: Ts.ParameterDeclaration): boolean {
  const callable = parameter.parent as Callable;
  if (!callable.body || isThis(parameter)) return false;
  if (!ts.isIdentifier(parameter.name)) return canMovePatterns(kinds, callable);
  return !callable.asteriskToken || canAddParameter(callable);
}

const movesPatterns = (kinds: Tracker, callable: Callable): boolean =>
  callable.parameters.some(
    (each) => !ts.isIdentifier(each.name) && isTaken(kinds, each) && isFollowed(kinds, each.name),
  );

const argumentName = (parameter: Ts.ParameterDeclaration): string => `${RUNTIME}Parameter${slotOf(parameter)}`;

function kindOfArgument(kinds: Tracker, parameter: Ts.ParameterDeclaration): Code {
  const isAnnounced = slotOf(parameter) < SLOTS && !parameter.dotDotDotToken && !ts.isSetAccessor(parameter.parent);
  const announced = (): Code => call('argument', slotOf(parameter), parameter.name.getText());
  return isAnnounced ? kinds.places.budgeted(kinds.places.ofFunction(parameter.parent), announced) : String(UNKNOWN);
}

const isProperty = (parameter: Ts.ParameterDeclaration): boolean =>
  ts.isParameterPropertyDeclaration(parameter, parameter.parent);

const shadowsOf = (kinds: Tracker, { parameters }: Callable): Code[] =>
  parameters.flatMap((parameter) => {
    const { name } = parameter;
    const hasShadow = ts.isIdentifier(name) && !isThis(parameter) && (kinds.shadowOf(name) || isProperty(parameter));
    return hasShadow ? [code`${kindName(name.text)} = ${kindOfArgument(kinds, parameter)}`] : [];
  });

/** A default has announced itself. One parameter alone has nothing to be compared with. */
function checksOf({ parameters }: Callable): Code[] {
  const named = parameters.filter(
    (each) => ts.isIdentifier(each.name) && !isThis(each) && !each.dotDotDotToken && slotOf(each) < SLOTS,
  );
  const kept = named.reduce((bits, each) => (each.initializer ? bits | (3 << (2 * slotOf(each))) : bits), 0);
  const given = named.length > 1 ? named.filter(({ initializer }) => !initializer) : [];
  return given.map((each) => call('check', slotOf(each), each.name.getText(), kept));
}

function notesOfProperties(kinds: Tracker, { parameters }: Callable): Code {
  return parameters.filter(isProperty).map((parameter) => {
    const name = parameter.name.getText();
    return code`; ${noteOfField(kinds, parameter, JSON.stringify(name), name, kindName(name))};`;
  });
}

const isSuperCall = (node: Ts.Node): boolean =>
  ts.isExpressionStatement(node) &&
  ts.isCallExpression(node.expression) &&
  node.expression.expression.kind === ts.SyntaxKind.SuperKeyword;

/** The statements that start a function's body. Ask within its frame, before the body is emitted. */
export function prologueOf(kinds: Tracker, node: Ts.Node): Code[] {
  const callable = node as Callable;
  if (!ts.isFunctionLike(node) || callable.asteriskToken) return [];
  const statements: Code[] = [];
  const shadows = shadowsOf(kinds, callable);
  const place = kinds.isBlind ? '' : kinds.places.ofFunction(callable);
  const body = callable.body!;
  const gives = ts.isBlock(body)
    ? contains(body, (each) => ts.isReturnStatement(each) && !!each.expression && mayBeNumber(each.expression))
    : mayBeNumber(body);
  if (place && (shadows.length > 0 || gives))
    statements.push(code`${kinds.places.budgeted(place, (spent) => call('spend', spent), '0')};`);
  const checks = shadows.length > 0 ? checksOf(callable) : [];
  if (checks.length > 0)
    statements.push(code`${kinds.places.budgeted(place, () => code`(${joined(checks, ', ')})`, '0')};`);
  if (shadows.length > 0) statements.push(code`var ${joined(shadows, ', ')};`);
  const last = callable.parameters.at(-1);
  if (last?.dotDotDotToken && ts.isIdentifier(last.name)) {
    const gather = (place: string): Code => call('gathered', place, last.name.getText(), slotOf(last));
    statements.push(code`${kinds.places.budgeted(kinds.places.of(last), gather)};`);
  }
  for (const parameter of movesPatterns(kinds, callable) ? callable.parameters : []) {
    const [{ name }, source] = [parameter, argumentName(parameter)];
    if (ts.isIdentifier(name)) continue;
    statements.push(
      code`var ${kinds.rewriter.emit(name)} = ${source}${declaratorsOf(kinds, outcomesOf(kinds, name, source))};`,
    );
  }
  if (callable.parameters.some(isProperty)) {
    const notes = notesOfProperties(kinds, callable);
    const superCall = (callable.body as Ts.Block).statements.find(isSuperCall);
    if (superCall) kinds.hook(superCall, (emitted) => [emitted, notes]);
    else if (!contains(callable.body!, isSuperCall)) statements.push(notes);
  }
  return statements;
}

export const parameters: Advice = (kinds, node) => {
  if (!ts.isParameter(node) || !(node.parent as Callable).body) return undefined;
  const callable = node.parent as Callable;
  if (!ts.isIdentifier(node.name) && movesPatterns(kinds, callable)) kinds.hook(node.name, () => argumentName(node));
  if (!callable.asteriskToken || node !== callable.parameters.at(-1)) return undefined;
  const shadows = shadowsOf(kinds, callable);
  return shadows.length > 0 ? (emitted) => code`${emitted}, ...{ ${joined(shadows, ', ')} }` : undefined;
};

/** A default announces itself as the argument, and leaves the other arguments' kinds as they were. */
export const defaults: Advice = (kinds, node) => {
  const { parent } = node;
  if (!parent || !ts.isParameter(parent) || parent.initializer !== node) return undefined;
  const isWanted =
    mayBeNumber(node) && (isProperty(parent) || identifiersOf(parent.name).some((name) => kinds.shadowOf(name)));
  const kind = isWanted ? kinds.of(node).code : undefined;
  if (runsCode(node) && !ts.isClassExpression(node) && parent.parent.parameters.length > 1) {
    const settled = kind && kinds.rewriter.temporary();
    kinds.hook(node, (emitted) => {
      const value = code`${call('saveArguments')}(${settled ? followedBy(emitted, code`${settled} = ${kind}`) : emitted})`;
      return settled ? call('defaulted', slotOf(parent), value, settled) : value;
    });
  } else if (kind) {
    kinds.hook(node, (emitted) => call('defaulted', slotOf(parent), emitted, kind));
  }
  return undefined;
};

export const results: Advice = (kinds, node) => {
  const { parent } = node;
  const isResult =
    parent &&
    (ts.isArrowFunction(parent)
      ? parent.body === node
      : ts.isReturnStatement(parent) || (ts.isYieldExpression(parent) && !parent.asteriskToken));
  if (!isResult || !mayBeNumber(node)) return undefined;
  const { code: kind } = kinds.of(node);
  kinds.hook(node, (emitted) => kinds.giveBack(node, emitted, kind));
  return undefined;
};

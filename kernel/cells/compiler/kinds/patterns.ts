/** The kinds that destructuring gives to its targets. */
import { UNKNOWN } from '../../../cp/ir/kinds.js';
import type { Code } from '../code.js';
import { type Ts, isAssignment, ts, unwrap } from '../typescript.js';
import { isAccess } from './forms.js';
import { type Tracker, call } from './tracker.js';

/** What is left to do once a pattern has been assigned: to give a target its kind, or with no target, an effect. */
export interface Outcome {
  readonly target?: Ts.Node;
  readonly kind: Code;
}

interface Element {
  readonly target: Ts.Node;
  readonly key: string | undefined;
  readonly fallback?: Ts.Node;
  readonly isRest?: boolean;
}

export const isPattern = (node: Ts.Node): boolean =>
  ts.isObjectBindingPattern(node) ||
  ts.isArrayBindingPattern(node) ||
  ts.isArrayLiteralExpression(node) ||
  ts.isObjectLiteralExpression(node);

/** A property's name as code, unless it is computed. */
export function nameOf(name: Ts.Node): string | undefined {
  const inner = ts.isComputedPropertyName(name) ? name.expression : name;
  const isText =
    ts.isStringLiteralLike(inner) || ts.isNumericLiteral(inner) || (inner === name && ts.isMemberName(inner));
  return isText ? JSON.stringify((inner as Ts.Identifier).text) : undefined;
}

function withFallback(node: Ts.Node, key: string | undefined): Element {
  return isAssignment(node) ? { target: unwrap(node.left), key, fallback: node.right } : { target: unwrap(node), key };
}

function elementsOf(pattern: Ts.Node): Element[] {
  const members: readonly Ts.Node[] = ts.isObjectLiteralExpression(pattern)
    ? pattern.properties
    : (pattern as Ts.ArrayBindingPattern).elements;
  return members.flatMap((member, i): Element | [] => {
    if (ts.isOmittedExpression(member)) return [];
    if (ts.isBindingElement(member)) {
      const key = ts.isArrayBindingPattern(pattern) ? String(i) : nameOf(member.propertyName ?? member.name);
      return { target: member.name, key, fallback: member.initializer, isRest: !!member.dotDotDotToken };
    }
    if (ts.isSpreadElement(member) || ts.isSpreadAssignment(member))
      return { target: member.expression, key: String(i), isRest: true };
    if (ts.isShorthandPropertyAssignment(member))
      return { target: member.name, key: nameOf(member.name), fallback: member.objectAssignmentInitializer };
    return ts.isPropertyAssignment(member)
      ? withFallback(member.initializer, nameOf(member.name))
      : withFallback(member, String(i));
  });
}

/** Whether anything asks for a kind that the pattern gives. */
export function isFollowed(kinds: Tracker, pattern: Ts.Node): boolean {
  return elementsOf(pattern).some(({ target, isRest }) =>
    isPattern(target) ? isFollowed(kinds, target) : isRest || !ts.isIdentifier(target) || !!kinds.shadowOf(target),
  );
}

/** `source` is code for what was taken apart. */
export function outcomesOf(kinds: Tracker, pattern: Ts.Node, source: Code): Outcome[] {
  return elementsOf(pattern).flatMap(({ target, key, fallback, isRest }): Outcome | Outcome[] => {
    if (isPattern(target)) {
      const isEmpty = fallback && ts.isObjectLiteralExpression(fallback) && fallback.properties.length === 0;
      return outcomesOf(kinds, target, key && !isRest ? call(isEmpty ? 'partOf' : 'peek', source, key) : 'undefined');
    }
    const value = ts.isIdentifier(target)
      ? kinds.rewriter.variable(target)
      : isAccess(target)
        ? kinds.pathTo(target)
        : undefined;
    const place = kinds.places.of(pattern);
    if (!value) return { target, kind: String(UNKNOWN) };
    if (isRest) {
      const note = kinds.places.budgeted(place, (spent) => call('rest', spent, value, source, Number(key) || 0));
      return [{ target, kind: String(UNKNOWN) }, { kind: note }];
    }
    if (!key) return { target, kind: String(UNKNOWN) };
    const last = fallback ? [kinds.unhooked(fallback)] : [];
    return {
      target,
      kind: kinds.places.budgeted(place, (spent) => call('inPattern', spent, source, key, value, ...last)),
    };
  });
}

/** Whether a list is written only to be taken apart at once, as in `[a, b] = [b, a]`. It then needs no entries. */
export function isPairedOff(list: Ts.Node): list is Ts.ArrayLiteralExpression {
  const { parent } = list;
  if (
    !ts.isArrayLiteralExpression(list) ||
    list.elements.some((item) => ts.isSpreadElement(item) || ts.isOmittedExpression(item))
  )
    return false;
  const isStatement = isAssignment(parent) && parent.right === list && ts.isExpressionStatement(parent.parent);
  const pattern = ts.isVariableDeclaration(parent) ? parent.name : isStatement ? parent.left : undefined;
  if (!pattern || !(ts.isArrayBindingPattern(pattern) || ts.isArrayLiteralExpression(pattern))) return false;
  return elementsOf(pattern).every(
    ({ target, key, fallback, isRest }) =>
      !isPattern(target) && !fallback && !isRest && Number(key) < list.elements.length,
  );
}

/** For a pattern that takes apart `value`, which has not been emitted yet. */
export function takeApart(kinds: Tracker, pattern: Ts.Node, value: Ts.Node): Outcome[] {
  if (!isFollowed(kinds, pattern)) return [];
  if (isPairedOff(value))
    return elementsOf(pattern).map(({ target, key }) => ({
      target,
      kind: kinds.settled(value.elements[Number(key)], false),
    }));
  const inner = unwrap(value);
  const isOverwritten =
    ts.isIdentifier(inner) &&
    pattern
      .getText()
      .split(/[^\w$]+/)
      .includes(inner.text);
  const taken: string[] = [];
  const outcomes = outcomesOf(kinds, pattern, kinds.valueOf(value, taken, !isOverwritten));
  return [...outcomes, ...taken.map((name) => ({ kind: `${name} = 0` }))];
}

/** Numbers that go into items and properties: by a store, in a literal, or as a class's field. */
import { INTEGER, type Kind, UNKNOWN } from '../../../cp/ir/kinds.js';
import { writeTo } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { type Ts, contains, isAssignment, isIncrement, operatorOf, ts, unwrap } from '../typescript.js';
import { isAccess, isLogical, mayBeNumber } from './forms.js';
import { isPairedOff, nameOf } from './patterns.js';
import { missed } from './places.js';
import { type Advice, type Tracker, call, emptied, followedBy, isCommaList, thenDo } from './tracker.js';
import { updatedKind } from './variables.js';

/**
 * What a resting place does after it has stored in a list, a map or an object by a computed key. Each new owner costs a
 * look-up, which is spared if the `values` are known and none is a whole number, as only that can pass for an earlier item.
 */
export function blurred(place: string, owner: Code, kind: Code, values?: readonly Code[]): Code {
  const test = values
    ? code`(${joined(
        values.map((value) => call('isWhole', value)),
        ' || ',
      )}) && `
    : '';
  return code`(${place}.stub.owner === ${owner} && ${place}.stub.kind === ${kind} || ${test}${place}.stub.move(${owner}, ${kind}))`;
}

/** Notes a store that has been made. `blur` is the kind that a resting place reports. */
function noted(
  kinds: Tracker,
  target: Ts.AccessExpression,
  owner: Code,
  key: Code,
  kind: Code,
  blur: Code,
  stored?: string,
): Code {
  const place = kinds.places.of(target, true);
  if (ts.isElementAccessExpression(target)) {
    const others = kinds.places.budgeted(
      place,
      (spent) => call('element', spent, owner, key, kind),
      blurred(place, owner, blur, stored ? [stored] : undefined),
    );
    return code`(${kinds.views.of(target, owner)[0]} || ${others})`;
  }
  const value = kinds.isPrivateField(target) && (kinds.privateField(target) ?? 'undefined');
  const note = (spent: string): Code =>
    value ? call('field', spent, owner, key, value, kind) : call('property', spent, owner, key, kind);
  return kinds.places.budgeted(place, note, missed(place));
}

/** The effects that note a store in a pattern's target. Ask before the pattern is emitted. */
export function storeInPattern(kinds: Tracker, target: Ts.Node, kind: Code): Code[] {
  if (!isFollowedTarget(target)) return [];
  const taken: string[] = [];
  const owner = kinds.valueOf(target.expression, taken);
  const key = kinds.keyOf(target) ?? kinds.valueOf((target as Ts.ElementAccessExpression).argumentExpression, taken);
  return [noted(kinds, target, owner, key, kind, String(UNKNOWN)), ...emptied(taken)];
}

export const writes = (root: Ts.Node): boolean => contains(root, (node) => isAssignment(node) || isIncrement(node));

function isFollowedTarget(target: Ts.Node): target is Ts.AccessExpression {
  if (!isAccess(target) || target.expression.kind === ts.SyntaxKind.SuperKeyword) return false;
  const index = ts.isElementAccessExpression(target) && unwrap(target.argumentExpression);
  return !index || !(isCommaList(index) || (ts.isStringLiteral(index) && /[:,]|\.\.\./.test(index.text)));
}

export const stores: Advice = (kinds, node) => {
  const isStep = isIncrement(node);
  if (!isStep && (!isAssignment(node) || writeTo(node) !== undefined)) return undefined;
  const right = isAssignment(node) ? node.right : undefined;
  const target = unwrap(isAssignment(node) ? node.left : (node as Ts.PrefixUnaryExpression).operand);
  if (!isFollowedTarget(target) || (right && !mayBeNumber(right))) return undefined;
  const operator = isAssignment(node) ? operatorOf(node).slice(0, -1) : '+';

  const taken: string[] = [];
  const index = ts.isElementAccessExpression(target) ? target.argumentExpression : undefined;
  const isCalm = !right || !writes(right);
  const owner = kinds.valueOf(target.expression, taken, isCalm || target.expression.kind === ts.SyntaxKind.ThisKeyword);
  const key = index ? kinds.valueOf(index, taken, isCalm) : kinds.keyOf(target)!;
  if (isLogical(operator)) {
    const [kind, name] = [kinds.of(right!).code, kinds.rewriter.temporary()];
    kinds.hook(right!, (emitted) => followedBy(emitted, code`${name} = ${kind}`));
    const note = code`${name} < 0 || ${noted(kinds, target, owner, key, name, name)}`;
    return (emitted) => thenDo(node, code`(0, ${name} = -1, ${emitted})`, [note, ...emptied(taken)]);
  }
  const stored = index && kinds.rewriter.temporary();
  const followed = (emitted: Code, kind: Code, blur: Code): Code =>
    thenDo(node, stored ? code`${stored} = ${emitted}` : emitted, [
      noted(kinds, target, owner, key, kind, blur, stored),
      ...emptied(stored ? [stored, ...taken] : taken),
    ]);
  if (!operator) {
    const kind = kinds.settled(right!);
    return (emitted) => followed(emitted, kind, kind);
  }

  // The entry is looked up before the store, which outdates it.
  const before = kinds.rewriter.temporary();
  const updated = right ? updatedKind(kinds, operator, right) : (kind: Code) => kind;
  const value = kinds.isPrivateField(target) && (kinds.privateField(target) ?? 'undefined');
  const lookUp = (): Code => (value ? call('item', '""', owner, key, value) : call('at', '""', owner, key));
  const budgeted = kinds.places.budgeted(kinds.places.of(target, true), lookUp);
  const look = code`${before} = ${ts.isElementAccessExpression(target) ? code`${kinds.views.of(target, owner)[0]} ? ${UNKNOWN} : ` : ''}${budgeted}`;
  const last = right ?? index ?? (taken.length > 0 ? target.expression : undefined);
  if (last) kinds.hook(last, (emitted) => followedBy(emitted, look));
  return (emitted) =>
    followed(last ? emitted : code`(0, ${look}, ${emitted})`, updated(before), updated(String(INTEGER)));
};

/** Whether a literal's item may be a whole number, as a fraction needs no entry. */
function mayBeWhole(node: Ts.Node): boolean {
  const digits = ts.isPrefixUnaryExpression(node) ? node.operand : node;
  return ts.isNumericLiteral(digits) ? Number.isInteger(Number(digits.text)) : mayBeNumber(node);
}

function noteOfList(
  kinds: Tracker,
  { elements }: Ts.ArrayLiteralExpression,
  taken: string[],
): [string, Code] | undefined {
  if (!elements.some((item) => ts.isSpreadElement(item) || mayBeWhole(item))) return undefined;
  const mayStay = !elements.some(writes);
  const parts = elements.map((item): Code => {
    if (ts.isSpreadElement(item)) return code`[${kinds.valueOf(item.expression, taken, mayStay)}]`;
    return !mayBeNumber(item) ? String(UNKNOWN) : mayStay ? kinds.of(item).code : kinds.settled(item, false);
  });
  if (elements.some(ts.isSpreadElement)) return ['joined', code`[${joined(parts, ', ')}]`];
  return ['list', parts.every((part) => part === parts[0]) ? parts[0] : code`[${joined(parts, ', ')}]`];
}

function noteOfObject(
  kinds: Tracker,
  { properties }: Ts.ObjectLiteralExpression,
  taken: string[],
): [string, Code] | undefined {
  const mayStay = !properties.some(writes);
  const parts = properties.flatMap((property): Code[] => {
    if (ts.isSpreadAssignment(property)) return ['null', kinds.valueOf(property.expression, taken, mayStay)];
    if (ts.isShorthandPropertyAssignment(property)) return [nameOf(property.name)!, kinds.ofVariable(property.name)];
    if (!ts.isPropertyAssignment(property) || !mayBeWhole(property.initializer)) return [];
    const key =
      nameOf(property.name) ??
      kinds.valueOf((property.name as Ts.ComputedPropertyName).expression ?? property.name, taken, mayStay);
    return [key, mayStay ? kinds.of(property.initializer).code : kinds.settled(property.initializer, false)];
  });
  return parts.length > 0 ? ['object', code`[${joined(parts, ', ')}]`] : undefined;
}

export const literals: Advice = (kinds, node) => {
  if (kinds.isBlind) return undefined;
  const isList = ts.isArrayLiteralExpression(node);
  if ((!isList && !ts.isObjectLiteralExpression(node)) || writeTo(node) !== undefined || isPairedOff(node))
    return undefined;
  const taken: string[] = [];
  const note = isList ? noteOfList(kinds, node, taken) : noteOfObject(kinds, node as Ts.ObjectLiteralExpression, taken);
  if (!note) return undefined;
  const made = kinds.rewriter.temporary();
  const effect = kinds.places.budgeted(kinds.places.of(node, true), (place) => call(note[0], place, made, note[1]));
  return (emitted) => followedBy(code`${made} = ${emitted}`, effect, ...emptied([made, ...taken]));
};

/** The statement that follows an enum, and notes its members. One that counts on has the kind of the one before. */
export function noteOfEnum({ analysis }: Tracker, node: Ts.EnumDeclaration): Code {
  if (ts.getCombinedModifierFlags(node) & (ts.ModifierFlags.Ambient | ts.ModifierFlags.Const)) return '';
  let kind: Kind = INTEGER;
  const parts = node.members.map(({ name, initializer }) => {
    if (initializer) kind = analysis.fixedKind(initializer) ?? UNKNOWN;
    return `${nameOf(name)}, ${kind}`;
  });
  return code`; ${call('object', '""', node.name.text, `[${parts.join(', ')}]`)};`;
}

export const enums: Advice = (kinds, node) =>
  ts.isEnumDeclaration(node) ? (emitted) => [emitted, noteOfEnum(kinds, node)] : undefined;

/** Notes a field that is about to be defined. */
export function noteOfField(kinds: Tracker, member: Ts.Node, key: string, value: Code, kind: Code): Code {
  const place = kinds.places.of(member, true);
  return kinds.places.budgeted(place, (spent) => call('field', spent, 'this', key, value, kind), missed(place));
}

export const fields: Advice = (kinds, node) => {
  const { parent } = node;
  if (!parent || !ts.isPropertyDeclaration(parent) || parent.initializer !== node || !mayBeWhole(node))
    return undefined;
  const key = nameOf(parent.name);
  if (!key) return undefined;
  const { code: kind } = kinds.of(node);
  const note = noteOfField(kinds, parent, key, kinds.valueOf(node), kind);
  kinds.hook(node, (emitted) => followedBy(emitted, note));
  return undefined;
};

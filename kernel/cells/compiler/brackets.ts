/**
 * Brackets. A site asks whether its owner takes an index, and then calls `getitem` or `setitem`; any other owner gets
 * JavaScript's own access. Asking makes a plain loop several times slower, and an array also understands a number or
 * a slice as a property key. So a site with such a key asks only where arrays are likely.
 */
import { canDefer, disturbs } from './calls.js';
import { type Code, code, joined, span } from './code.js';
import { PLACE_KEY, RUNTIME } from './contract.js';
import { COMPARISONS } from './facts.js';
import { seemsArray, suggestsArrays } from './likely-arrays.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { sliceText } from './slices.js';
import { type Ts, contains, isAssignment, isIncrement, isLoop, operatorOf, ts, unwrap, wrapped } from './typescript.js';
import { announcedItems } from './kinds/operands.js';

type Access = Ts.ElementAccessExpression;

function splitAtCommas(list: Ts.Expression): Ts.Expression[] {
  return ts.isBinaryExpression(list) && operatorOf(list) === ',' ? [...splitAtCommas(list.left), list.right] : [list];
}

/** `a[(i, j)]` is `a[i, j]`, as in Python. Formatters turn the second into the first. */
export function itemsOf(index: Ts.Expression): Ts.Expression[] {
  const items = splitAtCommas(ts.isParenthesizedExpression(index) ? index.expression : index);
  return items.length > 1 ? items : [index];
}

export const isOfSuper = (access: Ts.AccessExpression): boolean =>
  access.expression.kind === ts.SyntaxKind.SuperKeyword;

function isLikelyArray({ facts }: Rewriter, access: Access): boolean {
  const owner = unwrap(access.expression);
  // What runs once stays as written, for JavaScript's own message that `a[0].f` is not a function.
  const runsOnce = !ts.findAncestor(access, (node) => isLoop(node) || ts.isFunctionLike(node));
  if (runsOnce && ts.isPropertyAccessExpression(access.parent)) return false;
  if (seemsArray(owner)) return true;
  if (!ts.isIdentifier(owner)) return false;
  const binding = facts.bindings.resolve(owner);
  if (!binding) return runsOnce || facts.holdsArray(owner.text);
  // V8 knows the class of a global that never changes, so asking about one is free.
  return binding.isTopLevel && (runsOnce || binding.writes.length === 0 || suggestsArrays(binding.declaration));
}

/** Whether the brackets may hold what a property key cannot carry. */
const needsItems = ({ facts }: Rewriter, { argumentExpression: index }: Access): boolean =>
  itemsOf(index).length > 1 || !facts.isPrimitive(index) || facts.mayBeAmbiguousKey(index);

function isSite(rewriter: Rewriter, node: Ts.Node): node is Access {
  return (
    ts.isElementAccessExpression(node) &&
    !isOfSuper(node) &&
    (needsItems(rewriter, node) || isLikelyArray(rewriter, node))
  );
}

/** Whether an expression leaves every variable as it is. A call that looks like the library's may be anyone's. */
const isStill = (rewriter: Rewriter, root: Ts.Node): boolean =>
  !disturbs(rewriter, root) &&
  !contains(
    root,
    (node) => ts.isCallExpression(node) && rewriter.facts.memberOf(node.expression, 'Math') === undefined,
  );

/** An access whose owner and items have been evaluated. */
class Site {
  /** The leading `0` spares TypeScript's parser from trying these as an arrow function's parameters. */
  readonly steps: Code[] = ['0, '];
  readonly owner: Code;
  /** The last item, which is what JavaScript's comma gives, as a property key. */
  readonly key: Code;
  readonly items: Code;
  /** Whether the access is the library's. */
  readonly test: Code;
  /** The temporaries that may hold an array. */
  private readonly held: Code[] = [];
  private readonly ownsTemporary: boolean;

  /** With `isUndisturbed`, nothing can assign to a variable before the access ends. */
  constructor(
    private readonly rewriter: Rewriter,
    access: Access,
    isUndisturbed: boolean,
  ) {
    const { facts } = rewriter;
    const { expression, argumentExpression } = access;
    const emitted = rewriter.emit(expression);
    // A variable is read again, which keeps it in JavaScript's own error messages.
    this.ownsTemporary = !(
      isUndisturbed &&
      (ts.isIdentifier(expression) || expression.kind === ts.SyntaxKind.ThisKeyword)
    );
    this.owner = this.ownsTemporary ? this.evaluate(emitted, true) : emitted;
    const nodes = itemsOf(argumentExpression);
    const announced = announcedItems(rewriter.kinds, access, nodes);
    const valueOf = (item: Ts.Expression): Code => {
      const value = rewriter.emit(item);
      const isFixed = ts.isNumericLiteral(item) || ts.isStringLiteral(item);
      return isFixed || (isUndisturbed && ts.isIdentifier(item) && !facts.isGlobal(item))
        ? value
        : this.evaluate(value, !facts.isPrimitive(item));
    };
    const items = nodes.map((item) => {
      const slices = sliceText(item, valueOf);
      const key = slices?.key ?? valueOf(item);
      const isComparison = ts.isBinaryExpression(item) && COMPARISONS.includes(operatorOf(item));
      const sides = isComparison ? [item.left, item.right].map((side) => rewriter.kinds.pathTo(side) ?? '0') : [];
      const mask = isComparison ? runtimeCall('mask', item.getStart(), key, ...sides) : undefined;
      return { key, items: slices?.items ?? mask ?? key, isSlice: !!slices };
    });
    const last = items.at(-1)!;
    this.key = facts.isPrimitive(nodes.at(-1)!)
      ? last.key
      : code`(typeof ${last.key} !== "object" ? ${last.key} : ${runtimeCall('propertyKey', argumentExpression.getStart(), last.key)})`;
    this.items = announced(
      code`[${joined(
        items.map((item) => item.items),
        ', ',
      )}]`,
    );
    const asks = code`${this.owner} instanceof ${RUNTIME}.Bracketed`;
    const isAlwaysAsked = items.length > 1 || last.isSlice || isLikelyArray(rewriter, access);
    this.test = isAlwaysAsked ? asks : code`typeof ${last.key} !== "number" && ${asks}`;
  }

  /** `value` must be made before this call, which takes the next temporary. */
  evaluate(value: Code, mayHoldArray: boolean): string {
    const name = this.rewriter.temporary();
    // The comma keeps an anonymous function from taking the temporary's name.
    this.steps.push(code`${name} = (0, ${value}), `);
    if (mayHoldArray) this.held.push(name);
    return name;
  }

  /** A last argument that empties the temporaries, so that they keep no array alive. */
  get clear(): Code {
    return [this.held.map((name) => [name, ' = ']), '0'];
  }

  /** JavaScript's own access. */
  native(at: number): Code {
    return code`${this.owner}${span(at)}[${this.ownsTemporary ? code`(${this.owner} = 0, ${this.key})` : this.key}]`;
  }
}

/** Whether an expression is written to or deleted, other than by a plain or compound assignment. */
function isTarget(node: Ts.Node): boolean {
  const whole = wrapped(node);
  const { parent } = whole;
  if (isIncrement(parent) || ts.isDeleteExpression(parent)) return true;
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === whole;
  if (isAssignment(parent)) return parent.left === whole;
  if (ts.isPropertyAssignment(parent)) return parent.initializer === whole && isTarget(parent.parent);
  if (ts.isSpreadElement(parent) || ts.isSpreadAssignment(parent)) return isTarget(parent.parent);
  return ts.isArrayLiteralExpression(parent) && isTarget(parent);
}

export function isCallee(node: Ts.Node): boolean {
  const whole = wrapped(node);
  const { parent } = whole;
  if (ts.isTaggedTemplateExpression(parent)) return parent.tag === whole;
  return (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression === whole;
}

/** Steps after which `owner[key]` can stand wherever the access can. For an array, `owner` is then a `Place`. */
export function referenceTo(rewriter: Rewriter, access: Access): { steps: Code; owner: Code; key: Code } {
  const site = new Site(rewriter, access, false);
  if (!isSite(rewriter, access)) return site;
  const { owner } = site;
  const key = rewriter.temporary();
  const place = runtimeCall('placeOf', access.argumentExpression.getStart(), owner, site.items, site.clear);
  const choice = code`${key} = ${site.test} ? (${owner} = ${place}, "${PLACE_KEY}") : ${site.key}, `;
  return { steps: [site.steps, choice], owner, key };
}

/** The items are evaluated only if the owner is there. */
function optionalAccess(rewriter: Rewriter, access: Access): Code | undefined {
  // Parentheses within an optional chain end its short cut, and starting it again forgives one more undefined.
  // That is accepted only for `a?.b[i, j]`, which would otherwise lose an index silently.
  if (!needsItems(rewriter, access) || (!access.questionDotToken && itemsOf(access.argumentExpression).length === 1))
    return undefined;
  const { steps, owner, key } = referenceTo(rewriter, access);
  const [[start, first, ...rest], choice] = steps as [Code[], Code];
  return code`(${start}${first}${owner} == null || (0, ${rest}${choice}0), ${owner})?.[(${owner} = 0, ${key})]`;
}

export const brackets: Rule = (rewriter, node, mayDefer) => {
  // An item of an array is never a function, and a method needs its `this`.
  if (!isSite(rewriter, node) || isCallee(node)) return undefined;
  if (ts.isOptionalChain(node as Ts.Node)) return optionalAccess(rewriter, node);
  const at = node.argumentExpression.getStart();
  if (isTarget(node)) {
    const { steps, owner, key } = referenceTo(rewriter, node);
    return code`(${steps}${owner})${span(at)}[(${owner} = 0, ${key})]`;
  }
  const site = new Site(rewriter, node, isStill(rewriter, node.argumentExpression));
  const bracket = node.argumentExpression.pos - 1;
  const call = runtimeCall(mayDefer ? 'operandAt' : 'getitem', bracket, site.owner, site.items, site.clear);
  return code`(${site.steps}${site.test} ? ${call} : ${site.native(at)})`;
};

/** `a[i] = expression`. As a statement, the expression runs straight into `a`. */
export const stores: Rule = (rewriter, node) => {
  if (!isAssignment(node) || operatorOf(node) !== '=' || isTarget(node)) return undefined;
  const [left, right] = [unwrap(node.left), node.right];
  if (!ts.isElementAccessExpression(left) || isOfSuper(left)) return undefined;
  const defers = ts.isExpressionStatement(node.parent) && canDefer(rewriter, right);
  if (!defers && !isSite(rewriter, left)) return undefined;
  const site = new Site(rewriter, left, isStill(rewriter, left.argumentExpression) && isStill(rewriter, right));
  const mayHoldArray = !rewriter.facts.isPrimitive(right);
  const value = site.evaluate(rewriter.emit(right, defers), mayHoldArray);
  const at = node.operatorToken.getStart();
  const call = runtimeCall('setitem', at, site.owner, site.items, value, site.clear);
  const isObject = `typeof ${value} === "object"`;
  const stored = defers
    ? runtimeCall('settle', at, value, `${value} = 0`)
    : runtimeCall('same', at, value, `${value} = 0`);
  const plain = code`${site.native(at)} ${span(at)}= ${mayHoldArray ? code`${isObject} ? ${stored} : ${value}` : value}`;
  const test = defers
    ? code`(${site.test}) || (${isObject} && ${site.owner} instanceof ${RUNTIME}.Bracketed)`
    : site.test;
  return code`(${site.steps}${test} ? ${call} : ${plain})`;
};

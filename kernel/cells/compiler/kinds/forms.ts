/** How an expression gets its kind from its parts. The analyses and the emitter all start from this. */
import {
  BUILTIN_KINDS,
  FLOAT,
  INTEGER,
  type Kind,
  type KindRule,
  UNKNOWN,
  kindOfLiteral,
  ruleOfMath,
  ruleOfOperator,
} from '../../../cp/ir/kinds.js';
import { pathOf } from '../around.js';
import { COMPARISONS, type Facts } from '../facts.js';
import { type Ts, isAssignment, isIncrement, operatorOf, ts, unwrap } from '../typescript.js';

export type Form =
  | { readonly is: 'fixed'; readonly kind: Kind }
  | { readonly is: 'variable'; readonly name: Ts.Identifier }
  /** As the rule of that name says. With `branch`, the value is that of the part that is evaluated last. */
  | { readonly is: Exclude<KindRule, Kind> | 'branch' | 'converted'; readonly parts: readonly Ts.Node[] }
  /** Only the running program knows. */
  | { readonly is: 'traced'; readonly node: Ts.Node };

const fixed = (kind: Kind): Form => ({ is: 'fixed', kind });

export const isLogical = (operator: string): boolean => ['&&', '||', '??'].includes(operator);

/** The full name of a built-in function or constant, such as `Array.from`. */
export function builtinName(facts: Facts, node: Ts.Node): string | undefined {
  const root = ts.isPropertyAccessExpression(node) ? node.expression : node;
  if (!ts.isIdentifier(root) || !facts.isBuiltin(root, root.text)) return undefined;
  return root === node ? root.text : `${root.text}.${(node as Ts.PropertyAccessExpression).name.text}`;
}

function byRule(rule: KindRule, parts: readonly Ts.Node[]): Form {
  if (typeof rule === 'number') return fixed(rule);
  return { is: rule === 'power' && ts.isNumericLiteral(unwrap(parts[1])) ? 'combined' : rule, parts };
}

/** The form of a call of a built-in function that takes no announcement. */
export function formOfBuiltinCall(facts: Facts, { expression, arguments: args }: Ts.CallExpression): Form | undefined {
  const name = builtinName(facts, expression) ?? '';
  if (name.startsWith('Math.')) return byRule(ruleOfMath(name.slice(5)), args);
  if (BUILTIN_KINDS.has(name)) return fixed(BUILTIN_KINDS.get(name)!);
  if (name === 'Number' && args.length === 1 && !ts.isSpreadElement(args[0])) return { is: 'converted', parts: args };
  const isSilent = /^(console\.|Number\.is|JSON\.|Array\.isArray$|String$|Boolean$|BigInt$|isNaN$|isFinite$)/.test(
    name,
  );
  return isSilent || expression.kind === ts.SyntaxKind.ImportKeyword ? fixed(UNKNOWN) : undefined;
}

/** The library's functions give arrays, so asking them for a kind would only make the code longer. */
function formOfCall(node: Ts.CallExpression): Form {
  const [root, names] = pathOf(node.expression);
  if (!ts.isIdentifier(root) || !['cp', 'np', 'cupyx'].includes(root.text) || names.length === 0)
    return { is: 'traced', node };
  return fixed(['size', 'ndim'].includes(names.join()) ? INTEGER : UNKNOWN);
}

/** Whether a node may itself change a variable, a list or an object. */
export function hasEffect(facts: Facts, node: Ts.Node): boolean {
  if (ts.isCallExpression(node)) return !formOfBuiltinCall(facts, node) && formOfCall(node).is === 'traced';
  return [isAssignment, isIncrement, ts.isNewExpression, ts.isAwaitExpression, ts.isYieldExpression].some((test) =>
    test(node),
  );
}

function formOfBinary(facts: Facts, node: Ts.BinaryExpression): Form {
  const operator = operatorOf(node);
  if (operator === ',' || operator === '=') return { is: 'combined', parts: [node.right] };
  if (isAssignment(node)) return formOf(facts, node.left);
  if (isLogical(operator)) return { is: 'branch', parts: [node.left, node.right] };
  return byRule(ruleOfOperator(operator), [node.left, node.right]);
}

export function formOf(facts: Facts, wrapped: Ts.Node): Form {
  const node = unwrap(wrapped);
  if (ts.isNumericLiteral(node)) return fixed(kindOfLiteral(node.getText()));
  if (ts.isBinaryExpression(node)) return formOfBinary(facts, node);
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node))
    return byRule(ruleOfOperator(ts.tokenToString(node.operator)!), [node.operand]);
  if (ts.isConditionalExpression(node)) return { is: 'branch', parts: [node.whenTrue, node.whenFalse] };
  if (ts.isCallExpression(node)) return formOfBuiltinCall(facts, node) ?? formOfCall(node);
  const name = builtinName(facts, node) ?? '';
  if (BUILTIN_KINDS.has(name)) return fixed(BUILTIN_KINDS.get(name)!);
  if (name.startsWith('Math.')) return fixed(FLOAT);
  if (ts.isIdentifier(node)) return name === 'undefined' ? fixed(UNKNOWN) : { is: 'variable', name: node };
  if (isAccess(node) || ts.isAwaitExpression(node)) return { is: 'traced', node };
  const isWhole = [ts.SyntaxKind.TrueKeyword, ts.SyntaxKind.FalseKeyword, ts.SyntaxKind.BigIntLiteral].includes(
    node.kind,
  );
  return fixed(isWhole ? INTEGER : UNKNOWN);
}

/** False where the syntax shows that the value is something else. */
export function mayBeNumber(wrapped: Ts.Node): boolean {
  const node = unwrap(wrapped);
  if (ts.isBinaryExpression(node)) return ![...COMPARISONS, 'in', 'instanceof'].includes(operatorOf(node));
  if (ts.isPrefixUnaryExpression(node)) return node.operator !== ts.SyntaxKind.ExclamationToken;
  if (ts.isIdentifier(node)) return node.text !== 'undefined';
  return [
    ts.isNumericLiteral,
    ts.isPostfixUnaryExpression,
    ts.isConditionalExpression,
    ts.isCallExpression,
    isAccess,
    ts.isAwaitExpression,
    ts.isYieldExpression,
    ts.isTaggedTemplateExpression,
  ].some((test) => test(node));
}

/** The terms of a sum or a product, without recursion, as one may be very long. */
export function termsOf(facts: Facts, root: Ts.Node): [Form, Ts.Node][] {
  const terms: [Form, Ts.Node][] = [];
  for (const stack = [root]; stack.length > 0;) {
    const node = stack.pop()!;
    const form = formOf(facts, node);
    if (form.is === 'combined') stack.push(...form.parts);
    else terms.push([form, node]);
  }
  return terms;
}

export const isAccess = (node: Ts.Node): node is Ts.AccessExpression =>
  ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

/** JavaScript and CommonJS files are never compiled, so array syntax in one is an error, although it has a type. */
import { ARRAY_OPERATORS } from '../cells/compiler/facts.js';
import { type Ts, operatorOf, ts, unwrap } from '../cells/compiler/typescript.js';
import type { ArrayTypes } from '../cells/language/array-types.js';

/** TypeScript's code for an operator that does not apply to its operands. */
const INAPPLICABLE = 2365;

function isArraySyntax({ checker, kinds }: ArrayTypes, node: Ts.Node): boolean {
  const typeOf = (operand: Ts.Node): Ts.Type => checker.getTypeAtLocation(operand).getNonNullableType();
  if (ts.isElementAccessExpression(node)) {
    const index = unwrap(node.argumentExpression);
    return ts.isBinaryExpression(index) && operatorOf(index) === ',' && kinds.hasBrackets(typeOf(node.expression));
  }
  if (!ts.isBinaryExpression(node)) return false;
  const operator = operatorOf(node);
  if (![operator, operator.replace(/=$/, '')].some((it) => ARRAY_OPERATORS.includes(it))) return false;
  if (['===', '!=='].includes(operator)) return false;
  const operands = [node.left, node.right].map(typeOf);
  // Joining to a string, and comparing with null, mean the same everywhere.
  const isPlain = operands.some(({ flags }) => flags & (ts.TypeFlags.StringLike | ts.TypeFlags.Never));
  return !isPlain && operands.some((type) => kinds.takesOperators(type));
}

export function misplacedArraySyntax(types: ArrayTypes, file: Ts.SourceFile): Ts.Diagnostic[] {
  const [extension] = /\.(?:[cm]?js|jsx|cts)$/.exec(file.fileName) ?? [];
  if (!extension) return [];
  const messageText = `A ${extension} file has no array syntax; name it .ts or .mts, or write as in cp.add(a, b) and m['0, 1'].`;
  const found: Ts.Diagnostic[] = [];
  const visit = (node: Ts.Node): void => {
    if (!isArraySyntax(types, node)) return ts.forEachChild(node, visit);
    const [start, length] = [node.getStart(file), node.getWidth(file)];
    found.push({ file, start, length, messageText, code: INAPPLICABLE, category: ts.DiagnosticCategory.Error });
  };
  visit(file);
  return found;
}

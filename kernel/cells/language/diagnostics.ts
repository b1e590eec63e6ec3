/** The checker's diagnostics for a file, less those that array syntax causes. */
import { type Ts, ts, unwrap } from '../compiler/typescript.js';
import type { ArrayTypes } from './array-types.js';
import { isKernelArray } from './kernel-types.js';
import { isAny } from './kinds.js';
import { nodeAt } from './positions.js';
import { routineMessage } from './routine-messages.js';

const UNUSED_OPERAND = 2695;
const UNCOUNTED_SPREAD = 2556;
const UNTYPED_PARAMETER = [7006, 7031];
const WRONG_ARGUMENTS = [2345, 2769];

/** Whether an expression comes from one that array syntax, and not the program, has left without a type. */
function isLoosened(types: ArrayTypes, expression: Ts.Expression, depth = 0): boolean {
  const { checker, kinds, rebinding } = types;
  const node = unwrap(expression);
  if (rebinding.isRebound(node)) return true;
  if (ts.isIdentifier(node)) {
    const declaration = checker.getSymbolAtLocation(node)?.valueDeclaration;
    const start = declaration && ts.isVariableDeclaration(declaration) && !declaration.type && declaration.initializer;
    // Variables may be defined by each other.
    return !!start && depth < 8 && isLoosened(types, start, depth + 1);
  }
  if (!ts.isCallExpression(node) && !ts.isPropertyAccessExpression(node) && !ts.isElementAccessExpression(node))
    return false;
  return (
    kinds.of(checker.getTypeAtLocation(node.expression)) === 'NDArray' || isLoosened(types, node.expression, depth)
  );
}

function isFalse(types: ArrayTypes, file: Ts.SourceFile, { code, start = 0 }: Ts.Diagnostic): boolean {
  const { checker, kinds } = types;
  const node = nodeAt(file, start);
  if (UNTYPED_PARAMETER.includes(code)) {
    const call = ts.findAncestor(node, ts.isParameter)?.parent.parent;
    return !!call && ts.isCallExpression(call) && isLoosened(types, call.expression);
  }
  if (code === UNCOUNTED_SPREAD) {
    // No type tells an array's length.
    const spread = ts.findAncestor(node, ts.isSpreadElement);
    const type = spread && checker.getTypeAtLocation(spread.expression);
    return !!type && (isAny(type) || kinds.of(type) === 'NDArray');
  }
  if (code !== UNUSED_OPERAND) return false;
  const access = ts.findAncestor(node, (it) => ts.isElementAccessExpression(it) && it.argumentExpression.pos <= start);
  const owner = access && checker.getTypeAtLocation((access as Ts.ElementAccessExpression).expression);
  return !!owner && (isAny(owner) || isKernelArray(owner) || kinds.hasBrackets(owner.getNonNullableType()));
}

export function trueDiagnostics(types: ArrayTypes, file: Ts.SourceFile, found: Ts.Diagnostic[]): Ts.Diagnostic[] {
  return found
    .filter((diagnostic) => diagnostic.file !== file || !isFalse(types, file, diagnostic))
    .map((diagnostic) => {
      const { code, start = 0, length = 0 } = diagnostic;
      const isAboutCall = diagnostic.file === file && WRONG_ARGUMENTS.includes(code);
      const messageText = isAboutCall && routineMessage(types.checker, file, start, length);
      return messageText ? { ...diagnostic, messageText, relatedInformation: undefined } : diagnostic;
    });
}

/** Says what is wrong with a call of a routine, a plot or a widget. TypeScript's own account spells out every form that it has. */
import { likelyKeyword } from '../../cp/ir/spelling.js';
import { type Ts, ts } from '../compiler/typescript.js';
import { type Call, isCall, nodeAt } from './positions.js';
import { keywordsOf, optionsOf, signatureTexts, typeText } from './signatures.js';

function keywordMessage(checker: Ts.TypeChecker, keywords: Ts.Type, given: Ts.Type): string | undefined {
  const names = keywords.getProperties().map(({ name }) => name);
  for (const property of given.getProperties()) {
    const { name } = property;
    const wanted = keywords.getProperty(name);
    if (!wanted) {
      const guess = likelyKeyword(name, names);
      return `Unknown keyword '${name}'${guess ? `; did you mean '${guess}'?` : '.'}`;
    }
    const [from, to] = [property, wanted].map((symbol) => checker.getTypeOfSymbol(symbol));
    if (!checker.isTypeAssignableTo(from, to))
      return `Type '${typeText(checker, from)}' is not assignable to the keyword '${name}'.`;
  }
  return undefined;
}

/** Undefined if the error at this place is about none of those. */
export function routineMessage(
  checker: Ts.TypeChecker,
  file: Ts.SourceFile,
  start: number,
  length: number,
): string | undefined {
  const holdsError = (node: Ts.Node): node is Call =>
    isCall(node) && node.end >= start + length && (node.getStart() < start || node.end > start + length);
  const call = ts.findAncestor(nodeAt(file, start), holdsError);
  if (!call) return undefined;
  const callee = checker.getTypeAtLocation(call.expression);
  const keywords = keywordsOf(checker, callee) ?? optionsOf(checker, callee);
  if (!keywords) return undefined;
  const given = (call.arguments ?? []).map((argument) => checker.getTypeAtLocation(argument));
  const last = call.arguments?.at(-1);
  const ofKeyword = last && ts.isObjectLiteralExpression(last) && keywordMessage(checker, keywords, given.at(-1)!);
  const types = given.map((type) => typeText(checker, checker.getBaseTypeOfLiteralType(type)));
  const problem = ofKeyword || `The arguments (${types.join(', ')}) do not fit.`;
  return `${problem}\n  The signature is ${call.expression.getText()}${signatureTexts(checker, callee, 1)[0]}`;
}

/**
 * A loop at a cell's top level borrows the globals that it assigns to, because V8 boxes every float that is stored in
 * one. Any use that is not rewritten here reaches the global, and that ends the loan: see `Loan` in globals.ts.
 */
import { isReference, writeTo } from './bindings.js';
import { type Code, code, span } from './code.js';
import { RUNTIME } from './contract.js';
import type { Borrowed, Rewriter, Rule } from './rewriter.js';
import { type Ts, findAll, isAssignment, isIncrement, operatorOf, ts, unwrap, wrapped } from './typescript.js';

export function withLoans(rewriter: Rewriter, loop: Ts.Node, emit: () => Code): Code {
  const { facts, loans } = rewriter;
  for (const { left } of findAll(loop, isAssignment)) {
    if (!ts.isIdentifier(left) || !facts.isGlobal(left) || facts.isShadowed(left.text)) continue;
    loans.set(left.text, {
      name: left.text,
      loan: `${RUNTIME}Loan_${left.text}`,
      local: `${RUNTIME}Local_${left.text}`,
    });
  }
  const [body, borrowed] = [emit(), [...loans.values()]];
  loans.clear();
  if (borrowed.length === 0) return body;
  const taken = borrowed.map(
    ({ name, loan, local }) => `${loan} = ${RUNTIME}.borrow("${name}"), ${local} = ${loan}.value`,
  );
  return code`{ let ${taken.join(', ')}; ${body} ${span(loop.getStart())}${borrowed.map(({ loan }) => `${loan}.end()`).join(', ')}; }`;
}

export const borrowedAs = ({ facts, loans }: Rewriter, node: Ts.Node): Borrowed | undefined =>
  ts.isIdentifier(node) && loans.has(node.text) && facts.isGlobal(node) ? loans.get(node.text) : undefined;

/** V8 does not know that the field is a boolean, and would test it for every kind of false value. */
const isOpen = (loan: string): string => `${loan}.isOpen === true`;

export const readBorrowed = ({ name, loan, local }: Borrowed, at: number): Code =>
  code`(${isOpen(loan)} ? ${local} : ${RUNTIME}.same(${span(at)}${name}))`;

export function writeBorrowed(rewriter: Rewriter, { name, loan, local }: Borrowed, at: number, value: Code): Code {
  const kept = rewriter.temporary();
  return code`(0, ${kept} = (0, ${value}), ${isOpen(loan)} && typeof ${kept} === "number" ? ${loan}.value = ${local} = ${kept} : ${span(at)}${name} = ${RUNTIME}.same(${kept}, ${kept} = 0))`;
}

/** Where a name must stay a name: for its meaning, or for JavaScript's error messages. */
function needsName(name: Ts.Identifier): boolean {
  const outer = wrapped(name);
  const { parent } = outer;
  if (!isReference(name) || writeTo(name) !== undefined || isIncrement(parent)) return true;
  if (ts.isCallExpression(parent) || ts.isNewExpression(parent) || ts.isElementAccessExpression(parent))
    return parent.expression === outer;
  const takesValue = [
    ts.isBinaryExpression,
    ts.isPrefixUnaryExpression,
    ts.isConditionalExpression,
    ts.isVariableDeclaration,
    ts.isArrayLiteralExpression,
    ts.isPropertyAssignment,
    ts.isTemplateSpan,
    ts.isIfStatement,
    ts.isWhileStatement,
  ];
  return !takesValue.some((test) => test(parent));
}

export const borrowedNames: Rule = (rewriter, node) => {
  if (ts.isIdentifier(node)) {
    const borrowed = borrowedAs(rewriter, node);
    return borrowed && !needsName(node) ? readBorrowed(borrowed, node.getStart()) : undefined;
  }
  // Within a pattern it gives a default, and a function or class takes its name from it.
  if (!isAssignment(node) || operatorOf(node) !== '=' || writeTo(node) !== undefined) return undefined;
  const borrowed = borrowedAs(rewriter, node.left);
  if (!borrowed || ts.isFunctionLike(unwrap(node.right)) || ts.isClassExpression(unwrap(node.right))) return undefined;
  return writeBorrowed(rewriter, borrowed, node.operatorToken.getStart(), rewriter.emit(node.right));
};

/** Finds syntax by its position. */
import { type Ts, ts } from '../compiler/typescript.js';

/** The innermost node that holds the character at `position`, with the blanks and comments before a node as its own. */
export function nodeAt(root: Ts.Node, position: number): Ts.Node {
  const child = ts.forEachChild(root, (node) => (node.pos <= position && position < node.end ? node : undefined));
  return child ? nodeAt(child, position) : root;
}

/** The innermost node that holds the last character before the cursor that is not blank. */
export const nodeBefore = (file: Ts.SourceFile, cursor: number): Ts.Node =>
  nodeAt(file, file.text.slice(0, cursor).trimEnd().length - 1);

export type Call = Ts.CallExpression | Ts.NewExpression;

export const isCall = (node: Ts.Node): node is Call => ts.isCallExpression(node) || ts.isNewExpression(node);

/** The innermost call whose parentheses, closed or not, hold the cursor. */
export function callAround(file: Ts.SourceFile, cursor: number): Call | undefined {
  return ts.findAncestor(nodeBefore(file, cursor), (node): node is Call => {
    if (!isCall(node) || !node.arguments || cursor < node.arguments.pos) return false;
    return cursor < node.end || node.arguments.end === node.end;
  });
}

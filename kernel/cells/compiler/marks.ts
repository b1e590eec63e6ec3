/** Keeps each function's original text within reach, so that it can be translated to a kernel. */
import { createHash } from 'node:crypto';
import { markOf } from '../../cp/cupyx/jit/sources.js';
import { type Code, code } from './code.js';
import { RUNTIME } from './contract.js';
import { type Ts, ts } from './typescript.js';

/** The files that have a marked function. */
const ids = new WeakMap<Ts.SourceFile, string>();

/** A string literal for the start of a function's body, which says where it was written. V8 makes no code of it. */
export function markFor({ parent: node }: Ts.Node): string | undefined {
  const isFunction =
    ts.isFunctionDeclaration(node) ||
    ts.isFunctionExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isMethodDeclaration(node);
  if (!isFunction) return undefined;
  const file = node.getSourceFile();
  if (!ids.has(file))
    ids.set(file, createHash('sha256').update(`${file.fileName}\n${file.text}`).digest('hex').slice(0, 12));
  return markOf(ids.get(file)!, node.getStart(), node.end);
}

/** The statement that hands the text to the runtime, once the file's functions have been marked. */
export function keptSource(file: Ts.SourceFile, isCell: boolean): Code {
  const id = ids.get(file);
  return id ? code`${RUNTIME}.keepSource(...${JSON.stringify([id, file.fileName, file.text, isCell])});` : '';
}

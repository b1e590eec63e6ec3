/** Keeps the original text of functions and loops within reach, for kernels and for the specialiser. */
import { createHash } from 'node:crypto';
import { accessorName, kindName, markOf } from '../../cp/cupyx/jit/sources.js';
import { isReference } from './bindings.js';
import { type Code, code } from './code.js';
import { RUNTIME, siteName } from './contract.js';
import { mayChange } from './recording.js';
import type { Rewriter } from './rewriter.js';
import { type Ts, ts } from './typescript.js';
import { forEachValue, isWithin, usageIn } from './usage.js';

/** The files that have a marked function or loop. */
const ids = new WeakMap<Ts.SourceFile, string>();
const sites = new WeakMap<Ts.SourceFile, Set<string>>();

function idOf(file: Ts.SourceFile): string {
  if (!ids.has(file))
    ids.set(file, createHash('sha256').update(`${file.fileName}\n${file.text}`).digest('hex').slice(0, 12));
  return ids.get(file)!;
}

/** Gives a loop a site, and returns the name of its source. */
export function markLoop(loop: Ts.Node): string {
  const file = loop.getSourceFile();
  sites.set(file, (sites.get(file) ?? new Set()).add(siteName(loop.getStart())));
  return idOf(file);
}

export const hasSites = (file: Ts.SourceFile): boolean => sites.has(file);

/** A string literal for the start of a function's body, which says where it was written. V8 makes no code of it. */
export function markFor({ parent: node }: Ts.Node): string | undefined {
  const isFunction =
    ts.isFunctionDeclaration(node) ||
    ts.isFunctionExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isMethodDeclaration(node);
  return isFunction ? markOf(idOf(node.getSourceFile()), node.getStart(), node.end) : undefined;
}

const mayBeRenamed = new WeakSet<Ts.SourceFile>();

export const expectRenaming = (file: Ts.SourceFile): void => void mayBeRenamed.add(file);

/** The outer variables that a function uses, with the accessors and the shadows that go with them. */
function capturedNames({ facts: { bindings }, kinds }: Rewriter, node: Ts.Node): string[] {
  const names = new Set<string>();
  forEachValue(node, (name) => {
    const binding = ts.isIdentifier(name) && isReference(name) ? bindings.resolve(name) : undefined;
    if (!binding || (binding.declaration !== node && isWithin(binding.declaration, node))) return;
    const text = name.getText();
    const usage = usageIn(bindings, node.getSourceFile()).get(binding)!;
    names.add(text);
    if (mayChange(binding, usage)) names.add(accessorName(text));
    if (kinds.hasShadow(binding)) names.add(kindName(text));
  });
  return [...names];
}

/**
 * The expression that a function's body starts with. For a bundler, the mark stands in a call that is never made and
 * cannot be dropped. Beside it is an object literal, whose text will say what each captured variable was renamed to.
 */
export function openingMark(rewriter: Rewriter, body: Ts.Node): string | undefined {
  const mark = markFor(body);
  if (!mark || !mayBeRenamed.has(body.getSourceFile())) return mark;
  return `${RUNTIME}.captures?.(${mark}, { ${capturedNames(rewriter, body.parent).join(', ')} })`;
}

/** The statement that hands the text to the runtime, once the file's functions have been marked. */
export function keptSource(file: Ts.SourceFile, isCell: boolean): Code {
  const id = ids.get(file);
  const declared = hasSites(file) ? `var ${[...sites.get(file)!].join(', ')};` : '';
  return id
    ? code`${declared}${RUNTIME}.keepSource(...${JSON.stringify([id, file.fileName, file.text, isCell])});`
    : '';
}

/** Loads the specialiser, from its URL, with a module that has sites. It goes after `keptSource`. */
export function specialiserFor(file: Ts.SourceFile, url: string): Code {
  if (!hasSites(file)) return '';
  return `import { parseSource as ${RUNTIME}Parse } from ${JSON.stringify(url)}; ${RUNTIME}Parse("${idOf(file)}");`;
}

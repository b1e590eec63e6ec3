/** Finds a function's syntax tree, and points at places in it. */
import { fileURLToPath } from 'node:url';
import type TypeScript from 'typescript';
import { CompileException } from '../../../ir/errors.js';
import { type Source, originOf } from '../sources.js';
import { isAssignment, isIncrement, loadTypeScript, scriptKindOf, ts } from '../typescript.js';

export type { TypeScript as Ts };
export { isAssignment, isIncrement, operatorOf, ts, unwrap } from '../typescript.js';

export type FunctionNode =
  | TypeScript.FunctionDeclaration
  | TypeScript.FunctionExpression
  | TypeScript.ArrowFunction
  | TypeScript.MethodDeclaration;

export interface Parsed {
  readonly node: FunctionNode;
  /** The whole cell or file. Plain JavaScript shows only the function itself. */
  readonly source?: Source;
}

export const isFunctionNode = (node: TypeScript.Node): node is FunctionNode =>
  ts.isFunctionDeclaration(node) ||
  ts.isFunctionExpression(node) ||
  ts.isArrowFunction(node) ||
  ts.isMethodDeclaration(node);

export function find<T extends TypeScript.Node>(
  node: TypeScript.Node,
  test: (node: TypeScript.Node) => boolean,
): T | undefined {
  return test(node) ? (node as T) : ts.forEachChild(node, (child) => find<T>(child, test));
}

function parse(name: string, text: string, kind: TypeScript.ScriptKind): TypeScript.SourceFile {
  const options: TypeScript.CreateSourceFileOptions = {
    languageVersion: ts.ScriptTarget.Latest,
    // Only in a module is `await` a keyword at the top level.
    setExternalModuleIndicator: (file) => Object.assign(file, { externalModuleIndicator: true }),
  };
  return ts.createSourceFile(name, text, options, true, kind);
}

const files = new WeakMap<Source, TypeScript.SourceFile>();
const functions = new WeakMap<object, Parsed | undefined>();

export function fileOf(source: Source): TypeScript.SourceFile {
  if (!files.has(source)) files.set(source, parse(source.name, source.text, scriptKindOf(source.name)));
  return files.get(source)!;
}

function parseText(text: string, name: string): Parsed | undefined {
  if (/^class\b|\{\s*\[native code\]\s*\}$/.test(text)) return undefined;
  const origin = originOf(text);
  if (origin) {
    const { source, from, to } = origin;
    const isIt = (node: TypeScript.Node): boolean =>
      node.end === to && isFunctionNode(node) && node.getStart() === from;
    return { node: find<FunctionNode>(fileOf(source), isIt)!, source };
  }
  // A method's text parses only within an object.
  for (const whole of [text, `({${text}})`]) {
    const file = parse(`<${name || 'function'}>`, whole, ts.ScriptKind.JS);
    const node = find<FunctionNode>(file, isFunctionNode);
    if (node?.getText() === text) return { node };
  }
  return undefined;
}

/** Undefined for a class, and for a built-in or bound function. */
export function parseFunction(subject: { readonly name: string }): Parsed | undefined {
  loadTypeScript();
  if (!functions.has(subject))
    functions.set(subject, parseText(Function.prototype.toString.call(subject), subject.name));
  return functions.get(subject);
}

/** A function's own name, or that of the variable or field that is made from it. */
export function nameOf(node: FunctionNode): string | undefined {
  const holder = ts.isCallExpression(node.parent) ? node.parent.parent : node.parent;
  const isDeclared =
    ts.isVariableDeclaration(holder) || ts.isPropertyAssignment(holder) || ts.isPropertyDeclaration(holder);
  const field = isAssignment(holder) && ts.isPropertyAccessExpression(holder.left) ? holder.left.name : undefined;
  const name = node.name ?? (isDeclared ? holder.name : field);
  return name && ts.isIdentifier(name) ? name.text : undefined;
}

/** Whether an assignment or an increment within `root` may give a name another value. */
export function assignsName(root: TypeScript.Node, name: string): boolean {
  const isWritten = (part: TypeScript.Node): boolean =>
    ts.isIdentifier(part) &&
    part.text === name &&
    !ts.isElementAccessExpression(part.parent) &&
    !ts.isPropertyAccessExpression(part.parent);
  const targetOf = (node: TypeScript.Node): TypeScript.Node | undefined => {
    if (isAssignment(node)) return node.left;
    if (isIncrement(node)) return node.operand;
    const isWalk = ts.isForOfStatement(node) || ts.isForInStatement(node);
    return isWalk && !ts.isVariableDeclarationList(node.initializer) ? node.initializer : undefined;
  };
  return !!find(root, (node) => {
    const target = targetOf(node);
    return !!target && !!find(target, isWritten);
  });
}

/** The node's place, and its line with a mark under it. */
export function pointAt(node: TypeScript.Node): string {
  const file = node.getSourceFile();
  const { line, character } = file.getLineAndCharacterOfPosition(node.getStart());
  const text = file.text.slice(file.getLineStarts()[line], file.getLineEndOfPosition(node.getStart()));
  const number = String(line + 1);
  const mark =
    text.slice(0, character).replace(/\S/g, ' ') + '^'.repeat(Math.min(node.getWidth(), text.length - character));
  const name = file.fileName.startsWith('file:///') ? fileURLToPath(file.fileName) : file.fileName;
  return `${name}:${number}:${character + 1}, line ${number}\n  ${number} | ${text}\n  ${' '.repeat(number.length)} | ${mark}`;
}

export function refuse(node: TypeScript.Node, message: string): never {
  throw new CompileException(`${message}\nin ${pointAt(node)}`);
}

const INSTEAD: Record<string, string> = {
  TryStatement: 'a kernel cannot catch errors; test for the case with if',
  ThrowStatement: 'a kernel cannot throw; write a flag to an array, and test it after the launch',
  AwaitExpression: 'a kernel cannot await; compute the value first, and pass it as an argument',
  ForInStatement: 'a kernel has no for…in; count with for (let i = 0; i < a.length; i++)',
  LabeledStatement: 'a kernel has no labels; move the loops into a helper function, and return from it',
  TemplateExpression: 'a kernel has no strings; compute with numbers and booleans',
  ObjectLiteralExpression: 'a kernel cannot make objects; use a variable for each field',
  SpreadElement: 'a kernel cannot spread a list; write its items out',
  ThisKeyword: "a kernel has no 'this'; pass the values as arguments, or copy them first, as in const { size } = this",
};

/** For syntax that the translator does not know. */
export function refuseSyntax(node: TypeScript.Node): never {
  const kind = ts.SyntaxKind[node.kind];
  const words = kind.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  refuse(node, `unsupported syntax: ${INSTEAD[kind] ?? `a kernel cannot hold this ${words}; do that work outside it`}`);
}

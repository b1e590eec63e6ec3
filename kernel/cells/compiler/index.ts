/** The cell compiler: rewrites operators and indexing, then strips types, and keeps one source map over both. */
import { fileURLToPath } from 'node:url';
import { packageVersion } from '../../system/paths.js';
import { Bindings } from './bindings.js';
import { builtInCalls } from './built-ins.js';
import { brackets, stores } from './brackets.js';
import { libraryCalls } from './calls.js';
import { type Code, Rendered, span } from './code.js';
import { KINDS, type LibraryNames, RUNTIME, RUNTIME_MODULE } from './contract.js';
import { catches, conditions, frames, inspections, shortCircuits, statementStarts, waits } from './control.js';
import { Facts } from './facts.js';
import { absentNames, adviceAt, habitWarnings } from './habits.js';
import { borrowedNames } from './loans.js';
import { loops } from './loops.js';
import { expectRenaming, hasSites, keptSource, specialiserFor } from './marks.js';
import { mockCalls } from './mocks.js';
import { binaryOperators, compoundAssignments, unaryOperators } from './operators.js';
import { ownership, watchedGlobals } from './ownership.js';
import { type Parsed, readCell, readModule } from './parse.js';
import { arrowReceivers, typeTests, variableAccessors } from './recording.js';
import { Rewriter, type Rule } from './rewriter.js';
import { taskBodies, usedResources } from './tasks.js';
import { lazySourceMap, stripTypes, withSourceMap } from './source-map.js';
import { cellBody, cellVars, moduleAccess, shadowedNames, syntaxErrorAt } from './top-level.js';
import { optionsForCells, optionsForModule } from './tsconfig.js';
import { type Ts, contains, keepBytecode, ts } from './typescript.js';
import { forEachValue, isJsx } from './usage.js';

export interface Compiled {
  readonly text: string;
  /** Whether it has loops that the specialiser may take over. */
  readonly hasSites: boolean;
  /** Made on demand, as only a stack trace needs it. It throws a `SyntaxError` if the stack is too short. */
  sourceMap(): string;
}

const RULES: Rule[] = [
  ownership,
  watchedGlobals,
  frames,
  statementStarts,
  conditions,
  loops,
  borrowedNames,
  shortCircuits,
  inspections,
  waits,
  catches,
  binaryOperators,
  unaryOperators,
  stores,
  compoundAssignments,
  brackets,
  libraryCalls,
];

/** These only add code around a node, so they come before the rules that replace one. */
const wrappers = (isCell: boolean, isModule: (name: string) => boolean): Rule[] => [
  taskBodies,
  variableAccessors,
  usedResources(isCell),
  typeTests,
  arrowReceivers,
  ...builtInCalls,
  absentNames(isModule),
];

function checked({ file, problem }: Parsed): Ts.SourceFile {
  if (!problem) return file;
  const message = [ts.flattenDiagnosticMessageText(problem.messageText, ' '), adviceAt(file, problem.start)];
  throw syntaxErrorAt(file, problem.start, message.filter(Boolean).join(' '));
}

/** The parser's note on each node of which transformers have work inside it. */
const { TransformFlags } = ts as unknown as { TransformFlags: Record<string, number> };
const NOT_PLAIN = ['TypeScript', 'ESNext', 'Decorators', 'ClassFields'].reduce(
  (flags, name) => flags | TransformFlags[`Contains${name}`],
  0,
);
const isPlain = (file: Ts.SourceFile): boolean =>
  !((file as Ts.SourceFile & { transformFlags: number }).transformFlags & NOT_PLAIN);

/** The text that `transpileModule` would give, for a script that is JavaScript already. It needs no program or checker. */
function printIfPlain(text: string): string | undefined {
  const options = { languageVersion: ts.ScriptTarget.ES2023, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const file = ts.createSourceFile('cell.ts', text, options, true);
  if (ts.isExternalModule(file)) return undefined;
  // A printer that was cut short would put what it had written before the next cell.
  return ts.createPrinter({ newLine: ts.NewLineKind.LineFeed }).printFile(file);
}

/** The debugger needs a line for each statement and wait. A cell has that already if none lies within another. */
const needsLayout = (node: Ts.Node): boolean =>
  ts.isFunctionLike(node) ||
  ts.isClassLike(node) ||
  ts.isAwaitExpression(node) ||
  (ts.isStatement(node) && !ts.isExpressionStatement(node) && !ts.isVariableStatement(node));

/** With `isFinal`, the rewritten text runs as it is. */
function finish(file: Ts.SourceFile, rewritten: Code, options: Ts.CompilerOptions, isFinal = false): Compiled {
  const rendered = new Rendered(rewritten, file.text);
  // The rules add only JavaScript. Their text could not say so, as TypeScript takes each `in` for a modifier of its own.
  const text = isFinal
    ? rendered.text
    : (isPlain(file) && printIfPlain(rendered.text)) ||
      stripTypes(rendered.text, { ...options, sourceMap: false }).outputText;
  keepBytecode();
  return {
    text,
    hasSites: hasSites(file),
    sourceMap: refusingDeepCode(lazySourceMap(file.fileName, rendered, options, isFinal)),
  };
}

/** Each step from the parser to V8's own compiler is recursive, so the stack sets how deeply code may nest. */
export function refusingDeepCode<Args extends unknown[], R>(compile: (...args: Args) => R): typeof compile {
  return (...args) => {
    try {
      return compile(...args);
    } catch (error) {
      if (!(error instanceof RangeError && error.message.includes('call stack'))) throw error;
      // TypeScript's one parser and one binder forget a file only when they reach the end of one.
      ts.transpileModule('', {});
      throw new SyntaxError('the code nests too deeply to compile; split its longest expression into statements', {
        cause: error,
      });
    }
  };
}

/** What a cell inherits from the ones before it. */
export interface CellContext {
  readonly library: LibraryNames;
  isBuiltin(name: string): boolean;
  /** Whether a cell has declared this name, and whether it holds one of the library's modules. */
  isVariable(name: string): boolean;
  isModule(name: string): boolean;
  holdsArray(name: string): boolean;
  /** Whether a cell has declared this built-in name. */
  isShadowed(name: string): boolean;
}

function cellRewriter(file: Ts.SourceFile, context: CellContext): Rewriter {
  const bindings = new Bindings(file);
  const isShadowed = (text: string): boolean =>
    context.isShadowed(text) || (bindings.topLevel.has(text) && context.isBuiltin(text));
  const facts = new Facts(bindings, true, isShadowed, context.holdsArray);
  const shadowed = shadowedNames(isShadowed);
  const rules = [...wrappers(true, context.isModule), shadowed, cellVars, moduleAccess, ...RULES];
  return new Rewriter(facts, context.library, rules, [shadowed, watchedGlobals, borrowedNames]);
}

const moduleRewriter = (file: Ts.SourceFile, library: LibraryNames): Rewriter =>
  new Rewriter(
    new Facts(new Bindings(file), false, () => false),
    library,
    [...wrappers(false, () => false), mockCalls, ...RULES],
    [borrowedNames],
  );

/** The text is a function body that returns the cell, as an async function. */
export const compileCell = refusingDeepCode((name: string, source: string, context: CellContext) => {
  const file = checked(readCell(name, source));
  const rewriter = cellRewriter(file, context);
  const [temporaries, body] = rewriter.inFrame(() => cellBody(rewriter, file));
  const { globals, places, assigned } = rewriter.kinds;

  const opening = [
    '"use strict";\nreturn async function () {\n',
    `${KINDS}.startCell(${[globals, places.names, assigned].map((names) => JSON.stringify([...names])).join(', ')});`,
    keptSource(file, true),
    habitWarnings(file, context.isVariable),
    temporaries,
  ];
  return finish(
    file,
    [opening, body, '};'],
    isPlain(file) ? {} : optionsForCells(),
    isPlain(file) && !contains(file, needsLayout),
  );
});

/** How a module is to be compiled, and where it will run. */
export interface ModuleContext {
  /** What messages, and the source map, call the file. */
  readonly name: string;
  /** The specifier by which the compiled module imports itself. */
  readonly self: string;
  readonly library: LibraryNames;
  readonly options: Ts.CompilerOptions;
  /** The specialiser's URL, to load it with a module that has loops. Otherwise the first hot loop loads it. */
  readonly specialiser?: string;
  /** Whether the output goes straight to V8. Otherwise a bundler may rename its variables, and drop what does nothing. */
  readonly runsAsIs?: boolean;
  readonly transformers?: Ts.CustomTransformers;
}

/** Under any other setting TypeScript leaves JSX for a later tool, and Node cannot parse it. */
const JSX_AS_CALLS = [ts.JsxEmit.React, ts.JsxEmit.ReactJSX, ts.JsxEmit.ReactJSXDev];

function refuseKeptJsx(file: Ts.SourceFile, { jsx = ts.JsxEmit.None }: Ts.CompilerOptions): void {
  if (!file.fileName.endsWith('.tsx') || JSX_AS_CALLS.includes(jsx)) return;
  forEachValue(file, (node) => {
    if (isJsx(node))
      throw syntaxErrorAt(file, node.getStart(), 'Node cannot run JSX; set "jsx": "react-jsx" in tsconfig.json');
  });
}

/** Compiles a file with cell syntax to an ES module. */
export const compileModule = refusingDeepCode((source: string, context: ModuleContext) => {
  const file = checked(readModule(context.name, source));
  if (context.runsAsIs) refuseKeptJsx(file, context.options);
  else expectRenaming(file);
  const rewriter = moduleRewriter(file, context.library);
  const [temporaries, body] = rewriter.inFrame(() =>
    file.statements.map((statement) => [rewriter.emit(statement), '\n']),
  );
  const [opening, closing] = rewriter.kinds.modules.frame(context.self);
  const rewritten = [
    span(0, ts.getShebang(source)?.length ?? 0),
    `\nimport "${RUNTIME_MODULE}";`,
    `${RUNTIME}.expectVersion(...${JSON.stringify([packageVersion(), context.name])});`,
    keptSource(file, false),
    context.specialiser ? specialiserFor(file, context.specialiser) : '',
    habitWarnings(file, () => false),
    temporaries,
    opening,
    body,
    closing,
  ];
  const compiled = withSourceMap(
    file.fileName,
    new Rendered(rewritten, file.text),
    context.options,
    context.transformers,
  );
  keepBytecode();
  return compiled;
});

/** As `compileCell`, for one expression that stands for part of a cell or of a module. The body returns its value. */
export function compileFragment(name: string, source: string, context: CellContext, isCell: boolean): Compiled {
  const file = checked(readModule(name, source));
  const rewriter = isCell ? cellRewriter(file, context) : moduleRewriter(file, context.library);
  const [temporaries, value] = rewriter.inFrame(() =>
    rewriter.emit((file.statements[0] as Ts.ExpressionStatement).expression),
  );
  const globals = `${KINDS}.declare(${JSON.stringify([...rewriter.kinds.globals])}, ${JSON.stringify([...rewriter.kinds.places.names])});`;
  const options = name.startsWith('file:') ? optionsForModule(fileURLToPath(name)) : optionsForCells();
  return finish(
    file,
    ['"use strict";\n', globals, keptSource(file, isCell), temporaries, 'return (', value, ');'],
    options,
  );
}

/** Parses cells and files. */
import { type Ts, scriptKindOf, ts } from './typescript.js';

export interface Parsed {
  readonly file: Ts.SourceFile;
  /** The first syntax error. */
  readonly problem: Ts.DiagnosticWithLocation | undefined;
}

/** Only in a module is `await` a keyword at the top level. */
export const AS_MODULE: Ts.CreateSourceFileOptions = {
  languageVersion: ts.ScriptTarget.Latest,
  setExternalModuleIndicator: (file) => Object.assign(file, { externalModuleIndicator: true }),
};

export function readModule(name: string, source: string): Parsed {
  const options = { ...AS_MODULE, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const file = ts.createSourceFile(name, source, options, true, scriptKindOf(name));
  const { parseDiagnostics } = file as Ts.SourceFile & { parseDiagnostics: Ts.DiagnosticWithLocation[] };
  return { file, problem: parseDiagnostics[0] };
}

/** A cell such as `{ a: 1 }` is an object, as in Node's REPL, and is put in parentheses. */
export function readCell(name: string, source: string): Parsed {
  const asObject = /^\s*\{[^]*\}\s*$/.test(source) ? readModule(name, `(${source})`) : undefined;
  const isObject = asObject && !asObject.problem && !/^\s*\{\s*(\w+\s*[=(]|\})/.test(source);
  return isObject ? asObject : readModule(name, source);
}

const UNTERMINATED_COMMENT = 1010;

/** Whether more lines could mend the first syntax error. */
export function isUnfinished({ file, problem }: Parsed): boolean {
  if (!problem) return false;
  const endsWithLine = /Unterminated (string|regular)/.test(String(problem.messageText));
  return problem.code === UNTERMINATED_COMMENT || (!endsWithLine && problem.start >= file.endOfFileToken.pos);
}

/** Gathers and prints diagnostics as `tsc` does. */
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { keepCheckerBytecode } from '../cells/language/internals.js';

/** Those of `files`, or of all. A stage that finds errors ends the search, as the next would only echo them. */
export function diagnosticsIn(
  program: Ts.Program,
  files: (Ts.SourceFile | undefined)[] = [undefined],
): Ts.Diagnostic[] {
  const { declaration, composite } = program.getCompilerOptions();
  const stages = [
    () => files.flatMap((file) => program.getSyntacticDiagnostics(file)),
    () => [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()],
    () => files.flatMap((file) => program.getSemanticDiagnostics(file)),
    () => (declaration || composite ? files.flatMap((file) => program.getDeclarationDiagnostics(file)) : []),
  ];
  let found: Ts.Diagnostic[] = [];
  for (const stage of stages) if (found.length === 0) found = stage();
  keepCheckerBytecode();
  return [...program.getConfigFileParsingDiagnostics(), ...found];
}

const HOST: Ts.FormatDiagnosticsHost = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: () => process.cwd(),
  getNewLine: () => '\n',
};

export function report(found: Ts.Diagnostic[], { pretty }: Ts.CompilerOptions): void {
  const diagnostics = ts.sortAndDeduplicateDiagnostics(found);
  const { length } = diagnostics;
  if (!(pretty ?? (process.stdout.isTTY && !process.env.NO_COLOR))) {
    process.stdout.write(ts.formatDiagnostics(diagnostics, HOST));
  } else if (length > 0) {
    console.log(ts.formatDiagnosticsWithColorAndContext(diagnostics, HOST));
    console.log(`Found ${length} error${length > 1 ? 's' : ''}.`);
  }
}

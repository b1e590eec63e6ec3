/** TypeScript's program for a project, with a checker that knows array syntax. */
import { dirname, relative } from 'node:path';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { LIBRARY_TYPES, PACKAGE, typeArrays } from '../cells/language/array-types.js';
import { trueDiagnostics } from '../cells/language/diagnostics.js';
import { accumulatorFinder } from './accumulators.js';
import { withAdvice } from './advice.js';
import { misplacedArraySyntax } from './plain-files.js';

/** The checker's methods that a program calls. */
interface ProgramsChecker extends Ts.TypeChecker {
  getDiagnostics(file: Ts.SourceFile, ...rest: unknown[]): Ts.Diagnostic[];
  getEmitResolver(...args: unknown[]): {
    createTypeOfDeclaration(declaration: Ts.Declaration & { symbol: Ts.Symbol }, ...rest: unknown[]): Ts.TypeNode;
  };
}

/**
 * Returns a function to call before the checker is asked about a file; diagnostics and declarations need no such call.
 * The library's types are those of the copy of Cupola that the program imports. If it imports none, nothing changes.
 */
export function teach(program: Ts.Program): (file: Ts.SourceFile) => void {
  const ending = `/${relative(dirname(PACKAGE), LIBRARY_TYPES)}`;
  const libraryTypes = program.getSourceFiles().find(({ fileName }) => fileName.endsWith(ending));
  if (!libraryTypes) return () => undefined;
  const rebound = new WeakSet<Ts.Symbol>();
  const types = typeArrays(program, libraryTypes.fileName, rebound);
  const checker = types.checker as ProgramsChecker;
  const prepare = accumulatorFinder(checker);
  const { getDiagnostics, getEmitResolver } = checker;
  // The program applies @ts-expect-error afterwards, and so to true errors alone.
  checker.getDiagnostics = (file, ...rest) => {
    prepare(file);
    return [
      ...trueDiagnostics(types, file, getDiagnostics(file, ...rest)).map(withAdvice),
      ...misplacedArraySyntax(types, file),
    ];
  };
  checker.getEmitResolver = (...args) => {
    const resolver = getEmitResolver(...args);
    return {
      ...resolver,
      createTypeOfDeclaration: (declaration, ...rest) =>
        rebound.has(declaration.symbol)
          ? ts.factory.createKeywordTypeNode(ts.SyntaxKind.AnyKeyword)
          : resolver.createTypeOfDeclaration(declaration, ...rest),
    };
  };
  return prepare;
}

/** With `readsSources`, the projects that it refers to need not have been built. */
export function programOf(project: Ts.ParsedCommandLine, readsSources: boolean): Ts.Program {
  const host = Object.assign(ts.createCompilerHost(project.options), {
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeErrors,
    useSourceOfProjectReferenceRedirect: () => readsSources,
  });
  const program = ts.createProgram({
    rootNames: project.fileNames,
    options: project.options,
    projectReferences: project.projectReferences,
    configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(project),
    host,
  });
  teach(program);
  return program;
}

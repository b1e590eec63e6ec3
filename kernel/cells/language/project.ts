/**
 * The program that cells are analysed against. Cells are not files of it, so that one checker, with all that it has
 * worked out, serves every cell and keystroke. A prelude for each folder imports what its cells import, and
 * they borrow its path, under which TypeScript keeps resolved imports.
 */
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { type Ts, ts } from '../compiler/typescript.js';
import { type ArrayTypes, LIBRARY_TYPES, PACKAGE, PRELOADED, typeArrays, typePreloaded } from './array-types.js';
import { type BoundFile, internalsOf } from './internals.js';
import { NODE_TYPES, type Settings, modifiedAt, readSettings, stampOf } from './settings.js';
import { holdCellsWeakly } from './weak-links.js';

export const preludeOf = (folder: string): string => join(folder, '[cell].ts');

export interface Analysis extends ArrayTypes {
  readonly service: Ts.LanguageService;
  readonly settings: Settings;
}

/** References that mean a variable of an earlier cell, although their own cell declares the name again. */
export const earlierMeanings = new WeakMap<Ts.Identifier, Ts.Symbol>();

export class Project {
  private settings = readSettings(process.cwd());
  private version = 0;
  /** For each prelude, its statements by what they stand for. */
  private readonly preludes = new Map<string, Map<string, string>>();
  private resolutions = this.freshResolutions();
  private readonly analyses = new WeakMap<Ts.Program, Omit<Analysis, 'settings'>>();
  /** Symbols of cells outlive a checker. */
  private readonly rebound = new WeakSet<Ts.Symbol>();
  private cell: Ts.SourceFile | undefined;

  private readonly service = ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
    getProjectVersion: () => String(this.version),
    getCompilationSettings: () => this.settings.options,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => [
      NODE_TYPES,
      PRELOADED,
      LIBRARY_TYPES,
      ...this.settings.declarations,
      ...this.preludes.keys(),
    ],
    getScriptVersion: (name) => this.preludeText(name) ?? modifiedAt(name),
    getScriptSnapshot: (name) => {
      const text = this.preludeText(name) ?? ts.sys.readFile(name);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
    resolveModuleNameLiterals: (literals, from, _redirect, options, file) =>
      literals.map((literal) => this.resolve(literal.text, from, ts.getModeForUsageLocation(file, literal, options))),
  });

  get options(): Ts.CompilerOptions {
    return this.settings.options;
  }

  private preludeText(name: string): string | undefined {
    const statements = this.preludes.get(name);
    return statements && ['export {};', ...statements.values()].join('\n');
  }

  private freshResolutions(): Ts.ModuleResolutionCache {
    return ts.createModuleResolutionCache('/', (name) => name, this.settings.options);
  }

  private resolve(
    specifier: string,
    from: string,
    mode: Ts.ResolutionMode,
  ): Ts.ResolvedModuleWithFailedLookupLocations {
    if (specifier === 'cupola') return { resolvedModule: { resolvedFileName: PACKAGE, extension: ts.Extension.Dts } };
    return ts.resolveModuleName(specifier, from, this.settings.options, ts.sys, this.resolutions, undefined, mode);
  }

  /** Follows the working folder and its `tsconfig.json`. */
  enter(folder: string): void {
    if (!this.preludes.has(preludeOf(folder))) {
      this.preludes.set(preludeOf(folder), new Map());
      // Importing it later would cost a new checker.
      this.addImports(folder, ['cupola'], false);
    }
    if (this.settings.stamp === stampOf(folder)) return;
    this.settings = readSettings(folder);
    this.resolutions = this.freshResolutions();
    this.version++;
  }

  private state(folder: string, key: string, statement: string): void {
    const path = preludeOf(folder);
    const statements = this.preludes.get(path)!;
    if (statements.get(key) === statement) return;
    statements.set(key, statement);
    this.version++;
  }

  /** Resolves afresh, as a package may have been installed since. With `rereads`, edited files are read again. */
  addImports(folder: string, specifiers: string[], rereads: boolean): void {
    if (specifiers.length === 0) return;
    this.resolutions = this.freshResolutions();
    if (rereads && specifiers.some((specifier) => specifier !== 'cupola' && !isBuiltin(specifier))) this.version++;
    for (const specifier of specifiers) {
      const found = this.resolve(specifier, preludeOf(folder), ts.ModuleKind.ESNext).resolvedModule;
      // Node's own modules are declared globally, and are not found here.
      if (found) this.state(folder, specifier, `import ${JSON.stringify(specifier)}; // ${found.resolvedFileName}`);
    }
  }

  /** A `declare global` or `declare module` block takes effect only in a file of the program. */
  addAugmentation(folder: string, text: string): void {
    this.state(folder, text, text);
  }

  /** Until the next call, the service finds `cell` under its file name. */
  analyse(cell: BoundFile): Analysis {
    this.cell = cell;
    const program = this.service.getProgram()!;
    internalsOf(program).allPotentiallyUnusedIdentifiers.delete(cell.path);
    // The program explains its files by their places in this list.
    const prelude = program.getSourceFile(cell.path) as BoundFile | undefined;
    Object.assign(cell, { imports: prelude?.imports ?? [] });
    if (!this.analyses.has(program)) this.analyses.set(program, this.prepare(program));
    return { ...this.analyses.get(program)!, settings: this.settings };
  }

  private prepare(program: Ts.Program): Omit<Analysis, 'settings'> {
    const internals = internalsOf(program);
    holdCellsWeakly(internals);
    const { getSourceFile } = program;
    program.getSourceFile = (name) => (name === this.cell?.fileName ? this.cell : getSourceFile(name));
    const { getResolvedSymbol } = internals;
    internals.getResolvedSymbol = (node) => earlierMeanings.get(node) ?? getResolvedSymbol(node);

    typePreloaded(program);
    return { service: this.service, ...typeArrays(program, LIBRARY_TYPES, this.rebound) };
  }
}

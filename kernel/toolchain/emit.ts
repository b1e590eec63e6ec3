/** The files that a checked project compiles to. Nothing is written here. */
import { basename, dirname, relative } from 'node:path';
import { optionsForProject } from '../cells/compiler/tsconfig.js';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { isTypeScript } from '../cells/modules/extensions.js';
import type { Project } from './projects.js';
import { asUrl, renamingImports, specifierOf, withAddresses } from './specifiers.js';
import { transformFile } from './transform.js';

/** Those that the project itself compiles. */
export const sourcesOf = (program: Ts.Program): Ts.SourceFile[] =>
  program.getSourceFiles().filter((file) => !file.isDeclarationFile && !program.isSourceFileFromExternalLibrary(file));

export class Emitter {
  /** The text of each output, by its path. */
  readonly outputs = new Map<string, string>();

  /** `scripts` has what each source of the projects so far is compiled to, and gains this one's. */
  constructor(
    private readonly project: Project,
    private readonly program: Ts.Program,
    private readonly scripts: Map<string, string>,
  ) {
    const fileNames = sourcesOf(program).map(({ fileName }) => fileName);
    const options = { ...project.options, emitDeclarationOnly: false };
    for (const name of fileNames)
      scripts.set(name, ts.getOutputFileNames({ ...project, options, fileNames }, name, false)[0]);
  }

  emit(file: Ts.SourceFile): void {
    const { options } = this.project;
    const path = file.fileName;
    const rename = (specifier: string): string | undefined => this.renamed(specifier, path);
    const renameAsUrl = (specifier: string): string => asUrl(rename(specifier) ?? '');
    const transformers: Ts.CustomTransformers = {
      after: [renamingImports(renameAsUrl)],
      afterDeclarations: [renamingImports(rename)],
    };
    // JavaScript and JSON have no array syntax, so TypeScript emits all of those.
    const write: Ts.WriteFileCallback = (name, text, hasMark) =>
      this.outputs.set(name, hasMark ? `\uFEFF${text}` : text);
    this.program.emit(file, write, undefined, isTypeScript(path), transformers);
    if (!isTypeScript(path) || options.emitDeclarationOnly) return;
    const { removeComments, importHelpers, rewriteRelativeImportExtensions } = options;
    const { code, map } = transformFile(path, withAddresses(file, renameAsUrl), {
      options: { ...optionsForProject(options), removeComments, importHelpers, rewriteRelativeImportExtensions },
      transformers: { after: transformers.after },
    });
    this.addScript(path, code, map);
  }

  private renamed(specifier: string, importer: string): string | undefined {
    const { options } = this.project;
    const found = ts.resolveModuleName(
      specifier,
      importer,
      options,
      ts.sys,
      undefined,
      undefined,
      ts.ModuleKind.ESNext,
    );
    const { resolvedFileName = '', isExternalLibraryImport } = found.resolvedModule ?? {};
    const script = isExternalLibraryImport ? undefined : this.scripts.get(resolvedFileName);
    return script && specifierOf(script, this.scripts.get(importer)!);
  }

  private addScript(source: string, code: string, sourceMap: string): void {
    const { options } = this.project;
    const path = this.scripts.get(source)!;
    const { sourceRoot, rootDir = dirname(this.project.path) } = options;
    const sources = [asUrl(relative(sourceRoot ? rootDir : dirname(path), source))];
    const map = JSON.stringify({ ...JSON.parse(sourceMap), file: basename(path), sourceRoot, sources });
    if (options.sourceMap) this.outputs.set(`${path}.map`, map);
    const url = options.inlineSourceMap
      ? `data:application/json;base64,${Buffer.from(map).toString('base64')}`
      : options.sourceMap && `${asUrl(basename(path))}.map`;
    this.outputs.set(path, url ? `${code}//# sourceMappingURL=${url}\n` : code);
  }
}

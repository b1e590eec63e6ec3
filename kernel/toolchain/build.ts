/** `cupola build` */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { isDeclaration } from '../cells/modules/extensions.js';
import { Emitter, sourcesOf } from './emit.js';
import { programOf } from './program.js';
import { type Project, configAt, isWithin, readProject, shown, typeScriptIn, withReferences } from './projects.js';
import { diagnosticsIn, report } from './report.js';

function commonFolder({ path, fileNames }: Project): string {
  const sources = fileNames.filter((name) => !isDeclaration(name));
  let folder = dirname(sources[0] ?? path);
  while (!sources.every((name) => isWithin(folder, name))) folder = dirname(folder);
  return folder;
}

/** Reads the project again, since the outputs' folder is left out of its files. */
function forBuilding({ path, options }: Project, outDir = options.outDir ?? join(dirname(path), 'dist')): Project {
  const unbuilt = ['outFile', 'mapRoot'].find((name) => options[name]);
  if (unbuilt) throw new Error(`build does not support ${unbuilt}; take it out of ${shown(path)}`);
  if (options.module !== undefined && options.module < ts.ModuleKind.ES2015)
    throw new Error(`build emits ES modules; set "module": "nodenext" in ${shown(path)}`);
  const project = readProject(path, {
    outDir,
    noEmit: false,
    // Each file is compiled by itself, so what needs more than that must be an error.
    isolatedModules: true,
    declaration: options.declaration ?? true,
    sourceMap: options.sourceMap ?? !options.inlineSourceMap,
    ...(options.allowImportingTsExtensions && { rewriteRelativeImportExtensions: true }),
  });
  if (!options.composite) project.options.rootDir ??= commonFolder(project);
  return project;
}

function refuseCommonJs(path: string): void {
  const asNode = { module: ts.ModuleKind.NodeNext, moduleResolution: ts.ModuleResolutionKind.NodeNext };
  if (
    !/\.c?tsx?$/.test(path) ||
    ts.getImpliedNodeFormatForFile(path, undefined, ts.sys, asNode) === ts.ModuleKind.ESNext
  )
    return;
  const remedy = path.endsWith('.cts') ? 'name it .mts' : 'set "type": "module" in package.json, or name it .mts';
  throw new Error(`${shown(path)} is CommonJS, and build emits ES modules, which CommonJS can require; ${remedy}`);
}

/** The module hooks, and bundlers, take more forms than Node does. */
function refuseLooseJson(file: Ts.SourceFile): void {
  for (const { moduleSpecifier, attributes, importClause } of file.statements.filter(ts.isImportDeclaration)) {
    const { text } = moduleSpecifier as Ts.StringLiteral;
    if (!text.endsWith('.json') || importClause?.isTypeOnly || (attributes && !importClause?.namedBindings)) continue;
    throw new Error(
      `${shown(file.fileName)}: Node imports JSON only as in import data from '${text}' with { type: 'json' }`,
    );
  }
}

/** An output could replace a file that was written by hand, and that the checker does not know. */
function refuseMixing({ options }: Project): void {
  for (const folder of [options.outDir, options.declarationDir].filter((it) => it !== undefined)) {
    const source = typeScriptIn(folder).find((name) => !isDeclaration(name));
    if (source)
      throw new Error(`${shown(folder)} holds the source ${shown(source)}; give the output a folder of its own`);
  }
}

function buildProject(project: Project, scripts: Map<string, string>): Ts.ExitStatus {
  refuseMixing(project);
  const program = programOf(project, false);
  const sources = sourcesOf(program);
  for (const { fileName } of sources) refuseCommonJs(fileName);
  const diagnostics = diagnosticsIn(program);
  report(diagnostics, project.options);
  if (diagnostics.length > 0 && project.options.noEmitOnError !== false)
    return ts.ExitStatus.DiagnosticsPresent_OutputsSkipped;
  sources.forEach(refuseLooseJson);
  const emitter = new Emitter(project, program, scripts);
  for (const file of sources) emitter.emit(file);
  for (const [path, text] of emitter.outputs) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return diagnostics.length > 0 ? ts.ExitStatus.DiagnosticsPresent_OutputsGenerated : ts.ExitStatus.Success;
}

/** Builds a project after those that it refers to, prints the errors, and returns the exit status. */
export function build(config: string | undefined, outDir: string | undefined): Ts.ExitStatus {
  const main = readProject(configAt(config));
  const projects = withReferences(main);
  if (outDir !== undefined && projects.length > 1 && main.fileNames.length === 0)
    throw new Error(`--outDir is for one project, and ${shown(main.path)} only lists others; name one with -p`);
  const unplaced = projects.find((project) => project !== main && !project.options.outDir);
  if (unplaced) throw new Error(`${shown(unplaced.path)} needs an outDir, by which other projects find its output`);
  const scripts = new Map<string, string>();
  let status = ts.ExitStatus.Success;
  for (const project of projects) {
    const folder = project === main && outDir !== undefined ? resolve(outDir) : undefined;
    status = buildProject(forBuilding(project, folder), scripts) || status;
    if (status === ts.ExitStatus.DiagnosticsPresent_OutputsSkipped) break;
  }
  return status;
}

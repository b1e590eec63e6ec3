/** `cupola check` */
import { join, resolve } from 'node:path';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { PACKAGE, PRELOADED, typePreloaded } from '../cells/language/array-types.js';
import { DEFAULTS, FIXED } from '../cells/language/settings.js';
import { isTypeScript } from '../cells/modules/extensions.js';
import { programOf } from './program.js';
import { type Project, configAt, projectOf, readProject, shown, typeScriptIn, withReferences } from './projects.js';
import { diagnosticsIn, report } from './report.js';

const isProject = (path: string): boolean => path.endsWith('.json') || ts.sys.fileExists(join(path, 'tsconfig.json'));

function sourcesAt(path: string): string[] {
  if (ts.sys.directoryExists(path)) {
    const files = typeScriptIn(path);
    if (files.length === 0) throw new Error(`${shown(path)} holds no TypeScript files`);
    return files;
  }
  if (!ts.sys.fileExists(path)) throw new Error(`there is no file or folder ${shown(path)}`);
  if (!isTypeScript(path)) throw new Error(`${shown(path)} is neither a TypeScript file nor a tsconfig file`);
  return [path];
}

/** Without `files`, all of the project is checked. */
function checkProject(project: Project, files?: string[]): Ts.Diagnostic[] {
  project.options.noEmit = true;
  const program = programOf(project, true);
  return diagnosticsIn(program, files?.map(program.getSourceFile));
}

/** Files that no project includes are checked as `cupola run` runs them: from any folder, and with a cell's globals. */
function checkScripts(files: string[]): Ts.Diagnostic[] {
  const options: Ts.CompilerOptions = {
    ...DEFAULTS,
    ...FIXED,
    strict: true,
    skipLibCheck: true,
    jsx: ts.JsxEmit.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    paths: { cupola: [PACKAGE] },
  };
  const program = programOf({ fileNames: [...files, PACKAGE, PRELOADED], options, errors: [] }, true);
  typePreloaded(program);
  return diagnosticsIn(program);
}

/** Prints the errors, and returns the exit status. */
export function check(given: string[], config: string | undefined): Ts.ExitStatus {
  const paths = given.map((path) => resolve(path));
  const configs = [...(config !== undefined || paths.length === 0 ? [config] : []), ...paths.filter(isProject)];
  const seen = new Set<string>();
  const whole = configs.flatMap((path) => withReferences(readProject(configAt(path)), seen));

  const known = new Map<string, Project[]>();
  const parts = new Map<Project | undefined, string[]>();
  for (const file of paths.filter((path) => !isProject(path)).flatMap(sourcesAt)) {
    const project = projectOf(file, known);
    parts.set(project, [...(parts.get(project) ?? []), file]);
  }

  const diagnostics = [
    ...whole.flatMap((project) => checkProject(project)),
    ...[...parts].flatMap(([project, files]) => (project ? checkProject(project, files) : checkScripts(files))),
  ];
  report(diagnostics, (whole.at(-1) ?? [...parts.keys()][0])?.options ?? {});
  return diagnostics.length > 0 ? ts.ExitStatus.DiagnosticsPresent_OutputsGenerated : ts.ExitStatus.Success;
}

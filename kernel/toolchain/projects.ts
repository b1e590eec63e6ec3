/** Finds and reads the `tsconfig.json` files of projects. */
import { dirname, join, relative, resolve, sep } from 'node:path';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { EXTENSIONS } from '../cells/modules/extensions.js';

export interface Project extends Ts.ParsedCommandLine {
  /** Its tsconfig file. */
  readonly path: string;
}

/** A path as the user would type it. */
export const shown = (path: string): string => relative('', path) || '.';

export const isWithin = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== '..';

/** At any depth, but not in `node_modules` or a hidden folder. */
export const typeScriptIn = (folder: string): string[] => ts.sys.readDirectory(folder, EXTENSIONS, undefined, ['**/*']);

const nearestConfig = (folder: string): string | undefined => ts.findConfigFile(folder, ts.sys.fileExists);

/** The tsconfig file that `-p` names, directly or by its folder, or else the nearest. */
export function configAt(given: string | undefined): string {
  const named = given === undefined ? undefined : resolve(given);
  const path =
    named && ts.sys.directoryExists(named) ? join(named, 'tsconfig.json') : (named ?? nearestConfig(resolve()));
  if (!path) throw new Error('there is no tsconfig.json here or above; docs/projects.md has one to start from');
  if (!ts.sys.fileExists(path)) throw new Error(`there is no file ${shown(path)}`);
  return path;
}

/** `overrides` take the place of the file's own options. */
export function readProject(path: string, overrides?: Ts.CompilerOptions): Project {
  const parsed = ts.getParsedCommandLineOfConfigFile(path, overrides, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic({ messageText }) {
      throw new Error(ts.flattenDiagnosticMessageText(messageText, '\n'));
    },
  });
  return { ...parsed!, path };
}

/** The project, after all that it refers to. The checker reports a reference that is missing. */
export function withReferences(project: Project, seen = new Set<string>(), chain: string[] = []): Project[] {
  if (chain.includes(project.path))
    throw new Error(`projects refer to each other in a circle: ${[...chain, project.path].map(shown).join(' → ')}`);
  if (seen.has(project.path)) return [];
  seen.add(project.path);
  const paths = (project.projectReferences ?? []).map(ts.resolveProjectReferencePath).filter(ts.sys.fileExists);
  return [...paths.flatMap((path) => withReferences(readProject(path), seen, [...chain, project.path])), project];
}

/** The project, among those of the nearest `tsconfig.json`, that includes a file. */
export function projectOf(file: string, known: Map<string, Project[]>): Project | undefined {
  const path = nearestConfig(dirname(file));
  if (path && !known.has(path)) known.set(path, withReferences(readProject(path)));
  return path ? known.get(path)!.find(({ fileNames }) => fileNames.includes(file)) : undefined;
}

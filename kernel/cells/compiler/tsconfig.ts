/** The options in `tsconfig.json` that change what compiled code does. */
import { dirname } from 'node:path';
import { type Ts, ts } from './typescript.js';

/** Such as a folder with no `.ts` files, which a notebook's may well be. */
const NO_INPUTS = [18002, 18003];

export interface Config {
  readonly options: Ts.CompilerOptions;
  readonly fileNames: string[];
  readonly problems: string[];
  /** The files of the projects that it refers to, if it has `"files": []` and so only lists those. */
  readonly parts: string[];
}

/** Cells are always compiled for the running Node, so what the file's own `target` implies is spelled out. */
function withImplied(options: Ts.CompilerOptions): Ts.CompilerOptions {
  const isOld = options.target !== undefined && options.target < ts.ScriptTarget.ES2022;
  return isOld ? { useDefineForClassFields: false, ...options } : options;
}

/** Without `listsFiles` the folders are not searched. A file that does not exist gives no options. */
export function readConfig(path: string | undefined, listsFiles: boolean): Config {
  const errors: Ts.Diagnostic[] = [];
  const host: Ts.ParseConfigFileHost = {
    ...ts.sys,
    readDirectory: listsFiles ? ts.sys.readDirectory : () => [],
    onUnRecoverableConfigFileDiagnostic: (error) => errors.push(error),
  };
  const parsed =
    path && ts.sys.fileExists(path) ? ts.getParsedCommandLineOfConfigFile(path, undefined, host) : undefined;
  if (parsed) errors.push(...ts.getConfigFileParsingDiagnostics(parsed));
  return {
    options: withImplied(parsed?.options ?? {}),
    fileNames: parsed?.fileNames ?? [],
    parts: parsed?.raw.files?.length === 0 ? (parsed.projectReferences ?? []).map(ts.resolveProjectReferencePath) : [],
    problems: errors
      .filter(({ code }) => !NO_INPUTS.includes(code))
      .map(
        ({ code, messageText }) =>
          `tsconfig.json - error TS${code}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
      ),
  };
}

const OBEYED = [
  'experimentalDecorators',
  'emitDecoratorMetadata',
  'useDefineForClassFields',
  'strict',
  'strictNullChecks',
];

const OBEYED_BY_MODULES = [
  ...OBEYED,
  'verbatimModuleSyntax',
  'jsx',
  'jsxFactory',
  'jsxFragmentFactory',
  'jsxImportSource',
];

const obeyed = (options: Ts.CompilerOptions, names: string[]): Ts.CompilerOptions =>
  Object.fromEntries(names.filter((name) => name in options).map((name) => [name, options[name]]));

/** Those of the working folder's file. */
export const optionsForCells = (): Ts.CompilerOptions =>
  obeyed(readConfig(`${process.cwd()}/tsconfig.json`, false).options, OBEYED);

/** Those among a project's options. */
export const optionsForProject = (options: Ts.CompilerOptions): Ts.CompilerOptions =>
  obeyed(withImplied(options), OBEYED_BY_MODULES);

/** Those of the nearest file in the module's folder or above it, or of the part of that which includes the module. */
export function optionsForModule(path: string): Ts.CompilerOptions {
  const nearest = readConfig(ts.findConfigFile(dirname(path), ts.sys.fileExists), false);
  const part = nearest.parts.map((it) => readConfig(it, true)).find(({ fileNames }) => fileNames.includes(path));
  return optionsForProject((part ?? nearest).options);
}

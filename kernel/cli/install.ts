/** Adds the kernelspec and the Lab extensions to a Jupyter data folder, and removes them. */
import { existsSync, mkdirSync, readdirSync, rmSync, rmdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { textOf, writeIfChanged } from '../../scripts/steps.js';
import { dataDir, packageDir, pythonDir } from '../system/paths.js';
import { userJupyterDir } from '../system/platform/folders.js';
import { messageOf } from '../cp/ir/errors.js';
import { copyFile, filesBelow } from './files.js';
import { addPythonPackage, removePythonPackage, siteOf } from './python-package.js';
import { builtExtensionDir } from './setup/extension.js';
import { outputOf } from './setup/prerequisites.js';
import { provideWidgets } from './setup/python.js';

export interface Destination {
  user?: boolean;
  sysPrefix?: boolean;
  prefix?: string;
}

export const jupyterDirOf = (prefix: string): string => join(resolve(prefix), 'share', 'jupyter');

export function resolveDestination({ sysPrefix, prefix }: Destination): string {
  if (prefix === '') throw new Error('--prefix is empty; give the folder of a Python environment');
  if (prefix !== undefined) return jupyterDirOf(prefix);
  if (sysPrefix) {
    const active = outputOf('python3', ['-c', 'import sys; print(sys.prefix)']);
    if (!active) throw new Error('--sys-prefix needs python3 on PATH; activate an environment, or use --prefix DIR');
    return jupyterDirOf(active);
  }
  return resolve(process.env.JUPYTER_DATA_DIR || userJupyterDir());
}

/** Paths below a Jupyter data folder. */
const SPEC = 'kernels/cupola/kernel.json';
const LOGO = 'kernels/cupola/logo-svg.svg';
const INSPECTOR = 'labextensions/cupola-inspector';
const WIDGETS = 'labextensions/@jupyter-widgets/jupyterlab-manager';

const MAIN = join('dist', 'cli', 'main.js');

interface Kernelspec {
  argv?: string[];
  env?: Record<string, string>;
}

/** An extension's `install.json`, which tells JupyterLab who installed it. pip replaces ours with its own. */
interface Receipt {
  packageName?: string;
  /** The folders above the extension that were made for it. */
  createdFolders?: string[];
}

function readJson<T>(path: string): T | undefined {
  const text = textOf(path);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch (error) {
    throw new Error(`${path} is not JSON (${messageOf(error)}); mend it or remove it`, { cause: error });
  }
}

const writeJson = (path: string, value: object): void =>
  void writeIfChanged(path, `${JSON.stringify(value, null, 2)}\n`);
const receiptOf = (extension: string): Receipt | undefined => readJson(join(extension, 'install.json'));
const isOurKernel = (spec: Kernelspec | undefined): boolean => spec?.argv?.some((arg) => arg.endsWith(MAIN)) ?? false;
const isOurExtension = (extension: string): boolean => receiptOf(extension)?.packageName === 'cupola';

/** `folder` and those above it that do not exist, innermost first. */
const missingFolders = (folder: string): string[] =>
  existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** The receipt comes first, so that a copy which is cut short can be removed, and the manifest last, so that none is loaded. */
function copyExtension(from: string, to: string, alsoCreated: string[] = []): void {
  const created = [...alsoCreated, ...missingFolders(dirname(to)), ...(receiptOf(to)?.createdFolders ?? [])];
  rmSync(to, { recursive: true, force: true });
  mkdirSync(to, { recursive: true });
  writeJson(join(to, 'install.json'), {
    packageManager: 'npm',
    packageName: 'cupola',
    uninstallInstructions: 'Run `cupola uninstall`',
    createdFolders: [...new Set(created)],
  });
  const files = filesBelow(from).filter((file) => file !== 'install.json' && file !== 'package.json');
  for (const file of [...files, 'package.json']) copyFile(join(from, file), join(to, file));
}

/** Writes the kernelspec and the inspector. Variables that the user has put in the kernelspec stay. */
export function installInto(jupyterDir: string): void {
  if (!existsSync(builtExtensionDir)) throw new Error('the Lab extension is not built; run `cupola setup` first');
  const path = join(jupyterDir, SPEC);
  const present = readJson<Kernelspec>(path);
  if (present && !isOurKernel(present)) {
    throw new Error(`${dirname(path)} holds a kernel that Cupola did not install; rename or remove that folder`);
  }
  copyExtension(builtExtensionDir, join(jupyterDir, INSPECTOR), missingFolders(join(jupyterDir, 'kernels')));
  copyFile(join(packageDir, 'extension', 'style', 'logo.svg'), join(jupyterDir, LOGO));
  writeJson(path, {
    argv: [process.execPath, join(packageDir, MAIN), 'kernel', '-f', '{connection_file}'],
    display_name: 'TypeScript (Cupola)',
    language: 'typescript',
    interrupt_mode: 'signal',
    // Jupyter may run with another home folder than set-up did.
    env: { ...present?.env, CUPOLA_DATA_DIR: dataDir },
    metadata: { debugger: true, supported_encryption: ['curve'] },
  });
}

/** The data folders of the Jupyter that a destination belongs to, if it can be run. */
function searchedFolders({ prefix }: Destination): string[] {
  const paths = outputOf(prefix ? join(resolve(prefix), 'bin', 'jupyter') : 'jupyter', ['--paths', '--json']);
  return paths ? (JSON.parse(paths) as { data: string[] }).data : [];
}

/** A second copy could hide the one that the user's ipywidgets needs. */
const hasOwnWidgets = (jupyterDir: string): boolean =>
  existsSync(join(jupyterDir, WIDGETS)) && !isOurExtension(join(jupyterDir, WIDGETS));

function explainingRefusal<T>(jupyterDir: string, change: () => T): T {
  try {
    return change();
  } catch (error) {
    if (!['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    const remedy = 'use --user, or a --prefix that you may write to';
    throw new Error(`${jupyterDir} cannot be changed (${messageOf(error)}); ${remedy}`, { cause: error });
  }
}

/** Also adds the widgets' front end, if that Jupyter has none. Returns the names of what it added. */
export const install = (jupyterDir: string, destination: Destination): string[] =>
  explainingRefusal(jupyterDir, () => {
    installInto(jupyterDir);
    const added = ['the kernel', 'the extension'];
    if ([jupyterDir, ...searchedFolders(destination)].some(hasOwnWidgets)) return added;
    const widgets = join(jupyterDirOf(pythonDir), WIDGETS);
    try {
      provideWidgets(widgets);
    } catch (error) {
      console.error(
        `cupola: the widgets' front end could not be fetched: ${messageOf(error)}. ` +
          'Sliders show as text until you run `pip install jupyterlab_widgets` for that Jupyter',
      );
      return added;
    }
    copyExtension(widgets, join(jupyterDir, WIDGETS));
    return [...added, "the widgets' front end"];
  });

/** Returns the names of what it removed. */
export const uninstallFrom = (jupyterDir: string): string[] =>
  explainingRefusal(jupyterDir, () => {
    const at = (path: string): string => join(jupyterDir, path);
    const parts = [
      { name: 'the kernel', isOurs: isOurKernel(readJson(at(SPEC))), paths: [SPEC, LOGO] },
      { name: 'the extension', isOurs: existsSync(at(INSPECTOR)), paths: [INSPECTOR] },
      { name: "the widgets' front end", isOurs: isOurExtension(at(WIDGETS)), paths: [WIDGETS] },
    ].filter(({ isOurs }) => isOurs);
    const created = [INSPECTOR, WIDGETS].flatMap((extension) => receiptOf(at(extension))?.createdFolders ?? []);
    for (const path of parts.flatMap(({ paths }) => paths)) rmSync(at(path), { recursive: true, force: true });
    for (const folder of [dirname(at(SPEC)), ...created].sort((a, b) => b.length - a.length)) removeIfEmpty(folder);
    return parts.map(({ name }) => name);
  });

/** Returns the folder that it wrote to, if the destination has a Python. */
export function installForPython(destination: Destination): string | undefined {
  const site = siteOf(destination);
  if (site) explainingRefusal(site, () => addPythonPackage(site));
  return site;
}

/** Returns the folder that held something to remove. */
export function uninstallForPython(destination: Destination): string | undefined {
  const site = siteOf(destination);
  return site && explainingRefusal(site, () => removePythonPackage(site)) ? site : undefined;
}

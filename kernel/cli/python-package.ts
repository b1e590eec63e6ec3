/** The small Python package through which papermill and nbconvert learn of the kernel. Each finds it by an entry point. */
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { textOf, writeIfChanged } from '../../scripts/steps.js';
import { packageDir, packageVersion, pythonDir } from '../system/paths.js';
import type { Destination } from './install.js';
import { outputOf } from './setup/prerequisites.js';

const MODULES = ['cupola_papermill', 'cupola_nbconvert'];
const METADATA = 'cupola_jupyter.dist-info';

const ENTRY_POINTS = `[papermill.engine]
cupola = cupola_papermill:Engine

[nbconvert.exporters.script]
typescript = cupola_nbconvert:Exporter
`;

const SITE = 'import sysconfig; print(sysconfig.get_path("purelib"))';
/** A virtual environment does not see the user's folder. */
const USERS_SITE =
  'import site, sysconfig; print(site.getusersitepackages() if site.ENABLE_USER_SITE else sysconfig.get_path("purelib"))';

/** The interpreter in the first line of the `papermill` on `PATH`, or the one beside it. */
function pythonOfPapermill(): string | undefined {
  const script = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => resolve(folder, 'papermill'))
    .find(existsSync);
  // Set-up looks after its own environment.
  if (!script || (existsSync(pythonDir) && realpathSync(script).startsWith(`${realpathSync(pythonDir)}/`)))
    return undefined;
  return /^#!(\/\S*python[\d.]*)\s/.exec(textOf(script) ?? '')?.[1] ?? join(dirname(script), 'python3');
}

/** The folder of packages that belongs to a destination, if it has a Python. */
export function siteOf({ prefix, sysPrefix }: Destination): string | undefined {
  if (prefix !== undefined) return outputOf(join(resolve(prefix), 'bin', 'python3'), ['-c', SITE]);
  if (sysPrefix) return outputOf('python3', ['-c', SITE]);
  const python = pythonOfPapermill();
  return python && outputOf(python, ['-c', USERS_SITE]);
}

/** The entry points come last, so that none names a module that is missing. */
export function addPythonPackage(site: string): void {
  const files = {
    ...Object.fromEntries(
      MODULES.map((name) => [`${name}.py`, textOf(join(packageDir, 'extension', 'python', `${name}.py`))!]),
    ),
    [`${METADATA}/METADATA`]: `Metadata-Version: 2.1\nName: cupola-jupyter\nVersion: ${packageVersion()}\n`,
    [`${METADATA}/entry_points.txt`]: ENTRY_POINTS,
  };
  mkdirSync(join(site, METADATA), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeIfChanged(join(site, path), text);
  const record = [...Object.keys(files), `${METADATA}/RECORD`];
  writeIfChanged(join(site, METADATA, 'RECORD'), record.map((path) => `${path},,\n`).join(''));
}

/** Returns whether it was there. */
export function removePythonPackage(site: string): boolean {
  if (!existsSync(join(site, METADATA))) return false;
  const cache = join(site, '__pycache__');
  const compiled = existsSync(cache) ? readdirSync(cache).filter((file) => MODULES.includes(file.split('.')[0])) : [];
  const paths = [METADATA, ...MODULES.map((name) => `${name}.py`), ...compiled.map((file) => `__pycache__/${file}`)];
  for (const path of paths) rmSync(join(site, path), { recursive: true, force: true });
  return true;
}

/** Where the package, its build products and its caches lie. */
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { userCacheHome, userDataHome } from './platform/folders.js';

export const packageDir = fileURLToPath(new URL('../..', import.meta.url));
export const nativeSourceDir = join(packageDir, 'native');

/** The text of files below `nativeSourceDir`, one after another. */
export const nativeSource = (...files: string[]): string =>
  files.map((file) => readFileSync(join(nativeSourceDir, file), 'utf8')).join('');

/** The definitions of the dtypes and the elementwise functions, which every generated kernel starts with. */
export const SCALAR_HEADERS = ['scalar/types.h', 'scalar/real.h', 'scalar/complex.h'];

export const readManifest = (): { version: string; dependencies: Record<string, string> } =>
  JSON.parse(readFileSync(join(packageDir, 'package.json'), 'utf8'));

export const packageVersion = (): string => readManifest().version;

/** npm packs neither the lock file of a checkout, nor the addons that the archive for a GPU host carries. */
const hasOwnBuild = ['package-lock.json', 'build/native'].some((path) => existsSync(join(packageDir, path)));

/** An installed package may be read-only, so it builds in a folder below this one. A checkout has none. */
export const dataDir = hasOwnBuild ? undefined : resolve(process.env.CUPOLA_DATA_DIR || join(userDataHome(), 'cupola'));

/** Copies of the same sources share a build, and no others do. */
const buildName = (): string =>
  [packageVersion(), process.arch, readFileSync(join(packageDir, 'dist', 'source-id'), 'utf8')].join('-');

export const buildDir = dataDir ? join(dataDir, buildName()) : join(packageDir, 'build');
export const nativeBuildDir = join(buildDir, 'native');
export const pythonDir = join(buildDir, 'python');
/** Holds unpacked third-party packages, a folder each. */
export const vendorDir = join(buildDir, 'vendor');

export const compilerCommand = (): string => process.env.CXX || 'c++';

export function cacheDir(): string {
  return process.env.CUPOLA_CACHE_DIR || join(userCacheHome(), 'cupola');
}

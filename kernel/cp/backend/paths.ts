/** Where the package, its build products and its caches lie. */
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const packageDir = fileURLToPath(new URL('../../..', import.meta.url));
export const nativeSourceDir = join(packageDir, 'native');

export const packageVersion = (): string =>
  (JSON.parse(readFileSync(join(packageDir, 'package.json'), 'utf8')) as { version: string }).version;

export const buildDir = join(packageDir, 'build');
export const nativeBuildDir = join(buildDir, 'native');
export const pythonDir = join(buildDir, 'python');
/** Holds unpacked third-party packages, a folder each. */
export const vendorDir = join(buildDir, 'vendor');

export const addonPath = (name: 'core' | 'cuda' | 'nvml'): string =>
  join(nativeBuildDir, 'Release', `cupola_${name}.node`);

/** The program that runs users' kernels for a virtual device. */
export const runnerPath = join(nativeBuildDir, 'Release', 'cupola_runner');

export const compilerCommand = (): string => process.env.CXX || 'c++';

export function cacheDir(): string {
  return process.env.CUPOLA_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cupola');
}

/** The versions of the math libraries, told from their files. Loading one to ask would map hundreds of megabytes. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { libraryCandidates } from '../cp/backend/cuda/locate.js';
import { vendorDir } from '../cp/backend/paths.js';

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function wheelVersion(sitePackages: string, name: string): string | undefined {
  const pattern = new RegExp(`^${name}(?:_cu\\d+)?-(.+)\\.dist-info$`);
  return filesIn(sitePackages).flatMap((file) => pattern.exec(file)?.[1] ?? [])[0];
}

let loaderCache: string[] | undefined;

/** Where the system's loader would find a library. */
function loaderPaths(fileName: string): string[] {
  loaderCache ??= spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout?.match(/(?<==> ).+/g) ?? [];
  const folders = process.env.LD_LIBRARY_PATH?.split(delimiter) ?? [];
  return [
    ...folders.map((folder) => join(folder, fileName)),
    ...loaderCache.filter((path) => path.endsWith(`/${fileName}`)),
  ];
}

/** A toolkit puts the version in the file's name, and a wheel in its record beside the `nvidia` folder. */
function nvidiaVersion(name: string, major: number): string {
  const stem = name.toLowerCase();
  const path = libraryCandidates(`lib${stem}.so.${major}`)
    .flatMap((candidate) => (candidate.includes('/') ? candidate : loaderPaths(candidate)))
    .find((candidate) => existsSync(candidate));
  if (!path) return 'not installed';
  const file = realpathSync(path);
  return (
    wheelVersion(join(dirname(file), '../../..'), `nvidia_${stem}`) ?? /\.so\.([\d.]+)$/.exec(file)?.[1] ?? `${major}`
  );
}

/** `cudaMajor` is zero with no GPU. */
export function libraryVersions(cudaMajor: number): Record<string, string> {
  const majors = cudaMajor ? { cuBLAS: cudaMajor, cuFFT: cudaMajor - 1, cuSOLVER: cudaMajor - 1, cuSPARSE: 12 } : {};
  const openBlas = wheelVersion(join(vendorDir, 'openblas'), 'scipy_openblas32');
  return {
    ...Object.fromEntries(Object.entries(majors).map(([name, major]) => [name, nvidiaVersion(name, major)])),
    ...(openBlas && { OpenBLAS: openBlas.split('.', 3).join('.') }),
  };
}

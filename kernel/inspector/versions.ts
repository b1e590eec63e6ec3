/** The versions of the math libraries, told from their files. Loading one to ask would map hundreds of megabytes. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { childrenOf, libraryCandidates, libraryFiles } from '../cp/backend/cuda/locate.js';
import { binaries } from '../system/binaries.js';
import { loaderPaths, versionInFileName } from '../system/platform/libraries.js';

function wheelVersion(sitePackages: string, name: string): string | undefined {
  const pattern = new RegExp(`^${name}(?:_cu\\d+)?-(.+)\\.dist-info$`);
  return childrenOf(sitePackages).flatMap((path) => pattern.exec(basename(path))?.[1] ?? [])[0];
}

/** A toolkit puts the version in the file's name, and a wheel in its record beside the `nvidia` folder. */
function nvidiaVersion(name: string, fileName: string): string {
  const path = libraryCandidates(fileName)
    .flatMap((candidate) => (candidate.includes('/') ? candidate : loaderPaths(candidate)))
    .find((candidate) => existsSync(candidate));
  if (!path) return 'not installed';
  const file = realpathSync(path);
  return (
    wheelVersion(join(dirname(file), '../../..'), `nvidia_${name.toLowerCase()}`) ??
    versionInFileName(file) ??
    versionInFileName(fileName)!
  );
}

/** `cudaMajor` is zero with no GPU. */
export function libraryVersions(cudaMajor: number): Record<string, string> {
  const files = cudaMajor ? Object.entries(libraryFiles(cudaMajor)) : [];
  const openBlas = wheelVersion(binaries().openBlasWheel, 'scipy_openblas32');
  return {
    ...Object.fromEntries(files.map(([name, file]) => [name, nvidiaVersion(name, file)])),
    ...(openBlas && { OpenBLAS: openBlas.split('.', 3).join('.') }),
  };
}

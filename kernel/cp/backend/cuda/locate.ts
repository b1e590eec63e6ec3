/** Finds NVIDIA's libraries and headers: in toolkits, in wheels, and on the loader's path. */
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { vendorDir } from '../../../system/paths.js';
import {
  CUDA_TOOLKIT_PREFIX,
  NVIDIA_DRIVER_FILES,
  SYSTEM_PREFIX,
  libraryFile,
} from '../../../system/platform/libraries.js';
import { MAJORS } from './releases.js';

/** Stands for the system loader's own search among the folders. */
const LOADER = '';

const listOf = (text: string | undefined): string[] => text?.split(delimiter).filter(Boolean) ?? [];

/** The paths in a folder, or none if it cannot be read. */
export function childrenOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The prefixes of NVIDIA's wheels below a site-packages folder: nvidia/cu13, or nvidia/<name> for CUDA 12. */
const wheelPrefixes = (sitePackages: string): string[] => childrenOf(join(sitePackages, 'nvidia'));

/** The name of a release's file of requirements, and of the folder that set-up unpacks them into. */
export const wheelSetOf = (major: number): string => (major === MAJORS[0] ? 'cuda' : `cuda${major}`);

function activePythonPrefixes(): string[] {
  const bin = listOf(process.env.PATH).find((folder) => existsSync(join(folder, 'python3')));
  const roots = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX, bin && dirname(bin)].filter((root) => !!root);
  return roots
    .flatMap((root) => childrenOf(join(root!, 'lib')).filter((folder) => /python3[\d.]*$/.test(folder)))
    .flatMap((python) => ['site-packages', 'dist-packages'].flatMap((name) => wheelPrefixes(join(python, name))));
}

function prefixes(): string[] {
  const { CUPOLA_CUDA_PATH, CONDA_PREFIX, CUDA_HOME, CUDA_PATH } = process.env;
  return [
    ...listOf(CUPOLA_CUDA_PATH).flatMap((folder) => [folder, ...wheelPrefixes(folder)]),
    ...MAJORS.flatMap((major) => wheelPrefixes(join(vendorDir, wheelSetOf(major)))),
    ...activePythonPrefixes(),
    ...listOf(CONDA_PREFIX),
    LOADER,
    ...listOf(CUDA_HOME ?? CUDA_PATH),
    CUDA_TOOLKIT_PREFIX,
  ];
}

export const DRIVER_LIBRARY = libraryFile('cuda', 1);

/** The file of each library that goes with a CUDA release. */
export const libraryFiles = (cudaMajor: number) => ({
  cuBLAS: libraryFile('cublas', cudaMajor),
  cuFFT: libraryFile('cufft', cudaMajor - 1),
  cuSOLVER: libraryFile('cusolver', cudaMajor - 1),
  cuSPARSE: libraryFile('cusparse', 12),
});

/**
 * The paths to try for a library, best first. A bare name is left to the system's loader. `major` leaves out the copies
 * of other releases, which for cuSPARSE and NCCL have the same name.
 */
export function libraryCandidates(fileName: string, major?: number): string[] {
  return prefixes().flatMap((prefix) => {
    if (prefix === LOADER) return [fileName];
    const paths = ['.', 'lib', 'lib64']
      .map((folder) => join(prefix, folder, fileName))
      .filter((path) => existsSync(path));
    return major === undefined || paths.length === 0 || (majorOf(prefix) ?? major) === major ? paths : [];
  });
}

/** The files of the library `name`, in any version, in the same folder as `library`. */
export function siblingsOf(library: string, name: string): string[] {
  if (!library.includes('/')) return [];
  return childrenOf(dirname(library)).filter((path) => path.startsWith(join(dirname(library), libraryFile(name, ''))));
}

const HEADERS = [
  'cuda.h',
  'nvrtc.h',
  'cublas_v2.h',
  'cufft.h',
  'cusolverDn.h',
  'cusparse.h',
  'crt/host_defines.h',
  'nv/target',
];

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, 'latin1') : '');

const majors = new Map<string, number | undefined>();

/** The release of a prefix's headers, if it can be told. A wheel with a prefix of its own goes by the one with cuda.h. */
function majorOf(prefix: string): number | undefined {
  if (majors.has(prefix)) return majors.get(prefix);
  const text = ['.', '../cuda_runtime', '../cu13'].reduce(
    (found, at) => found || textOf(join(prefix, at, 'include/cuda.h')),
    '',
  );
  const version = /#define CUDA_VERSION (\d+)/.exec(text)?.[1];
  return majors.set(prefix, version ? Math.floor(Number(version) / 1000) : undefined).get(prefix);
}

/** The folders that together hold a release's headers, if all that the addon needs are found, and any of `optional`. */
export function headerFolders(major: number, optional: readonly string[] = []): string[] | undefined {
  const folders = prefixes()
    .map((prefix) => prefix || SYSTEM_PREFIX)
    .filter((prefix) => (majorOf(prefix) ?? major) === major)
    .flatMap((prefix) => ['include', 'include/cccl'].map((name) => join(prefix, name)));
  const folderOf = (header: string): string | undefined => folders.find((folder) => existsSync(join(folder, header)));
  const found = HEADERS.map(folderOf);
  if (found.includes(undefined)) return undefined;
  return [...new Set([...found, ...optional.map(folderOf)].filter((folder) => folder !== undefined))];
}

/** Whether the machine shows any sign of an NVIDIA driver. This loads nothing. */
export function hasDriverFiles(): boolean {
  return NVIDIA_DRIVER_FILES.some((path) => existsSync(path)) || libraryCandidates(DRIVER_LIBRARY).length > 1;
}

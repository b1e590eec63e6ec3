/** Shared libraries: their names, and where the system keeps them. */
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';

/** The file of a library, such as `libcublas.so.13`. An empty version gives what all its versions start with. */
export const libraryFile = (name: string, version?: number | ''): string =>
  `lib${name}.so${version === undefined ? '' : `.${version}`}`;

export const versionInFileName = (path: string): string | undefined => /\.so\.([\d.]+)$/.exec(path)?.[1];

/** The environment variable that lists folders for the loader. */
export const LOADER_PATH = 'LD_LIBRARY_PATH';

let loaderCache: string[] | undefined;

/** Where the system's loader would find a library. */
export function loaderPaths(fileName: string): string[] {
  loaderCache ??= spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout?.match(/(?<==> ).+/g) ?? [];
  const folders = process.env[LOADER_PATH]?.split(delimiter) ?? [];
  return [
    ...folders.map((folder) => join(folder, fileName)),
    ...loaderCache.filter((path) => path.endsWith(`/${fileName}`)),
  ];
}

/** The prefix of the system's own packages. */
export const SYSTEM_PREFIX = '/usr';
export const CUDA_TOOLKIT_PREFIX = '/usr/local/cuda';

/** One of these exists where NVIDIA's driver is installed: natively, in a container, or under WSL. */
export const NVIDIA_DRIVER_FILES = ['/proc/driver/nvidia/version', '/dev/nvidiactl', '/usr/lib/wsl/lib/libcuda.so.1'];

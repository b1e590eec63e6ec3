/** The CUDA addon, whose failures become Cupola's errors here, and the loading of NVIDIA's libraries. */
import { libraryFile } from '../../../system/platform/libraries.js';
import type { TypedArray } from '../../ir/dtype.js';
import { CUDARuntimeError, messageOf } from '../../ir/errors.js';
import type { DeviceProperties } from '../backend.js';
import { explain } from '../driver-errors.js';
import { loadAddon } from '../../../system/binaries.js';
import { DRIVER_LIBRARY, libraryCandidates, libraryFiles, siblingsOf } from './locate.js';
import { MAJORS, formatVersion } from './releases.js';

/** Column-major: address, whether transposed, leading dimension, and batch stride in elements. */
export type Matrices = [address: number, transposed: boolean, leading: number, batchStride: number];

/** Versions are 1000 × major + 10 × minor. */
export interface CudaAddon {
  readonly headerVersion: number;
  preload(path: string): void;
  openDriver(path: string): number;
  deviceCount(): number;
  deviceProperties(device: number): DeviceProperties;
  deviceAttribute(device: number, attribute: number): number;
  pciBusId(device: number): string;
  canAccessPeer(device: number, peer: number): boolean;
  enablePeerAccess(device: number, peer: number): void;
  /** The status of the context that was used last. */
  contextStatus(): number;
  createAllocator(device: number, isPinned: boolean): number;
  memoryInfo(device: number): [number, number];
  allocatePinned(device: number, bytes: number): number;
  /** Whether the driver knows nothing of the memory at an address. */
  isPageable(device: number, address: number): boolean;
  upload(device: number, stream: number, to: number, from: number, bytes: number): void;
  download(device: number, stream: number, to: number, from: number, bytes: number, waits: boolean): void;
  copyPeer(toDevice: number, stream: number, to: number, fromDevice: number, from: number, bytes: number): void;
  loadModule(device: number, cubin: TypedArray): number;
  getFunction(device: number, module: number, name: string): number;
  launch(device: number, stream: number, kernel: number, description: number): void;

  openNvrtc(path: string): number;
  /** Each is 10 × major + minor. */
  supportedArchitectures(): number[];
  compile(source: string, name: string, options: string[], names: string[]): { cubin: Buffer; symbols: string[] };

  openCublas(path: string): void;
  prepareCublas(device: number): void;
  gemm(
    ...args: [
      device: number,
      stream: number,
      isComplex: boolean,
      realBytes: number,
      ...sizes: [batch: number, m: number, n: number, k: number],
      ...a: Matrices,
      ...b: Matrices,
      ...c: [address: number, leading: number, batchStride: number],
    ]
  ): void;
}

/** A library's status does not say whether the context is broken, so the driver is asked. */
export const translate = (error: unknown): unknown => explain(error, () => cuda().contextStatus());

function translating(member: unknown): unknown {
  if (typeof member !== 'function') return member;
  return (...args: unknown[]): unknown => {
    try {
      return member(...args);
    } catch (error) {
      throw translate(error);
    }
  };
}

let addon: CudaAddon | undefined;

export function cuda(): CudaAddon {
  return (addon ??= Object.fromEntries(
    Object.entries(loadAddon('cuda') as object).map(([name, member]) => [name, translating(member)]),
  ) as unknown as CudaAddon);
}

export { formatVersion };

let chosenMajor: number | undefined;

function hasNvrtc(major: number): boolean {
  const [first, second] = libraryCandidates(libraryFile('nvrtc', major));
  try {
    if (!second) cuda().preload(first);
    return true;
  } catch {
    return false;
  }
}

/**
 * The CUDA release whose libraries are used, which the first call settles among those that the machine can run. The
 * one whose headers set-up took comes first.
 */
export function cudaMajor(runnable = MAJORS): number {
  if (chosenMajor !== undefined) return chosenMajor;
  const built = Math.floor(cuda().headerVersion / 1000);
  const ranked = runnable.toSorted((a, b) => Number(b === built) - Number(a === built));
  return (chosenMajor = ranked.find(hasNvrtc) ?? ranked[0]);
}

export interface LazyLibrary<T> {
  (): T;
  fileName(): string;
}

/** Returns a function that opens a library at its first call, from the first place where `open` succeeds. */
export function lazyLibrary<T>(
  fileName: () => string,
  open: (path: string) => T,
  major?: () => number,
): LazyLibrary<T> {
  let opened: { result: T } | undefined;
  const load = (): T => {
    if (opened) return opened.result;
    const failures: string[] = [];
    for (const path of libraryCandidates(fileName(), major?.())) {
      try {
        opened = { result: open(path) };
        return opened.result;
      } catch (error) {
        failures.push(messageOf(error));
        // The file was loaded and a call in it failed. The addon keeps it, so no other can take its place.
        if (error instanceof CUDARuntimeError) break;
      }
    }
    const remedy = fileName() === DRIVER_LIBRARY ? "install NVIDIA's driver" : 'run `cupola setup --cuda`';
    throw new CUDARuntimeError(`${fileName()} could not be loaded (${failures.join('; ')}); ${remedy}`);
  };
  return Object.assign(load, { fileName });
}

/** Loads these libraries from beside `library`. It asks for them by name, which may not find them. */
export function preloadSiblings(library: string, ...names: string[]): void {
  for (const name of names) for (const path of siblingsOf(library, name)) cuda().preload(path);
}

/** A math library, which is opened after the `siblings` that it needs. Its function returns its path. */
export const mathLibrary = (
  name: keyof ReturnType<typeof libraryFiles>,
  open: 'openCublas' | 'openCufft' | 'openCusolver' | 'openCusparse',
  ...siblings: string[]
): LazyLibrary<string> =>
  lazyLibrary(
    () => libraryFiles(cudaMajor())[name],
    (path) => {
      preloadSiblings(path, ...siblings);
      cuda()[open](path);
      return path;
    },
    cudaMajor,
  );

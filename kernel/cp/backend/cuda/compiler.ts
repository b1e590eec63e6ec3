/** Compiles CUDA C with NVRTC, through a cache on disk. */
import { messageOf } from '../../ir/errors.js';
import { entryPath, readEntry, writeEntry } from '../../../system/cache-entry.js';
import { libraryFile } from '../../../system/platform/libraries.js';
import type { Backend } from '../backend.js';
import { cuda, cudaMajor, lazyLibrary, preloadSiblings } from './addon.js';

export const nvrtc = lazyLibrary(
  () => libraryFile('nvrtc', cudaMajor()),
  (path) => {
    // NVRTC opens this one by name, which finds it only on the loader's path or once loaded.
    preloadSiblings(path, 'nvrtc-builtins');
    return { path, version: cuda().openNvrtc(path) };
  },
);

let architectures: number[] | undefined;

/** A cubin runs on later devices of the same major number. Any later still gets PTX, which its driver compiles. */
export function architectureOf({ properties }: Backend): string {
  const own = 10 * properties.major! + properties.minor!;
  nvrtc();
  const nearest = Math.max(...(architectures ??= cuda().supportedArchitectures()).filter((known) => known <= own));
  return Math.floor(nearest / 10) === properties.major ? `sm_${nearest}` : `compute_${nearest}`;
}

let hasWarned = false;

/** The GPU back end works without its cache. */
function orWarn<R>(useCache: () => R): R | undefined {
  try {
    return useCache();
  } catch (error) {
    if (!hasWarned) console.warn(`Cupola cannot cache kernels (${messageOf(error)}); set CUPOLA_CACHE_DIR`);
    hasWarned = true;
  }
}

function throughCache(key: unknown[], make: () => Buffer): { contents: Buffer; wasCached: boolean } {
  const compiler = nvrtc();
  const path = orWarn(() => entryPath('kernels', [compiler, ...key]));
  const cached = path && readEntry(path);
  if (cached) return { contents: cached, wasCached: true };
  const contents = make();
  if (path) orWarn(() => writeEntry(path, contents));
  return { contents, wasCached: false };
}

export function compile(source: string, options: string[]): { cubin: Buffer; wasCached: boolean } {
  const { contents, wasCached } = throughCache(
    [options, source],
    () => cuda().compile(source, 'kernel.cu', options, []).cubin,
  );
  return { cubin: contents, wasCached };
}

/**
 * Also gives the symbol of each name expression. `headers` is the text of the files that the source may include;
 * where that is unknown, nothing is cached.
 */
export function compileNamed(
  source: string,
  options: string[],
  names: string[],
  headers: string | undefined,
): { cubin: Buffer; symbols: string[]; wasCached: boolean } {
  const make = (): Buffer => {
    nvrtc();
    const { cubin, symbols } = cuda().compile(source, 'kernel.cu', options, names);
    return Buffer.concat([Buffer.from(`${symbols.join(' ')}\n`), cubin]);
  };
  const { contents, wasCached } =
    headers === undefined
      ? { contents: make(), wasCached: false }
      : throughCache([options, source, names, headers], make);
  const end = contents.indexOf('\n');
  // The copy aligns the cubin.
  return {
    cubin: Buffer.from(contents.subarray(end + 1)),
    symbols: contents.toString('utf8', 0, end).split(' '),
    wasCached,
  };
}

/** Compiles CUDA C with NVRTC, through a cache on disk. */
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../ir/errors.js';
import { privateCacheFolder } from '../cache-folder.js';
import { cuda, cudaMajor, lazyLibrary, preloadSiblings } from './addon.js';

export const nvrtc = lazyLibrary(
  () => `libnvrtc.so.${cudaMajor()}`,
  (path) => {
    // NVRTC opens this one by name, which finds it only on the loader's path or once loaded.
    preloadSiblings(path, 'libnvrtc-builtins.so.');
    return { path, version: cuda().openNvrtc(path) };
  },
);

const DIGEST_BYTES = 32;
const digestOf = (data: string | Buffer): Buffer => createHash('sha256').update(data).digest();

/** An entry is a digest and then its contents. One that is missing or damaged is compiled again. */
function readEntry(path: string): Buffer | undefined {
  try {
    const entry = readFileSync(path);
    const contents = entry.subarray(DIGEST_BYTES);
    return digestOf(contents).equals(entry.subarray(0, DIGEST_BYTES)) ? contents : undefined;
  } catch {
    return undefined;
  }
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

function writeEntry(path: string, contents: Buffer): void {
  const draft = `${path}-${randomUUID()}`;
  writeFileSync(draft, Buffer.concat([digestOf(contents), contents]), { mode: 0o600 });
  renameSync(draft, path);
}

function throughCache(key: unknown[], make: () => Buffer): { contents: Buffer; wasCached: boolean } {
  const name = digestOf(JSON.stringify([nvrtc(), ...key])).toString('hex');
  const path = orWarn(() => join(privateCacheFolder('kernels'), name));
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

/** Compiles CUDA C with NVRTC, through a cache on disk. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../ir/errors.js';
import { cacheDir } from '../paths.js';
import { cuda, cudaMajor, lazyLibrary } from './addon.js';
import { siblingsOf } from './locate.js';

export const nvrtc = lazyLibrary(
  () => `libnvrtc.so.${cudaMajor()}`,
  (path) => {
    // NVRTC opens this one by name, which finds it only on the loader's path or once loaded.
    for (const builtins of siblingsOf(path, 'libnvrtc-builtins.so.')) cuda().preload(builtins);
    return { path, version: cuda().openNvrtc(path) };
  },
);

const DIGEST_BYTES = 32;
const digestOf = (data: string | Buffer): Buffer => createHash('sha256').update(data).digest();

/** An entry is a digest and then the cubin. One that is missing or damaged is compiled again. */
function readEntry(path: string): Buffer | undefined {
  try {
    const entry = readFileSync(path);
    const cubin = entry.subarray(DIGEST_BYTES);
    return digestOf(cubin).equals(entry.subarray(0, DIGEST_BYTES)) ? cubin : undefined;
  } catch {
    return undefined;
  }
}

let hasWarned = false;

function writeEntry(folder: string, path: string, cubin: Buffer): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, randomUUID());
    writeFileSync(draft, Buffer.concat([digestOf(cubin), cubin]), { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    if (!hasWarned) console.warn(`Cupola cannot cache kernels (${messageOf(error)}); set CUPOLA_CACHE_DIR`);
    hasWarned = true;
  }
}

export function compile(source: string, options: string[]): { cubin: Buffer; wasCached: boolean } {
  const folder = join(cacheDir(), 'kernels');
  const path = join(folder, digestOf(JSON.stringify([nvrtc(), options, source])).toString('hex'));
  const cached = readEntry(path);
  if (cached) return { cubin: cached, wasCached: true };
  const cubin = cuda().compile(source, 'kernel.cu', options);
  writeEntry(folder, path, cubin);
  return { cubin, wasCached: false };
}

/** Loads a large CommonJS package from V8's bytecode, which is kept in the cache folder. Any entry can be done without. */
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { privateCacheFolder } from '../../cp/backend/cache-folder.js';

const DIGEST_BYTES = 20;
const digestOf = (data: string | Buffer): Buffer => createHash('sha1').update(data).digest();

/** V8 checks only the length of the source, and its own version and flags. */
function entryFor(path: string): string {
  const { size, mtimeMs } = statSync(path);
  const key = digestOf([path, size, mtimeMs, process.version, cachedDataVersionTag()].join());
  return join(privateCacheFolder('bytecode'), key.toString('hex'));
}

/** V8 trusts the bytes that it is given, so they come after their digest. */
function readEntry(path: string): Buffer | undefined {
  try {
    const entry = readFileSync(entryFor(path));
    const bytecode = entry.subarray(DIGEST_BYTES);
    return digestOf(bytecode).equals(entry.subarray(0, DIGEST_BYTES)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeEntry(path: string, script: Script): void {
  try {
    const entry = entryFor(path);
    const draft = `${entry}.${randomUUID()}`;
    const bytecode = script.createCachedData();
    try {
      writeFileSync(draft, Buffer.concat([digestOf(bytecode), bytecode]), { mode: 0o600 });
      renameSync(draft, entry);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // The cache cannot be written, so the next start compiles the source again.
  }
}

/** Call `keep` once the package has done some work: an entry holds only the functions that have run by then. */
export function requireCached(name: string): { exports: unknown; keep(): void } {
  const path = createRequire(import.meta.url).resolve(name);
  const require = createRequire(path);
  if (path in require.cache) return { exports: require(path), keep() {} };
  const cachedData = readEntry(path);
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(path, 'utf8')}\n})`;
  const script = new Script(source, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, require, path, dirname(path));
  let isKept = !!cachedData && !script.cachedDataRejected;
  return {
    exports: module.exports,
    keep() {
      if (!isKept) writeEntry(path, script);
      isKept = true;
    },
  };
}

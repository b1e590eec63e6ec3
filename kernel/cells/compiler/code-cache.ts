/** Loads a large CommonJS package from V8's bytecode, which is kept in the cache folder. Any entry can be done without. */
import { isAscii } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { Module, createRequire } from 'node:module';
import { dirname } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { entryPath, readEntry, writeEntry } from '../../system/cache-entry.js';

/** Where the cache cannot be used, each start compiles the source. */
function ifPossible<R>(useCache: () => R): R | undefined {
  try {
    return useCache();
  } catch {
    return undefined;
  }
}

const loaded = new Map<string, unknown>();

/**
 * A later call, or `require`, on this thread gets the same exports. `patch` is a part of the source and what replaces
 * it; a host that has required the package already, as an editor has, keeps its own copy.
 * Call `keep` once the package has done some work: an entry holds only the functions that have run by then.
 */
export function requireCached(name: string, patch?: [string, string]): { exports: unknown; keep(): void } {
  const path = createRequire(import.meta.url).resolve(name);
  const require = createRequire(path);
  if (loaded.has(path)) return { exports: loaded.get(path), keep() {} };
  if (path in require.cache && !patch) return { exports: require(path), keep() {} };
  // V8 checks only the length of the source, and its own version and flags.
  const { size, mtimeMs } = statSync(path);
  const key = [path, size, mtimeMs, patch, process.version, cachedDataVersionTag()];
  const entry = ifPossible(() => entryPath('bytecode', key));
  const cachedData = entry === undefined ? undefined : readEntry(entry);
  const bytes = readFileSync(path);
  // Decoding megabytes of UTF-8 takes twice as long.
  const text = bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
  const source = `(function (module, require, __filename, __dirname) {${patch ? text.replace(...patch) : text}\n})`;
  const script = new Script(source, { filename: path, cachedData });
  const module = new Module(path);
  script.runInThisContext()(module, require, path, dirname(path));
  require.cache[path] ??= Object.assign(module, { filename: path, loaded: true });
  loaded.set(path, module.exports);
  let isKept = !!cachedData && !script.cachedDataRejected;
  return {
    exports: module.exports,
    keep() {
      if (entry && !isKept) ifPossible(() => writeEntry(entry, script.createCachedData()));
      isKept = true;
    },
  };
}

/** Loads a large CommonJS package from V8's bytecode, which is kept in the cache folder. Any entry can be done without. */
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { entryPath, readEntry, writeEntry } from '../../cp/backend/cache-entry.js';

/** Where the cache cannot be used, each start compiles the source. */
function ifPossible<R>(useCache: () => R): R | undefined {
  try {
    return useCache();
  } catch {
    return undefined;
  }
}

/** Call `keep` once the package has done some work: an entry holds only the functions that have run by then. */
export function requireCached(name: string): { exports: unknown; keep(): void } {
  const path = createRequire(import.meta.url).resolve(name);
  const require = createRequire(path);
  if (path in require.cache) return { exports: require(path), keep() {} };
  // V8 checks only the length of the source, and its own version and flags.
  const { size, mtimeMs } = statSync(path);
  const entry = ifPossible(() => entryPath('bytecode', [path, size, mtimeMs, process.version, cachedDataVersionTag()]));
  const cachedData = entry === undefined ? undefined : readEntry(entry);
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(path, 'utf8')}\n})`;
  const script = new Script(source, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, require, path, dirname(path));
  let isKept = !!cachedData && !script.cachedDataRejected;
  return {
    exports: module.exports,
    keep() {
      if (entry && !isKept) ifPossible(() => writeEntry(entry, script.createCachedData()));
      isKept = true;
    },
  };
}

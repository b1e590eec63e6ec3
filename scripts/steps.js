// Set-up steps that are skipped while their inputs stay the same. This runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { heldLocks, withLock } from './lock.js';

export const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * @param {import('node:crypto').Hash} hash
 * @param {string} path
 */
function addContents(hash, path) {
  hash.update(path);
  if (!statSync(join(root, path)).isDirectory()) hash.update(readFileSync(join(root, path)));
  else for (const name of readdirSync(join(root, path)).sort()) addContents(hash, join(path, name));
}

/** @type {import('./steps.js').fingerprintOf} */
export function fingerprintOf(files, settings) {
  const hash = createHash('sha1').update(JSON.stringify(settings));
  for (const path of files) addContents(hash, path);
  return hash.digest('hex');
}

/** @type {import('./steps.js').textOf} */
export function textOf(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ENOENT') throw error;
  }
}

/** @type {import('./steps.js').writeIfChanged} */
export function writeIfChanged(path, text) {
  if (textOf(path) === text) return false;
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
  return true;
}

/** @type {import('./steps.js').stepsIn} */
export function stepsIn(folder) {
  const stampOf = (/** @type {string} */ name) => join(folder, 'stamps', name);

  /** @type {import('./steps.js').Steps['step']} */
  function step({ name, title, files = [], settings = [], product, isRelocatable }, action) {
    // Most products hold their own paths, so they are made again after a move.
    const fingerprint = fingerprintOf(files, [isRelocatable || join(folder, '../'), settings]);
    const isDone = () => existsSync(product) && textOf(stampOf(name)) === fingerprint;
    if (isDone()) return;
    withLock(folder, () => {
      if (isDone()) return;
      console.error(`cupola: ${title}…`);
      const start = performance.now();
      const attempt = stampOf(`${name}.attempt`);
      const lastAttempt = /** @type {import('./steps.js').Ending} */ (textOf(attempt));
      mkdirSync(stampOf(''), { recursive: true });
      writeIfChanged(attempt, 'killed');
      rmSync(stampOf(name), { force: true });
      try {
        action(lastAttempt);
      } catch (error) {
        writeIfChanged(attempt, 'failed');
        throw error;
      }
      writeIfChanged(stampOf(name), fingerprint);
      rmSync(attempt);
      console.error(`cupola: done in ${((performance.now() - start) / 1000).toFixed(0)} s`);
    });
  }

  return { step, hasRun: (name) => existsSync(stampOf(name)), exclusively: (action) => withLock(folder, action) };
}

export const { step, hasRun } = stepsIn(join(root, 'build'));

/** @type {import('./steps.js').run} */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 2, 2, ...heldLocks()],
    ...options,
  });
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} failed${error ? `: ${error.message}` : ''}`);
}

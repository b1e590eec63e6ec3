// Set-up steps that are skipped while their inputs stay the same. This runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} name */
const stampOf = (name) => join(root, 'build', 'stamps', name);

/** @type {import('./steps.js').hasRun} */
export const hasRun = (name) => existsSync(stampOf(name));

/**
 * @param {import('node:crypto').Hash} hash
 * @param {string} path
 */
function addContents(hash, path) {
  hash.update(path);
  if (!statSync(join(root, path)).isDirectory()) hash.update(readFileSync(join(root, path)));
  else for (const name of readdirSync(join(root, path)).sort()) addContents(hash, join(path, name));
}

/** @type {import('./steps.js').step} */
export function step({ name, title, files = [], settings = [], product }, action) {
  const hash = createHash('sha1').update(JSON.stringify([root, settings]));
  for (const path of files) addContents(hash, path);
  const fingerprint = hash.digest('hex');
  if (existsSync(product) && hasRun(name) && readFileSync(stampOf(name), 'utf8') === fingerprint) return;

  console.error(`cupola: ${title}…`);
  const start = performance.now();
  // A step that is cut short leaves no stamp, so it runs again.
  rmSync(stampOf(name), { force: true });
  action();
  mkdirSync(stampOf(''), { recursive: true });
  writeFileSync(stampOf(name), fingerprint);
  console.error(`cupola: done in ${((performance.now() - start) / 1000).toFixed(0)} s`);
}

/** @type {import('./steps.js').run} */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} failed${error ? `: ${error.message}` : ''}`);
}

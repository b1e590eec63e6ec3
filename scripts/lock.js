// Keeps two set-ups out of one folder. The operating system holds the lock, so a killed process leaves none behind.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';

/** @type {Map<string, number>} */
const held = new Map();

/** A command that inherits these descriptors keeps the lock while it runs, even if set-up itself is killed. */
export const heldLocks = () => [...held.values()];

/** @param {string} folder */
function openLockFile(folder) {
  try {
    mkdirSync(folder, { recursive: true });
    return openSync(join(folder, 'setup.lock'), 'a');
  } catch (error) {
    throw new Error(
      `set-up cannot write to ${folder} (${/** @type {NodeJS.ErrnoException} */ (error).code}); make it writable. ` +
        'An installed package can also be given another folder in CUPOLA_DATA_DIR',
      { cause: error },
    );
  }
}

/**
 * Node has no call for this. The lock that `flock` takes belongs to the open file, and so outlasts the command.
 * @param {number} file
 * @param {string[]} options
 */
function flock(file, ...options) {
  const { status, error } = spawnSync('flock', [...options, '3'], { stdio: ['ignore', 2, 2, file] });
  if (error) throw new Error('set-up needs the `flock` command; install the util-linux package', { cause: error });
  return status === 0;
}

/**
 * @param {string} folder
 * @param {() => void} action
 */
export function withLock(folder, action) {
  if (held.has(folder)) return action();
  const file = openLockFile(folder);
  try {
    if (!flock(file, '-n')) {
      console.error(`cupola: waiting for another set-up in ${folder}…`);
      if (!flock(file)) throw new Error(`${folder} cannot be locked; use a file system that has locks`);
    }
    held.set(folder, file);
    action();
  } finally {
    // A server that a command has left running, such as a compiler cache's, shares the open file.
    if (held.delete(folder)) flock(file, '-u');
    closeSync(file);
  }
}

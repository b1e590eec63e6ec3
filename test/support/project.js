// A user's project in a scratch folder, with Cupola linked in its node_modules.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './scratch.js';

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** `files` are texts, or objects to write as JSON, by their paths. */
export function projectWith(files) {
  const at = scratchFolder();
  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(at(name)), { recursive: true });
      writeFileSync(at(name), typeof content === 'string' ? content : JSON.stringify(content));
    }
  };
  write({ 'package.json': { type: 'module' }, ...files });
  mkdirSync(at('node_modules'), { recursive: true });
  symlinkSync(inCheckout(''), at('node_modules/cupola'));
  const node = (...args) => spawnSync(process.execPath, args, { cwd: at(), encoding: 'utf8' });
  return { at, write, node, cupola: (...args) => node(inCheckout('dist/cli/main.js'), ...args) };
}

/** Runs a command of the toolchain in this process, which spares a second of warming up. */
export function runIn(folder, command) {
  const [{ write }, before] = [process.stdout, process.cwd()];
  let stdout = '';
  process.chdir(folder);
  process.stdout.write = (text) => ((stdout += text), true);
  try {
    return { status: command(), stdout };
  } finally {
    process.stdout.write = write;
    process.chdir(before);
  }
}

/** Runs a file as the main module of this thread, with cell syntax and the names that cells find preloaded. */
import { Module } from 'node:module';
import { pathToFileURL } from 'node:url';
import { preloadGlobals } from '../session.js';
import { isTypeScript, sourceFor } from './extensions.js';
import { extendToWorkers } from './workers.js';
import './register.js';

export async function runProgram(path: string): Promise<void> {
  preloadGlobals();
  extendToWorkers();
  Error.stackTraceLimit = 40;
  // As in an import, `w.js` may stand for `w.ts`.
  const { href, pathname } = pathToFileURL(path);
  const source = sourceFor(pathname, href);
  // Only `runMain` sets `require.main`, and it would take TypeScript for CommonJS.
  if (isTypeScript(source)) await import(new URL(source, href).href);
  else Module.runMain(path);
}

/** A cell's imports, which resolve from the working folder. */
import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as cupola from '../../index.js';
import { defineGlobal } from '../globals.js';

type Exports = Record<string, unknown>;

const cellPath = (): string => join(process.cwd(), '[cell]');

async function importModule(specifier: string, options?: ImportCallOptions): Promise<Exports> {
  if (specifier === 'cupola') return cupola;
  if (isBuiltin(specifier)) return import(specifier);
  await import('./register.js');
  return import(
    `cupola-cell:${encodeURIComponent(JSON.stringify([String(specifier), pathToFileURL(cellPath()).href]))}`,
    options
  );
}

export const cellRequire = (specifier: string): unknown =>
  specifier === 'cupola' ? cupola : createRequire(cellPath())(specifier);

/** The part of the runtime that stands for `import`. */
export const imports = {
  import: importModule,
  meta: (): object => ({ url: pathToFileURL(cellPath()).href, dirname: process.cwd(), filename: cellPath() }),

  /** A name that the cell does not use as a value may be a type, which no module exports at run time. */
  async importNames(
    specifier: string,
    options: ImportCallOptions | undefined,
    names: [local: string, exported: string, isUsed: boolean][],
  ): Promise<void> {
    const module = await importModule(specifier, options);
    for (const [local, exported, isUsed] of names) {
      if (exported === '*' || exported in module)
        defineGlobal(local, { get: () => (exported === '*' ? module : module[exported]) });
      else if (isUsed)
        throw new SyntaxError(`The module '${specifier}' does not provide an export named '${exported}'`);
    }
  },
};

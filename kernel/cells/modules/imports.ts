/** A cell's imports, which resolve from the working folder. */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as cupola from '../../index.js';
import { defineGlobal } from '../globals.js';
import { linkKindOfGlobal } from '../kinds/globals.js';
import { kindOfExport } from '../kinds/reads.js';
import { isTypeScript } from './extensions.js';

type Exports = Record<string, unknown>;

const cellPath = (): string => join(process.cwd(), '[cell]');

const requireHere = (): NodeJS.Require => createRequire(cellPath());

/** Node remembers that a package's manifest was missing, so it is not asked for a package that is not there yet. */
function checkInstalled(specifier: string, code: string): void {
  const [name] = /^(?:@[^/]+\/)?[\w-][\w.-]*(?=\/|$)/.exec(specifier) ?? [];
  if (!name || isBuiltin(specifier) || name === 'cupola') return;
  const folders = requireHere().resolve.paths(name) ?? [];
  const isThere = (folder: string): boolean =>
    [name, `${name}.js`].some((entry) => existsSync(join(folder, entry))) || isPackage(dirname(folder), name);
  if (folders.some(isThere)) return;
  const message = `Cannot find package '${name}' from ${process.cwd()}; install it with %npm install ${name}`;
  throw Object.assign(new Error(message), { code });
}

/** A package may import itself by name. */
function isPackage(folder: string, name: string): boolean {
  const manifest = join(folder, 'package.json');
  return existsSync(manifest) && new RegExp(`"name"\\s*:\\s*"${name}"`).test(readFileSync(manifest, 'utf8'));
}

async function importModule(given: unknown, options?: ImportCallOptions): Promise<Exports> {
  const specifier = String(given);
  if (specifier === 'cupola') return cupola;
  if (isBuiltin(specifier)) return import(specifier);
  checkInstalled(specifier, 'ERR_MODULE_NOT_FOUND');
  await import('./register.js');
  return import(
    `cupola-cell:${encodeURIComponent(JSON.stringify([specifier, pathToFileURL(cellPath()).href]))}`,
    options
  );
}

function resolveRequired(specifier: string, options?: NodeJS.RequireResolveOptions): string {
  if (!options?.paths) checkInstalled(specifier, 'MODULE_NOT_FOUND');
  return requireHere().resolve(specifier, options);
}

/**
 * Loads a CommonJS module or JSON from the working folder.
 * @example require('node:os').availableParallelism()
 */
export const cellRequire = Object.assign(
  (specifier: string): unknown => {
    if (specifier === 'cupola') return cupola;
    const path = resolveRequired(specifier);
    if (isTypeScript(path)) throw new TypeError(`require cannot load TypeScript; write import … from '${specifier}'`);
    return requireHere()(path);
  },
  {
    cache: requireHere().cache,
    resolve: Object.assign(resolveRequired, { paths: (specifier: string) => requireHere().resolve.paths(specifier) }),
  },
) as NodeJS.Require;

/** Node finds a CommonJS module's names by reading its text, and misses those that it computes. */
function holderOf(module: Exports, name: string): Exports | undefined {
  if (name in module) return module;
  const isCommonJs = Object.values(cellRequire.cache).some((loaded) => loaded?.exports === module.default);
  return isCommonJs && name in Object(module.default) ? (module.default as Exports) : undefined;
}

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
      const holder: Exports | undefined = exported === '*' ? { '*': module } : holderOf(module, exported);
      if (holder) linkKindOfGlobal(local, () => kindOfExport(module, exported));
      if (holder) defineGlobal(local, { get: () => holder[exported] });
      else if (isUsed)
        throw new SyntaxError(`The module '${specifier}' does not provide an export named '${exported}'`);
    }
  },
};

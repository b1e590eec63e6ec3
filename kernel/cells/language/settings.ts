/** The compiler options of a folder's notebooks. */
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readConfig } from '../compiler/tsconfig.js';
import { type Ts, ts } from '../compiler/typescript.js';

export interface Settings {
  /** Differs whenever the settings may. */
  readonly stamp: string;
  readonly options: Ts.CompilerOptions;
  /** The `.d.ts` files that `tsconfig.json` includes. */
  readonly declarations: string[];
  readonly reportsImplicitAny: boolean;
  /** What is wrong with `tsconfig.json`. */
  readonly problems: string[];
}

/** How cells run is not the user's to choose. */
export const FIXED: Ts.CompilerOptions = {
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ['node'],
  target: ts.ScriptTarget.ESNext,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  verbatimModuleSyntax: false,
  isolatedModules: false,
  importHelpers: false,
  noEmit: true,
};

export const DEFAULTS: Ts.CompilerOptions = { lib: ['lib.esnext.d.ts'], types: [], allowJs: true };

export const NODE_TYPES = join(
  dirname(createRequire(import.meta.url).resolve('@types/node/package.json')),
  'index.d.ts',
);

export const modifiedAt = (path: string): string => String(statSync(path, { throwIfNoEntry: false })?.mtimeMs);

const configIn = (folder: string): string => join(folder, 'tsconfig.json');
export const stampOf = (folder: string): string => `${folder} ${modifiedAt(configIn(folder))}`;

export function readSettings(folder: string): Settings {
  const { options: given, fileNames, problems } = readConfig(configIn(folder), true);
  // noImplicitAny stays on and its errors are dropped, because with it off `const list = []` could hold nothing.
  const lenient = given.strict === undefined ? { strict: true, useUnknownInCatchVariables: false } : {};
  return {
    stamp: stampOf(folder),
    options: { ...DEFAULTS, ...lenient, ...given, noImplicitAny: true, ...FIXED },
    declarations: fileNames.filter((name) => name.endsWith('.d.ts')),
    reportsImplicitAny: given.noImplicitAny ?? given.strict ?? false,
    problems,
  };
}

/** Compiles one file with cell syntax, for the module hooks, `cupola build` and the bundlers' plugins. */
import { createRequire } from 'node:module';
import { basename, dirname, relative } from 'node:path';
import type { LibraryNames } from '../cells/compiler/contract.js';
import { type ModuleContext, compileModule } from '../cells/compiler/index.js';
import { optionsForModule } from '../cells/compiler/tsconfig.js';
import { ts } from '../cells/compiler/typescript.js';

/** Loaded on demand: the hooks' thread is given the names, and must not load a second library. */
const libraryNames = (): LibraryNames =>
  (createRequire(import.meta.url)('../cells/library-names.js') as { libraryNames: LibraryNames }).libraryNames;

/** The file's path within its package, which is the same on every machine. */
function portableName(path: string): string {
  const manifest = ts.findConfigFile(dirname(path), ts.sys.fileExists, 'package.json');
  return relative(dirname(manifest ?? path), path);
}

/**
 * Returns an ES module, and its source map as JSON, whose one source is `path`. The module imports `cupola/runtime`,
 * and may import itself, as `./` and its file's name, and a `data:` URL. By default it holds no absolute path, and
 * follows the nearest `tsconfig.json`. A `SyntaxError` has its place in its stack.
 */
export function transformFile(
  path: string,
  source: string,
  context: Partial<ModuleContext> = {},
): { code: string; map: string } {
  if (path.endsWith('.cts'))
    throw new Error(`${path} is CommonJS, and only ES modules have array syntax; name it .mts, or .cjs to do without`);
  const { text, map } = compileModule(source, {
    ...context,
    name: context.name ?? portableName(path),
    self: context.self ?? `./${basename(path)}`,
    library: context.library ?? libraryNames(),
    options: context.options ?? optionsForModule(path),
  });
  return { code: text, map: JSON.stringify({ ...JSON.parse(map), sources: [path], sourcesContent: [source] }) };
}

/** Module hooks, which Node runs on a thread of their own: `cupola` from anywhere, and `.ts` files with cell syntax. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import type { LibraryNames } from '../compiler/contract.js';

const PACKAGE_URL = new URL('../../index.js', import.meta.url).href;
const RUNTIME_URL = new URL('../runtime.js', import.meta.url).href;

let library: LibraryNames;

export function initialize(names: LibraryNames): void {
  library = names;
}

const isTypeScript = (url: URL): boolean => url.protocol === 'file:' && /\.m?ts$/.test(url.pathname);

/** TypeScript lets `./m` and `./m.js` stand for `./m.ts`. */
function sourceFor(specifier: string, parent: string | undefined): string {
  if (!parent?.startsWith('file:') || !/^\.\.?\//.test(specifier)) return specifier;
  const candidates = [specifier, specifier.replace(/(\.js)?$/, '.ts')];
  return (
    candidates.find((candidate) => statSync(new URL(candidate, parent), { throwIfNoEntry: false })?.isFile()) ??
    specifier
  );
}

export const resolve: ResolveHook = async (given, context, next) => {
  // A cell has no URL, so its imports name their own parent.
  const [specifier, parentURL] = given.startsWith('cupola-cell:')
    ? (JSON.parse(decodeURIComponent(given.slice(12))) as string[])
    : [given, context.parentURL];
  if (specifier === 'cupola') return { url: PACKAGE_URL, shortCircuit: true };
  const resolved = await next(sourceFor(specifier, parentURL), { ...context, parentURL });
  const url = new URL(resolved.url);
  if (!isTypeScript(url) || !existsSync(url)) return resolved;
  // Node never loads a URL twice, so an edited file needs a new one.
  url.search = `v=${statSync(url).mtimeMs}`;
  return { url: url.href, format: 'module' };
};

export const load: LoadHook = async (href, context, next) => {
  const url = new URL(href);
  if (!isTypeScript(url)) return next(href, context);
  const { compileModule } = await import('../compiler/index.js');
  url.search = '';
  const { text, sourceMap } = compileModule(url.href, readFileSync(url, 'utf8'), library, RUNTIME_URL);
  const source = `${text}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(sourceMap()).toString('base64')}`;
  return { format: 'module', source, shortCircuit: true };
};

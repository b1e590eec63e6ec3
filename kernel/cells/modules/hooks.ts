/** Module hooks, which Node runs on a thread of their own: `cupola` from anywhere, JSON, and `.ts` files with cell syntax. */
import { readFileSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { type LibraryNames, RUNTIME_MODULE } from '../compiler/contract.js';
import { isTypeScript, sourceFor } from './extensions.js';
import { forgetVersion, versionOf } from './versions.js';

const PACKAGE_URL = new URL('../../index.js', import.meta.url).href;
const RUNTIME_URL = new URL('../../toolchain/runtime.js', import.meta.url).href;
const SPECIALISER_URL = new URL('../specialiser/index.js', import.meta.url).href;
/** A module imports the version of itself that is being loaded, even if its file has been edited since. */
const SELF = 'cupola:self';

let library: LibraryNames;

export function initialize(names: LibraryNames): void {
  library = names;
}

const isCompiled = (url: URL): boolean => url.protocol === 'file:' && isTypeScript(url.pathname);
const isJson = (url: URL): boolean => url.protocol === 'file:' && url.pathname.endsWith('.json');

export const resolve: ResolveHook = async (given, context, next) => {
  // A cell has no URL, so its imports name their own parent.
  const [specifier, parentURL] = given.startsWith('cupola-cell:')
    ? (JSON.parse(decodeURIComponent(given.slice(12))) as string[])
    : [given, context.parentURL];
  if (specifier === SELF) return { url: parentURL!, format: 'module', shortCircuit: true };
  if (specifier === 'cupola') return { url: PACKAGE_URL, shortCircuit: true };
  if (specifier === RUNTIME_MODULE) return { url: RUNTIME_URL, shortCircuit: true };
  const importer = parentURL?.startsWith('file:') ? fileURLToPath(parentURL) : undefined;
  try {
    const resolved = await next(sourceFor(specifier, parentURL), { ...context, parentURL });
    const url = new URL(resolved.url);
    if (!isCompiled(url) && !isJson(url)) return resolved;
    url.search = `v=${versionOf(fileURLToPath(url), importer)}`;
    return { url: url.href, format: 'module' };
  } catch (error) {
    if (importer) forgetVersion(importer);
    throw error;
  }
};

/** The value is the default export, and an object's keys are named exports too. */
function jsonModule(url: URL): string {
  const text = readFileSync(url, 'utf8').replace(/^\uFEFF/, '');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${fileURLToPath(url)}: ${(error as Error).message}`, { cause: error });
  }
  const keys = value instanceof Object && !Array.isArray(value) ? Object.keys(value) : [];
  const exports = keys
    .filter((key) => key !== 'default' && /^[a-z_$][\w$]*$/i.test(key))
    .map((key, i) => `const _${i} = value.${key}; export { _${i} as ${key} };`);
  return [`const value = JSON.parse(${JSON.stringify(text)}); export default value;`, ...exports].join('\n');
}

async function typeScriptModule(url: URL): Promise<string> {
  const { transformFile } = await import('../../toolchain/transform.js');
  const context = { name: url.href, self: SELF, library, specialiser: SPECIALISER_URL, runsAsIs: true };
  const { code, map } = transformFile(fileURLToPath(url), readFileSync(url, 'utf8'), context);
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
}

export const load: LoadHook = async (href, context, next) => {
  const url = new URL(href);
  if (!isCompiled(url) && !isJson(url)) return next(href, context);
  url.search = '';
  return { format: 'module', source: isJson(url) ? jsonModule(url) : await typeScriptModule(url), shortCircuit: true };
};

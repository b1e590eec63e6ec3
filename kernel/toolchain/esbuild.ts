/** `cupola/esbuild`. */
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { PACKAGE, browserError, compile, isCompiled, refuseOptions } from './bundlers.js';

interface Options {
  bundle?: boolean;
  platform?: string;
  format?: string;
  outfile?: string;
  outExtension?: Record<string, string>;
}

interface Loaded {
  contents?: string;
  loader?: 'js' | 'jsx';
  errors?: { text: string; location: { file: string; line: number; column: number; lineText: string } }[];
}

/** The part of esbuild's plugin interface that is used here. */
export interface EsbuildPlugin {
  name: string;
  setup(build: {
    initialOptions: Options;
    onResolve(where: { filter: RegExp }, resolve: (found: { path: string }) => { path: string; external: true }): void;
    onLoad(
      where: { filter: RegExp; namespace: string },
      load: (found: { path: string }) => Promise<Loaded | undefined>,
    ): void;
  }): void;
}

function checkTarget({ bundle, platform, format }: Options): void {
  // With neither a platform nor a format, esbuild bundles for a browser.
  if (platform === 'browser' || (bundle && !platform && (format ?? 'iife') === 'iife'))
    throw browserError("set platform: 'node'");
  if (!bundle && format !== undefined && format !== 'esm')
    throw new Error(`cupola/esbuild needs bundle: true for the format '${format}'; set that, or use the format 'esm'`);
}

/** Where each file is compiled by itself, a module imports itself by the name of its output. */
const outputOf = (path: string, { outfile, outExtension }: Options): string =>
  `./${outfile ? basename(outfile) : basename(path).replace(/\.m?tsx?$/, outExtension?.['.js'] ?? '.js')}`;

async function load(path: string, options: Options): Promise<Loaded> {
  const source = await readFile(path, 'utf8');
  const result = compile(path, source, options.bundle ? undefined : outputOf(path, options));
  if ('code' in result) {
    const map = Buffer.from(result.map).toString('base64');
    const loader = path.endsWith('.tsx') ? 'jsx' : 'js';
    return { contents: `${result.code}\n//# sourceMappingURL=data:application/json;base64,${map}`, loader };
  }
  const { message, line, column } = result;
  return {
    errors: [{ text: message, location: { file: path, line, column, lineText: source.split('\n')[line - 1] } }],
  };
}

/**
 * An esbuild plugin that compiles the project's TypeScript files with cell syntax.
 * Write `plugins: [cupola()], platform: 'node'` in the configuration.
 */
export default function cupola(...options: []): EsbuildPlugin {
  refuseOptions('esbuild', options);
  return {
    name: 'cupola',
    setup({ initialOptions, onResolve, onLoad }) {
      checkTarget(initialOptions);
      onResolve({ filter: PACKAGE }, ({ path }) => ({ path, external: true }));
      onLoad({ filter: /tsx?$/, namespace: 'file' }, async ({ path }) =>
        isCompiled(path) ? load(path, initialOptions) : undefined,
      );
    },
  };
}

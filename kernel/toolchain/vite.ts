/** `cupola/vite`, for Vite and Vitest: the Rollup plugin, applied wherever the code will run in Node. */
import { packageDir } from '../system/paths.js';
import { PACKAGE, browserError, refuseOptions } from './bundlers.js';
import forRollup, { type RollupContext, type RollupPlugin } from './rollup.js';

interface Target {
  ssr?: boolean;
}

/** The hooks of a Vite plugin that this one has. */
export interface VitePlugin extends Pick<RollupPlugin, 'name' | 'onLog'> {
  enforce: 'pre';
  config(): object;
  configResolved(config: { command: string; plugins: readonly { name: string }[]; build: { lib: unknown } }): void;
  resolveId(specifier: string, importer: string | undefined, target: Target): { id: string; external: true } | null;
  transform(this: RollupContext, source: string, id: string, target?: Target): { code: string; map: string } | null;
}

const OWN_FILES = new RegExp(`${packageDir}dist/`.replace(/[^\w/]/g, '\\$&'));

/** These suffixes ask for a file's text or address, and not for its exports. */
const NOT_A_MODULE = /[?&](raw|url|worker|sharedworker)\b/;

/** `vi.hoisted` runs before a file's imports, so the two that compiled code depends on are hoisted above it. */
function hoistRuntime(code: string): string {
  const [, vi] = /^(?:\w.* )?(vi|vitest)\.hoisted\(/m.exec(code) ?? [];
  const prelude = /^import ("cupola\/runtime"|"data:text\/javascript,__cp[^"]*");$/gm;
  return vi ? code.replace(prelude, `await ${vi}.hoisted(() => import($1));`) : code;
}

/** The end of the line before a statement of the compiler's own: an accessor, a function's mark, or a loop's site. */
const BEFORE_ADDED = /$(?=\n *(function __cp|__cp\.captures|if \(__cpKinds\.work\.count))/gm;

/** Each hint goes at the end of a line, where it moves nothing in the source map. */
const hideFromCoverage = (code: string): string =>
  code.replace(BEFORE_ADDED, ' /* istanbul ignore next -- @preserve */');

/** Node, and not Vite, loads a worker's file. It would refuse TypeScript, or give it JavaScript's meaning. */
const reachWorkers = (code: string): string =>
  /['"](node:)?(worker_threads|child_process)['"]/.test(code) ? `${code}\nimport "cupola/workers";` : code;

/**
 * A Vite and Vitest plugin that compiles the project's TypeScript files with cell syntax.
 * Write `plugins: [cupola()]` in the configuration.
 */
export default function cupola(...options: []): VitePlugin {
  refuseOptions('vite', options);
  const rollup = forRollup();
  const run = { isBuild: false, isTest: false, isAllForNode: false };
  const isForNode = (target?: Target): boolean => run.isAllForNode || target?.ssr === true;
  return {
    name: rollup.name,
    onLog: rollup.onLog,
    // TypeScript's other compilers write 2.0 as 2, and m[0, 1] as m[1].
    enforce: 'pre',

    // Vite would otherwise compile a second copy of a linked package.
    config: () => ({
      ssr: { external: ['cupola'] },
      optimizeDeps: { exclude: ['cupola'] },
      test: { server: { deps: { external: [OWN_FILES] } } },
    }),

    configResolved(config) {
      const { test } = config as { test?: { browser?: { enabled?: boolean } } };
      run.isBuild = config.command === 'build';
      run.isTest = config.plugins.some(({ name }) => name.startsWith('vitest'));
      // Under jsdom, Vitest compiles as for a browser.
      run.isAllForNode = run.isTest ? !test?.browser?.enabled : run.isBuild && Boolean(config.build.lib);
    },

    resolveId(specifier, _importer, target) {
      if (!PACKAGE.test(specifier)) return null;
      if (!isForNode(target)) throw browserError('import it only from code for the server, or set build.ssr');
      return run.isBuild ? { id: specifier, external: true } : null;
    },

    transform(source, id, target) {
      if (!isForNode(target) || NOT_A_MODULE.test(id)) return null;
      const result = rollup.transform.call(this, source, id.replace(/\?.*/, ''));
      if (!result || run.isBuild) return result;
      const code = reachWorkers(result.code);
      return { ...result, code: run.isTest ? hideFromCoverage(hoistRuntime(code)) : code };
    },
  };
}

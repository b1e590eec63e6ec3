/** `cupola/rollup`. */
import { fileURLToPath, pathToFileURL } from 'node:url';
import { sourceFor } from '../cells/modules/extensions.js';
import { PACKAGE, browserError, compile, isCompiled, refuseOptions } from './bundlers.js';

/** The part of Rollup's plugin context that is used here. */
export interface RollupContext {
  error(message: string, position?: { line: number; column: number }): never;
}

/** The hooks of a Rollup plugin that this one has. */
export interface RollupPlugin {
  name: string;
  resolveId(specifier: string, importer: string | undefined): string | { id: string; external: true } | null;
  load(id: string): string | null;
  transform(this: RollupContext, source: string, id: string): { code: string; map: string } | null;
  renderStart(output: { format: string }): void;
  onLog(level: string, log: { code?: string; ids?: string[] }): boolean;
}

/** A compiled module declares its hidden globals in a module of this form. */
const INLINE = 'data:text/javascript,';

/**
 * A Rollup plugin that compiles the project's TypeScript files with cell syntax. It needs no other TypeScript plugin.
 * Write `plugins: [cupola()]` in the configuration.
 */
export default function cupola(...options: []): RollupPlugin {
  refuseOptions('rollup', options);
  return {
    name: 'cupola',

    resolveId(specifier, importer) {
      if (PACKAGE.test(specifier)) return { id: specifier, external: true };
      if (!importer || !isCompiled(importer)) return null;
      if (specifier.startsWith(INLINE)) return `\0${specifier}`;
      if (!specifier.startsWith('.')) return null;
      const parent = pathToFileURL(importer).href;
      const source = sourceFor(specifier, parent);
      return source === specifier ? null : fileURLToPath(new URL(source, parent));
    },

    load: (id) => (id.startsWith(`\0${INLINE}`) ? decodeURIComponent(id.slice(INLINE.length + 1)) : null),

    transform(source, id) {
      if (!isCompiled(id)) return null;
      const result = compile(id, source);
      return 'code' in result ? result : this.error(result.message, result);
    },

    renderStart({ format }) {
      if (format !== 'es' && format !== 'cjs' && format !== 'umd') throw browserError("use the format 'es' or 'cjs'");
    },

    // A compiled module imports itself, to tell the runtime the kinds of the numbers that it exports.
    onLog: (_level, { code, ids = [] }) => !(code === 'CIRCULAR_DEPENDENCY' && ids.length === 2 && isCompiled(ids[0])),
  };
}

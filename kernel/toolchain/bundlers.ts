/** What the plugins for Vite, esbuild and Rollup share. */
import { isDeclaration, isTypeScript } from '../cells/modules/extensions.js';
import { transformFile } from './transform.js';

/** The package loads native addons from its own folder, so it is never part of a bundle. */
export const PACKAGE = /^cupola(\/|$)/;

/** Whether a path is one of the project's own files with cell syntax. */
export const isCompiled = (path: string): boolean =>
  isTypeScript(path) && !isDeclaration(path) && !/^\0|(^|\/)node_modules\//.test(path);

export const browserError = (remedy: string): Error =>
  new Error(`Cupola runs in Node, with native addons, and cannot be part of a build for a browser; ${remedy}`);

export function refuseOptions(tool: string, given: unknown[]): void {
  if (given.some((options) => options !== undefined && Object.keys(Object(options)).length > 0))
    throw new TypeError(`cupola/${tool} takes no options; it compiles every TypeScript file outside node_modules`);
}

/** A syntax error, as bundlers report one. Lines count from 1, and columns from 0. */
export interface Mistake {
  message: string;
  line: number;
  column: number;
}

export function compile(path: string, source: string, self?: string): { code: string; map: string } | Mistake {
  try {
    return transformFile(path, source, { self });
  } catch (error) {
    const place = error instanceof SyntaxError && /\n {4}at .*:(\d+):(\d+)$/.exec(error.stack ?? '');
    if (!place) throw error;
    return { message: error.message, line: Number(place[1]), column: Number(place[2]) - 1 };
  }
}

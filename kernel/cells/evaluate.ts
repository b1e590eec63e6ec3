/** Compiles one cell and runs it among the process's globals. */
import { runInThisContext } from 'node:vm';
import { asTask } from '../cp/core/devices/scoped-setting.js';
import { NDArray } from '../cp/core/array/ndarray.js';
import type { CellContext } from './compiler/index.js';
import { passGate } from './debugger/gate.js';
import { declarations, globalName, hasVariable, isBuiltin, isShadowed } from './globals.js';
import { isModule } from './habits.js';
import { startCell } from './hot-loops.js';
import { imports } from './modules/imports.js';
import { libraryNames } from './library-names.js';
import { installRuntime, runtime } from './runtime.js';
import { rememberCell, rememberScript } from './traces.js';
import { closeWatches } from './watches.js';

installRuntime({ ...runtime, ...declarations, ...imports });

export const context: CellContext = {
  library: libraryNames,
  isBuiltin,
  isShadowed,
  isVariable: (name) => hasVariable(name) && !isBuiltin(globalName(name)),
  holdsArray: (name) => Object.getOwnPropertyDescriptor(globalThis, globalName(name))?.value instanceof NDArray,
  isModule: (name) => isModule(Object.getOwnPropertyDescriptor(globalThis, globalName(name))?.value),
};

let compiler: Promise<typeof import('./compiler/index.js')> | undefined;

/** The compiler takes a while to load, so start-up does not wait for it. */
export const loadCompiler = (): NonNullable<typeof compiler> => (compiler ??= import('./compiler/index.js'));

/** Takes the compiler through its usual paths, so that the first cell finds them compiled. */
export async function warmCompiler(): Promise<void> {
  const sample = 'const f = (a: number[]) => { for (let i = 0; i < 2; i++) a[i] += cp.sum(a * i) }; f([1])';
  (await loadCompiler()).compileCell('', sample, context);
}

/** Resolves to a list with the code's value, if it has one, so that a promise is not awaited. */
export type Runnable = () => Promise<[unknown?]>;

/** `cell` is what the user wrote, of which `source` may be a part, at the same lines and columns. */
export async function prepare(source: string, name: string, cell = source): Promise<Runnable> {
  // This wait also starts the cell on a stack of its own, so that terminating it spares the caller.
  const { compileCell, refusingDeepCode } = await loadCompiler();
  closeWatches();
  startCell();
  rememberCell(name, cell);
  const compiled = compileCell(name, source, context);
  if (compiled.hasSites) await import('./specialiser/index.js');
  const filename = rememberScript(name, compiled);
  // Not compileFunction: from Node 22 the debugger finds no place to stop in such a script once its top level is collected.
  // The first line holds only "use strict", so the wrapper moves none of the user's code.
  const script = `(function () {${compiled.text}\n})`;
  const create = refusingDeepCode(() => runInThisContext(script, { filename }))();
  passGate(filename, cell, compiled);
  // V8 compiles the body at its call. The body is async, so nothing else makes that call throw.
  const body = refusingDeepCode(create() as () => Promise<[unknown] | undefined>);
  return async () => (await asTask(body)) ?? [];
}

export const evaluate = async (source: string, name: string): Promise<[unknown?]> => (await prepare(source, name))();

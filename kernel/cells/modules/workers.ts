/** Gives the user's worker threads and forked processes what cells have, by starting them through `child.ts`. */
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import workerThreads, { type WorkerOptions } from 'node:worker_threads';
import { packageDir } from '../../system/paths.js';
import { executions } from '../execution.js';
import { isTypeScript } from './extensions.js';

const CHILD = fileURLToPath(new URL('./child.js', import.meta.url));

/** The path of a program of the user's. A package's own programs, Cupola's among them, start as they always do. */
function usersProgram(entry: unknown): string | undefined {
  const path = entry instanceof URL && entry.protocol === 'file:' ? fileURLToPath(entry) : entry;
  if (typeof path !== 'string') return undefined;
  const whole = resolve(path);
  return isTypeScript(whole) || !(whole.includes('/node_modules/') || whole.startsWith(`${packageDir}dist/`))
    ? whole
    : undefined;
}

function stopWithItsCell(worker: workerThreads.Worker): void {
  const signal = executions.getStore()?.task.signal;
  const terminate = (): void => void worker.terminate();
  signal?.addEventListener('abort', terminate);
  worker.once('exit', () => signal?.removeEventListener('abort', terminate));
}

/** Node refuses any other string, and says why. */
const isWorkerPath = (entry: unknown): boolean =>
  typeof entry !== 'string' || isAbsolute(entry) || /^\.\.?\//.test(entry);

export function extendToWorkers(): void {
  // A proxy, and not a subclass, so that `instanceof` holds for the workers of code that loaded earlier.
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct(Worker, args: [unknown, WorkerOptions?], target): object {
      const [entry, options = {}] = args;
      const program = !options.eval && isWorkerPath(entry) ? usersProgram(entry) : undefined;
      if (!program) return Reflect.construct(Worker, args, target);
      const worker = Reflect.construct(
        Worker,
        [CHILD, { ...options, argv: [program, ...(options.argv ?? [])] }],
        target,
      );
      stopWithItsCell(worker);
      return worker;
    },
  });
  childProcess.fork = new Proxy(childProcess.fork, {
    apply(fork, _this, [entry, ...rest]: unknown[]): unknown {
      const program = usersProgram(entry);
      if (!program) return Reflect.apply(fork, undefined, [entry, ...rest]);
      // The arguments may be left out before the options.
      const [args, options] = Array.isArray(rest[0]) ? rest : [[], rest[0] ?? rest[1]];
      const { cwd = '' } = (options ?? {}) as { cwd?: string | URL };
      const path = typeof entry === 'string' ? resolve(cwd instanceof URL ? fileURLToPath(cwd) : cwd, entry) : program;
      return fork(CHILD, [path, ...(args as string[])], options as childProcess.ForkOptions);
    },
  });
  syncBuiltinESMExports();
}

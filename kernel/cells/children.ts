/** Makes Stop reach the child processes of the code that it stops. */
import childProcess, { type ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { syncBuiltinESMExports } from 'node:module';
import { checkInterrupt } from '../cp/ir/interrupt.js';
import { withCleanup } from '../system/cleanup.js';
import { listProcesses } from '../system/platform/processes.js';
import { familyOf, signalProcess } from '../system/processes.js';
import { executions } from './execution.js';

const BLOCKING = ['spawnSync', 'execSync', 'execFileSync'] as const;

/** The asynchronous children that are running. */
const running = new Set<ChildProcess>();

/** Does what a terminal's Ctrl+C does, which spares a detached child too. */
function interruptChild(pid: number): void {
  const all = listProcesses();
  if (all.some((each) => each.pid === pid && each.group !== pid))
    for (const member of familyOf(pid, all)) signalProcess(member, 'SIGINT');
}

function follow(child: ChildProcess): void {
  const signal = executions.getStore()?.task.signal;
  const interrupt = (): void => void (child.pid !== undefined && interruptChild(child.pid));
  const forget = (): void => {
    running.delete(child);
    signal?.removeEventListener('abort', interrupt);
  };
  running.add(child);
  signal?.addEventListener('abort', interrupt);
  child.once('exit', forget).once('close', forget);
}

/**
 * While this thread waits for a child, only another can end that child. `announce` gets the children that it is not
 * waiting for as such a wait starts, and nothing as it ends.
 */
export function stopChildrenToo(announce: (others?: number[]) => void): void {
  subscribe('child_process', (message) => follow((message as { process: ChildProcess }).process));
  for (const name of BLOCKING) {
    const run = childProcess[name] as (...args: unknown[]) => unknown;
    const stoppable = (...args: unknown[]): unknown => {
      checkInterrupt();
      announce([...running].flatMap(({ pid }) => pid ?? []));
      try {
        return withCleanup(
          () => run(...args),
          () => announce(),
        );
      } finally {
        // Stop takes the place of the child's result, or of the error for its death.
        checkInterrupt();
      }
    };
    Object.assign(childProcess, { [name]: Object.defineProperty(stoppable, 'name', { value: name }) });
  }
  syncBuiltinESMExports();
}

/** Ends, from the I/O thread, the child process that the main thread is blocked on. */
import { listProcesses } from '../system/platform/processes.js';
import { familyOf, signalProcess } from '../system/processes.js';

/** How long a process gets to heed SIGINT. */
const PATIENCE_MILLISECONDS = 250;

export class BlockingChild {
  /** When each process was interrupted. One whose parent has died is no longer found, and may still hold the pipes. */
  private readonly interrupted = new Map<number, number>();

  /** `others` are the children that the main thread is not waiting for. */
  constructor(private readonly others: readonly number[]) {}

  /** Call it until the wait is over. */
  end(): void {
    const all = listProcesses();
    const [newest] = all
      .filter(({ pid, parent }) => parent === process.pid && !this.others.includes(pid))
      .sort((a, b) => b.started - a.started || b.pid - a.pid);
    for (const pid of newest ? familyOf(newest.pid, all) : []) {
      if (this.interrupted.has(pid)) continue;
      this.interrupted.set(pid, performance.now());
      signalProcess(pid, 'SIGINT');
    }
    for (const [pid, time] of this.interrupted) {
      if (!all.some((each) => each.pid === pid)) this.interrupted.delete(pid);
      else if (performance.now() - time > PATIENCE_MILLISECONDS) signalProcess(pid, 'SIGKILL');
    }
  }
}

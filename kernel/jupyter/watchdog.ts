/** Sees, from the I/O thread, that a request to stop takes effect. */
import { Session } from 'node:inspector/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANSWERED, HELD, type IoSetup, PREPARE_TERMINATION } from './link.js';

/** How often to look for a request that came as a signal. */
const POLL_MILLISECONDS = 50;
/** How long code gets to unwind by itself, before each harder step. */
const GRACE_MILLISECONDS = 200;

const prepare = (holds: boolean): string => `globalThis[Symbol.for('${PREPARE_TERMINATION}')](${holds})`;

/** A debugger must not pause in these evaluations: V8 aborts if the function beneath them is just being entered. */
const UNSEEN = { disableBreaks: true, silent: true };

export class Watchdog {
  private seen = 0;
  private pursuit = Promise.resolve();
  private readonly timer = setInterval(() => this.look(), POLL_MILLISECONDS);

  /** `endPaused` ends code that a debugger holds, which polls nothing, and says whether there was any. */
  constructor(
    private readonly shared: IoSetup,
    private readonly tellMain: () => void,
    private readonly endPaused: (prepare: string) => Promise<boolean | undefined>,
  ) {}

  /** Does what the signal handler does. */
  request(): void {
    Atomics.store(this.shared.interrupt, 0, 1);
    Atomics.add(this.shared.interrupt, 1, 1);
    this.look();
  }

  close(): void {
    clearInterval(this.timer);
  }

  /** Whether the latest request has yet to take effect. */
  get isStopping(): boolean {
    return this.isUnanswered(Atomics.load(this.shared.interrupt, 1));
  }

  private isUnanswered(request: number): boolean {
    return Atomics.load(this.shared.state, ANSWERED) < request;
  }

  private look(): void {
    const count = Atomics.load(this.shared.interrupt, 1);
    if (count === this.seen) return;
    this.seen = count;
    this.tellMain();
    this.pursuit = Promise.all([this.pursuit, this.tryEndPaused(), sleep(GRACE_MILLISECONDS)]).then(() =>
      this.pursue(count),
    );
  }

  /** The debugger may let go at the same moment. */
  private tryEndPaused(): Promise<boolean | undefined> {
    return this.endPaused(prepare(false)).catch(() => false);
  }

  /** The main thread waits for the order, since a moment later it may be in code that must not be terminated. */
  private async tryTerminate(session: Session): Promise<boolean> {
    const { state } = this.shared;
    const refusal = session.post('Runtime.evaluate', { expression: prepare(true), ...UNSEEN });
    while (!Atomics.load(state, HELD)) if (await Promise.race([refusal, sleep(1)])) return false;
    const termination = session.post('Runtime.terminateExecution');
    Atomics.store(state, HELD, 0);
    await termination;
    return true;
  }

  private async pursue(request: number): Promise<void> {
    if (!this.isUnanswered(request)) return;
    // Something caught the first exception, never polls the flag, or belongs to an earlier cell.
    Atomics.store(this.shared.interrupt, 0, 2);
    const session = new Session();
    session.connectToMainThread();
    try {
      // This returns once the main thread has left any native call, and the flag then gets its chance.
      await session.post('Runtime.evaluate', { expression: '0', ...UNSEEN });
      await sleep(GRACE_MILLISECONDS);
      while (this.isUnanswered(request)) {
        const isEnded = (await this.tryEndPaused()) || (await this.tryTerminate(session));
        // What was ended may have been the handler of the first such message.
        if (isEnded) this.tellMain();
        await sleep(isEnded ? GRACE_MILLISECONDS : 1);
      }
    } finally {
      session.disconnect();
    }
  }
}

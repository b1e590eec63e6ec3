/** Spaces out the updates of a display, so that a fast loop neither floods the server nor spends its time drawing. */
import { KeyboardInterrupt } from '../cp/ir/errors.js';

const LEAST_MILLISECONDS = 50;
/** Jupyter's server allows a megabyte a second. */
const BYTES_PER_MILLISECOND = 1000;
/** The pause after a frame, as a multiple of the time that it took. */
const REST = 3;

/** Draws and sends a frame, and returns its size in bytes. */
type Frame = () => number;

const waiting = new Set<Pacer>();

export class Pacer {
  private readyAt = 0;
  private held: Frame | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly leastMilliseconds = LEAST_MILLISECONDS) {}

  /** Sends the frame now if it is time. Otherwise it waits, in the place of any that was waiting. */
  offer(frame: Frame): void {
    this.held = frame;
    const wait = this.readyAt - performance.now();
    waiting.add(this);
    if (wait <= 0) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), wait);
  }

  /** A frame that Stop cuts short goes on waiting, so that what stays on the page is the latest. */
  flush(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), LEAST_MILLISECONDS);
    const start = performance.now();
    let bytes = 0;
    try {
      bytes = this.held?.() ?? 0;
    } catch (error) {
      if (!(error instanceof KeyboardInterrupt)) this.drop();
      throw error;
    }
    this.drop();
    const end = performance.now();
    this.readyAt = end + Math.max(this.leastMilliseconds, REST * (end - start), bytes / BYTES_PER_MILLISECOND);
  }

  private drop(): void {
    clearTimeout(this.timer);
    this.held = this.timer = undefined;
    waiting.delete(this);
  }
}

/** Sends every frame that waits. A cell does so as it ends, since a client may stop listening then. */
export function flushFrames(): void {
  for (const pacer of waiting) pacer.flush();
}

/** Reads, on the I/O thread, the pipes that stand in for standard output and error. */
import { closeSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { type Pipe, READING, type Text } from './link.js';
import type { Header } from './wire.js';

const IDLE_POLL_MILLISECONDS = 50;
/** No pipe holds more, so one read empties it. */
const PIPE_BYTES = 1 << 20;

export class PipeReader {
  /** The request that gets the text of the process's own descriptors. */
  focus: Header | undefined;
  private readonly pipes = new Map<Pipe, StringDecoder>();
  private readonly buffer = Buffer.allocUnsafe(PIPE_BYTES);
  private held: [Pipe, string][] = [];
  private timer = setTimeout(() => this.poll());

  /** `catchUp` takes the orders that the main thread has posted so far. */
  constructor(
    private readonly state: Int32Array,
    private readonly catchUp: () => void,
    private readonly write: (text: Text) => void,
  ) {}

  add(pipe: Pipe): void {
    this.pipes.set(pipe, new StringDecoder());
  }

  /** Passes on all that has been written. */
  drain(): void {
    this.read();
    this.release();
  }

  close(): void {
    clearTimeout(this.timer);
    this.pipes.clear();
  }

  /** What the main thread posted before the text was written comes first. While `READING` it posts only `drain`. */
  private poll(): void {
    Atomics.store(this.state, READING, 1);
    this.read();
    const isActive = this.held.length > 0;
    if (isActive) this.catchUp();
    this.release();
    Atomics.store(this.state, READING, 0);
    this.timer = setTimeout(() => this.poll(), isActive ? 1 : IDLE_POLL_MILLISECONDS);
  }

  private read(): void {
    for (const [pipe, decoder] of this.pipes) {
      let count = 0;
      try {
        count = readSync(pipe.descriptor, this.buffer);
      } catch (error) {
        if (['EAGAIN', 'EINTR'].includes((error as NodeJS.ErrnoException).code!)) continue;
      }
      this.held.push([pipe, count > 0 ? decoder.write(this.buffer.subarray(0, count)) : decoder.end()]);
      if (count > 0) continue;
      this.pipes.delete(pipe);
      closeSync(pipe.descriptor);
    }
  }

  private release(): void {
    for (const [{ name, parent = this.focus }, text] of this.held) if (text) this.write({ name, text, parent });
    this.held = [];
  }
}

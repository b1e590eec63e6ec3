/** The main thread's end of the I/O thread. */
import { Worker } from 'node:worker_threads';
import { ANSWERED, BUSY, CLOSED, type IoSetup, PREPARE_TERMINATION, type ToIo, type ToMain } from './link.js';
import type { Connection } from './sockets.js';
import type { Header, Json, Message } from './wire.js';
import { replyTo } from './wire.js';

export interface IoListener {
  request(message: Message): void;
  interrupt(): void;
}

/** Passed through Node's handling of uncaught exceptions, which is the one way to empty its stack of async ids. */
export const TERMINATING = Symbol('terminating');

const CLOSE_MILLISECONDS = 2000;

export class IoClient {
  private readonly state = new Int32Array(new SharedArrayBuffer(12));
  private readonly worker: Worker;

  /** `entry` is a module that calls `runIoThread`. */
  constructor(
    entry: URL,
    connection: Connection,
    private readonly interrupt: Int32Array,
  ) {
    const workerData: IoSetup = { connection, interrupt, state: this.state };
    this.worker = new Worker(entry, { workerData, execArgv: [] });
    const report = process.stderr.write.bind(process.stderr);
    this.worker.on('error', (error) => {
      report(`cupola: the kernel's sockets failed: ${error.message}\n`);
      this.state[CLOSED] = 1;
      process.exit(1);
    });
    // Exiting with sockets open in a worker aborts the process.
    process.on('exit', () => {
      this.post({ kind: 'close' });
      Atomics.wait(this.state, CLOSED, 0, CLOSE_MILLISECONDS);
    });
    Object.defineProperty(globalThis, Symbol.for(PREPARE_TERMINATION), { value: () => this.prepareTermination() });
  }

  listen(listener: IoListener): void {
    this.worker.on('message', (message: ToMain) => {
      if (message.kind === 'request') listener.request(message.message);
      else if (message.kind === 'shutdown') process.exit(0);
      else if (this.answerInterrupts()) listener.interrupt();
    });
  }

  /** Counts every request to stop so far as dealt with, and says whether there was a new one. */
  answerInterrupts(): boolean {
    const count = Atomics.load(this.interrupt, 1);
    Atomics.store(this.interrupt, 0, 0);
    return Atomics.exchange(this.state, ANSWERED, count) !== count;
  }

  /** Runs in the middle of whatever the main thread is doing. Termination with async ids on the stack aborts Node. */
  private prepareTermination(): boolean {
    if (this.state[ANSWERED] === this.interrupt[1] || /node:internal\/(async_hooks|promise_hooks)/.test(topFrames()))
      return false;
    (process as unknown as { _fatalException(error: unknown): void })._fatalException(TERMINATING);
    return true;
  }

  set isBusy(value: boolean) {
    Atomics.store(this.state, BUSY, Number(value));
  }

  post(order: ToIo): void {
    this.worker.postMessage(order);
  }

  /** Content must survive JSON, and fails here, in the code that made it, if it cannot. */
  publish(type: string, content: Json, parent: Header | undefined): void {
    this.post({
      kind: 'send',
      channel: 'iopub',
      message: { type, content: JSON.parse(JSON.stringify(content)) as Json, parent },
    });
  }

  reply(request: Message, content: Json): void {
    this.post({ kind: 'send', channel: 'shell', message: replyTo(request, content) });
  }
}

function topFrames(): string {
  return new Error().stack!.split('\n').slice(0, 10).join();
}

/** One Python process: its start, its output and calls, Stop, and its end. */
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sharedMemory } from '../cp/backend/memory/shared.js';
import { messageOf } from '../cp/ir/errors.js';
import type { Output } from '../display/output.js';
import { packageDir } from '../system/paths.js';
import { signalProcess } from '../system/processes.js';
import { PythonError } from './interpreter.js';

const PROGRAM = join(packageDir, 'kernel', 'python', 'start.py');
/** How long Python gets to heed Stop, and to exit by itself once the kernel has gone. */
const PATIENCE_SECONDS = 3;

/** Code that is stuck in C would never notice that the kernel has gone, so a shell waits for that in its place. */
const WATCH = `read nothing; sleep ${PATIENCE_SECONDS}; kill -s KILL -- "-$0"`;

/** The cell that Python's output and calls belong to, until the next one starts. */
interface Caller {
  output: Output;
  signal: AbortSignal;
  /** Gives the result of a call, or throws its error. */
  answer(call: object): unknown;
}

type Call = { kind: string };

export class PythonProcess {
  /** Rejects if it ends first. */
  readonly ready: Promise<void>;
  /** Settles once it has ended and its last words have been shown. */
  readonly ended: Promise<void>;
  /** How it ended, as in "it was ended by SIGSEGV". */
  fate: string | undefined;
  private readonly child: ChildProcess;
  private readonly cells: Socket;
  /** What it writes to stderr as it starts, which is the reason if it then exits. */
  private opening: string | undefined = '';
  private wasStuck = false;
  private answer: Caller['answer'] | undefined;
  private finish: ((end?: Call) => void) | undefined;

  constructor(
    interpreter: string,
    private output: Output,
  ) {
    // In a process group of its own, Stop and the kernel's end reach all that it has started.
    const child = (this.child = spawn(interpreter, ['-u', PROGRAM], {
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe', sharedMemory().file],
    }));
    const [stdout, stderr, cells, calls] = child.stdio.slice(1, 5) as Socket[];
    this.cells = cells;
    const watcher = spawn('/bin/sh', ['-c', WATCH, String(child.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // A write fails only if Python has ended, which its exit reports.
    for (const socket of [stdout, stderr, cells, calls]) socket.on('error', () => undefined).unref();
    for (const handle of [watcher, watcher.stdin as Socket]) handle.unref();
    stdout.setEncoding('utf8').on('data', (text: string) => this.output.stream('stdout', text));
    stderr.setEncoding('utf8').on('data', (text: string) => {
      if (this.opening === undefined) this.output.stream('stderr', text);
      else this.opening += text;
    });

    this.ended = new Promise((resolve) => {
      const end = (fate: string): void => {
        this.signal('SIGKILL');
        this.fate = this.wasStuck ? `did not heed Stop within ${PATIENCE_SECONDS} s, and was ended` : fate;
        watcher.kill('SIGKILL');
        for (const socket of [cells, calls]) socket.destroy();
        setImmediate(() => (resolve(), this.finish?.()));
      };
      child.once('exit', (status, signal) => end(signal ? `was ended by ${signal}` : `exited with status ${status}`));
      child.once('error', (error) => end(`could not be run (${error.message})`));
    });

    this.ready = new Promise((resolve, reject) => {
      const serve = (call: Call): unknown => {
        if (call.kind === 'catch up') return;
        if (call.kind === 'end') return this.finish?.(call);
        if (call.kind !== 'ready') return this.answer?.(call);
        if (this.opening) this.output.stream('stderr', this.opening);
        this.opening = undefined;
        child.unref();
        resolve();
      };
      // What Python printed before a call is read in the same turn of the event loop, and so comes first.
      createInterface(calls)
        .on('error', () => undefined)
        .on('line', (line) => setImmediate(() => calls.write(`${JSON.stringify(replyOf(serve, line))}\n`)));
      void this.ended.then(() =>
        reject(new PythonError(this.opening?.trim() || `${interpreter} ${this.fate} as it started`)),
      );
    });
  }

  /** Resolves to the call that ends the cell, or to nothing if the process ends first. */
  run<End>(cell: object, { output, signal, answer }: Caller): Promise<End | undefined> {
    [this.output, this.answer] = [output, answer];
    let deadline: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      this.signal('SIGINT');
      deadline = setTimeout(() => ((this.wasStuck = true), this.signal('SIGKILL')), 1000 * PATIENCE_SECONDS);
    };
    signal.addEventListener('abort', interrupt);
    this.child.ref();
    this.cells.write(`${JSON.stringify(cell)}\n`);
    return new Promise((resolve) => {
      this.finish = (end) => {
        this.finish = undefined;
        signal.removeEventListener('abort', interrupt);
        clearTimeout(deadline);
        this.child.unref();
        resolve(end as End | undefined);
      };
    });
  }

  /** It gets the time to write out its open files. */
  async close(): Promise<void> {
    const deadline = setTimeout(() => this.signal('SIGKILL'), 1000 * PATIENCE_SECONDS);
    this.child.ref();
    this.cells.end();
    await this.ended;
    clearTimeout(deadline);
  }

  private signal(signal: NodeJS.Signals): void {
    if (this.child.pid !== undefined && this.fate === undefined) signalProcess(-this.child.pid, signal);
  }
}

function replyOf(serve: (call: Call) => unknown, line: string): object {
  try {
    return { value: serve(JSON.parse(line) as Call) };
  } catch (error) {
    return { name: (error as Error).name, error: messageOf(error) };
  }
}

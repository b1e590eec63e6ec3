/** Makes static images. The libraries for that are asynchronous and display is not, so they run in a thread that is waited for. */
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from 'node:worker_threads';
import { RuntimeError, ValueError } from '../../cp/ir/errors.js';
import { checkInterrupt, interruptFlag } from '../../cp/ir/interrupt.js';

export interface Job {
  /** Vega-Lite, as JSON. */
  spec: string;
  /** Where its files are. */
  folder: string;
  /** Multiplies the image's width and height. */
  scale: number;
}

export interface Painting {
  svg: string;
  png: Uint8Array;
  /** The addresses of data and images that were not read, and are missing from the picture. */
  missing: string[];
}

export type Answer = Painting | { refusal: string } | { failure: string };

export interface PainterSetup {
  port: MessagePort;
  /** Becomes 1 when an answer is on the port. */
  answered: Int32Array;
}

const POLL_MILLISECONDS = 50;
const PATIENCE_MILLISECONDS = 120_000;

let painter: (PainterSetup & { worker: Worker }) | undefined;

/** Starts the thread, so that it loads while the caller reduces its data. */
export function startPainter(): PainterSetup {
  if (painter) return painter;
  const { port1, port2 } = new MessageChannel();
  const workerData: PainterSetup = { port: port2, answered: new Int32Array(new SharedArrayBuffer(4)) };
  const options = { workerData, transferList: [port2], execArgv: [] };
  const worker = new Worker(new URL('./painter-thread.js', import.meta.url), options);
  worker.unref();
  painter = { worker, port: port1, answered: workerData.answered };
  return painter;
}

/** Stays true after a job that failed or was stopped, whose thread cannot be used again. */
let isUnfinished = false;

export function paint(spec: object, scale = 1): Painting {
  const job: Job = { spec: JSON.stringify(spec), folder: process.cwd(), scale };
  if (isUnfinished) {
    void painter?.worker.terminate();
    painter = undefined;
  }
  const { port, answered } = startPainter();
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  isUnfinished = true;
  Atomics.store(answered, 0, 0);
  port.postMessage(job);
  // Being woken proves nothing: the notice for the last answer may come this late.
  while (Atomics.load(answered, 0) === 0) {
    Atomics.wait(answered, 0, 0, POLL_MILLISECONDS);
    if (interruptFlag[0] !== 0 || performance.now() > deadline) {
      void painter?.worker.terminate();
      checkInterrupt();
      throw new RuntimeError('plot: drawing took over two minutes; plot less data');
    }
  }
  const answer = receiveMessageOnPort(port)!.message as Answer;
  if ('failure' in answer) throw new RuntimeError(`plot: the static image failed: ${answer.failure}`);
  isUnfinished = false;
  if ('refusal' in answer) throw new ValueError(`plot: Vega-Lite cannot draw this: ${answer.refusal}`);
  return answer;
}

/**
 * The one door through which every primitive, view, transfer and read passes. An operation goes through the scheduler,
 * then the recorders, then the streams' gate, to its device.
 */
import type { Backend } from '../../backend/backend.js';
import type { Storage } from '../../backend/memory/storage.js';
import { execute } from './execute.js';
import type { Instruction, Operation, Operations } from './instruction.js';
import { Scheduler } from './scheduler.js';

/** Sees each operation, and calls `execute` if it is to run. */
export type Recorder = <Name extends Operation>(
  device: Backend,
  name: Name,
  args: Operations[Name],
  execute: () => void,
) => void;

/** Sees what every recorder has let through, apart from views, and executes it or keeps it. Streams install it. */
type Gate = (instruction: Instruction) => void;

/** What a call of `record` or `whileFusing` changes for its duration. */
interface Mode {
  readonly recorder: Recorder | undefined;
  /** Whether a recorder makes a trace, which has to hold for other values. */
  readonly isRecording: boolean;
  /** Whether a recorder needs the contents of temporaries after their last use. */
  readonly keepsTemporaries: boolean;
  /** Whether every elementwise result is deferred, as within `cp.fuse`. */
  readonly isFusing: boolean;
}

const PLAIN: Mode = { recorder: undefined, isRecording: false, keepsTemporaries: false, isFusing: false };

let mode = PLAIN;
let gate: Gate | undefined;

/** Whether a function is being traced, so that a value must not be read on the host to choose the next operation. */
export const isRecording = (): boolean => mode.isRecording;
export const isFusing = (): boolean => mode.isFusing;

/** Counts the calls of `isUnderTape`, so that `jit` can tell whether a trace depends on the answer. */
export const tapeQueries = { count: 0 };

/** For a routine that takes other steps where its gradient is wanted. */
export function isUnderTape(): boolean {
  tapeQueries.count++;
  return mode.keepsTemporaries;
}

/** Whether an operation may bypass the dispatcher: no recorder, stream gate or `cp.fuse` has to see it. */
export const isEager = (): boolean => mode === PLAIN && gate === undefined;

/** The scheduler of running code. */
export const scheduler = new Scheduler<Storage>({
  run: ({ device, name, args }) => issue(device, name, args),
  fill: (block, { device, name, args }) => block.fill(() => issue(device, name, args)),
  free: discard,
});

/** Frees a block that nothing else can refer to. While a recorder may need it, that is left to the collector. */
export function discard(storage: Storage): void {
  if (!mode.keepsTemporaries) storage.dispose();
}

function inMode<R>(next: Mode, body: () => R): R {
  const before = mode;
  mode = next;
  try {
    return body();
  } finally {
    mode = before;
  }
}

/** A recorder that is already installed sees what the new one lets through. */
function beforeOthers(inner: Recorder): Recorder {
  const outer = mode.recorder;
  return outer ? (device, name, args, run) => inner(device, name, args, () => outer(device, name, args, run)) : inner;
}

/** Traces `body`. Its caller's deferred work runs first, so that the recorder does not see it. */
export function record<R>(inner: Recorder, body: () => R, needsTemporaries = true): R {
  scheduler.flush();
  const keepsTemporaries = needsTemporaries || mode.keepsTemporaries;
  return inMode({ recorder: beforeOthers(inner), isRecording: true, keepsTemporaries, isFusing: false }, body);
}

/** Shows `listener` the operations that `body` runs anyway, with any deferred work that these need. */
export const listen = <R>(listener: Recorder, body: () => R): R =>
  inMode({ ...mode, recorder: beforeOthers(listener) }, body);

/** Runs `body` with all deferred work its own. */
export function whileFusing<R>(body: () => R): R {
  scheduler.flush();
  return inMode({ ...mode, isFusing: true }, body);
}

/** Forgets the recorders of code that was terminated. */
export function abandonRecorders(): void {
  mode = PLAIN;
}

export function setGate(next: Gate | undefined): void {
  gate = next;
}

export function dispatchUnrecorded<Name extends Operation>(device: Backend, name: Name, args: Operations[Name]): void {
  if (gate && name !== 'view' && name !== 'expose') gate({ device, name, args });
  else execute(device, name, args);
}

function issue<Name extends Operation>(device: Backend, name: Name, args: Operations[Name]): void {
  const { recorder } = mode;
  if (recorder) recorder(device, name, args, dispatchUnrecorded.bind(undefined, device, name, args));
  else dispatchUnrecorded(device, name, args);
}

export function dispatch<Name extends Operation>(device: Backend, name: Name, args: Operations[Name]): void {
  // A view needs no memory, but a recorder has to know where its source came from.
  if (scheduler.isIdle || (name === 'view' && !isRecording())) issue(device, name, args);
  else scheduler.submit({ device, name, args });
}

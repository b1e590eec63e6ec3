/** The core addon: memory pools and the CPU back end. Addresses and handles are numbers. */
import { isMainThread } from 'node:worker_threads';
import type { TypedArray } from '../ir/dtype.js';
import { interruptFlag, raiseInterrupt } from '../ir/interrupt.js';
import { loadAddon } from '../../system/binaries.js';
import { threadCount } from './settings.js';

/** The bindings of each library add their own members, beside the code that calls them. */
export interface CoreAddon {
  /** An allocator of 0 is host memory. */
  createPool(allocator: number, counters: Float64Array, exact: boolean, isOnHost: boolean): number;
  markAsWorker(): void;
  lease(pool: number, bytes: number, owner: object): number;
  release(lease: number): void;
  /** Marks a lease whose block several arrays share. */
  share(lease: number): void;
  sharedOwners(): object[];
  /** Moves the first bytes of a lease's block to a new lease. The old one ends with its last byte. */
  carve(lease: number, bytes: number, owner: object): number;
  /** The address of the segment that holds an address. */
  segmentStart(pool: number, address: number): number;
  segmentBytes(pool: number, start: number): number;
  sweep(full: boolean): void;
  trim(pool: number): void;
  serve(pool: number, queue: number, idleAllowance: number): void;
  /** Sets what the pools in host memory may still reserve, together. */
  allowOnHost(bytes: number): void;
  /** Sets how much working memory native calls may hold, or lifts the limit. */
  allowForWork(bytes: number): void;
  untouchedBytes(pool: number): number;

  addressOf(array: TypedArray): number;
  expose(address: number, bytes: number): ArrayBuffer;
  detach(buffer: ArrayBuffer): void;
  read(to: TypedArray, from: number): void;
  write(to: number, from: TypedArray): void;

  /** The arrays that the addon points into. A test runner may load the library twice over one addon, so they are kept here. */
  command?: Float64Array;
  interruptFlag?: Int32Array;
  connect(command: Float64Array, interrupt: Int32Array, threads: number): void;
  instructionSet(): string;
  loopNames(): string[];
  /** These read `command`, and return false if the interrupt flag stopped them. */
  map(isNew: boolean): boolean;
  reduce(loop: number): boolean;
  matmul(): boolean;
  openBlas(path: string): string;
}

export const native = loadAddon('core') as CoreAddon;

/** Carries the arguments of the next CPU operation. */
export const command = (native.command ??= new Float64Array(4096));

native.interruptFlag = interruptFlag;
native.connect(command, interruptFlag, threadCount());
if (!isMainThread) native.markAsWorker();

/** Takes the result of a native call that the interrupt flag can end early. */
export function finish(ranToTheEnd: boolean): void {
  if (!ranToTheEnd) raiseInterrupt();
}

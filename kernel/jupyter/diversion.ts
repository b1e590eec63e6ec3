/** Diverts what native code and child processes write to descriptors 1 and 2 into pipes that the I/O thread reads. */
import { ChildProcess, type StdioOptions } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Pipe } from './link.js';
import type { Header } from './wire.js';

/** The system calls that Node lacks. */
export interface PipeCalls {
  openPipe(): [read: number, write: number];
  divertStandardStreams(): [stdout: number, stderr: number, originalStderr: number];
  /** Whether any pipe that these opened has something to read. */
  hasUnreadOutput(): boolean;
}

/** The descriptor of this process that an entry of a child's `stdio` stands for, if any. */
function inherited(entry: unknown, position: number): unknown {
  if (entry === 'inherit') return position;
  return typeof entry === 'object' ? (entry as { fd?: number } | null)?.fd : entry;
}

type Spawn = (this: ChildProcess, options: { stdio?: StdioOptions }) => unknown;

/**
 * Gives a child that inherits standard output or error pipes of its own, so that what it writes later still goes to
 * the request that started it. Every asynchronous function of `child_process` passes through the method wrapped here.
 */
export function divertChildren(calls: PipeCalls, owner: () => Header | undefined, read: (pipe: Pipe) => void): void {
  const prototype = ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const parent = owner();
    const given = options.stdio === 'inherit' ? ['inherit', 'inherit', 'inherit'] : options.stdio;
    if (!parent || !Array.isArray(given)) return spawn.call(this, options);
    const writeEnds: number[] = [];
    try {
      const stdio = given.map((entry, position) => {
        const target = inherited(entry, position);
        if (target !== 1 && target !== 2) return entry;
        const [descriptor, writeEnd] = calls.openPipe();
        writeEnds.push(writeEnd);
        read({ descriptor, name: target === 1 ? 'stdout' : 'stderr', parent });
        return writeEnd;
      });
      return spawn.call(this, { ...options, stdio: stdio as StdioOptions });
    } finally {
      for (const writeEnd of writeEnds) closeSync(writeEnd);
    }
  };
}

/** Finds and signals the processes that this one has started. */
import type { ProcessEntry } from './platform/processes.js';

/** A process and its descendants, parents first. */
export function familyOf(pid: number, all: readonly ProcessEntry[]): number[] {
  const family = new Set([pid]);
  for (const member of family) for (const each of all) if (each.parent === member) family.add(each.pid);
  return [...family];
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended, or runs as another user.
  }
}

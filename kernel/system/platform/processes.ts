/** What the system says of its processes, and a thread's priority. */
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';

/** Undefined where a process has ended, or is another user's. */
function read(pid: number, entry: string, how = (path: string) => readFileSync(path, 'latin1')): string | undefined {
  try {
    return how(`/proc/${pid}/${entry}`);
  } catch {
    return undefined;
  }
}

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** In the system's ticks since it booted. */
  started: number;
}

export function describeProcess(pid: number): ProcessEntry | undefined {
  const stat = read(pid, 'stat');
  if (!stat) return undefined;
  // The fields from the third on. The second is the program's name, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]) };
}

export const listProcesses = (): ProcessEntry[] =>
  readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (describeProcess(Number(name)) ?? []) : []));

export const programOf = (pid: number): string | undefined => read(pid, 'exe', (path) => readlinkSync(path));

export const commandLineOf = (pid: number): string | undefined => read(pid, 'cmdline')?.replaceAll('\0', ' ');

/** A name that is equal for two descriptors of one file, pipe or socket. */
export const openFileOf = (pid: number, descriptor: number): string | undefined =>
  read(pid, `fd/${descriptor}`, (path) => readlinkSync(path));

/** On Linux a priority belongs to one thread, so the rest of the process keeps its own. */
export const lowerThreadPriority = (niceness: number): void => setPriority(Math.min(19, getPriority() + niceness));

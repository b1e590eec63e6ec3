import type { SpawnSyncOptions } from 'node:child_process';

export interface Step {
  name: string;
  title: string;
  /** Files and folders, relative to the package, whose contents the step depends on. */
  files?: string[];
  settings?: unknown[];
  /** A path that the step creates. */
  product: string;
}

export const root: string;
export function hasRun(name: string): boolean;
export function step(step: Step, action: () => void): void;
/** Runs a command in the package's folder with its output on standard error, and throws if it fails. */
export function run(command: string, args: string[], options?: SpawnSyncOptions): void;

import type { SpawnSyncOptions } from 'node:child_process';

export interface Step {
  name: string;
  title: string;
  /** Files and folders, relative to the package, whose contents the step depends on. */
  files?: string[];
  settings?: unknown[];
  /** A path that the step creates. */
  product: string;
  /** The product still works after the folder has moved. */
  isRelocatable?: boolean;
}

/** How the last attempt at a step ended, unless it finished. */
export type Ending = 'killed' | 'failed' | undefined;

export interface Steps {
  step(step: Step, action: (lastAttempt: Ending) => void): void;
  hasRun(name: string): boolean;
  /** Runs `action` while no other process sets up in the folder. */
  exclusively(action: () => void): void;
}

export const root: string;
/** The steps whose stamps and lock lie in `folder`. */
export function stepsIn(folder: string): Steps;
/** The steps of a checkout's own `build` folder. */
export const step: Steps['step'];
export const hasRun: Steps['hasRun'];

export function fingerprintOf(files: string[], settings: unknown[]): string;
/** A file's text, if it exists. */
export function textOf(path: string): string | undefined;
/** Replaces a file in one move, and returns true. A file that has this text already is left alone. */
export function writeIfChanged(path: string, text: string): boolean;
/** Runs a command in the package's folder with its output on standard error, and throws if it fails. */
export function run(command: string, args: string[], options?: SpawnSyncOptions): void;

/** What a magic is, and what it is given. */
import type { Output } from '../../display/output.js';
import type { Runnable } from '../evaluate.js';
import type { Assistant } from '../language/assistant.js';
import type { TypeChecking } from '../language/type-checking.js';

/** A magic is unknown, or was given what it cannot use. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export interface Context {
  /** The cell's, as traces show it. */
  readonly name: string;
  readonly output: Output;
  /** Aborts when the user stops the cell. */
  readonly signal: AbortSignal;
  readonly assistant: Assistant;
  readonly typeChecking: TypeChecking;
  /** Checks and compiles a part of the cell. */
  prepare(code: string): Promise<Runnable>;
  /** Tells the type checker of declarations that do not run. */
  declare(code: string): void;
  /** Forgets the cells' variables and types. */
  reset(): void;
}

export interface Invocation {
  /** With its `%` or `%%`. */
  readonly name: string;
  /** The rest of the line. */
  readonly args: string;
  /** The rest of the cell, for a cell magic. */
  readonly body: string;
  /** What follows the name and its options, for a magic that takes code. Blanks keep it at its line and column. */
  readonly code: string;
}

export interface Magic {
  /** What follows the name. */
  readonly usage: string;
  readonly summary: string;
  /** May give the cell's value, in a list. */
  run(invocation: Invocation, context: Context): [unknown?] | void | Promise<[unknown?] | void>;
  /** The arguments that could follow from what has been typed. */
  choices?(typed: string): string[];
}

export function refuseArguments({ name, args }: Invocation, allowed: string[] = []): void {
  if (args && !allowed.includes(args)) throw new UsageError(`${name} takes no arguments, and was given '${args}'`);
}

/** One run of a cell. Its timers and promises stay tied to it after it has ended. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { KeyboardInterrupt } from '../cp/ir/errors.js';
import { interruptFlag, raiseInterrupt } from '../cp/ir/interrupt.js';
import type { Output } from '../display/output.js';

export interface Execution {
  readonly output: Output;
  state: 'running' | 'ended' | 'stopped';
}

export const executions = new AsyncLocalStorage<Execution>();

/** Passes on what an `await` gave, unless its cell was stopped meanwhile. */
export function resumed<T>(value: T): T {
  if (executions.getStore()?.state === 'stopped') throw new KeyboardInterrupt('stopped by the user');
  return value;
}

/** A loop saw the flag. A task that an earlier cell left running is spared, unless it is what blocks the kernel. */
export function stop(): void {
  if (interruptFlag[0] > 1 || executions.getStore()?.state !== 'ended') raiseInterrupt();
}

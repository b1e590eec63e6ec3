/** One run of a cell. Its timers and promises stay tied to it after it has ended. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { KeyboardInterrupt } from '../cp/ir/errors.js';
import type { Output } from '../display/output.js';

export interface Execution {
  readonly output: Output;
  isStopped: boolean;
}

export const executions = new AsyncLocalStorage<Execution>();

/** Passes on what an `await` gave, unless its cell was stopped meanwhile. */
export function resumed<T>(value: T): T {
  if (executions.getStore()?.isStopped) throw new KeyboardInterrupt('stopped by the user');
  return value;
}

import { KeyboardInterrupt } from './errors.js';

/**
 * Element 0 is raised from another thread or a signal handler, and read by compiled loops and by array
 * operations; it is 2 when the request is repeated. Element 1 counts the requests to stop.
 */
export const interruptFlag = new Int32Array(new SharedArrayBuffer(8));

/** Lowers the flag, so that `catch` and `finally` blocks can do their work, and throws. */
export function raiseInterrupt(message = 'stopped by the user'): never {
  interruptFlag[0] = 0;
  throw new KeyboardInterrupt(message);
}

export function checkInterrupt(): void {
  if (interruptFlag[0] !== 0) raiseInterrupt();
}

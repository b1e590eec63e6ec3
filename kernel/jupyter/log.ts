import { writeSync } from 'node:fs';

let descriptor = 2;

/** Standard error is diverted to the cells, so each thread is told where the original is. */
export const logTo = (original: number): void => void (descriptor = original);

/** Writes to the server's log. A log that is full or closed is no reason to stop the kernel. */
export function log(text: string): void {
  try {
    writeSync(descriptor, `cupola: ${text}\n`);
  } catch {
    // There is nowhere else to say it.
  }
}

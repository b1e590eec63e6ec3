/** A line of standard error that is rewritten in place, and that makes way for whatever else is printed. */
import { terminal } from './output.js';

const ERASE = '\r\x1b[K';
let restore: (() => void) | undefined;

function erase(): void {
  restore?.();
  restore = undefined;
  terminal.stream('stderr', ERASE);
}

function eraseBeforeOtherOutput(): () => void {
  const streams = [process.stdout, process.stderr];
  const writers = streams.map((stream) => stream.write);
  for (const stream of streams) {
    stream.write = (...args: unknown[]): boolean => {
      erase();
      return Reflect.apply(stream.write, stream, args) as boolean;
    };
  }
  return () => streams.forEach((stream, i) => (stream.write = writers[i]));
}

/** The last text stays. Where standard error is no terminal, each does. */
export function showStatus(text: string, isLast: boolean): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY) erase();
  if (isLast || !isTTY) return terminal.stream('stderr', `${text}\n`);
  // A line that wraps cannot be erased.
  terminal.stream('stderr', text.slice(0, (columns || 80) - 1));
  restore = eraseBeforeOtherOutput();
}

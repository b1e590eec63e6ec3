/** Ends the program quietly when the reader of its output has gone, as in `cupola run x.ts | head`. */
import { constants } from 'node:os';

function endIfUnread(error: NodeJS.ErrnoException | null): void {
  // The status that a shell gives a program which the signal ended.
  if (error?.code === 'EPIPE') process.exit(128 + constants.signals.SIGPIPE);
}

export function endWhenOutputCloses(): void {
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
    // A loop that prints never lets the event through.
    stream.write = (...args: unknown[]): boolean => {
      const isTaken = write(...args);
      endIfUnread(stream.errored);
      return isTaken;
    };
    stream.on('error', (error) => {
      endIfUnread(error);
      throw error;
    });
  }
}

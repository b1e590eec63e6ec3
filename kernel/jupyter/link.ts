/** What passes between the main thread, which runs code, and the I/O thread, which owns the sockets. */
import type { Channel, Connection } from './sockets.js';
import type { Header, Json, Message, Outgoing } from './wire.js';

export interface IoSetup {
  connection: Connection;
  /** Element 0 is the flag that running code polls, and element 1 counts the requests to stop. */
  interrupt: Int32Array;
  state: Int32Array;
}

/** In `state`: how many requests to stop the main thread has dealt with. */
export const ANSWERED = 0;
/** In `state`: 1 once the sockets are closed. */
export const CLOSED = 1;
/** In `state`: 1 while a shell request is being handled. */
export const BUSY = 2;

export type ToIo =
  | { kind: 'send'; channel: Channel; message: Outgoing }
  | { kind: 'stream'; name: string; text: string; parent: Header | undefined }
  | { kind: 'info'; info: Json }
  | { kind: 'service'; data: unknown }
  | { kind: 'close' };

export type ToMain = { kind: 'request'; message: Message } | { kind: 'interrupt' } | { kind: 'shutdown' };

/** The global through which the I/O thread readies the main thread for termination. */
export const PREPARE_TERMINATION = 'cupola.prepareTermination';

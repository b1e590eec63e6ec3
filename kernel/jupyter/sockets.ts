/** The kernel's five ZeroMQ sockets. They live on the I/O thread. */
import { writeSync } from 'node:fs';
import { Publisher, Reply, Router } from 'zeromq';
import { type Message, type Outgoing, Wire } from './wire.js';

export type Channel = 'shell' | 'control' | 'stdin' | 'iopub';

export type Connection = Record<`${Channel | 'hb'}_port`, number> & {
  transport: 'tcp' | 'ipc';
  ip: string;
  key: string;
  signature_scheme?: string;
};

/** Writes to the server's log. A worker's console would wait for the main thread. */
export const log = (text: string): void => void writeSync(2, `cupola: ${text}\n`);

const LINGER_MILLISECONDS = 300;

export class Sockets {
  private readonly wire: Wire;
  private readonly sockets = {
    shell: new Router({ linger: LINGER_MILLISECONDS, handover: true }),
    control: new Router({ linger: LINGER_MILLISECONDS, handover: true }),
    stdin: new Router({ linger: LINGER_MILLISECONDS, handover: true }),
    iopub: new Publisher({ linger: LINGER_MILLISECONDS, sendHighWaterMark: 100_000 }),
    hb: new Reply({ linger: 0 }),
  };
  /** zeromq refuses overlapping sends, so they wait in line. */
  private sending: Promise<void> = Promise.resolve();
  private readonly loops: Promise<void>[] = [];

  constructor(private readonly connection: Connection) {
    this.wire = new Wire(connection.key, connection.signature_scheme);
  }

  async open(receive: (channel: Exclude<Channel, 'iopub'>, message: Message) => void): Promise<void> {
    const { transport, ip } = this.connection;
    for (const [name, socket] of Object.entries(this.sockets)) {
      const port = this.connection[`${name as Channel}_port`];
      await socket.bind(transport === 'ipc' ? `ipc://${ip}-${port}` : `tcp://${ip}:${port}`);
    }
    this.loops.push(
      this.echo(),
      ...(['shell', 'control', 'stdin'] as const).map((channel) => this.listen(channel, receive)),
    );
  }

  private async echo(): Promise<void> {
    for await (const frames of this.sockets.hb) await this.sockets.hb.send(frames);
  }

  private async listen<Name extends Exclude<Channel, 'iopub'>>(
    channel: Name,
    receive: (channel: Name, message: Message) => void,
  ): Promise<void> {
    for await (const frames of this.sockets[channel]) {
      try {
        receive(channel, this.wire.decode(frames));
      } catch (error) {
        log(`dropped a message on ${channel}: ${(error as Error).message}`);
      }
    }
  }

  send(channel: Channel, message: Outgoing): void {
    this.sending = this.sending
      .then(() => this.sockets[channel].send(this.wire.encode(message)))
      .catch((error: Error) => log(`could not send ${message.type}: ${error.message}`));
  }

  async close(): Promise<void> {
    await this.sending;
    for (const socket of Object.values(this.sockets)) socket.close();
    await Promise.allSettled(this.loops);
  }
}

/** The kernel's five ZeroMQ sockets. They live on the I/O thread. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Reply, Router, XPublisher, capability } from 'zeromq';
import { log } from './log.js';
import { MAX_MESSAGE_BYTES, type Message, type Outgoing, Wire } from './wire.js';

export type Channel = 'shell' | 'control' | 'stdin' | 'iopub';

export type Connection = Record<`${Channel | 'hb'}_port`, number> & {
  transport: 'tcp' | 'ipc';
  ip: string;
  key: string;
  signature_scheme?: string;
  curve_publickey?: string | null;
  curve_secretkey?: string | null;
};

const LINGER_MILLISECONDS = 300;
/** How many published messages are held for each client. */
const HELD_MESSAGES = 500;
/** How long a client that has that many may hold up the kernel. */
const PATIENCE_MILLISECONDS = 10_000;
const LONGEST_RETRY_MILLISECONDS = 100;

/** The options that encrypt a socket with CurveZMQ, if the connection file has keys. */
function encryption({ curve_publickey: curvePublicKey, curve_secretkey: curveSecretKey }: Connection): object {
  if (!curvePublicKey && !curveSecretKey) return {};
  if (curvePublicKey?.length !== 40 || curveSecretKey?.length !== 40)
    throw new Error('CurveZMQ needs curve_publickey and curve_secretkey, each 40 characters of Z85');
  if (!capability.curve) throw new Error('the connection file asks for CurveZMQ, which this build of zeromq lacks');
  return { curveServer: true, curvePublicKey, curveSecretKey };
}

/** Zeromq's binding warns that this option waits for the next `bind`, though the library reads it at each send. */
function setNoDrop(socket: XPublisher, value: boolean): void {
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  socket.noDrop = value;
  process.emitWarning = emitWarning;
}

export class Sockets {
  private readonly wire: Wire;
  private readonly sockets: Record<Exclude<Channel, 'iopub'>, Router> & { iopub: XPublisher; hb: Reply };
  /** zeromq refuses overlapping sends, so they wait in line. */
  private sending: Promise<unknown> = Promise.resolve();
  private isClosing = false;
  private readonly loops: Promise<void>[] = [];

  constructor(private readonly connection: Connection) {
    this.wire = new Wire(connection.key, connection.signature_scheme);
    // ZeroMQ hangs up on a frame that is too large, before it takes any memory.
    const common = { linger: LINGER_MILLISECONDS, maxMessageSize: MAX_MESSAGE_BYTES, ...encryption(connection) };
    this.sockets = {
      shell: new Router({ ...common, handover: true }),
      control: new Router({ ...common, handover: true }),
      stdin: new Router({ ...common, handover: true, mandatory: true, sendTimeout: 0 }),
      iopub: new XPublisher({
        ...common,
        sendHighWaterMark: HELD_MESSAGES,
        sendTimeout: 0,
        noDrop: true,
        verbosity: 'allSubs',
      }),
      hb: new Reply({ ...common, linger: 0 }),
    };
  }

  async open(receive: (channel: Exclude<Channel, 'iopub'>, message: Message) => void): Promise<void> {
    const { transport, ip } = this.connection;
    for (const [name, socket] of Object.entries(this.sockets)) {
      const port = this.connection[`${name as Channel}_port`];
      await socket.bind(transport === 'ipc' ? `ipc://${ip}-${port}` : `tcp://${ip}:${port}`);
    }
    this.loops.push(
      this.echo(),
      this.welcome(),
      ...(['shell', 'control', 'stdin'] as const).map((channel) => this.listen(channel, receive)),
    );
  }

  private async echo(): Promise<void> {
    for await (const frames of this.sockets.hb) await this.sockets.hb.send(frames);
  }

  /** Tells each subscriber that it now misses nothing. */
  private async welcome(): Promise<void> {
    for await (const [event] of this.sockets.iopub) {
      if (event[0] !== 1) continue;
      const topic = event.subarray(1);
      const content = { subscription: topic.toString() };
      void this.send('iopub', { type: 'iopub_welcome', content, identities: topic.length > 0 ? [topic] : undefined });
    }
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

  /** Waits for a slow client. One that has stopped reading misses messages, with no more waiting, until it reads again. */
  private async publish(frames: (Uint8Array | string)[]): Promise<void> {
    const { iopub } = this.sockets;
    for (let waited = 0, pause = 1; waited < PATIENCE_MILLISECONDS && !this.isClosing; waited += pause) {
      try {
        return await iopub.send(frames);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      }
      await sleep((pause = Math.min(2 * pause, LONGEST_RETRY_MILLISECONDS)));
    }
    if (!this.isClosing) log('a client has stopped reading, and misses output until it reads again');
    setNoDrop(iopub, false);
    await iopub.send(frames).finally(() => setNoDrop(iopub, true));
  }

  /** Settles once all that was sent so far has left. */
  get sent(): Promise<unknown> {
    return this.sending;
  }

  /** Resolves to whether the message left. Only on stdin does it matter that nobody is there to take it. */
  send(channel: Channel, message: Outgoing): Promise<boolean> {
    const sent = this.sending
      .then(() => {
        const frames = this.wire.encode(message);
        return channel === 'iopub' ? this.publish(frames) : this.sockets[channel].send(frames);
      })
      .then(
        () => true,
        (error: Error) => (channel === 'stdin' || log(`could not send ${message.type}: ${error.message}`), false),
      );
    return (this.sending = sent);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.sending;
    for (const socket of Object.values(this.sockets)) socket.close();
    await Promise.allSettled(this.loops);
  }
}

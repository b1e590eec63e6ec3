/** The I/O thread. It keeps heartbeat, control, output and its comm services alive while code runs. */
import type { MessagePort } from 'node:worker_threads';
import { BUSY, CLOSED, type IoSetup, type ToIo, type ToMain } from './link.js';
import { Sockets } from './sockets.js';
import { StreamBatcher } from './streams.js';
import { Watchdog } from './watchdog.js';
import { type Json, type Message, type Outgoing, replyTo } from './wire.js';

/** A comm target that is answered on this thread, with no busy or idle status. */
export interface CommService {
  readonly target: string;
  /** Returns what to call when the comm closes. */
  open(send: (data: Json) => void): () => void;
  /** Takes what the main thread posts for it. */
  update(data: unknown): void;
}

const PARENT_POLL_MILLISECONDS = 500;
/** How long the main thread gets to exit by itself. */
const EXIT_MILLISECONDS = 2000;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

class IoThread {
  private readonly sockets: Sockets;
  private readonly streams = new StreamBatcher((message) => this.sockets.send('iopub', message));
  private readonly watchdog: Watchdog;
  private readonly comms = new Map<unknown, () => void>();
  private readonly info: Promise<Json>;

  constructor(
    private readonly main: MessagePort,
    private readonly setup: IoSetup,
    private readonly service: CommService,
  ) {
    this.sockets = new Sockets(setup.connection);
    this.watchdog = new Watchdog(setup, () => this.tell({ kind: 'interrupt' }));
    this.info = new Promise((resolve) =>
      main.on('message', (order: ToIo) => (order.kind === 'info' ? resolve(order.info) : this.obey(order))),
    );
  }

  async start(): Promise<void> {
    await this.sockets.open((channel, message) => {
      if (channel === 'control') void this.control(message);
      else if (channel === 'shell' && !this.serveComm(message)) this.tell({ kind: 'request', message });
    });
    const parent = Number(process.env.JPY_PARENT_PID);
    const isChild = parent === process.ppid;
    if (parent > 1)
      setInterval(
        () => (isChild ? process.ppid === parent : isAlive(parent)) || this.shutDown(),
        PARENT_POLL_MILLISECONDS,
      );
  }

  private tell(message: ToMain): void {
    this.main.postMessage(message);
  }

  private publish(message: Outgoing): void {
    this.streams.flush();
    this.sockets.send('iopub', message);
  }

  private obey(order: Exclude<ToIo, { kind: 'info' }>): void {
    if (order.kind === 'stream') return this.streams.write(order.name, order.text, order.parent);
    if (order.kind === 'service') return this.service.update(order.data);
    this.streams.flush();
    if (order.kind === 'send') this.sockets.send(order.channel, order.message);
    else void this.close();
  }

  private serveComm({ header, content }: Message): boolean {
    const { comm_id } = content;
    if (header.msg_type === 'comm_open' && content.target_name === this.service.target) {
      this.comms.get(comm_id)?.();
      this.comms.set(
        comm_id,
        this.service.open((data) => this.publish({ type: 'comm_msg', content: { comm_id, data } })),
      );
      return true;
    }
    const close = this.comms.get(comm_id);
    if (close && header.msg_type === 'comm_close') {
      this.comms.delete(comm_id);
      close();
    }
    return close !== undefined;
  }

  private async control(message: Message): Promise<void> {
    const { header, content } = message;
    const info = header.msg_type === 'kernel_info_request' ? await this.info : undefined;
    // An idle status in the middle of a cell would switch off the front end's busy indicator.
    const isQuiet = Atomics.load(this.setup.state, BUSY) === 1;
    const status = (execution_state: string): void =>
      void (isQuiet || this.publish({ type: 'status', content: { execution_state }, parent: header }));
    const reply = (fields: Json): void => this.sockets.send('control', replyTo(message, { status: 'ok', ...fields }));

    status('busy');
    if (info) {
      reply(info);
    } else if (header.msg_type === 'interrupt_request') {
      this.watchdog.request();
      reply({});
    } else if (header.msg_type === 'shutdown_request') {
      reply({ restart: content.restart === true });
      this.shutDown();
    } else {
      reply({ status: 'error', ename: 'UnknownMessage', evalue: `${header.msg_type} is not supported`, traceback: [] });
    }
    status('idle');
  }

  private shutDown(): void {
    this.tell({ kind: 'shutdown' });
    this.watchdog.request();
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), EXIT_MILLISECONDS);
  }

  private async close(): Promise<void> {
    this.watchdog.close();
    for (const close of this.comms.values()) close();
    await this.sockets.close();
    Atomics.store(this.setup.state, CLOSED, 1);
    Atomics.notify(this.setup.state, CLOSED);
  }
}

export function runIoThread(main: MessagePort, setup: IoSetup, service: CommService): Promise<void> {
  return new IoThread(main, setup, service).start();
}

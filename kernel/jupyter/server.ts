/** Handles shell requests, one at a time, for any interpreter. */
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { IoClient } from './io-client.js';
import { type Header, type Json, type Message, PROTOCOL_VERSION } from './wire.js';

/** Publishes a request's output, also after the request has ended. */
export interface Publisher {
  stream(name: 'stdout' | 'stderr', text: string): void;
  display(bundle: Json): void;
}

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

export interface Interpreter {
  /** The fields of `kernel_info_reply` that describe the implementation and the language. */
  readonly info: Json;
  /** `count` is undefined for code that is kept out of the history. Never rejects. */
  execute(code: string, count: number | undefined, output: Publisher): Promise<{ result?: Json; failure?: Failure }>;
  /** Ends a wait. Code that is computing has been stopped through the shared flag. */
  interrupt(): void;
}

type Handler = (message: Message) => Json | undefined | Promise<Json>;

/** Requests that a client sent along with a failing one may still be on their way. */
const ABORT_MILLISECONDS = 20;

export class Server {
  private readonly queue: Message[] = [];
  private isServing = false;
  private executionCount = 0;
  private readonly aborted = new WeakSet<Message>();
  private readonly info: Json;

  private readonly handlers: Record<string, Handler | undefined> = {
    kernel_info_request: () => this.info,
    execute_request: (message) => this.execute(message),
    comm_info_request: () => ({ comms: {} }),
    // No target lives on this thread, and the protocol answers an unknown one by closing.
    comm_open: ({ content, header }) =>
      void this.io.publish('comm_close', { comm_id: content.comm_id, data: {} }, header),
    comm_msg: () => undefined,
    comm_close: () => undefined,
    complete_request: ({ content }) => ({
      matches: [],
      cursor_start: content.cursor_pos,
      cursor_end: content.cursor_pos,
      metadata: {},
    }),
    inspect_request: () => ({ found: false, data: {}, metadata: {} }),
    is_complete_request: () => ({ status: 'unknown' }),
    history_request: () => ({ history: [] }),
    shutdown_request: ({ content }) => {
      setImmediate(() => process.exit(0));
      return { restart: content.restart === true };
    },
  };

  constructor(
    private readonly io: IoClient,
    private readonly interpreter: Interpreter,
  ) {
    this.info = { protocol_version: PROTOCOL_VERSION, ...interpreter.info };
    io.post({ kind: 'info', info: this.info });
    io.listen({ request: (message) => void this.enqueue(message), interrupt: () => interpreter.interrupt() });
  }

  private async enqueue(message: Message): Promise<void> {
    this.queue.push(message);
    if (this.isServing) return;
    this.isServing = this.io.isBusy = true;
    for (let next = this.queue.shift(); next; next = this.queue.shift()) await this.serve(next);
    this.isServing = this.io.isBusy = false;
  }

  private async serve(message: Message): Promise<void> {
    const { header } = message;
    this.io.publish('status', { execution_state: 'busy' }, header);
    let reply: Json | undefined;
    try {
      const handler = Object.hasOwn(this.handlers, header.msg_type) ? this.handlers[header.msg_type] : undefined;
      if (!handler) throw new TypeError(`${header.msg_type} is not supported`);
      reply = await handler(message);
    } catch (error) {
      const { name, message: evalue } = error as Error;
      reply = { status: 'error', ename: name, evalue, traceback: [`${name}: ${evalue}`] };
    }
    if (reply && header.msg_type.endsWith('_request')) this.io.reply(message, { status: 'ok', ...reply });
    this.io.publish('status', { execution_state: 'idle' }, header);
  }

  private publisherFor(parent: Header, isSilent: boolean): Publisher {
    if (isSilent) return { stream: () => undefined, display: () => undefined };
    return {
      stream: (name, text) => this.io.post({ kind: 'stream', name, text, parent }),
      display: (data) => this.io.publish('display_data', { data, metadata: {}, transient: {} }, parent),
    };
  }

  private async execute(message: Message): Promise<Json> {
    if (this.aborted.has(message)) return { status: 'aborted', execution_count: this.executionCount };
    const { header, content } = message;
    const { code, silent = false, store_history = true, stop_on_error = true } = content;
    if (typeof code !== 'string') throw new TypeError('execute_request needs its code as a string');
    const isCounted = !silent && !!store_history;
    const execution_count = isCounted ? ++this.executionCount : this.executionCount;
    const publish = (type: string, fields: Json): void => void (silent || this.io.publish(type, fields, header));

    this.io.answerInterrupts();
    publish('execute_input', { code, execution_count });
    const { result, failure } = await this.interpreter.execute(
      code,
      isCounted ? execution_count : undefined,
      this.publisherFor(header, !!silent),
    );
    this.io.answerInterrupts();
    // Promise callbacks and unhandled rejections that the cell left behind still belong before its end.
    await nextTurn();
    if (!failure) {
      if (result) publish('execute_result', { data: result, metadata: {}, execution_count });
      return { execution_count, payload: [], user_expressions: {} };
    }
    publish('error', { ...failure });
    if (stop_on_error && !silent) {
      await sleep(ABORT_MILLISECONDS);
      for (const waiting of this.queue) this.aborted.add(waiting);
    }
    return { status: 'error', execution_count, ...failure };
  }
}

/** Handles shell requests, one at a time, for any interpreter. */
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { IoClient } from './io-client.js';
import { type Header, type Json, type Message, PROTOCOL_VERSION } from './wire.js';

/** Publishes a request's output, also after the request has ended. */
export interface Publisher {
  readonly isTerminal: false;
  stream(name: 'stdout' | 'stderr', text: string): void;
  display(bundle: Json, options?: { id?: string; update?: boolean; metadata?: Json }): void;
  clear(wait: boolean): void;
}

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

export interface Outcome {
  result?: Json;
  failure?: Failure;
  /** A MIME bundle for the front end's pager. */
  page?: Json;
}

/** `start` and `end` bound the text that a match replaces. `type` and `signature` are shown beside it. */
export interface Completions {
  start: number;
  end: number;
  matches: { text: string; type?: string; signature?: string }[];
}

export interface Completeness {
  status: 'complete' | 'incomplete' | 'invalid' | 'unknown';
  indent?: string;
}

/** Positions in code count UTF-16 units, as JavaScript's strings do. */
export interface Interpreter {
  /** The fields of `kernel_info_reply` that describe the implementation and the language. */
  readonly info: Json;
  /** `count` is undefined for code that is kept out of the history. Never rejects. */
  execute(code: string, count: number | undefined, output: Publisher): Promise<Outcome>;
  complete?(code: string, cursor: number): Completions | Promise<Completions>;
  /** A MIME bundle that describes what is at the cursor, if anything does. `detail` is 0 or 1. */
  inspect?(code: string, cursor: number, detail: number): Json | undefined | Promise<Json | undefined>;
  isComplete?(code: string): Completeness | Promise<Completeness>;
  /** Ends a wait. Code that is computing has been stopped through the shared flag. */
  interrupt(): void;
}

type Handler = (message: Message) => Json | undefined | Promise<Json>;

/** Requests that a client sent along with a failing one may still be on their way. */
const ABORT_MILLISECONDS = 20;

function codeOf({ header, content }: Message): string {
  if (typeof content.code === 'string') return content.code;
  throw new TypeError(`${header.msg_type} needs its code as a string`);
}

/** The protocol counts code points. */
function cursorOf(message: Message): number {
  const { cursor_pos } = message.content;
  return [...codeOf(message)].slice(0, typeof cursor_pos === 'number' ? cursor_pos : undefined).join('').length;
}

/** A bundle that is replaced later, as a plot is, learns its display's id through this method, or gives one. */
const IDENTIFY = Symbol.for('cupola.identify');

function transientOf(bundle: Json, id?: string): Json {
  const identify = (bundle as { [IDENTIFY]?: (id?: string) => string })[IDENTIFY];
  return { display_id: identify?.(id) ?? id };
}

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
    complete_request: (message) => this.complete(message),
    inspect_request: async (message) => {
      const detail = Number(message.content.detail_level ?? 0);
      const data = await this.interpreter.inspect?.(codeOf(message), cursorOf(message), detail);
      return { found: data !== undefined, data: data ?? {}, metadata: {} };
    },
    is_complete_request: async (message) => {
      const { status = 'unknown', indent = '' } = (await this.interpreter.isComplete?.(codeOf(message))) ?? {};
      return status === 'incomplete' ? { status, indent } : { status };
    },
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

  private async complete(message: Message): Promise<Json> {
    const [code, cursor] = [codeOf(message), cursorOf(message)];
    const found = (await this.interpreter.complete?.(code, cursor)) ?? { start: cursor, end: cursor, matches: [] };
    const [start, end] = [found.start, found.end].map((offset) => [...code.slice(0, offset)].length);
    return {
      matches: found.matches.map(({ text }) => text),
      cursor_start: start,
      cursor_end: end,
      metadata: { _jupyter_types_experimental: found.matches.map((match) => ({ ...match, start, end })) },
    };
  }

  private publisherFor(parent: Header, isSilent: boolean): Publisher {
    const publish = (type: string, content: Json): void => void (isSilent || this.io.publish(type, content, parent));
    return {
      isTerminal: false,
      stream: (name, text) => void (isSilent || this.io.post({ kind: 'stream', name, text, parent })),
      display: (data, { id, update, metadata = {} } = {}) =>
        publish(update ? 'update_display_data' : 'display_data', { data, metadata, transient: transientOf(data, id) }),
      clear: (wait) => publish('clear_output', { wait }),
    };
  }

  private async execute(message: Message): Promise<Json> {
    if (this.aborted.has(message)) return { status: 'aborted', execution_count: this.executionCount };
    const { header, content } = message;
    const { silent = false, store_history = true, stop_on_error = true } = content;
    const code = codeOf(message);
    const isCounted = !silent && !!store_history;
    const execution_count = isCounted ? ++this.executionCount : this.executionCount;
    const publish = (type: string, fields: Json): void => void (silent || this.io.publish(type, fields, header));

    this.io.answerInterrupts();
    publish('execute_input', { code, execution_count });
    const { result, failure, page } = await this.interpreter.execute(
      code,
      isCounted ? execution_count : undefined,
      this.publisherFor(header, !!silent),
    );
    this.io.answerInterrupts();
    // Promise callbacks and unhandled rejections that the cell left behind still belong before its end.
    await nextTurn();
    if (!failure) {
      if (result)
        publish('execute_result', { data: result, metadata: {}, transient: transientOf(result), execution_count });
      return { execution_count, payload: page ? [{ source: 'page', data: page, start: 0 }] : [], user_expressions: {} };
    }
    publish('error', { ...failure });
    if (stop_on_error && !silent) {
      await sleep(ABORT_MILLISECONDS);
      for (const waiting of this.queue) this.aborted.add(waiting);
    }
    return { status: 'error', execution_count, ...failure };
  }
}

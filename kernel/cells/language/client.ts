/** The kernel's end of the language service. The worker starts at the first question, or when `start` is called. */
import { Worker } from 'node:worker_threads';
import type { Completions, Findings, Help, Methods, Reply, Request } from './messages.js';

type Call = Omit<Request, 'id'>;
type Answer<Method extends keyof Methods> = Promise<Awaited<ReturnType<Methods[Method]>>>;

export class LanguageClient {
  private worker: Worker | undefined;
  private requests = 0;
  private readonly waiting = new Map<number, { request: Request; settle(reply: Reply): void }>();
  /** What a worker has to be told if it replaces one that failed. */
  private history: Call[] = [];
  private replay: Call[] = [];

  get isStarted(): boolean {
    return this.worker !== undefined;
  }

  start(): void {
    if (this.worker) return;
    // A type is inferred by recursion through the cells that lead to it.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { resourceLimits: { stackSizeMb: 32 } });
    worker.on('message', (reply: Reply) => this.receive(reply));
    worker.on('error', ({ message }) => {
      [this.worker, this.replay] = [undefined, [...this.history]];
      for (const id of [...this.waiting.keys()]) this.receive({ id, error: message });
    });
    this.worker = worker;
    for (const call of this.replay) worker.postMessage({ ...call, id: 0 });
    for (const { request } of this.waiting.values()) worker.postMessage(request);
    if (this.waiting.size === 0) worker.unref();
  }

  private receive(reply: Reply): void {
    this.waiting.get(reply.id)?.settle(reply);
    this.waiting.delete(reply.id);
    if (this.waiting.size === 0) this.worker?.unref();
  }

  private send<Method extends keyof Methods>(method: Method, ...args: Parameters<Methods[Method]>): Answer<Method> {
    const request = { id: ++this.requests, method, args };
    this.worker?.ref();
    this.worker?.postMessage(request);
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: Reply): void =>
        error === undefined ? resolve(result as never) : reject(new Error(`the language service failed: ${error}`));
      this.waiting.set(request.id, { request, settle });
    });
  }

  private ask<Method extends keyof Methods>(method: Method, ...args: Parameters<Methods[Method]>): Answer<Method> {
    this.start();
    return this.send(method, ...args);
  }

  /** Tells the service of a cell that runs. This does not start it. */
  declare(text: string, isChecked: boolean): Promise<Findings | undefined> {
    const source = { text, folder: process.cwd() };
    this.history.push({ method: 'declare', args: [source, false] });
    return this.send('declare', source, isChecked);
  }

  reset(): void {
    [this.history, this.replay] = [[], []];
    // A worker that fails is replaced by one that knows no names.
    this.send('reset').catch(() => undefined);
  }

  check(text: string): Promise<Findings | undefined> {
    return this.ask('check', { text, folder: process.cwd() });
  }

  complete(text: string, cursor: number): Promise<Completions> {
    return this.ask('complete', { text, folder: process.cwd() }, cursor);
  }

  help(text: string, cursor: number, detail: number): Promise<Help | undefined> {
    return this.ask('help', { text, folder: process.cwd() }, cursor, detail);
  }
}

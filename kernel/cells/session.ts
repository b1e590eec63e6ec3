/** Runs cells one after another in this process. */
import { isNativeError } from 'node:util/types';
import { host, noGpuNotice } from '../cp/core/devices/devices.js';
import { goTo } from '../cp/core/array/placement.js';
import { abandonScopes } from '../cp/core/array/scope.js';
import { checkpointSettings } from '../cp/core/devices/scoped-setting.js';
import { KeyboardInterrupt } from '../cp/ir/errors.js';
import { HeapExhausted, interruptError, interruptFlag } from '../cp/ir/interrupt.js';
import { beginAttempt } from '../display/attempts.js';
import { type Bundle, bundleOf } from '../display/bundle.js';
import { noteBundle } from '../display/note.js';
import { type Output, displaysOn, routeOutput } from '../display/output.js';
import { flushFrames } from '../display/pacer.js';
import { cleanUpAfterTermination } from '../system/cleanup.js';
import { HEAP_REQUEST } from '../system/stop-flag.js';
import { type Runnable, prepare } from './evaluate.js';
import { type Execution, Task, executions, resumed } from './execution.js';
import type { SystemExit } from './exit.js';
import { declarations, forgetVariables } from './globals.js';
import { resetHeapGuard } from './heap-guard.js';
import { keepMemory, returnMemory, returnMemoryWhenIdle } from './idle-memory.js';
import { Assistant } from './language/assistant.js';
import { LanguageClient } from './language/client.js';
import { TypeChecking } from './language/type-checking.js';
import { helpTopicOf, mayHoldMagics } from './magics/syntax.js';
import * as preloaded from './preloaded.js';
import { resetRuntime } from './runtime.js';
import { type Failure, describeFailure, installTraceMapping } from './traces.js';

export type Outcome = { result?: Bundle; failure?: Failure; page?: Bundle };

/** A program that runs a notebook sends a cell sooner than this. A person does not, and may well begin with Tab. */
const IDLE_MILLISECONDS = 500;

/** To preload another name, export it from `preloaded.ts`. */
export function preloadGlobals(): void {
  declarations.define(preloaded, false);
}

export class Session {
  private readonly language = new LanguageClient();
  readonly assistant = new Assistant(this.language);
  readonly typeChecking = new TypeChecking(this.language);
  private latest: Execution;
  private abort: ((reason: Error) => void) | undefined;
  /** The last request to stop for a full heap that the user has been told of. */
  private heapRequestShown = 0;

  /** `idle` takes what is printed before the first cell. */
  constructor(idle: Output) {
    this.latest = { output: idle, task: new Task() };
    this.latest.task.end();
    preloadGlobals();
    installTraceMapping();
    routeOutput(() => this.output);
    const warn = noGpuNotice.show;
    noGpuNotice.show = (text) =>
      this.output.isTerminal ? warn(text) : this.output.display(noteBundle('info', 'No GPU', text));
    const { latest } = this;
    setTimeout(() => this.latest === latest && this.language.start(), IDLE_MILLISECONDS).unref();
  }

  /** Where the running code's output belongs: with the cell that started it, however long ago. */
  get output(): Output {
    return (executions.getStore() ?? this.latest).output;
  }

  /** `label` names the cell in traces, as `In[label]`. */
  async run(source: string, label: string, output: Output): Promise<Outcome> {
    keepMemory();
    const task = new Task();
    const execution = (this.latest = { output, task });
    const attempt = beginAttempt(`In[${label}]`, source);
    const restoreSettings = checkpointSettings();
    try {
      const outcome = executions.run(execution, async () => {
        const topic = helpTopicOf(source);
        if (topic) return this.page(topic.name, topic.detail, output);
        const [value] = await this.evaluate(source, `In[${label}]`, output);
        await displaysOn(output);
        return { result: value === undefined ? undefined : await bundleOf(value) };
      });
      // A Stop that the code has not seen outranks its value, and its error, which may be a child's death from that Stop.
      return await this.unlessStopped<Outcome>(outcome)
        .finally(() => task.throwIfStopped())
        .finally(flushFrames);
    } catch (thrown) {
      if (isNativeError(thrown) && thrown instanceof KeyboardInterrupt) {
        task.stop(thrown);
        restoreSettings();
        if (thrown instanceof HeapExhausted) this.heapRequestShown = interruptFlag[HEAP_REQUEST];
      }
      // Mapping a long cell's trace is slow, and an error's getters are the user's code, so this may be terminated too.
      const described = Promise.resolve().then(() => describeFailure(thrown));
      const failure = await this.unlessStopped(described).catch(describeFailure);
      attempt.failure = failure.ename;
      return { failure };
    } finally {
      task.end();
      this.abort = undefined;
      this.recover();
      returnMemoryWhenIdle();
      this.typeChecking.cellEnded(output);
    }
  }

  /** Work that is terminated never settles. It must run on a stack of its own, so that the caller is spared. */
  private unlessStopped<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.abort = reject;
      work.then(resolve, reject);
    });
  }

  private async evaluate(source: string, name: string, output: Output): Promise<[unknown?]> {
    const prepareCode = async (code: string): Promise<Runnable> => {
      resumed(await this.typeChecking.admit(code, { name, source }, output));
      return prepare(code, name, source);
    };
    if (!mayHoldMagics(source)) return (await prepareCode(source))();
    const { signal } = this.latest.task;
    const { runWithMagics } = await import('./magics/run.js');
    const { assistant, typeChecking } = this;
    return runWithMagics(source, {
      name,
      output,
      signal,
      assistant,
      typeChecking,
      prepare: prepareCode,
      // A worker that fails is told again by the one that replaces it.
      declare: (code) => void this.language.declare(code, false).catch(() => undefined),
      reset: () => this.reset(),
    });
  }

  private async page(name: string, detail: number, output: Output): Promise<Outcome> {
    const page = { 'text/plain': await this.assistant.explain(name, detail) };
    return output.isTerminal ? { result: page } : { page };
  }

  private reset(): void {
    forgetVariables();
    preloadGlobals();
    this.language.reset();
    returnMemory();
  }

  /** Ends the running cell, which is waiting or was terminated. */
  interrupt(): void {
    const reason = interruptError();
    this.abort?.(reason);
    if (!this.abort && reason instanceof HeapExhausted && this.heapRequestShown !== interruptFlag[HEAP_REQUEST])
      this.latest.output.stream('stderr', `${reason.name}: ${reason.message}\n`);
    this.recover();
  }

  /** Ends the running cell, if the code that exits is its own. */
  exit(error: SystemExit): void {
    error.endsCell = !!this.abort && executions.getStore() === this.latest;
    if (!error.endsCell) return;
    this.latest.task.stop(error);
    this.abort?.(error);
  }

  private recover(): void {
    cleanUpAfterTermination();
    resetHeapGuard();
    resetRuntime();
    abandonScopes();
    goTo(host);
  }
}

/** Runs cells one after another in this process. */
import { host } from '../cp/core/devices.js';
import { goTo } from '../cp/core/placement.js';
import { abandonScopes } from '../cp/core/scope.js';
import { checkpointSettings } from '../cp/core/scoped-setting.js';
import { KeyboardInterrupt } from '../cp/ir/errors.js';
import { type Bundle, bundleOf } from '../display/bundle.js';
import { type Output, displaysOn, routeOutput } from '../display/output.js';
import { flushFrames } from '../display/pacer.js';
import { evaluate } from './evaluate.js';
import { type Execution, executions } from './execution.js';
import { declarations } from './globals.js';
import * as preloaded from './preloaded.js';
import { resetRuntime } from './runtime.js';
import { type Failure, describeFailure, installTraceMapping } from './traces.js';

export type Outcome = { result?: Bundle; failure?: Failure };

/** To preload another name, export it from `preloaded.ts`. */
export function preloadGlobals(): void {
  declarations.define(preloaded, false);
}

export class Session {
  private latest: Execution;
  private abort: (() => void) | undefined;

  /** `idle` takes what is printed before the first cell. */
  constructor(idle: Output) {
    this.latest = { output: idle, state: 'ended' };
    preloadGlobals();
    installTraceMapping();
    routeOutput(() => this.output);
  }

  /** Where the running code's output belongs: with the cell that started it, however long ago. */
  get output(): Output {
    return (executions.getStore() ?? this.latest).output;
  }

  /** `label` names the cell in traces, as `In[label]`. */
  async run(source: string, label: string, output: Output): Promise<Outcome> {
    const execution: Execution = (this.latest = { output, state: 'running' });
    const restoreSettings = checkpointSettings();
    try {
      const result = await new Promise<Bundle | undefined>((resolve, reject) => {
        this.abort = () => reject(new KeyboardInterrupt('stopped by the user'));
        executions
          .run(execution, async () => {
            const [value] = await evaluate(source, `In[${label}]`);
            await displaysOn(output);
            return value === undefined ? undefined : bundleOf(value);
          })
          .then(resolve, reject);
      }).finally(flushFrames);
      return { result };
    } catch (thrown) {
      if (thrown instanceof KeyboardInterrupt) {
        execution.state = 'stopped';
        restoreSettings();
      }
      return { failure: describeFailure(thrown) };
    } finally {
      if (execution.state === 'running') execution.state = 'ended';
      this.abort = undefined;
      this.recover();
    }
  }

  /** Ends the running cell, which is waiting or was terminated. */
  interrupt(): void {
    this.abort?.();
    this.recover();
  }

  private recover(): void {
    resetRuntime();
    abandonScopes();
    goTo(host);
  }
}

/** The main thread, as the I/O thread reaches it through V8's inspector. */
import type { Runtime } from 'node:inspector';
import { Session } from 'node:inspector/promises';
import { DEBUGGEE } from './contract.js';
import type { Debuggee } from './debuggee.js';

type Method = Exclude<keyof Debuggee, 'runtime'>;
type Evaluation = { result: Runtime.RemoteObject; exceptionDetails?: Runtime.ExceptionDetails };

const ACCESS = `globalThis[Symbol.for('${DEBUGGEE}')]`;
/** V8 releases this group's objects when code resumes. */
const WHILE_PAUSED = 'backtrace';

export const argumentFor = ({ objectId, unserializableValue, value }: Runtime.RemoteObject): Runtime.CallArgument =>
  objectId ? { objectId } : unserializableValue ? { unserializableValue } : { value };

export class Remote extends Session {
  constructor() {
    super();
    this.connectToMainThread();
  }

  /** Posts a method that runs code, and throws what that code throws. */
  private async run(method: string, options: object): Promise<Runtime.RemoteObject> {
    const { result, exceptionDetails } = (await this.post(method, options)) as unknown as Evaluation;
    if (!exceptionDetails) return result;
    const { description, value } = exceptionDetails.exception ?? {};
    throw new Error(description?.split('\n    at ')[0] ?? `Uncaught: ${value}`);
  }

  /** Runs at once, in the middle of whatever the main thread is doing. */
  async evaluate(expression: string, awaitPromise = false): Promise<unknown> {
    const options = { expression, awaitPromise, returnByValue: true, silent: true, disableBreaks: true };
    return (await this.run('Runtime.evaluate', options)).value;
  }

  call<Name extends Method>(method: Name, ...args: Parameters<Debuggee[Name]>): Promise<ReturnType<Debuggee[Name]>> {
    return this.evaluate(`${ACCESS}.${method}(...${JSON.stringify(args)})`) as never;
  }

  /** Waits until the main thread is between tasks. */
  callLater<Name extends Method>(
    method: Name,
    ...args: Parameters<Debuggee[Name]>
  ): Promise<ReturnType<Debuggee[Name]>> {
    return this.evaluate(`${ACCESS}.later(...${JSON.stringify([method, ...args])})`, true) as never;
  }

  /** Passes objects of the paused code. */
  async callWith<Name extends Method>(method: Name, args: Runtime.CallArgument[]): Promise<ReturnType<Debuggee[Name]>> {
    const { objectId } = await this.run('Runtime.evaluate', { expression: ACCESS, objectGroup: WHILE_PAUSED });
    const functionDeclaration = `function (...args) { return this.${method}(...args) }`;
    const options = { objectId, functionDeclaration, arguments: args, returnByValue: true, silent: true };
    return (await this.run('Runtime.callFunctionOn', options)).value;
  }

  evaluateIn(callFrameId: string, expression: string): Promise<Runtime.RemoteObject> {
    const options = { callFrameId, expression, objectGroup: WHILE_PAUSED, silent: true };
    return this.run('Debugger.evaluateOnCallFrame', options);
  }
}

/** Runs cells in the kernel's one Python process, and starts another when that has ended. */
import { AsyncResource } from 'node:async_hooks';
import { DRIVER_LIBRARY, libraryCandidates } from '../cp/backend/cuda/locate.js';
import type { NDArray } from '../cp/core/array/ndarray.js';
import type { Kind } from '../cp/ir/kinds.js';
import type { Bundle } from '../display/bundle.js';
import { prompt } from '../display/input.js';
import { checkedBundle } from '../display/notebook-format.js';
import { type Output, display } from '../display/output.js';
import { PythonError, findInterpreter } from './interpreter.js';
import { Loans, type Request, withoutGaps } from './loans.js';
import { notePythonVariables } from './names.js';
import { PythonProcess } from './process.js';
import { Encoder, type Tree, decode, kindOfTree } from './values.js';

export interface Variable {
  name: string;
  value: unknown;
  kind: Kind;
}

export interface Cell {
  /** As traces show it. */
  name: string;
  source: string;
  inputs: Variable[];
  outputs: string[];
}

interface Ending {
  failure?: { ename: string; evalue: string; traceback: string[] };
  result?: Bundle | null;
}

type Outcome = Ending & { outputs: Variable[] };

type Call =
  | { kind: 'display'; bundle: Bundle }
  | { kind: 'input'; prompt: string; password: boolean }
  | { kind: 'allocate'; arrays: Request[] };

type End = Ending & { returned: number[]; variables?: string[]; outputs: Tree[] };

const LOST = "Python's variables are lost, and the kernel's are kept";

/** Python's names are equal if their normal forms are. */
const inPython = (name: string): string => name.normalize('NFKC');

class Python {
  readonly process: PythonProcess;
  readonly choice = process.env.CUPOLA_PYTHON;
  /** Settles when it can take a cell. One that was stopped may still be running. */
  idle: Promise<unknown>;
  private readonly loans = new Loans();
  /** The arrays that the running cell is giving back. */
  private given: NDArray[] = [];
  private known = { folder: process.cwd(), environment: { ...process.env } };

  constructor(output: Output) {
    this.process = new PythonProcess(findInterpreter(), output);
    this.idle = this.process.ready;
    void this.process.ended.then(() => this.loans.end());
  }

  async run(cell: Cell, output: Output, signal: AbortSignal): Promise<Outcome> {
    // Python's calls run as the cell's own code does, so that they display and ask in that cell.
    const answer = AsyncResource.bind((call: object) => this.answer(call as Call));
    const ending = this.process.run<End>(this.messageOf(cell), { output, signal, answer }).then((end) => {
      this.loans.end(end?.returned ?? []);
      notePythonVariables(end?.variables ?? []);
      return { end, arrays: this.given.splice(0) };
    });
    this.idle = ending.then(() => undefined);
    const { end, arrays } = await ending;
    if (!end) {
      const text = `Python ${this.process.fate}. ${LOST}`;
      if (signal.aborted) output.stream('stderr', `${text}.\n`);
      throw new PythonError(text);
    }
    signal.throwIfAborted();
    if (end.failure) return { failure: end.failure, outputs: [] };
    const whole = arrays.map(withoutGaps);
    return {
      result: end.result && checkedBundle(end.result),
      outputs: end.outputs.map((tree, i) => ({
        name: cell.outputs[i],
        value: decode(tree, whole),
        kind: kindOfTree(tree),
      })),
    };
  }

  private messageOf({ name, source, inputs, outputs }: Cell): object {
    const encoder = new Encoder();
    return {
      name,
      source,
      inputs: inputs.map(({ name, value, kind }) => [inPython(name), encoder.encode(value, kind, name)]),
      outputs: outputs.map(inPython),
      drivers: libraryCandidates(DRIVER_LIBRARY),
      loans: this.loans.snapshots(encoder.arrays),
      ...this.changes(),
    };
  }

  /** Only what has changed here, so that Python's own changes last. */
  private changes(): { folder: string | null; environment: Record<string, string | null> } {
    const before = this.known;
    const { folder, environment } = (this.known = { folder: process.cwd(), environment: { ...process.env } });
    const names = Object.keys({ ...before.environment, ...environment });
    return {
      folder: folder === before.folder ? null : folder,
      environment: Object.fromEntries(
        names
          .filter((name) => environment[name] !== before.environment[name])
          .map((name) => [name, environment[name] ?? null]),
      ),
    };
  }

  private answer(call: Call): unknown {
    switch (call.kind) {
      case 'display':
        return display(call.bundle, { raw: true });
      case 'input':
        return prompt(call.prompt, { password: call.password });
      case 'allocate': {
        const [arrays, loans] = this.loans.blanks(call.arrays);
        this.given = arrays;
        return loans;
      }
    }
  }
}

let current: Python | undefined;

export async function runInPython(cell: Cell, output: Output, signal: AbortSignal): Promise<Outcome> {
  for (;;) {
    const python = (current ??= new Python(output));
    const { fate } = python.process;
    if (fate === undefined && python.choice !== process.env.CUPOLA_PYTHON)
      throw new PythonError('CUPOLA_PYTHON has changed since Python started; %%python --restart starts the new one');
    await python.idle.catch((error: unknown) => {
      if (current === python) current = undefined;
      throw error;
    });
    signal.throwIfAborted();
    if (python.process.fate === undefined) return python.run(cell, output, signal);
    output.stream('stderr', `Python ${python.process.fate}, so this cell runs in a new one, with no variables.\n`);
    current = undefined;
  }
}

/** Ends Python, if it runs. The next cell starts a new one. */
export async function endPython(): Promise<void> {
  const python = current;
  current = undefined;
  notePythonVariables([]);
  await python?.process.close();
}

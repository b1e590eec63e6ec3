/** Users' kernels on a virtual device. They run in a child process on copies, so a faulty one changes nothing. */
import { CUDARuntimeError, CompileException, ValueError } from '../../ir/errors.js';
import type { View } from '../../ir/expression.js';
import { raiseInterrupt } from '../../ir/interrupt.js';
import { sizeOf } from '../../ir/shape.js';
import type { Backend, Implementations } from '../backend.js';
import { COUNTER } from '../memory/counters.js';
import type { KernelSource } from '../kernels/source.js';
import { type Parameter, isProbeSymbol, parametersOf } from '../kernels/signature.js';
import { native } from '../native.js';
import { binaries } from '../../../system/binaries.js';
import type { DeviceFunction, DeviceModule, KernelAttribute, KernelPrimitives } from '../primitives/kernel.js';
import { threadCount } from '../settings.js';
import { Storage } from '../memory/storage.js';
import { withWorkArea } from '../memory/work-area.js';
import { type Image, buildImage } from './kernel-compiler.js';

const runnerPath = binaries().runner;

/** `Reply` in native/cpu/runner/process/messages.h. */
interface Fault {
  kind: number;
  text: string;
  span: number;
  offset: number;
}

declare module '../native.js' {
  interface CoreAddon {
    runKernel(
      program: string,
      library: string,
      geometry: number[],
      threads: number,
      spans: [address: number, bytes: number, isWritable: number, globalOffset: number][],
      args: [span: number, offset: number][],
      values: Uint8Array,
      alignment: number,
    ): { wasStopped: boolean; printed: string; fault?: Fault };
  }
}

/** The driver's status for each `FaultKind`. */
const STATUSES = [719, 710, 700, 716];
const MISALIGNED = 3;

/** The limits of compute capability 9.0. */
const DEFAULT_SHARED_BYTES = 48 << 10;
const MAX_SHARED_BYTES = 227 << 10;

/** A smaller grid is over before other threads have woken. */
const THREADS_PER_WORKER = 8192;
/** Each worker maps a stack for every thread of a block, and a process has only so many mappings. */
const MAX_WORKERS = 16;

class VirtualFunction implements DeviceFunction {
  readonly parameters: readonly Parameter[];
  /**
   * At 1, each copy ends exactly at its guard, where even a read of the next element faults. A kernel that turns out
   * to need the alignment of the real arrays gets 16.
   */
  alignment = 1;
  private readonly attributes: Partial<Record<KernelAttribute, number>>;

  constructor(
    readonly name: string,
    readonly image: Image,
    /** The memory of each of the image's globals. */
    readonly variables: Storage[],
    readonly prints: boolean,
  ) {
    const shared = image.staticSharedBytes;
    if (shared > DEFAULT_SHARED_BYTES) {
      throw new CompileException(
        `the kernel '${name}' declares ${shared} bytes of __shared__ memory, and the limit is ${DEFAULT_SHARED_BYTES}; use smaller tiles, or extern __shared__`,
      );
    }
    this.parameters = parametersOf(image.functions.find(isProbeSymbol)!);
    this.attributes = {
      max_threads_per_block: 1024,
      shared_size_bytes: shared,
      max_dynamic_shared_size_bytes: DEFAULT_SHARED_BYTES - shared,
    };
  }

  attribute(name: KernelAttribute): number | null {
    return this.attributes[name] ?? null;
  }

  setAttribute(name: KernelAttribute, value: number): void {
    const limit = MAX_SHARED_BYTES - this.image.staticSharedBytes;
    if (value > limit) throw new ValueError(`${name} can be at most ${limit} for '${this.name}', not ${value}`);
    this.attributes[name] = value;
  }
}

/** Each function is a library of its own. The variables live here, and are copied in and out like arguments. */
export class VirtualModule implements DeviceModule {
  private readonly variables = new Map<string, Storage>();
  private isLoaded = false;

  constructor(
    private readonly backend: Backend,
    private readonly program: KernelSource,
  ) {}

  load(): void {
    if (!this.isLoaded) this.build();
    this.isLoaded = true;
  }

  function(name: string): DeviceFunction {
    const image = this.build(name);
    const variables = image.globals.map((global) => this.variables.get(global.name)!);
    return new VirtualFunction(name, image, variables, /\bprintf\b/.test(this.program.source));
  }

  global(symbol: string): Storage | undefined {
    if (!this.variables.has(symbol)) this.load();
    return this.variables.get(symbol);
  }

  private build(name?: string): Image {
    const image = buildImage(this.program, name);
    if (!image.wasCached) this.backend.pool.counters[COUNTER.compilations]++;
    for (const { name: symbol, initial } of image.globals) {
      if (this.variables.has(symbol)) continue;
      const storage = new Storage(this.backend, initial.length);
      native.write(storage.address, initial);
      this.variables.set(symbol, storage);
    }
    return image;
  }
}

/** Memory that the child gets one copy of. Arguments that overlap share it. */
interface Span {
  low: number;
  high: number;
  isWritable: boolean;
  /** The positions of the arguments that point into it. */
  members: number[];
}

function spansOf({ args, kernel }: KernelPrimitives['launch']): Span[] {
  const separate = args.flatMap((arg, i): Span[] => {
    if (arg instanceof Uint8Array) return [];
    const [low, high] = arg.size === 0 ? [arg.offset, arg.offset] : arg.extent();
    const start = arg.memory.address;
    return [{ low: start + low, high: start + high, isWritable: !kernel.parameters[i].isConst, members: [i] }];
  });
  const spans: Span[] = [];
  for (const span of separate.sort((a, b) => a.low - b.low)) {
    const last = spans.at(-1);
    if (last && span.low < last.high) {
      last.high = Math.max(last.high, span.high);
      last.isWritable ||= span.isWritable;
      last.members.push(...span.members);
    } else {
      spans.push(span);
    }
  }
  return spans;
}

function describeFault(
  { text, span: index, offset }: Fault,
  spans: Span[],
  args: KernelPrimitives['launch']['args'],
): string {
  const span = spans[index];
  if (!span) return index < 0 ? text : `${text} used an illegal address`;
  const view = args[span.members[0]] as View;
  const element = Math.floor((span.low + offset - view.address) / view.dtype.itemsize);
  const size = view.size && (view.extent()[1] - view.offset) / view.dtype.itemsize;
  const argument = `argument ${span.members[0] + 1}`;
  return offset >= 0 && offset < span.high - span.low
    ? `${text} wrote to element ${element} of ${argument}, which is const`
    : `${text} went out of bounds, to element ${element} of ${argument}, which has ${size}; test the index against the size`;
}

export const kernels: Implementations<KernelPrimitives, Backend> = {
  launch(_device, launch) {
    const { grid, block, sharedBytes, args } = launch;
    const kernel = launch.kernel as VirtualFunction;
    const spans = spansOf(launch);
    const values = new Uint8Array(
      args.reduce((total, arg) => total + (arg instanceof Uint8Array ? arg.length + 16 : 0), 0),
    );
    let end = 0;
    const places = args.map((arg, i): [number, number] => {
      if (!(arg instanceof Uint8Array)) {
        const index = spans.findIndex((span) => span.members.includes(i));
        return [index, arg.address - spans[index].low];
      }
      const at = Math.ceil(end / 16) * 16;
      values.set(arg, at);
      end = at + arg.length;
      return [-1, at];
    });
    const copies: Parameters<typeof native.runKernel>[4] = spans.map(({ low, high, isWritable }) => [
      low,
      high - low,
      Number(isWritable),
      0,
    ]);
    kernel.variables.forEach(({ address, bytes }, i) =>
      copies.push([address, bytes, 1, kernel.image.globals[i].offset]),
    );
    // One thread keeps what is printed in the same order every time.
    const wanted = kernel.prints ? 1 : Math.ceil((sizeOf(grid) * sizeOf(block)) / THREADS_PER_WORKER);
    const threads = Math.min(wanted, sizeOf(grid), threadCount(), MAX_WORKERS);
    const library = kernel.image.locate();
    const run = (): ReturnType<typeof native.runKernel> =>
      native.runKernel(
        runnerPath,
        library,
        [...grid, ...block, sharedBytes],
        threads,
        copies,
        places,
        values,
        kernel.alignment,
      );

    const copiedBytes = copies.reduce((total, [, bytes]) => total + bytes, 0);
    let outcome = withWorkArea(copiedBytes, run);
    if (outcome.fault?.kind === MISALIGNED && kernel.alignment === 1) {
      kernel.alignment = 16;
      outcome = withWorkArea(copiedBytes, run);
    }
    const { printed, wasStopped, fault } = outcome;
    if (printed) process.stdout.write(printed);
    if (wasStopped) raiseInterrupt(`stopped by the user, in the kernel '${kernel.name}'; its arguments are unchanged`);
    if (fault) {
      throw new CUDARuntimeError(
        `the kernel '${kernel.name}' failed: ${describeFault(fault, spans, args)}. Its arguments are unchanged`,
        STATUSES[fault.kind],
      );
    }
  },
};

/** The back end of the host and of virtual devices. */
import { cpus } from 'node:os';
import type { TypedArray } from '../../ir/dtype.js';
import type { Expression, View } from '../../ir/expression.js';
import type { Formula } from '../../ir/formula.js';
import {
  ARRAY_MARK,
  type Backend,
  type DeviceProperties,
  type FormulaKernel,
  type Implementations,
  type Primitives,
  describeDevice,
} from '../backend.js';
import { hostCapacity } from '../memory/host-memory.js';
import type { KernelSource } from '../kernels/source.js';
import type { DeviceModule } from '../primitives/kernel.js';
import { native } from '../native.js';
import { Pool, roomOnHost } from '../memory/pool.js';
import { threadCount } from '../settings.js';
import { translateBadAlloc } from '../memory/work-area.js';
import { arrays, mapOverlapping } from './arrays.js';
import { checks } from './check.js';
import { fft } from './fft.js';
import { CpuFormulaKernel } from './formula-kernel.js';
import { VirtualModule, kernels } from './kernels.js';
import { libraryLoops } from './library-loop.js';
import { linalg } from './linalg.js';
import { prepare } from './prepare.js';
import { CpuStreams } from './streams.js';
import { random } from './random.js';
import { selections } from './selections.js';
import { sparse } from './sparse.js';

const PRIMITIVES: Implementations<Primitives, CpuBackend> = {
  ...arrays,
  ...checks,
  ...linalg,
  ...fft,
  ...random,
  ...sparse,
  ...libraryLoops,
  ...kernels,
};

/** CUDA's number for the one attribute that a virtual device has. */
const MULTIPROCESSOR_COUNT = 16;

export class CpuBackend implements Backend {
  readonly mark = ARRAY_MARK;
  readonly isGpu = false;
  readonly tuning = { hiddenCost: 0, leastDeferredSize: 4096 };
  readonly selections = selections;
  readonly pool: Pool;
  readonly streams = new CpuStreams();

  constructor(readonly id: number) {
    this.pool = new Pool(describeDevice(this), 0, hostCapacity, { hasSlabs: true });
  }

  get properties(): DeviceProperties {
    return {
      kind: 'cpu',
      name: `Virtual device on the CPU (${cpus()[0]?.model.trim() ?? process.arch})`,
      totalGlobalMem: hostCapacity,
      multiProcessorCount: threadCount(),
      major: null,
      minor: null,
      instructionSet: native.instructionSet(),
    };
  }

  compute<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): void {
    try {
      PRIMITIVES[name](this, args);
    } catch (error) {
      throw translateBadAlloc(error);
    }
  }

  prepare<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): () => void {
    return prepare(this, name, args);
  }

  kernelFor(formula: Formula): FormulaKernel {
    return new CpuFormulaKernel(formula);
  }

  mapOverlapping(source: Expression, out: View): boolean {
    return mapOverlapping(source, out);
  }

  write(to: number, from: TypedArray): void {
    native.write(to, from);
  }

  read(to: TypedArray, from: number): void {
    native.read(to, from);
  }

  transfer(to: View, from: View): void {
    this.compute('map', { source: from, out: to, isNew: false });
  }

  createModule(source: KernelSource): DeviceModule {
    return new VirtualModule(this, source);
  }

  attribute(number: number): number | null {
    return number === MULTIPROCESSOR_COUNT ? threadCount() : null;
  }

  pciBusId(): null {
    return null;
  }

  canAccessPeer(peer: Backend): boolean {
    return !peer.isGpu;
  }

  enablePeerAccess(): void {
    // Virtual devices share the host's memory.
  }

  pinnedAllocator(): number {
    return 0;
  }

  synchronize(): void {
    // Work on the CPU has ended by the time its call returns.
  }

  memoryInfo(): [number, number] {
    return [Math.min(roomOnHost(), hostCapacity - this.pool.used), hostCapacity];
  }
}

/** The back end of the host and of virtual devices. */
import { cpus, freemem, totalmem } from 'node:os';
import type { TypedArray } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import {
  type Backend,
  type DeviceProperties,
  type Implementations,
  type Primitives,
  describeDevice,
} from '../backend.js';
import { native } from '../native.js';
import { Pool } from '../pool.js';
import { threadCount } from '../settings.js';
import { arrays } from './arrays.js';
import { fft } from './fft.js';
import { linalg } from './linalg.js';
import { random } from './random.js';
import { sparse } from './sparse.js';

/** The machine's memory, or its container's share. */
const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);

const PRIMITIVES: Implementations<Primitives, CpuBackend> = { ...arrays, ...linalg, ...fft, ...random, ...sparse };

export class CpuBackend implements Backend {
  readonly kind = 'cpu';
  readonly pool: Pool;

  constructor(readonly id: number) {
    this.pool = new Pool(describeDevice(this), 0, memoryBytes);
  }

  get properties(): DeviceProperties {
    return {
      kind: 'cpu',
      name: `Virtual device on the CPU (${cpus()[0]?.model.trim() ?? process.arch})`,
      totalGlobalMem: memoryBytes,
      multiProcessorCount: threadCount(),
      major: null,
      minor: null,
      instructionSet: native.instructionSet(),
    };
  }

  compute<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): void {
    PRIMITIVES[name](this, args);
  }

  write(to: number, from: TypedArray): void {
    native.write(to, from);
  }

  read(to: TypedArray, from: number): void {
    native.read(to, from);
  }

  transfer(to: View, _toDevice: Backend, from: View): void {
    this.compute('map', { source: from, out: to, isNew: false });
  }

  synchronize(): void {
    // Work on the CPU has ended by the time its call returns.
  }

  memoryInfo(): [number, number] {
    return [Math.min(freemem(), memoryBytes - this.pool.used), memoryBytes];
  }
}

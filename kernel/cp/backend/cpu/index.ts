/** The back end of the host and of virtual devices. */
import { cpus, freemem, totalmem } from 'node:os';
import { type TypedArray, realOf } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import { raiseInterrupt } from '../../ir/interrupt.js';
import { type Backend, type DeviceProperties, type Primitives, describeDevice } from '../backend.js';
import { matrixLayout } from '../matrix.js';
import { command, native } from '../native.js';
import { Pool } from '../pool.js';
import { lower } from '../program.js';
import { threadCount } from '../settings.js';
import { openBlas } from './blas.js';
import { encode, loopNumber } from './encode.js';

/** The machine's memory, or its container's share. */
const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);

function finish(ranToTheEnd: boolean): void {
  if (!ranToTheEnd) raiseInterrupt();
}

function describeMatrices(view: View): number[] {
  const { transposed, leading, batchStride } = matrixLayout(view)!;
  return [view.address, Number(transposed), leading, batchStride * view.dtype.itemsize];
}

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

  map({ source, out, isNew }: Primitives['map']): void {
    encode(lower(source, out, out.shape), source);
    finish(native.map(isNew));
  }

  reduce({ source, out, combine }: Primitives['reduce']): void {
    encode(lower(source, out, source.shape), source);
    finish(native.reduce(loopNumber(combine.key)));
  }

  argReduce({ source, out, largest }: Primitives['argReduce']): void {
    encode(lower(source, out, source.shape), source);
    finish(native.reduce(loopNumber(`${largest ? 'argmax' : 'argmin'}:${source.dtype}`)));
  }

  matmul({ a, b, out }: Primitives['matmul']): void {
    openBlas();
    const type = [Number(out.dtype.kind === 'c'), Number(realOf(out.dtype).itemsize === 8)];
    command.set([...type, ...out.shape, a.shape[2], ...[a, b, out].flatMap(describeMatrices)]);
    finish(native.matmul());
  }

  write(to: number, from: TypedArray): void {
    native.write(to, from);
  }

  read(to: TypedArray, from: number): void {
    native.read(to, from);
  }

  transfer(to: View, _toDevice: Backend, from: View): void {
    this.map({ source: from, out: to, isNew: false });
  }

  synchronize(): void {
    // Work on the CPU has ended by the time its call returns.
  }

  memoryInfo(): [number, number] {
    return [Math.min(freemem(), memoryBytes - this.pool.used), memoryBytes];
  }
}

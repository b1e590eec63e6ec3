/** The back end of a GPU. Its context comes into being at the first call that needs one. */
import type { TypedArray } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import { checkInterrupt } from '../../ir/interrupt.js';
import {
  type Backend,
  type DeviceProperties,
  type Implementations,
  type Primitives,
  describeDevice,
} from '../backend.js';
import { gatherAsMap } from '../gather.js';
import { native } from '../native.js';
import { Pool } from '../pool.js';
import { cuda } from './addon.js';
import { scan, scatter, search, sort } from './algorithms.js';
import { matmul } from './cublas.js';
import { Gpu } from './gpu.js';
import { map } from './map.js';
import { reduce } from './reduce.js';
import { fft } from './fft.js';
import { linalg } from './linalg.js';
import { random } from './random.js';
import { sparse } from './sparse.js';

/** A wait looks for an interrupt this often. */
const POLL_MILLISECONDS = 50;

const PRIMITIVES: Implementations<Primitives, Gpu> = {
  map,
  reduce: (gpu, { source, out, combine }) => reduce(gpu, combine, source, out),
  argReduce: (gpu, { source, out, largest }) => reduce(gpu, largest ? 'argmax' : 'argmin', source, out),
  scan,
  gather: (gpu, args) => map(gpu, gatherAsMap(args)),
  scatter,
  sort,
  search,
  matmul,
  ...linalg,
  ...fft,
  ...random,
  ...sparse,
};

export class CudaBackend implements Backend {
  readonly kind = 'cuda';
  readonly pool: Pool;
  readonly properties: DeviceProperties;
  private readonly gpu = new Gpu(this);

  constructor(readonly id: number) {
    this.properties = { ...cuda().deviceProperties(id), kind: 'cuda' };
    const total = this.properties.totalGlobalMem;
    // A GPU goes through 64 MiB faster than V8 collects, so its budget grows with its memory.
    this.pool = new Pool(describeDevice(this), cuda().createAllocator(id), total, Math.max(2 ** 26, total / 128));
  }

  compute<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): void {
    PRIMITIVES[name](this.gpu, args);
  }

  write(to: number, from: TypedArray): void {
    cuda().upload(this.id, this.gpu.stream, to, native.addressOf(from), from.byteLength);
  }

  read(to: TypedArray, from: number): void {
    this.download(native.addressOf(to), from, to.byteLength);
  }

  transfer(to: View, toDevice: Backend, from: View, fromDevice: Backend): void {
    const bytes = from.size * from.dtype.itemsize;
    if (fromDevice.kind === 'cpu') cuda().upload(this.id, this.gpu.stream, to.address, from.address, bytes);
    else if (toDevice.kind === 'cpu') this.download(to.address, from.address, bytes);
    else cuda().copyPeer(toDevice.id, to.address, fromDevice.id, from.address, bytes);
  }

  synchronize(): void {
    while (!cuda().wait(this.id, this.gpu.stream, POLL_MILLISECONDS)) checkInterrupt();
  }

  memoryInfo(): [number, number] {
    return cuda().memoryInfo(this.id);
  }

  /** Waits first, where it can be stopped, because the copy itself cannot be. */
  private download(to: number, from: number, bytes: number): void {
    this.synchronize();
    cuda().download(this.id, this.gpu.stream, to, from, bytes);
  }
}

/** The back end of a GPU. Its context comes into being at the first call that needs one. */
import type { TypedArray } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import {
  ARRAY_MARK,
  type Backend,
  type DeviceProperties,
  type Implementations,
  type Primitives,
  describeDevice,
} from '../backend.js';
import { gatherAsMap } from '../gather.js';
import { native } from '../native.js';
import { Pool } from '../memory/pool.js';
import { Storage } from '../memory/storage.js';
import type { KernelSource } from '../kernels/source.js';
import { awaitCopies, startTracking } from '../memory/in-flight.js';
import type { DeviceModule } from '../primitives/kernel.js';
import { cuda } from './addon.js';
import { compact, scan, scatter, search, tally } from './algorithms.js';
import { Checks } from './checks.js';
import { Gpu } from './gpu.js';
import { map } from './map.js';
import { matmul } from './matmul.js';
import { CudaStreams } from './streams.js';
import { isFloatProduct, redoProducts, redoRunningProducts } from './products.js';
import { reduce } from './reduce.js';
import { fft } from './fft.js';
import { CudaModule, kernels } from './kernels.js';
import { libraryLoop } from './library-loop.js';
import { linalg } from './linalg.js';
import { random } from './random.js';
import { sort } from './sort.js';
import { sparse } from './sparse.js';
import { Staging } from './staging.js';

/** The driver holds the host up during a larger upload of pageable memory, until the stream gets to it. */
const STAGED_BYTES = 2 ** 20;

const PRIMITIVES: Implementations<Primitives, Gpu> = {
  check: (gpu, args) => (gpu.backend as CudaBackend).checks.queue(args),
  map,
  reduce(gpu, args) {
    reduce(gpu, args.combine, args.source, args.out);
    if (isFloatProduct(args.combine)) redoProducts(gpu, args);
  },
  argReduce: (gpu, { source, out, largest }) => reduce(gpu, largest ? 'argmax' : 'argmin', source, out),
  scan(gpu, args) {
    scan(gpu, args);
    if (isFloatProduct(args.combine)) redoRunningProducts(gpu, args);
  },
  gather: (gpu, args) => map(gpu, gatherAsMap(args)),
  scatter,
  sort,
  search,
  tally,
  compact,
  matmul,
  libraryLoop,
  ...linalg,
  ...fft,
  ...random,
  ...sparse,
  ...kernels,
};

export class CudaBackend implements Backend {
  readonly mark = ARRAY_MARK;
  readonly isGpu = true;
  /** A launch costs more than deferring does, whatever its size. */
  readonly tuning = { hiddenCost: 8, leastDeferredSize: 2 };
  readonly pool: Pool;
  readonly properties: DeviceProperties;
  readonly streams: CudaStreams;
  private readonly gpu = new Gpu(this);
  readonly checks = new Checks(this.gpu);
  private readonly staging: Staging;

  constructor(
    readonly id: number,
    properties: DeviceProperties,
  ) {
    this.properties = { ...properties, kind: 'cuda' };
    const total = this.properties.totalGlobalMem;
    this.streams = new CudaStreams(this.gpu, () => this.checks.report());
    this.staging = new Staging(id);
    this.pool = new Pool(describeDevice(this), cuda().createAllocator(id, false), total, {
      isOnGpu: true,
      reclaim: (waits) => this.streams.reclaim(waits),
      waitForDevice: () => this.streams.drain(),
    });
  }

  compute<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): void {
    PRIMITIVES[name](this.gpu, args);
  }

  write(to: number, from: TypedArray): void {
    const storage = Storage.behind(from);
    if (storage) awaitCopies(storage);
    this.upload(to, native.addressOf(from), from.byteLength);
  }

  read(to: TypedArray, from: number): void {
    this.download(native.addressOf(to), from, to.byteLength);
  }

  transfer(to: View<Storage>, from: View<Storage>): void {
    const bytes = from.size * from.dtype.itemsize;
    const { stream } = this.gpu;
    if (from.memory.pinned) cuda().upload(this.id, stream, to.address, from.address, bytes);
    else if (to.memory.pinned) cuda().download(this.id, stream, to.address, from.address, bytes, false);
    else if (!from.memory.backend.isGpu) this.upload(to.address, from.address, bytes);
    else if (to.memory.backend instanceof CudaBackend) to.memory.backend.fetch(to.address, this, from.address, bytes);
    else this.download(to.address, from.address, bytes);
  }

  createModule(source: KernelSource): DeviceModule {
    return new CudaModule(this, source);
  }

  attribute(number: number): number {
    return cuda().deviceAttribute(this.id, number);
  }

  pciBusId(): string {
    return cuda().pciBusId(this.id);
  }

  canAccessPeer(peer: Backend): boolean {
    return peer.isGpu && cuda().canAccessPeer(this.id, peer.id);
  }

  enablePeerAccess(peer: Backend): void {
    cuda().enablePeerAccess(this.id, peer.id);
  }

  pinnedAllocator(): number {
    startTracking();
    return cuda().createAllocator(this.id, true);
  }

  synchronize(): void {
    this.streams.drain();
    this.checks.report();
  }

  memoryInfo(): [number, number] {
    return cuda().memoryInfo(this.id);
  }

  /** The source may change as soon as this returns. The driver would read pinned memory only when the copy runs. */
  private upload(to: number, from: number, bytes: number): void {
    if (bytes <= STAGED_BYTES && cuda().isPageable(this.id, from))
      cuda().upload(this.id, this.gpu.stream, to, from, bytes);
    else this.staging.upload(this.streams.current, to, from, bytes);
  }

  /** A copy to pageable memory cannot be stopped, so this waits first, where it can be. */
  private download(to: number, from: number, bytes: number): void {
    this.streams.current.wait();
    cuda().download(this.id, this.gpu.stream, to, from, bytes, true);
  }

  /** Copies from another GPU, in order with the current streams of both. */
  private fetch(to: number, peer: CudaBackend, from: number, bytes: number): void {
    const [mine, theirs] = [this.streams.current, peer.streams.current];
    mine.followStream(theirs);
    cuda().copyPeer(this.id, mine.handle, to, peer.id, from, bytes);
    try {
      theirs.followStream(mine);
    } catch (error) {
      // The source may be freed as soon as this returns.
      mine.drain();
      throw error;
    }
  }
}

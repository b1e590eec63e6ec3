/** NCCL, which is opened at first use, and one rank's handle on it. */
import { libraryFile } from '../../../system/platform/libraries.js';
import { NcclError, ValueError } from '../../ir/errors.js';
import { type Backend, describeDevice } from '../backend.js';
import { cuda, cudaMajor, lazyLibrary } from './addon.js';

export type NcclCall = 'allReduce' | 'reduce' | 'reduceScatter' | 'broadcast' | 'allGather' | 'send' | 'recv';

declare module './addon.js' {
  interface CudaAddon {
    /** Absent, with the rest, if the addon was built without NCCL's header. */
    readonly ncclHeaderVersion?: number;
    openNccl(path: string): number;
    ncclUniqueId(): Buffer;
    ncclJoin(device: number, size: number, id: Uint8Array, rank: number): number;
    ncclJoinAll(devices: number[]): number[];
    ncclLeave(device: number, comm: number, aborts: boolean): void;
    ncclCheck(comm: number): void;
    ncclGroup(starts: boolean): void;
    ncclQueue(device: number, stream: number, comm: number, call: NcclCall, ...numbers: number[]): void;
  }
}

export const UNIQUE_ID_BYTES = 128;

/** The numbers of `ncclDataType_t` and `ncclRedOp_t`. */
export const NCCL_TYPES = {
  int8: 0,
  uint8: 1,
  int32: 2,
  uint32: 3,
  int64: 4,
  uint64: 5,
  float16: 6,
  float32: 7,
  float64: 8,
};
export const NCCL_OPS = { sum: 0, prod: 1, max: 2, min: 3 };

const library = lazyLibrary(
  () => libraryFile('nccl', 2),
  (path) => cuda().openNccl(path),
  cudaMajor,
);

/** Returns NCCL's version. `device` is the one that it is wanted for. */
export function openNccl(device: Backend): number {
  if (!device.isGpu) {
    throw new NcclError(
      `NCCL needs a GPU, not ${describeDevice(device)}; cupyx.distributed.init_process_group() works on any device, through MPI`,
    );
  }
  if (cuda().ncclHeaderVersion === undefined)
    throw new NcclError("Cupola was built without NCCL's header; run `cupola setup --cuda`");
  return library();
}

/** `rank` is the root or the peer. */
export interface NcclArguments {
  from?: number;
  to?: number;
  count: number;
  type: number;
  op?: number;
  rank?: number;
}

export class NcclRank {
  private constructor(
    readonly device: Backend,
    readonly size: number,
    readonly rank: number,
    private place: number | undefined,
  ) {}

  /** Outside a group, this returns once every rank has called it. */
  static join(device: Backend, size: number, id: Uint8Array, rank: number): NcclRank {
    openNccl(device);
    return new NcclRank(device, size, rank, cuda().ncclJoin(device.id, size, id, rank));
  }

  static joinAll(devices: Backend[]): NcclRank[] {
    devices.forEach(openNccl);
    const places = cuda().ncclJoinAll(devices.map(({ id }) => id));
    return places.map((place, rank) => new NcclRank(devices[rank], devices.length, rank, place));
  }

  queue(call: NcclCall, stream: number, { from = 0, to = 0, count, type, op = 0, rank = 0 }: NcclArguments): void {
    cuda().ncclQueue(this.device.id, stream, this.handle, call, from, to, count, type, op, rank);
  }

  check(): void {
    cuda().ncclCheck(this.handle);
  }

  /** NCCL's own wait for queued work could not be stopped, so the device is waited for first. */
  leave(aborts: boolean): void {
    const { device, place } = this;
    if (place === undefined) return;
    if (!aborts) device.streams.drain();
    this.place = undefined;
    cuda().ncclLeave(device.id, place, aborts);
  }

  private get handle(): number {
    if (this.place === undefined) throw new ValueError('the communicator was destroyed; make a new one');
    return this.place;
  }
}

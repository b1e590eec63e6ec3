/** What a device has to provide. Arguments are validated and broadcast before they get here. */
import type { TypedArray } from '../ir/dtype.js';
import type { Loop } from '../ir/elementwise.js';
import type { Expression, View } from '../ir/expression.js';
import type { Formula, Term } from '../ir/formula.js';
import type { Pool } from './memory/pool.js';
import type { CheckPrimitives } from './primitives/check.js';
import type { FftPrimitives } from './primitives/fft.js';
import type { KernelSource } from './kernels/source.js';
import type { DeviceModule, KernelPrimitives } from './primitives/kernel.js';
import type { LibraryLoopPrimitives } from './primitives/library-loop.js';
import type { LinalgPrimitives } from './primitives/linalg.js';
import type { RandomPrimitives } from './primitives/random.js';
import type { SparsePrimitives } from './primitives/sparse.js';
import type { DeviceStreams } from './streams.js';
import type { Storage } from './memory/storage.js';

/** Every primitive writes `out`, which is never empty. */
export interface ArrayPrimitives {
  /** `source` broadcasts to `out`. Only a write to a new array may be interrupted. */
  map: { source: Expression; out: View; isNew: boolean };
  /** `out` has the shape of `source`, with 1 on the reduced axes. These hold at least two elements. */
  reduce: { source: Expression; out: View; combine: Loop };
  /** As `reduce`, over one axis, giving the first position of the extreme as int64. */
  argReduce: { source: Expression; out: View; largest: boolean };
  /** The inclusive scan along the middle axis of packed (outer, length, inner) views. */
  scan: { source: View; out: View; combine: Loop };
  /** Loads from int64 byte offsets, which count from the first element of `source` and broadcast to `out`. */
  gather: { source: View; offsets: Expression; out: View };
  /** Stores or combines a vector of values at a packed vector of such offsets, in order. Those outside `out` are skipped. */
  scatter: { out: View; offsets: View; values: View; combine: Loop | undefined; unique: boolean };
  /**
   * Sorts the rows of a packed matrix, stably and with NaN last, giving their values or their first positions.
   * With `ranks`, in rising order, it is enough to partition each row around those, or with `ranksOnly` to write them alone.
   */
  sort: { source: View; out: View; positions: boolean; ranks?: readonly number[]; ranksOnly?: boolean };
  /**
   * Counts packed values into the int64 vector `out`. They are its positions, as int64, or else floats between packed,
   * rising `edges`, where the last bin includes its upper edge. Values outside are skipped. Only the CPU takes packed
   * float64 `weights`, and adds these in their order to a float64 `out`.
   */
  tally: { values: View; edges: View | undefined; weights: View | undefined; out: View };
  /**
   * Lists the true positions of a packed vector, or the packed `values` at them. `ends` has the running count at the end
   * of each `chunk` elements.
   */
  compact: { mask: View; values?: View; chunk: number; ends: View; out: View };
  /** Finds the place of each packed value in a packed, sorted vector. */
  search: { sorted: View; values: View; out: View; right: boolean };
  /**
   * (batch, m, k) times (batch, k, n) into a packed `out`. `matrixLayout` accepts both inputs. Only a GPU takes
   * float16, and integers of 32 or 64 bits.
   */
  matmul: { a: View; b: View; out: View };
}

export type Primitives = ArrayPrimitives &
  CheckPrimitives &
  LinalgPrimitives &
  FftPrimitives &
  RandomPrimitives &
  SparsePrimitives &
  LibraryLoopPrimitives &
  KernelPrimitives;

/** A back end's table for a group of primitives. One that is left out fails to compile. */
export type Implementations<Group, Device> = { [Name in keyof Group]: (device: Device, args: Group[Name]) => void };

/** CuPy's keys. A virtual device has only those that mean something for a CPU. */
export interface DeviceProperties {
  kind: 'cuda' | 'cpu';
  name: string;
  totalGlobalMem: number;
  multiProcessorCount: number;
  /** The compute capability. A virtual device has none. */
  major: number | null;
  minor: number | null;
  [key: string]: string | number | number[] | null;
}

export interface FormulaKernel {
  /** As `map`. Each term is a view or a value. */
  run(out: View, isNew: boolean, x: Term, y: Term, z: Term): void;
}

/** Some of the `length` packed rows of `array`: those at packed int64 positions, or under a packed mask. */
export interface RowSelection {
  readonly array: View;
  readonly length: number;
  readonly stride: number;
  readonly rowBytes: number;
  readonly index: View;
  readonly count: number;
}

export interface Selections {
  countTrue(mask: View): number;
  /** Copies the rows to `others`, or with `stores` from there. Returns false, with `array` unchanged, at a bad position. */
  move(rows: RowSelection, others: View, otherStride: number, stores: boolean): boolean;
}

export const HOST_ID = -1;

/** What the cost models above the back ends know of one. */
export interface Tuning {
  /** The cost for each element that the device hides behind its memory traffic. */
  readonly hiddenCost: number;
  /** Below this many elements, deferring a result past its statement costs more than fusing it gains. */
  readonly leastDeferredSize: number;
}

/** The host, a virtual device or a GPU. */
export interface Backend {
  /** The device's number, or `HOST_ID`. */
  readonly id: number;
  /** Whether its work runs apart from the host's, in memory that the host cannot address. */
  readonly isGpu: boolean;
  readonly tuning: Tuning;
  readonly pool: Pool;
  readonly streams: DeviceStreams;
  readonly properties: DeviceProperties;

  compute<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): void;

  /**
   * Encodes a primitive for many runs, between which only the addresses of its views' memory and the values of its
   * constants change. Only a device that computes in host memory has this.
   */
  prepare?<Name extends keyof Primitives>(name: Name, args: Primitives[Name]): () => void;
  /** Prepares a formula for maps over small arrays. Only a device that computes in host memory has this. */
  kernelFor?(formula: Formula): FormulaKernel;
  /** Only a device that needs no wait to check an index has these. */
  readonly selections?: Selections;
  /**
   * A map whose inputs overlap `out`, as if they had been read first. It returns false, and writes nothing, if that
   * would take a temporary of the whole result.
   */
  mapOverlapping?(source: Expression, out: View): boolean;

  /** Copies between JavaScript's memory and this device's, in order with its other work. */
  write(to: number, from: TypedArray): void;
  read(to: TypedArray, from: number): void;
  /** Copies a packed view to one on another device. The GPU among the two, if any, is asked. It may leave a copy of pinned memory in its queue. */
  transfer(to: View<Storage>, from: View<Storage>): void;

  /** A user's source in CUDA C, which is compiled when it is first needed. */
  createModule(source: KernelSource): DeviceModule;

  /** One of CUDA's device attributes, by its number. Null where it means nothing for the device. */
  attribute(number: number): number | null;
  pciBusId(): string | null;
  /** Whether it can reach the memory of another device directly. */
  canAccessPeer(peer: Backend): boolean;
  enablePeerAccess(peer: Backend): void;
  /** The native allocator of page-locked host memory, or 0 if ordinary memory serves. */
  pinnedAllocator(): number;

  /** Waits for the work of every stream, and throws for a check that has failed. */
  synchronize(): void;
  /** Free and total bytes. */
  memoryInfo(): [number, number];
}

export function describeDevice({ id, isGpu }: Pick<Backend, 'id' | 'isGpu'>): string {
  return id === HOST_ID ? 'the host' : `${isGpu ? '' : 'virtual '}device ${id}`;
}

/**
 * `postMessage` and `structuredClone` cannot copy a symbol, and quote it in their error. This is the first thing that they
 * meet in an array: in its back end, or in what a comparison shows of it.
 */
export const ARRAY_MARK = Symbol('a Cupola array; compare with cp.testing, and post a.tolist() or a typed array');

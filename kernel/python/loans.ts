/** The blocks that Python can reach: in shared memory, or on a GPU through CUDA IPC. */
import type { Backend } from '../cp/backend/backend.js';
import { cuda } from '../cp/backend/cuda/addon.js';
import { sharedMemory } from '../cp/backend/memory/shared.js';
import { Storage } from '../cp/backend/memory/storage.js';
import { assign } from '../cp/core/array/assign.js';
import { force } from '../cp/core/array/convert.js';
import { copyOf } from '../cp/core/array/elementwise.js';
import { type NDArray, wrap } from '../cp/core/array/ndarray.js';
import { on } from '../cp/core/array/placement.js';
import { devices, host } from '../cp/core/devices/devices.js';
import { scheduler } from '../cp/core/schedule/dispatch.js';
import { refuseWaitInCapture } from '../cp/core/schedule/gate.js';
import { type DType, dtypes } from '../cp/ir/dtype.js';
import { CUDARuntimeError, ValueError } from '../cp/ir/errors.js';
import { View } from '../cp/ir/expression.js';
import { type Shape, checkShape, packedStrides, sizeOf } from '../cp/ir/shape.js';

declare module '../cp/backend/cuda/addon.js' {
  interface CudaAddon {
    exportMemory(device: number, address: number): { handle: Buffer; offset: number };
  }
}

/** How Python finds a block. `offset` counts from the start of the shared file, or of the handle's allocation. */
export interface Loan {
  id: number;
  dtype: string;
  shape: Shape;
  isScalar: boolean;
  bytes: number;
  /** The GPU's PCI address. */
  bus: string | null;
  handle?: string;
  offset: number;
}

/** An array that Python wants to give. A GPU's tensor keeps its strides, within a span of elements. */
export interface Request {
  dtype: DType['name'];
  shape: Shape;
  onGpu?: { bus: string; strides: Shape; first: number; span: number };
}

/** An empty array has a block too, so that it has an address. A virtual device computes on the host's memory. */
function newArray(device: Backend, dtype: DType, shape: Shape, layout?: Request['onGpu']): NDArray {
  checkShape(shape, dtype.itemsize);
  const bytes = Math.max(1, layout?.span ?? sizeOf(shape)) * dtype.itemsize;
  const storage = new Storage(device, bytes, undefined, device.isGpu ? device.pool : sharedMemory().pool);
  const strides = layout?.strides.map((stride) => stride * dtype.itemsize) ?? packedStrides(shape, dtype.itemsize);
  return wrap(new View(storage, dtype, shape, strides, (layout?.first ?? 0) * dtype.itemsize, true));
}

function snapshotOf(a: NDArray): NDArray {
  const copy = newArray(a.backend, a.dtype, a.node.shape);
  on(a.backend, () => assign(copy, a));
  copy.isScalar = a.isScalar;
  return copy;
}

function gpuAt(bus: string): Backend {
  const gpu = devices().find((device) => device.isGpu && device.pciBusId() === bus);
  if (gpu) return gpu;
  throw new ValueError(`the tensor is on the GPU at ${bus}, which the kernel does not use; move it to the CPU first`);
}

function placeOf({ backend, address }: Storage): Pick<Loan, 'bus' | 'handle' | 'offset'> {
  if (!backend.isGpu) return { bus: null, offset: sharedMemory().offsetOf(address) };
  try {
    const { handle, offset } = cuda().exportMemory(backend.id, address);
    return { bus: backend.pciBusId(), handle: handle.toString('hex'), offset };
  } catch (error) {
    if (error instanceof CUDARuntimeError) error.message += '; host arrays, as from a.get(), cross without CUDA IPC';
    throw error;
  }
}

/** A tensor whose elements have gaps between them, or lie in one place, becomes an ordinary array. */
export function withoutGaps(a: NDArray): NDArray {
  const { memory } = a.node;
  if (a.size === 0 || (memory.bytes === a.nbytes && isDense(a.node))) return a;
  const copy = on(a.backend, () => force(copyOf(a)));
  memory.dispose();
  return copy;
}

function isDense({ shape, strides, dtype }: View): boolean {
  const axes = [...shape.keys()].filter((axis) => shape[axis] > 1).sort((i, j) => strides[i] - strides[j]);
  let step = dtype.itemsize;
  return axes.every((axis) => strides[axis] === step && (step *= shape[axis]));
}

/** One Python process's loans. Each keeps its block out of the pool until Python has closed it, or has ended. */
export class Loans {
  private readonly open = new Map<number, { storage: Storage; isSnapshot: boolean }>();
  private count = 0;

  /** Lends a copy of each. */
  snapshots(arrays: readonly NDArray[]): Loan[] {
    for (const { backend } of arrays) refuseWaitInCapture(backend);
    return this.lend(arrays.map(snapshotOf), true);
  }

  /** Lends new arrays, for Python to fill. */
  blanks(requests: readonly Request[]): [NDArray[], Loan[]] {
    const places = requests.map(({ onGpu }) => (onGpu ? gpuAt(onGpu.bus) : host));
    places.forEach(refuseWaitInCapture);
    const arrays = requests.map(({ dtype, shape, onGpu }, i) => newArray(places[i], dtypes[dtype], shape, onGpu));
    return [arrays, this.lend(arrays, false)];
  }

  end(ids: Iterable<number> = this.open.keys()): void {
    for (const id of ids) {
      const { storage, isSnapshot } = this.open.get(id)!;
      this.open.delete(id);
      if (isSnapshot) storage.dispose();
      storage.letGo();
    }
  }

  /** No stream orders work across processes, so a block's copy, and its earlier owners' work, must have ended. */
  private lend(arrays: readonly NDArray[], isSnapshot: boolean): Loan[] {
    scheduler.flush();
    for (const device of new Set(arrays.map(({ backend }) => backend))) device.synchronize();
    const places = arrays.map(({ node }) => placeOf(node.memory));
    return arrays.map(({ node: { memory: storage, dtype, shape }, isScalar }, i) => {
      storage.hold();
      this.open.set(++this.count, { storage, isSnapshot });
      return { id: this.count, dtype: dtype.name, shape, isScalar, bytes: storage.bytes, ...places[i] };
    });
  }
}

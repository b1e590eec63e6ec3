/** The methods that take values out of an array, move it or free it. */
import { HOST_ID } from '../../backend/backend.js';
import { type NumberLike, type Order, toInteger } from '../../core/array/arguments.js';
import { Device, type DeviceLike } from '../../core/devices/device.js';
import { dispatch } from '../../core/schedule/dispatch.js';
import { checkHeap } from '../../core/array/heap.js';
import { basicView } from '../../core/indexing/indexing.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { settleHeld } from '../../core/array/pending.js';
import { moveTo } from '../../core/array/placement.js';
import { narrow, readNarrowed, readScalar, readValues } from '../../core/array/read.js';
import { routine } from '../../core/calls/routine.js';
import type { Stream } from '../../core/streams/stream.js';
import { positionIn } from '../../core/indexing/selection.js';
import { type TypedArray, isInteger } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import type { Scalar } from '../../ir/scalar.js';
import { type Shape, formatShape, indexAt, sizeOf } from '../../ir/shape.js';
import { asnumpy } from '../creation/from-data.js';
import { FLOAT, INTEGER, type Kind } from '../../ir/kinds.js';
import { giveKind } from '../../kinds/channel.js';
import { setKindOfAll } from '../../kinds/items.js';

export type NestedList = Scalar | NestedList[];

function valuesOf(a: NDArray, bigint: boolean): Scalar[] {
  const values = a.ndim === 0 ? [bigint ? readScalar(a) : readNarrowed(a)] : readValues(a);
  return bigint && isInteger(a.dtype) ? values.map((value) => BigInt(value as number | bigint)) : values.map(narrow);
}

const kindOf = (a: NDArray): Kind => (a.dtype.kind === 'f' ? FLOAT : INTEGER);

const unravel = (flat: number, a: NDArray): number[] => indexAt(a.node.shape, positionIn(flat, a.size));

export const item = routine(
  ['@a', '...index', 'bigint'],
  (a: NDArray, index: NumberLike[], bigint: boolean = false): Scalar => {
    if (index.length === 0 && a.size === 1) return giveKind(valuesOf(a, bigint)[0], kindOf(a));
    const given = index.flat().map((each) => toInteger(each, 'an index'));
    const element = basicView(a, given.length === 1 ? unravel(given[0], a) : given);
    if (given.length === 0 || element.ndim > 0) {
      throw new ValueError(
        `an array of shape ${formatShape(a.node.shape)} is not one value; give an index, or use tolist()`,
      );
    }
    return giveKind(valuesOf(element, bigint)[0], kindOf(a));
  },
);

/** Groups values in row-major order into lists. `finish` sees each of the innermost. */
export function nested(values: Scalar[], shape: Shape, finish = (row: Scalar[]): Scalar[] => row): NestedList {
  let next = 0;
  const nest = (axis: number): NestedList => {
    if (axis === shape.length - 1) return finish(values.slice(next, (next += shape[axis])));
    return Array.from({ length: shape[axis] }, () => nest(axis + 1));
  };
  return nest(0);
}

export const tolist = routine(['@a', 'bigint'], (a: NDArray, bigint: boolean = false): NestedList => {
  const { shape } = a.node;
  for (let axis = 1; axis < shape.length; axis++) checkHeap(sizeOf(shape.slice(0, axis)), 'lists');
  const values = valuesOf(a, bigint);
  return a.ndim === 0 ? giveKind(values[0], kindOf(a)) : nested(values, shape, (row) => setKindOfAll(row, kindOf(a)));
});

export const toTypedArray = routine(['@a'], (a: NDArray): TypedArray => {
  const { memory, offset, dtype, isPacked } = a.node;
  if (a.backend.id !== HOST_ID)
    throw new TypeError('only a host array can show its memory; use a.get().toTypedArray()');
  if (!isPacked) throw new ValueError('the array is not contiguous; use a.copy("C").toTypedArray()');
  settleHeld();
  dispatch(a.backend, 'expose', { source: a.node, to: 'a typed array' });
  const [buffer, start] = memory.expose();
  return new dtype.Typed(buffer, a.size > 0 ? start + offset : 0, a.nbytes / dtype.Typed.BYTES_PER_ELEMENT);
});

export const get = routine(
  ['@a', 'stream', 'order', 'out', 'blocking'],
  (
    a: NDArray,
    stream: Stream | null = null,
    order: Order = 'C',
    out: NDArray | null = null,
    blocking: boolean = true,
  ): NDArray => {
    if (a.backend.id === HOST_ID)
      throw new TypeError('the array is already on the host; cp.asnumpy(a) takes either kind');
    return asnumpy(a, stream, order, out, blocking);
  },
  { keepsArray: true },
);

export const to_device = routine(
  ['@a', 'device'],
  (a: NDArray, device: DeviceLike) => moveTo(a, Device.resolve(device)),
  { keepsArray: true },
);

export function dispose(this: NDArray): void {
  settleHeld();
  this.node.memory.dispose();
}

/** One trace of a function, ready to be run on other arguments of the same shapes and dtypes. */
import { Storage } from '../../cp/backend/storage.js';
import { assign, mayOverlap } from '../../cp/core/assign.js';
import { isRecording } from '../../cp/core/dispatch.js';
import { type NDArray, wrap } from '../../cp/core/ndarray.js';
import { on } from '../../cp/core/placement.js';
import { standForNumber } from '../../cp/core/stand-ins.js';
import { dtypes } from '../../cp/ir/dtype.js';
import { ValueError } from '../../cp/ir/errors.js';
import { View } from '../../cp/ir/expression.js';
import { packedStrides } from '../../cp/ir/shape.js';
import type { Stream } from '../../cp/routines/random/stream.js';
import { duplicate, mapLeaves } from '../arguments.js';
import { onMemory } from '../operations.js';
import { optimize } from './optimize.js';
import { Result, type Trace, slotOf } from './plan.js';
import { type Blocks, Run, type Scheduled, runStepByStep, schedule } from './replay.js';

export class Compiled {
  private readonly steps: Scheduled[];
  private readonly trace: Omit<Trace, 'instructions'>;

  constructor(trace: Trace) {
    const { instructions: _, ...rest } = trace;
    this.trace = rest;
    this.steps = schedule(optimize(trace), trace.results);
  }

  /** The function works on copies of the arguments that it writes to, so those must share no memory with the rest. */
  checkSharing(arrays: readonly NDArray[]): void {
    const { arguments: slots, outer } = this.trace;
    const all = [...slots, ...outer];
    if (!all.some((slot) => slot.isWritten)) return;
    const views = all.map((slot, i) => arrays[i]?.node ?? new View(slot.fixed!, dtypes.uint8, [slot.bytes], [1], 0, false));
    slots.forEach((slot, i) =>
      all.forEach((other, k) => {
        const matters = k > i && other.backend === slot.backend && (slot.isWritten || other.isWritten);
        if (!matters || !mayOverlap(views[i], views[k])) return;
        throw new ValueError(
          'jit: the function writes to an array that shares memory with one of its arguments; pass a copy() of the argument',
        );
      }),
    );
  }

  /** Passes on to the caller's arrays what the function wrote to the copies in these blocks. */
  writeBack(arrays: readonly NDArray[], blockOf: (place: number) => Storage): void {
    arrays.forEach((a, i) => {
      if (!this.trace.arguments[i].isWritten) return;
      const { dtype, shape } = a.node;
      const copy = wrap(new View(blockOf(i), dtype, shape, packedStrides(shape, dtype.itemsize), 0, true));
      on(a.backend, () => assign(a, copy));
    });
  }

  /** The function's result, in a list. There is none if the trace does not hold for this call. */
  call(arrays: readonly NDArray[], streams: readonly Stream[]): [unknown] | undefined {
    const { arguments: slots, returned } = this.trace;
    this.checkSharing(arrays);
    const blocks: Blocks = new Map();
    arrays.forEach((a, i) => {
      const isUsable = a.node.isPacked && a.node.offset === 0 && !slots[i].isWritten;
      blocks.set(slots[i], (isUsable ? a : duplicate(a)).node.memory);
    });
    if (!runStepByStep(this.steps, new Run(blocks, streams))) return undefined;
    this.writeBack(arrays, (i) => blocks.get(slots[i])!);
    return [mapLeaves(returned, (leaf) => (leaf instanceof Result ? toArray(leaf, blocks) : leaf))];
  }
}

function toArray({ view, isScalar, standsForNumber }: Result, blocks: Blocks): NDArray {
  const slot = slotOf(view);
  // No instruction touches an empty result.
  const storage = blocks.get(slot) ?? new Storage(slot.backend, slot.bytes);
  storage.isTemporary = false;
  const array = wrap(onMemory(view, storage));
  array.isScalar = isScalar;
  return standsForNumber && isRecording() ? standForNumber(array) : array;
}

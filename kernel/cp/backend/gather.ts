/** A gather is a map whose last step loads from a computed address, so its offsets need no memory. */
import { type DType, dtypes } from '../ir/dtype.js';
import { type Loop, loopOf, makeLoop } from '../ir/elementwise.js';
import { Apply, Constant, type View } from '../ir/expression.js';
import type { Primitives } from './backend.js';

const { int64 } = dtypes;

const loadLoops: Loop[] = [];

/** Takes an address, and the lowest and highest that it is held to. */
export const loadLoop = (output: DType): Loop =>
  (loadLoops[output.id] ??= makeLoop('load', [int64, int64, int64], output, 3));

/** The offsets of a view's lowest and highest elements, from its first. */
export function offsetRange(view: View): [low: number, high: number] {
  const [start, end] = view.extent();
  return [start - view.offset, end - view.dtype.itemsize - view.offset];
}

export function gatherAsMap({ source, offsets, out }: Primitives['gather']): Primitives['map'] {
  const address = (offset: number): Constant => new Constant(int64, source.address + offset);
  const addresses = new Apply(loopOf('add', int64)!, [offsets, address(0)], offsets.shape);
  return {
    source: new Apply(loadLoop(out.dtype), [addresses, ...offsetRange(source).map(address)], offsets.shape),
    out,
    isNew: true,
  };
}

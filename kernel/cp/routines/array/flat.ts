/** `a.flat`: the elements by their row-major position. */
import { toStorable } from '../../core/array/assign.js';
import { type Lazy, force, toArray } from '../../core/array/convert.js';
import { counter } from '../../core/array/elementwise.js';
import { ELLIPSIS, type Index, Slice, WHOLE, parseIndex } from '../../core/array/index-syntax.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { invoke } from '../../core/calls/publish.js';
import { definitionOf, routine } from '../../core/calls/routine.js';
import { truePositions } from '../../core/indexing/scan.js';
import { positionIn } from '../../core/indexing/selection.js';
import { dtypes } from '../../ir/dtype.js';
import { IndexError } from '../../ir/errors.js';
import { put } from '../indexing/put.js';
import { take } from '../indexing/take.js';

function positionsOf(a: NDArray, given: unknown): NDArray {
  const items = typeof given === 'string' ? parseIndex(given) : [given];
  const item = items[0] === ELLIPSIS ? WHOLE : items[0];
  if (items.length > 1 || item === null || typeof item === 'symbol')
    throw new IndexError('flat takes one integer, slice or array');
  if (item instanceof Slice) {
    const [first, count, step] = item.resolve(a.size);
    return force(counter([count], [step], first));
  }
  // A GPU would report this one only at the next read.
  if (typeof item === 'number') positionIn(item, a.size);
  const indices = toArray(item);
  if (indices.dtype !== dtypes.bool) return indices;
  if (indices.size !== a.size) throw new IndexError(`the mask has ${indices.size} elements, and the array ${a.size}`);
  return truePositions(indices);
}

const read = routine(['@a', 'index'], (a: NDArray, index: unknown): Lazy => take(a, positionsOf(a, index)));
const write = routine(['>a', 'index', '?value'], (a: NDArray, index: unknown, value: unknown): void =>
  put(a, positionsOf(a, index), toStorable(value, a.dtype)),
);

/** Takes one integer, slice, mask or index array, in brackets as an array does. */
export class Flat implements Iterable<NDArray> {
  [index: number]: NDArray;
  [slice: `${string}${':' | '...'}${string}`]: NDArray;

  /** @internal */
  constructor(readonly base: NDArray) {}

  get length(): number {
    return this.base.size;
  }

  getitem(index: Index): NDArray {
    return invoke('flat', definitionOf(read)!, 'operands', [this.base, index], false) as NDArray;
  }

  setitem(index: Index, value: unknown): void {
    invoke('flat', definitionOf(write)!, 'operands', [this.base, index, value], false);
  }

  copy(): NDArray {
    return this.base.flatten();
  }

  /** @internal Without it, an operator would give NaN or text. */
  valueOf(): never {
    throw new TypeError('flat is not an array, and takes no operators; use ravel()');
  }

  *[Symbol.iterator](): Iterator<NDArray> {
    yield* this.copy();
  }
}

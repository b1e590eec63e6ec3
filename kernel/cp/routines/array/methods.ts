/** Gives the ndarray its methods. Most are routines with the array as their first argument. */
import { type NumberLike, type Order, type ShapeLike, toNumber } from '../../core/arguments.js';
import { assign, toStorable } from '../../core/assign.js';
import { type Lazy, force } from '../../core/convert.js';
import { copyInOrder, hasOrder } from '../../core/layout.js';
import { NDArray } from '../../core/ndarray.js';
import { Pending } from '../../core/pending.js';
import { publishRoutine } from '../../core/publish.js';
import type { Method } from '../../core/routine-types.js';
import { routine } from '../../core/routine.js';
import { checkCast } from '../../core/ufunc.js';
import { type Casting, type DTypeLike, toDType } from '../../ir/dtype.js';
import { formatShape } from '../../ir/shape.js';
import * as all from '../index.js';
import { strOf } from '../printing/layout.js';
import { getitem, installBrackets, setitem } from './brackets.js';
import { type NestedList, dispose, get, item, to_device, toTypedArray, tolist } from './values.js';

const VIEW = { keepsArray: true } as const;

const astype = routine(
  ['~a', 'dtype', 'order', 'casting', 'subok', 'copy'],
  (
    a: Lazy,
    dtype: DTypeLike,
    order: Order = 'K',
    casting: Casting | null = null,
    _subok: boolean | null = null,
    copy: boolean = true,
  ): Lazy => {
    const type = toDType(dtype);
    checkCast('the array', a.dtype, type, casting ?? 'unsafe');
    return !copy && a.dtype === type && hasOrder(force(a), order) ? a : copyInOrder(a, type, order);
  },
);
const copy = routine(['@a', 'order'], (a: NDArray, order: Order = 'C'): Lazy => all.copy(a, order), VIEW);
const fill = routine(['>a', '?value'], (a: NDArray, value: unknown): void => assign(a, toStorable(value, a.dtype)));
const flatten = routine(['@a', 'order'], (a: NDArray, order: Order = 'C'): NDArray =>
  all.ravel(all.copy(a, order), order),
);
const reshape = routine(
  ['@a', '...shape', 'order'],
  (a: NDArray, shape: ShapeLike[], order: Exclude<Order, 'K'> = 'C'): NDArray =>
    all.reshape(a, shape.length === 1 ? shape[0] : (shape as NumberLike[]), order),
  VIEW,
);
const transpose = routine(
  ['@a', '...axes'],
  (a: NDArray, axes: (number | readonly number[] | null)[]): NDArray =>
    all.transpose(a, axes.length > 1 ? (axes as number[]) : (axes[0] ?? null)),
  VIEW,
);

declare module '../../core/ndarray.js' {
  interface NDArray extends Disposable, Iterable<NDArray> {
    /** One element, as a 0-d array, or one row, as a view. */
    [index: number]: NDArray;
    /** Slices, as in `a['1:3, ::2']`. */
    [index: `${string}${':' | ',' | '...' | 'None'}${string}`]: NDArray;

    /** The view with the axes reversed. */
    readonly T: NDArray;
    /** The real part, as a view. */
    readonly real: NDArray;
    /** The imaginary part, as a view. */
    readonly imag: NDArray;

    /** Whether every element is true. */
    all: Method<typeof all.all>;
    /** Whether some element is true. */
    any: Method<typeof all.any>;
    /** The first position of the largest element. */
    argmax: Method<typeof all.argmax>;
    /** The first position of the smallest element. */
    argmin: Method<typeof all.argmin>;
    /** The values in another dtype. */
    astype: Method<typeof astype>;
    /** The complex conjugate. */
    conj: Method<typeof all.conj>;
    /** The complex conjugate. */
    conjugate: Method<typeof all.conj>;
    /** A copy on the same device. */
    copy: Method<typeof copy>;
    /** Sets every element to one value. */
    fill: Method<typeof fill>;
    /** A copy with one axis. */
    flatten: Method<typeof flatten>;
    /** Downloads a device array to the host. */
    get: Method<typeof get>;
    /** Reads through an index with one item for each argument: `a.getitem(0, ':')`. */
    getitem: Method<typeof getitem>;
    /** The matrix product. */
    matmul: Method<typeof all.matmul>;
    /** The largest element. */
    max: Method<typeof all.max>;
    /** The arithmetic mean. */
    mean: Method<typeof all.mean>;
    /** The smallest element. */
    min: Method<typeof all.min>;
    /** The product of the elements. */
    prod: Method<typeof all.prod>;
    /** The elements as one vector, which is a view if they are contiguous. */
    ravel: Method<typeof all.ravel>;
    /** The elements under a new shape: `a.reshape(2, -1)`. */
    reshape: Method<typeof reshape>;
    /** Writes through an index: `a.setitem([0, ':'], 1)`. */
    setitem: Method<typeof setitem>;
    /** A view without axes of length one. */
    squeeze: Method<typeof all.squeeze>;
    /** The standard deviation. */
    std: Method<typeof all.std>;
    /** The sum of the elements. */
    sum: Method<typeof all.sum>;
    /** A view with two axes exchanged. */
    swapaxes: Method<typeof all.swapaxes>;
    /** The array on another device, or on the host for `'cpu'`. */
    to_device: Method<typeof to_device>;
    /** A contiguous host array's own memory, with no copy. float16 shows as bits, and a complex number as two elements. */
    toTypedArray: Method<typeof toTypedArray>;
    /** A view with the axes in the given order, or reversed. */
    transpose: Method<typeof transpose>;
    /** The variance. */
    var: Method<typeof all.var>;

    /** Reads one element. A boolean array gives a boolean and a complex one a `Complex`: name that type as `T`. */
    item<T = number>(...index: NumberLike[]): T;
    item(...args: [...index: NumberLike[], options: { bigint: true }]): bigint;
    /** Reads the elements into nested lists. */
    tolist<T extends NestedList = number[]>(options?: { bigint?: boolean }): T;
    /** Reads a 0-d array, and formats it as a number's `toFixed` does. */
    toFixed(digits?: number): string;
    toJSON(): NestedList;
    /** Frees the memory now, for every view of it. Nobody has to: the pool finds unreachable arrays by itself. */
    dispose(): void;
  }
}

/** These also take a receiver that is still pending, so that it fuses into them. */
const FUSING = {
  all: all.all,
  any: all.any,
  argmax: all.argmax,
  argmin: all.argmin,
  astype,
  conj: all.conj,
  conjugate: all.conj,
  max: all.max,
  mean: all.mean,
  min: all.min,
  prod: all.prod,
  sum: all.sum,
};
const OTHERS = {
  copy,
  fill,
  flatten,
  get,
  getitem,
  item,
  matmul: all.matmul,
  ravel: all.ravel,
  reshape,
  setitem,
  squeeze: all.squeeze,
  std: all.std,
  swapaxes: all.swapaxes,
  to_device,
  tolist,
  toTypedArray,
  transpose,
  var: all.var,
};
const GETTERS = { T: all.transpose, real: all.real, imag: all.imag };

export const fusingMethodNames = Object.keys(FUSING);

const PROTOCOLS = {
  dispose,
  [Symbol.dispose]: dispose,
  *[Symbol.iterator](this: NDArray): Iterator<NDArray> {
    for (let i = 0, { length } = this; i < length; i++) yield this.getitem(i);
  },
  [Symbol.toPrimitive](this: NDArray, hint: string): string | number {
    if (hint === 'string') return strOf(this);
    if (hint === 'number' || this.ndim === 0) return toNumber(this, 'the array');
    throw new TypeError(
      `outside cell syntax, an array of shape ${formatShape(this.node.shape)} takes no operators; use cp.add, cp.equal and their kin, or a template string`,
    );
  },
  [Symbol.for('nodejs.util.inspect.custom')](this: NDArray): string {
    return strOf(this);
  },
  toString(this: NDArray): string {
    return strOf(this);
  },
  toFixed(this: NDArray, digits?: number): string {
    return toNumber(this, 'the array').toFixed(digits);
  },
  toJSON(this: NDArray): NestedList {
    return this.tolist();
  },
};

function define(prototype: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

for (const [name, body] of Object.entries({ ...FUSING, ...OTHERS })) {
  const method = publishRoutine(name, body, 'operands', true);
  define(NDArray.prototype, name, method);
  if (name in FUSING) define(Pending.prototype, name, method);
}
for (const [name, body] of Object.entries(GETTERS)) {
  Object.defineProperty(NDArray.prototype, name, {
    get: publishRoutine(name, body, 'operands', true),
    configurable: true,
  });
}
for (const name of Reflect.ownKeys(PROTOCOLS)) define(NDArray.prototype, name, Reflect.get(PROTOCOLS, name));
installBrackets();

/** Gives the ndarray its methods. Most are routines with the array as their first argument. */
import { toInteger, toNumber } from '../../core/array/arguments.js';
import { dispatch } from '../../core/schedule/dispatch.js';
import { type Bracketed, GET } from '../../core/array/brackets.js';
import { reverseAxes } from '../../core/array/layout.js';
import { MemoryPointer } from '../../core/streams/memory-pointer.js';
import { NDArray } from '../../core/array/ndarray.js';
import { Pending } from '../../core/array/pending.js';
import { publishRoutine } from '../../core/calls/publish.js';
import { readScalar } from '../../core/array/read.js';
import { isInteger } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { formatShape } from '../../ir/shape.js';
import { dlpackDevice, toDlpack } from '../exchange/dlpack.js';
import * as all from '../index.js';
import { tofile } from '../io/binary.js';
import { byteswap, tobytes, view } from '../manipulation/bytes.js';
import { strOf } from '../printing/layout.js';
import { declarePure } from '../pure.js';
import * as own from './adapters.js';
import { getitem, installBrackets, setitem } from './brackets.js';
import './comparison.js';
import { Flat } from './flat.js';
import { getAsync } from './get-async.js';
import './method-types.js';
import '../../core/calls/specimens.js';
import { type NestedList, dispose, get, item, to_device, toTypedArray, tolist } from './values.js';

declarePure(pick(own, 'astype', 'clip', 'compress', 'copy', 'flatten', 'reshape', 'transpose'));

const asMethod = (name: string, body: unknown): ((...args: unknown[]) => unknown) =>
  publishRoutine(name, body, 'operands', true);

function pick<Module>(module: Module, ...names: (keyof Module)[]): object {
  return Object.fromEntries(names.map((name) => [name, module[name]]));
}

/** These also take a receiver that is still pending, so that it fuses into them. */
const FUSING = {
  ...pick(all, 'all', 'any', 'argmax', 'argmin', 'max', 'mean', 'min', 'nonzero', 'prod', 'round', 'sum'),
  ...pick(own, 'astype', 'clip', 'conj', 'conjugate'),
};

const OTHERS = {
  ...pick(all, 'argpartition', 'argsort', 'choose', 'cumprod', 'cumsum', 'diagonal', 'dot', 'matmul', 'ptp', 'ravel'),
  ...pick(all, 'repeat', 'searchsorted', 'squeeze', 'std', 'swapaxes', 'take', 'trace', 'var'),
  ...pick(own, 'compress', 'copy', 'fill', 'flatten', 'partition', 'put', 'reshape', 'set', 'sort', 'transpose'),
  ...{ byteswap, get, getitem, item, setitem, to_device, tobytes, tofile, tolist, toTypedArray, view },
  ...{ toDlpack, __dlpack__: toDlpack, __dlpack_device__: dlpackDevice },
};

export const fusingMethodNames = Object.keys(FUSING);

const transposed = asMethod('T', all.transpose);

const PROPERTIES: Record<string, PropertyDescriptor & ThisType<NDArray>> = {
  T: {
    get(): NDArray {
      return this.ndim > 1 ? reverseAxes(this) : (transposed.call(this) as NDArray);
    },
  },
  mT: { get: asMethod('mT', all.matrix_transpose) },
  real: { get: asMethod('real', all.real), set: asMethod('real', own.setReal) },
  imag: { get: asMethod('imag', all.imag), set: asMethod('imag', own.setImag) },
  flat: {
    get(): Flat {
      return new Flat(this);
    },
    set(value: unknown) {
      this.flat.setitem(':', value);
    },
  },
  data: {
    get(): MemoryPointer {
      dispatch(this.backend, 'expose', { source: this.node, to: 'a raw pointer' });
      const { memory, offset } = this.node;
      // A slice of an empty array may start outside its block.
      return new MemoryPointer(memory, Math.max(0, Math.min(offset, memory.bytes)));
    },
  },
};

function within(value: number | undefined, name: string, low: number, high: number): number | undefined {
  if (value === undefined) return undefined;
  const whole = toInteger(value, name);
  if (whole < low || whole > high) throw new ValueError(`${name} must be from ${low} to ${high}, not ${whole}`);
  return whole;
}

const PROTOCOLS = {
  dispose,
  getAsync,
  [Symbol.dispose]: dispose,
  *[Symbol.iterator](this: NDArray): Iterator<NDArray> {
    for (let i = 0, { length } = this; i < length; i++) yield (this as unknown as Bracketed)[GET]([i]) as NDArray;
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
  toString(this: NDArray, radix?: number): string {
    if (radix === undefined) return strOf(this);
    return (isInteger(this.dtype) ? (readScalar(this) as number | bigint) : toNumber(this, 'the array')).toString(
      within(radix, 'radix', 2, 36),
    );
  },
  toFixed(this: NDArray, digits?: number): string {
    return toNumber(this, 'the array').toFixed(within(digits, 'digits', 0, 100));
  },
  toExponential(this: NDArray, digits?: number): string {
    return toNumber(this, 'the array').toExponential(within(digits, 'digits', 0, 100));
  },
  toPrecision(this: NDArray, digits?: number): string {
    return toNumber(this, 'the array').toPrecision(within(digits, 'digits', 1, 100));
  },
  toLocaleString(this: NDArray, locales?: Intl.LocalesArgument, options?: Intl.NumberFormatOptions): string {
    const isPlain = this.ndim > 0 && locales === undefined && options === undefined;
    return isPlain ? strOf(this) : toNumber(this, 'the array').toLocaleString(locales, options);
  },
  toJSON(this: NDArray): NestedList {
    return this.tolist();
  },
};

function define(prototype: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

for (const [name, body] of Object.entries({ ...FUSING, ...OTHERS })) {
  const method = asMethod(name, body);
  define(NDArray.prototype, name, method);
  if (name in FUSING) define(Pending.prototype, name, method);
}
for (const [name, accessors] of Object.entries(PROPERTIES)) {
  Object.defineProperty(NDArray.prototype, name, { ...accessors, configurable: true });
}
for (const name of Reflect.ownKeys(PROTOCOLS)) define(NDArray.prototype, name, Reflect.get(PROTOCOLS, name));
installBrackets();

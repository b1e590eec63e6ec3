/** Reverse-mode differentiation. */
import type { Backend } from '../../cp/backend/backend.js';
import { checkFunction, optionOf } from '../../cp/core/arguments.js';
import type { ArrayLike } from '../../cp/core/convert.js';
import { isRecording } from '../../cp/core/dispatch.js';
import { castTo } from '../../cp/core/elementwise.js';
import { NDArray } from '../../cp/core/ndarray.js';
import { on } from '../../cp/core/placement.js';
import { scoped } from '../../cp/core/routine.js';
import { tuple } from '../../cp/core/tuple.js';
import { dtypes, isInexact } from '../../cp/ir/dtype.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import {
  arraysIn,
  deviceBeside,
  duplicate,
  fromPlainData,
  isPlainData,
  mapLeaves,
  refusePromise,
  release,
  toPositions,
  unfused,
} from '../arguments.js';
import { DETACHED, fillsNew } from '../operations.js';
import { RULES } from './rules.js';
import { Shadows, Step } from './step.js';
import { Tape } from './tape.js';

/** What may be passed for a parameter of a recorded function: plain data in place of each array. */
export type Given<T> = T extends NDArray ? ArrayLike : T extends object ? T | { [Key in keyof T]: Given<T[Key]> } : T;

/** A gradient has the structure of its argument, with an array for each array, number or list of numbers. */
export type Gradient<T> = T extends NDArray | number | readonly number[]
  ? NDArray
  : { [Key in keyof T]: Gradient<T[Key]> };

type Differentiated<P extends unknown[], G> = (...args: { [I in keyof P]: Given<P[I]> }) => [value: NDArray, grad: G];
type Scalar<P extends unknown[]> = (...args: P) => NDArray | number;

interface DifferentiatorOf<Parameter> {
  <P extends Parameter[], N extends number = 0>(
    fn: Scalar<P>,
    argnums?: N | { argnums?: N },
  ): Differentiated<P, Gradient<P[N]>>;
  <P extends Parameter[], const N extends readonly number[]>(
    fn: Scalar<P>,
    argnums: N | { argnums: N },
  ): Differentiated<P, { -readonly [I in keyof N]: Gradient<P[N[I] & number]> }>;
}

/** The first form makes arrays of the parameters that have no type. */
export type ValueAndGrad = DifferentiatorOf<NDArray> & DifferentiatorOf<unknown>;

/** A copy, so that the same array counts as a constant wherever else the function meets it. */
function toVariable(leaf: unknown, device: () => Backend): NDArray {
  if (!(leaf instanceof NDArray) && !isPlainData(leaf)) {
    throw new TypeError(
      `value_and_grad: a gradient is taken with respect to arrays and numbers, not ${describeValue(leaf)}; ` +
        'choose the argument with argnums',
    );
  }
  const array = leaf instanceof NDArray ? leaf : fromPlainData(leaf, device(), true);
  return duplicate(array, isInexact(array.dtype) ? array.dtype : dtypes.float64);
}

function toValue(result: unknown, device: () => Backend): NDArray {
  refusePromise('value_and_grad', result);
  if (typeof result === 'number') return fromPlainData(result, device(), true);
  if (!(result instanceof NDArray))
    throw new TypeError(`value_and_grad: the function must return one real value, not ${describeValue(result)}`);
  if (result.ndim > 0) {
    throw new ValueError(
      `value_and_grad: the function must return a scalar, not shape ${formatShape(result.node.shape)}; reduce it with sum() or mean()`,
    );
  }
  if (result.dtype.kind === 'f') return result;
  throw new TypeError(
    `value_and_grad: the function must return a real float, not ${result.dtype}; ` +
      (result.dtype.kind === 'c' ? 'take cp.real or cp.abs of it' : 'a whole number has no gradient'),
  );
}

function runBackwards({ entries }: Tape, value: NDArray): Shadows {
  const shadows = new Shadows();
  on(value.backend, () => shadows.add(value.node, castTo(1, value.dtype)));
  for (let entry = entries.pop(); entry; entry = entries.pop()) {
    const { device, name, args, outputs, active } = entry;
    if (!outputs.some((view) => shadows.has(view))) continue;
    const run = (): void => {
      // A scatter overwrites only some of its output, so its rule takes the gradient itself.
      const views = name === 'scatter' ? [] : outputs.filter((view) => isInexact(view.dtype));
      const taken = new Map(views.map((view) => [view, shadows.take(view, fillsNew(name, args))]));
      if (active.size > 0) RULES[name]!(new Step(entry, shadows, taken), args as never);
    };
    on(device, () => scoped(run));
  }
  return shadows;
}

/** `home` gives the device for plain numbers that have no array beside them. */
export function differentiate(home: () => Backend, fn: (...args: unknown[]) => unknown, given: unknown): unknown {
  checkFunction('value_and_grad', fn);
  const argnums = optionOf(given, 'argnums') ?? 0;
  const positions = toPositions('value_and_grad', 'argnums', argnums);
  return unfused(function (this: unknown, ...args: unknown[]): unknown {
    const arrays = arraysIn(positions.map((position) => args[position]));
    const device = (): Backend => deviceBeside(arrays.length > 0 ? arrays : arraysIn(args), home);
    const tape = new Tape();
    const variables = positions.map((position) => {
      if (position < args.length) return mapLeaves(args[position], (leaf) => toVariable(leaf, device), isPlainData);
      throw new ValueError(`value_and_grad: argnums names argument ${position}, and the call has only ${args.length}`);
    });
    for (const variable of arraysIn(variables)) tape.watch(variable.node.memory);
    positions.forEach((position, i) => (args[position] = mapLeaves(variables[i], (leaf) => leaf)));
    const value = toValue(
      tape.record(() => fn.apply(this, args)),
      device,
    );
    const shadows = runBackwards(tape, value);
    const gradients = mapLeaves(variables, (leaf) => {
      const gradient = shadows.of((leaf as NDArray).node);
      gradient.node.memory.isTemporary = false;
      gradient.isScalar = gradient.ndim === 0;
      return gradient;
    }) as unknown[];
    return tuple(release(value), Array.isArray(argnums) ? gradients : gradients[0]);
  });
}

/**
 * The same values, as constants: no gradient flows back through them. Lists and objects of arrays work too.
 * @example value_and_grad((x) => x * detach(x))(3)
 */
export function detach<T>(x: T): T {
  if (!isRecording()) return x;
  return mapLeaves(x, (leaf) => (leaf instanceof NDArray ? duplicate(leaf, leaf.dtype, DETACHED) : leaf)) as T;
}

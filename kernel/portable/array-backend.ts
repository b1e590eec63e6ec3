/** The interface for code that leaves the choice of hardware to its user, and its two implementations. */
import type { Backend } from '../cp/backend/backend.js';
import { type ShapeLike, optionOf } from '../cp/core/arguments.js';
import type { ArrayLike, Operand } from '../cp/core/convert.js';
import { NDArray } from '../cp/core/ndarray.js';
import { publish, publishRoutine } from '../cp/core/publish.js';
import { routine } from '../cp/core/routine.js';
import { type ArrayModule, cp, np } from '../cp/index.js';
import type { DTypeLike } from '../cp/ir/dtype.js';
import { describeValue } from '../cp/ir/errors.js';
import { drawScaled } from '../cp/routines/random/draws.js';
import { type Generator, Source } from '../cp/routines/random/generators.js';
import type { Size } from '../cp/routines/random/parameters.js';
import { choice as sample } from '../cp/routines/random/sampling.js';
import type { Seed, Stream } from '../cp/routines/random/stream.js';
import { type ValueAndGrad, detach, differentiate } from './grad/index.js';
import { type Jit, compile } from './jit/index.js';

// prettier-ignore
const SHARED = [
  'array', 'asarray', 'matmul', 'einsum', 'reshape', 'moveaxis', 'sum', 'mean', 'abs', 'real', 'conj', 'diag', 'zeros',
  'ones', 'zeros_like', 'ones_like', 'eye', 'kron', 'exp', 'sin', 'cos', 'sqrt', 'square', 'log', 'log2', 'bincount',
  'nonzero',
] as const;

/** A place to compute. The members that it shares with `np` and `cp` take the same arguments. */
export interface ArrayBackend extends Pick<ArrayModule, (typeof SHARED)[number]> {
  readonly name: string;
  /** Whether it can compute here. A virtual device can; `cp.cuda.is_available()` says whether there is a GPU. */
  readonly available: boolean;
  /** The value as a host array. */
  to_numpy: ArrayModule['asnumpy'];
  /** `[u, s, vh]`, as `linalg.svd` gives them. */
  svd(a: ArrayLike, full_matrices?: boolean | { full_matrices?: boolean }): [NDArray, NDArray, NDArray];
  /** A generator for `normal` and `choice`. */
  rng(seed?: Seed | { seed?: Seed }): Generator;
  /** Standard normal values. */
  normal(rng: Generator, shape?: ShapeLike | null, dtype?: DTypeLike | { dtype?: DTypeLike } | null): NDArray;
  /** A sample, with replacement, of the items of `a`, or of `arange(a)` for a number. */
  choice(
    rng: Generator,
    a: ArrayLike,
    size?: ShapeLike | { size?: ShapeLike; p?: ArrayLike } | null,
    p?: ArrayLike | { p?: ArrayLike } | null,
  ): NDArray;
  /** The value as an array that `value_and_grad` can follow, or with `false` as one that it does not. */
  requires_grad(x: ArrayLike, flag?: boolean | { flag?: boolean }): NDArray;
  detach: typeof detach;
  jit: Jit;
  value_and_grad: ValueAndGrad;
}

function streamOf(rng: unknown): Stream {
  if (!(rng instanceof NDArray) && rng instanceof Source) return rng.stream;
  throw new TypeError(`the first argument must be a generator from rng(seed), not ${describeValue(rng)}`);
}

const normal = routine(['rng', 'shape', 'dtype'], (rng: unknown, shape: Size = null, dtype: DTypeLike | null = null) =>
  drawScaled(streamOf(rng), 'normal', shape, dtype),
);

const choice = routine(
  ['rng', '#a', 'size', '@p'],
  (rng: unknown, a: Operand, size: Size = null, p: NDArray | null = null) => sample(streamOf(rng), a, size, true, p),
);

export function requiresGrad(asarray: (x: ArrayLike) => NDArray, x: ArrayLike, given: unknown): NDArray {
  const flag = optionOf(given, 'flag') ?? true;
  if (typeof flag !== 'boolean')
    throw new TypeError(`requires_grad: flag must be a boolean, not ${describeValue(flag)}`);
  const array = x instanceof NDArray ? x : asarray(x);
  return flag ? array : detach(array);
}

/** `current` gives the back end that is current, whichever that is. */
export function backendOn(name: string, xp: ArrayModule, home: () => Backend, current: () => object): ArrayBackend {
  const side = xp === np ? 'np' : 'cp';
  const own: Omit<ArrayBackend, (typeof SHARED)[number]> = {
    name,
    available: true,
    to_numpy: cp.asnumpy,
    svd: xp.linalg.svd as ArrayBackend['svd'],
    rng: xp.random.default_rng,
    normal: publishRoutine('normal', normal, side) as ArrayBackend['normal'],
    choice: publishRoutine('choice', choice, side) as ArrayBackend['choice'],
    requires_grad: (x, flag) => requiresGrad(xp.asarray, x, flag),
    detach,
    jit: ((fn: () => unknown, statics: unknown) => compile({ home, current }, fn, statics)) as Jit,
    value_and_grad: ((fn: () => unknown, argnums: unknown) => differentiate(home, fn, argnums)) as ValueAndGrad,
  };
  const shared = Object.fromEntries(SHARED.map((member) => [member, xp[member]]));
  // As one of the library's namespaces, it gets fusion and float literals in cell syntax.
  return Object.assign(publish({}, side), shared as Pick<ArrayModule, (typeof SHARED)[number]>, own);
}

/** Runs one cuFFT plan, from the cache, with a work area from the pool. */
import { dtypes, realOf } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import { type Shape, formatShape, sizeOf } from '../../ir/shape.js';
import type { Backend } from '../backend.js';
import { type CachedPlan, Plans } from '../plan-cache.js';
import { transformBetween } from '../primitives/fft.js';
import { cuda, mathLibrary } from './addon.js';
import { borrowing } from './borrow.js';
import { type Gpu, Uncapturable } from './gpu.js';

type Type = [kind: number, isDouble: boolean];

declare module './addon.js' {
  interface CudaAddon {
    openCufft(path: string): void;
    makeFftPlan(
      ...args: [device: number, ...Type, lengths: Shape, batch: number, isInterleaved: boolean]
    ): [plan: number, workBytes: number];
    runFftPlan(
      ...args: [
        device: number,
        stream: number,
        plan: number,
        ...Type,
        isInverse: boolean,
        from: number,
        to: number,
        work: number,
      ]
    ): void;
    destroyFftPlan(device: number, plan: number): void;
  }
}

export const cufft = mathLibrary('cuFFT', 'openCufft', 'nvJitLink');

/** The most axes that one plan transforms. */
export const MAX_RANK = 3;

export interface Batch {
  /** Of each transform, before any halving. */
  lengths: Shape;
  /** Whether the transformed axes of the packed views are the first, in place of the last. Complex views only. */
  isInterleaved: boolean;
  isInverse: boolean;
}

/** A class, because a cached closure would keep the arrays of its first call alive. */
class Plan implements CachedPlan {
  constructor(
    private readonly device: Backend,
    readonly handle: number,
    readonly bytes: number,
    /** A graph outlives its work, so its plans need not wait for that. */
    private readonly isOfGraph: boolean,
  ) {}

  destroy(): void {
    if (!this.isOfGraph) this.device.streams.drain();
    cuda().destroyFftPlan(this.device.id, this.handle);
  }
}

/** A transform to real values overwrites `a`. */
export function runPlan(gpu: Gpu, a: View, out: View, { lengths, isInterleaved, isInverse }: Batch): void {
  const { backend, stream, graphPlans } = gpu;
  cufft();
  const type: Type = [transformBetween(a, out), realOf(a.dtype) === dtypes.float64];
  const count = (a.dtype.kind === 'f' ? a : out).size / sizeOf(lengths);
  const make = (): Plan =>
    new Plan(backend, ...cuda().makeFftPlan(backend.id, ...type, lengths, count, isInterleaved), !!graphPlans);
  const run = ({ handle, bytes }: Plan): void =>
    borrowing(gpu, (borrow) =>
      cuda().runFftPlan(backend.id, stream, handle, ...type, isInverse, a.address, out.address, borrow(bytes).address),
    );
  const layout = `shape ${formatShape(lengths)}, batch ${count}${isInterleaved ? ', interleaved' : ''}`;
  const description = `${a.dtype} to ${out.dtype}, ${layout}`;
  if (!graphPlans) return Plans.of(backend).use(description, make, run);
  // A graph has plans of its own, which the cache cannot evict. Planning in a capture can crash.
  if (!graphPlans.has(description)) throw new Uncapturable(() => graphPlans.set(description, make()));
  run(graphPlans.get(description) as Plan);
}

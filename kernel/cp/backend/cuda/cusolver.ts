/** cuSOLVER's and cuBLAS's solvers as the addon shows them, and the work areas that they borrow. */
import type { View } from '../../ir/expression.js';
import { blasTypeOf } from '../primitives/linalg.js';
import { mathLibrary } from './addon.js';
import { cublas, prepareCublas } from './cublas.js';
import type { Borrow } from './borrow.js';
import { type Gpu, Uncapturable } from './gpu.js';

type Place = [device: number, stream: number, type: number];
type Site = [...Place, borrow: (bytes: number) => number];

// In the routines for batches, a matrix argument is a device array of addresses, except where marked as packed.
declare module './addon.js' {
  interface CudaAddon {
    openCusolver(path: string): void;
    cusolverHas(entryPoint: string): boolean;
    getrf(site: Site, m: number, n: number, a: number, pivots: number, info: number): void;
    getrs(site: Site, transposition: number, n: number, columns: number, a: number, pivots: number, b: number): void;
    potrf(site: Site, n: number, a: number, info: number): void;
    potrfBatched(site: Site, n: number, a: number, info: number, batch: number): void;
    geqrf(site: Site, m: number, n: number, a: number, tau: number): void;
    orgqr(site: Site, m: number, n: number, reflectors: number, a: number, tau: number): void;
    syevd(site: Site, withVectors: boolean, n: number, a: number, values: number, info: number): void;
    /** The work area that `syevBatched` would borrow. */
    eigenBatchBytes(site: Site, withVectors: boolean, n: number, a: number, values: number, batch: number): number;
    /** Packed. */
    syevBatched(
      site: Site,
      withVectors: boolean,
      n: number,
      a: number,
      values: number,
      info: number,
      batch: number,
    ): void;
    geev(site: Site, n: number, a: number, values: number, vectors: number, info: number): void;
    gesvd(
      site: Site,
      m: number,
      n: number,
      a: number,
      values: number,
      u: number,
      uColumns: number,
      vh: number,
      info: number,
    ): void;
    /** Packed. */
    gesvdjBatched(
      site: Site,
      withVectors: boolean,
      m: number,
      n: number,
      a: number,
      values: number,
      u: number,
      v: number,
      info: number,
      batch: number,
    ): void;

    getrfBatched(...args: [...Place, n: number, a: number, pivots: number, info: number, batch: number]): void;
    getrsBatched(
      ...args: [
        ...Place,
        transposition: number,
        n: number,
        columns: number,
        a: number,
        pivots: number,
        b: number,
        batch: number,
      ]
    ): void;
    /** With a batch of 0, `a` and `b` are single matrices. */
    trsm(
      ...args: [
        ...Place,
        lower: boolean,
        transposition: number,
        unitDiagonal: boolean,
        n: number,
        columns: number,
        a: number,
        b: number,
        batch: number,
      ]
    ): void;
  }
}

export const cusolver = mathLibrary('cuSOLVER', 'openCusolver', 'nvJitLink', 'cusparse');

/** The first arguments of a cuBLAS solver for matrices of the type of `a`. */
export function placeOf(gpu: Gpu, a: View): Place {
  prepareCublas(gpu);
  return [gpu.backend.id, gpu.stream, blasTypeOf(a)];
}

/** The first argument of a cuSOLVER routine. None is documented as safe in a capture, so a graph calls it at each launch. */
export function siteOf(gpu: Gpu, a: View, borrow: Borrow): Site {
  if (gpu.graphPlans) throw new Uncapturable();
  cublas();
  cusolver();
  return [gpu.backend.id, gpu.stream, blasTypeOf(a), (bytes) => borrow(bytes).address];
}

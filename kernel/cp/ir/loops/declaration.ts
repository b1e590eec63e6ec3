/** How a library loop is declared. */
import type { DTypeName } from '../dtype.js';

/** `'T'` is the dtype of the call. */
export type ElementType = DTypeName | 'T';

/** Arrays by name, with their element type and number of axes. */
type Arrays = Readonly<Record<string, readonly [type: ElementType, ndim: 1 | 2 | 3 | 4 | 5 | 6]>>;

export interface LoopDeclaration {
  /** Below native/loops, in the order of inclusion. The last defines the loop, and is a translation unit on the CPU. */
  readonly headers: readonly string[];
  /** What `T` may be. The CPU's loop is compiled for each of them at set-up. */
  readonly dtypes: readonly DTypeName[];
  /** Whether the CPU gets a copy for AVX2 too, which gives the same bits and doubles the time to compile. */
  readonly vectorises?: true;
  readonly reads?: Arrays;
  /** Arrays whose earlier contents it needs, or leaves in part. */
  readonly updates?: Arrays;
  /** Arrays that it writes in full. */
  readonly fills?: Arrays;
  readonly scalars?: Readonly<Record<string, ElementType>>;
}

export const INEXACT = ['float32', 'float64', 'complex64', 'complex128'] as const;

/**
 * For a first key. V8 gives literals that start alike one layout, so `{ x: [] }` here would make it box the numbers of
 * every `{ x, y }` in the user's program. A literal that starts with a computed key shares nothing with those.
 */
export const X = 'x';

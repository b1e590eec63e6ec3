import type { ArrayModule, NDArray } from 'cupola';

/** The next uniform numbers of the file that both sides read, on the device of the case. */
export type Draw = (...shape: number[]) => NDArray;

/** The same work in Cupola and in Python. */
export interface Case {
  name: string;
  /** Builds the inputs, untimed, and returns what is timed. */
  prepare(xp: ArrayModule, draw: Draw): () => NDArray;
  /** Python statements that build the inputs, from `xp` and `draw`. */
  setUp: string;
  python: string;
  /** The expression as numexpr spells it, where it applies. `cupy.fuse` is then tried too. */
  numexpr?: string;
  /** How far the checksums may differ, relatively. */
  tolerance?: number;
}

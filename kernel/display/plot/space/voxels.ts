/** Thins a cloud on its device to one real point for each voxel that has any, so that outliers and thin parts stay. */
import { type Lazy, force } from '../../../cp/core/array/convert.js';
import { castTo } from '../../../cp/core/array/elementwise.js';
import type { NDArray } from '../../../cp/core/array/ndarray.js';
import { dtypes } from '../../../cp/ir/dtype.js';
import * as xp from '../../../cp/routines/index.js';
import { asFloats, part, readNumbers } from '../data.js';
import type { Box } from './box.js';

const BITS = 16;
/** Each step moves half of the bits up, until two zeros follow every bit. */
const SPREADING = [
  [16n, 0xff0000ffn],
  [8n, 0xf00f00f00fn],
  [4n, 0xc30c30c30c3n],
  [2n, 0x249249249249n],
];

/** Morton codes interleave the coordinates' bits, so the points of a voxel of any size share a prefix and sort together. */
function mortonCodes(columns: NDArray[], among: NDArray, { scales, sides }: Box): NDArray {
  const spread = columns.map((column, axis): Lazy => {
    const share = xp.divide(xp.subtract(asFloats(xp.take(column, among)), scales[axis].start), scales[axis].span);
    let bits: Lazy = castTo(xp.multiply(share, sides[axis] * (2 ** BITS - 1)), dtypes.int64);
    for (const [shift, mask] of SPREADING) bits = xp.bitwise_and(xp.bitwise_or(bits, xp.left_shift(bits, shift)), mask);
    return xp.left_shift(bits, BigInt(axis));
  });
  return force(spread.reduce((a, b) => xp.bitwise_or(a, b)));
}

/** The positions of at most `most` points of those `among`, for the smallest voxels that allow it. */
export function onePerVoxel(columns: NDArray[], among: NDArray, box: Box, most: number): number[] {
  const codes = mortonCodes(columns, among, box);
  const order = force(xp.argsort(codes));
  const sorted = force(xp.take(codes, order));
  // How many low bits two neighbours' codes must lose to be equal. A voxel ends between them if it ignores fewer.
  const differences = asFloats(xp.bitwise_xor(part(sorted, 1, sorted.size), part(sorted, 0, -1)));
  const levels = force(castTo(xp.frexp(differences)[1], dtypes.int64));
  const counts = readNumbers(xp.bincount(levels));
  let [ignored, voxels] = [counts.length - 1, 1];
  while (ignored > 0 && voxels + counts[ignored] <= most) voxels += counts[ignored--];
  const ends = [...readNumbers(xp.flatnonzero(xp.greater(levels, BigInt(ignored)))), sorted.size - 1];
  // A voxel's first point is near its corner, and those would show a lattice. The golden ratio scatters the choice.
  const chosen = ends.map((end, i) => end - Math.floor(((i * 0.6180339887) % 1) * (end - (ends[i - 1] ?? -1))));
  return readNumbers(xp.take(among, xp.take(order, BigInt64Array.from(chosen, BigInt))));
}

/** Launches the merge sort of native/cuda/sort.cuh. */
import type { DType } from '../../ir/dtype.js';
import type { Primitives } from '../backend.js';
import { withBlocks } from './borrow.js';
import { BLOCK_SIZE, type Gpu } from './gpu.js';
import { runWritten } from './written.js';

/** `sort_share` and `sort_tile` there. */
const SHARE = 9;
const TILE = SHARE * BLOCK_SIZE;

/** Sorts rows into `keys`, and their first positions into `positions` unless that is 0. */
export function sortRows(
  gpu: Gpu,
  dtype: DType,
  from: number,
  keys: number,
  positions: number,
  rows: number,
  n: number,
): void {
  const tiles = rows * Math.ceil(n / TILE);
  let lanes = 1;
  while (lanes < BLOCK_SIZE && lanes * SHARE < n) lanes *= 2;
  const sortTiles = (output: number[]): void =>
    runWritten(
      gpu,
      'cupola_sort_tiles',
      dtype,
      'const T* in, T* out, int64* positions, int64 rows, int64 n, int64 lanes',
      'sort_tiles(in, out, positions, rows, n, int(lanes));',
      tiles * lanes,
      [from, ...output, rows, n, lanes],
    );
  if (n <= TILE) return sortTiles([keys, positions]);

  const runs: number[] = [];
  for (let run = TILE; run < n; run *= 2) runs.push(run);
  withBlocks(gpu, [8 * tiles, rows * n * dtype.itemsize, positions ? rows * n * 8 : 0], (splits, ...spare) => {
    // The passes alternate between the buffers, and the last writes the caller's.
    let [input, output] = runs.length % 2 === 0 ? [[keys, positions], spare] : [spare, [keys, positions]];
    sortTiles(input);
    for (const run of runs) {
      runWritten(
        gpu,
        'cupola_split_runs',
        dtype,
        'const T* in, int64* splits, int64 rows, int64 n, int64 run',
        'split_runs(in, splits, rows, n, run);',
        tiles,
        [input[0], splits, rows, n, run],
      );
      runWritten(
        gpu,
        'cupola_merge_runs',
        dtype,
        'const T* in, const int64* in_positions, T* out, int64* out_positions, const int64* splits, int64 rows, int64 n, int64 run',
        'merge_runs(in, in_positions, out, out_positions, splits, rows, n, run);',
        tiles * BLOCK_SIZE,
        [...input, ...output, splits, rows, n, run],
      );
      [input, output] = [output, input];
    }
  });
}

export function sort(gpu: Gpu, { source, out, positions }: Primitives['sort']): void {
  const [rows, n] = source.shape;
  withBlocks(gpu, [positions ? source.size * source.dtype.itemsize : 0], (keys) =>
    sortRows(gpu, source.dtype, source.address, positions ? keys : out.address, positions ? out.address : 0, rows, n),
  );
}

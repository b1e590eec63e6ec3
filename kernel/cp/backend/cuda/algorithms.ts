/** Launches the kernels of native/cuda/algorithms.cuh. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DType } from '../../ir/dtype.js';
import { type Loop, isAssociative } from '../../ir/elementwise.js';
import { Constant } from '../../ir/expression.js';
import type { Primitives } from '../backend.js';
import { offsetRange } from '../gather.js';
import { nativeSourceDir } from '../paths.js';
import { borrowing } from './borrow.js';
import { BLOCK_SIZE, type Gpu } from './gpu.js';
import { Launch } from './launch.js';

/** Every parameter is a pointer or an int64, and `T` is the element type. */
function run(
  gpu: Gpu,
  name: string,
  dtype: DType,
  parameters: string,
  body: string,
  threads: number,
  args: number[],
): void {
  const kernel = gpu.kernel(name, dtype + body, () => {
    const headers = ['scalar/order.h', 'cuda/algorithms.cuh'].map((file) =>
      readFileSync(join(nativeSourceDir, file), 'utf8'),
    );
    return `${headers.join('')}using T = ${dtype};\nextern "C" __global__ void __launch_bounds__(block_size) ${name}(${parameters}) {\n${body}\n}`;
  });
  gpu.run(
    kernel,
    args.reduce((launch, value) => launch.wide(value), new Launch()),
    Math.ceil(threads / BLOCK_SIZE),
  );
}

/** Lends `body` a block of each size. */
function withBlocks(gpu: Gpu, sizes: number[], body: (...addresses: number[]) => void): void {
  borrowing(gpu, (borrow) => body(...sizes.map((bytes) => borrow(bytes).address)));
}

const lambdaOf = (combine: Loop): string => `[](T a, T b) { return op::${combine.name}(a, b); }`;

const SCAN_CHUNK = 32;
/** With this many lines there is a thread for every core without cutting any. */
const MANY_LINES = 2 ** 16;

function scanLines(gpu: Gpu, combine: Loop, from: number, to: number, [outer, length, inner]: readonly number[]): void {
  const chunk = isAssociative(combine) && outer * inner < MANY_LINES ? SCAN_CHUNK : length;
  const chunks = Math.ceil(length / chunk);
  const pass = (out: number, carries: number, totalsOnly: boolean): void =>
    run(
      gpu,
      'cupola_scan',
      combine.output,
      'const T* in, T* out, const T* carries, int64 outer, int64 length, int64 inner, int64 chunk, int64 totals_only',
      `scan_chunks(in, out, carries, outer, length, inner, chunk, totals_only, ${lambdaOf(combine)});`,
      outer * chunks * inner,
      [from, out, carries, outer, length, inner, chunk, Number(totalsOnly)],
    );
  if (chunks === 1) return pass(to, 0, false);
  withBlocks(gpu, [outer * chunks * inner * combine.output.itemsize], (totals) => {
    pass(totals, 0, true);
    scanLines(gpu, combine, totals, totals, [outer, chunks, inner]);
    pass(to, totals, false);
  });
}

export function scan(gpu: Gpu, { source, out, combine }: Primitives['scan']): void {
  scanLines(gpu, combine, source.address, out.address, out.shape);
}

/** `sort_chunk` in native/cuda/algorithms.cuh. */
const SORT_CHUNK = 8;

/** Sorts rows into `keys`, and their first positions into `positions` unless that is 0. */
function sortRows(
  gpu: Gpu,
  dtype: DType,
  from: number,
  keys: number,
  positions: number,
  rows: number,
  n: number,
): void {
  const runs = [0];
  for (let length = SORT_CHUNK; length < n; length *= 2) runs.push(length);
  withBlocks(gpu, [rows * n * dtype.itemsize, positions ? rows * n * 8 : 0], (...spare) => {
    let input = [from, 0];
    runs.forEach((length, i) => {
      // The passes alternate between the buffers, and the last writes the caller's.
      const output = (runs.length - i) % 2 === 1 ? [keys, positions] : spare;
      run(
        gpu,
        'cupola_sort',
        dtype,
        'const T* in, const int64* in_positions, T* out, int64* out_positions, int64 rows, int64 n, int64 run',
        'sort_pass(in, in_positions, out, out_positions, rows, n, run);',
        rows * Math.ceil(n / SORT_CHUNK),
        [...input, ...output, rows, n, length],
      );
      input = output;
    });
  });
}

export function sort(gpu: Gpu, { source, out, positions }: Primitives['sort']): void {
  const [rows, n] = source.shape;
  withBlocks(gpu, [positions ? source.size * source.dtype.itemsize : 0], (keys) =>
    sortRows(gpu, source.dtype, source.address, positions ? keys : out.address, positions ? out.address : 0, rows, n),
  );
}

export function search(gpu: Gpu, { sorted, values, out, right }: Primitives['search']): void {
  run(
    gpu,
    'cupola_search',
    sorted.dtype,
    'const T* sorted, int64 n, const T* values, int64 count, int64* out, int64 right',
    'for_each_item(count, [&](int64 i) { out[i] = insertion_point(sorted, n, values[i], right); });',
    out.size,
    [sorted.address, sorted.size, values.address, out.size, out.address, Number(right)],
  );
}

/** Each block adds its own counts to the result, so it should take many values. */
const VALUES_PER_TALLYING_THREAD = 64;

export function tally(gpu: Gpu, { values, edges, out }: Primitives['tally']): void {
  gpu.backend.compute('map', { source: new Constant(out.dtype, 0), out, isNew: true });
  run(
    gpu,
    'cupola_tally',
    values.dtype,
    'const T* values, int64 count, const T* edges, uint64* out, int64 bins',
    'tally(values, count, edges, out, bins);',
    Math.ceil(values.size / VALUES_PER_TALLYING_THREAD),
    [values.address, values.size, edges?.address ?? 0, out.address, out.size],
  );
}

export function compact(gpu: Gpu, { mask, chunk, ends, out }: Primitives['compact']): void {
  run(
    gpu,
    'cupola_compact',
    mask.dtype,
    'const uint8* mask, int64 n, int64 chunk, const int64* ends, int64* out',
    'compact(mask, n, chunk, ends, out);',
    32 * ends.size,
    [mask.address, mask.size, chunk, ends.address, out.address],
  );
}

/** How to store `x` at `to` when threads may meet there, if the order in which they do cannot matter. */
function atomicStore(combine: Loop | undefined): string | undefined {
  if (!combine || !isAssociative(combine) || combine.output.itemsize < 4) return undefined;
  if (combine.name === 'add') return 'atomic_add(to, x)';
  return combine.output.kind === 'c' ? undefined : `atomic_combine(to, x, ${lambdaOf(combine)})`;
}

export function scatter(gpu: Gpu, { out, offsets, values, combine, unique }: Primitives['scatter']): void {
  const count = offsets.size;
  const atomic = unique ? undefined : atomicStore(combine);
  const store = atomic ?? `*to = ${combine ? `op::${combine.name}(*to, x)` : 'x'}`;
  const launch = (places: number, order: number): void =>
    run(
      gpu,
      'cupola_scatter',
      out.dtype,
      'char* base, int64 low, int64 high, const int64* offsets, const int64* order, const char* values, int64 stride, int64 count',
      `scatter<T>(base, low, high, offsets, order, values, stride, count, [](T* to, T x) { ${store}; });`,
      count,
      [out.address, ...offsetRange(out), places, order, values.address, values.strides[0], count],
    );
  if (unique || atomic || (!combine && values.strides[0] === 0)) return launch(offsets.address, 0);
  withBlocks(gpu, [8 * count, 8 * count], (sorted, order) => {
    sortRows(gpu, offsets.dtype, offsets.address, sorted, order, 1, count);
    launch(sorted, order);
  });
}

/** Lists of (row, column, value), through which the formats convert into one another. */
import { type Lazy, force, toArray } from '../../../core/array/convert.js';
import { castTo, copyOf } from '../../../core/array/elementwise.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { bring, packed } from '../../../core/array/placement.js';
import { scan } from '../../../core/indexing/scan.js';
import { dtypes } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { type Shape, formatShape } from '../../../ir/shape.js';
import { holdsEverywhere } from '../../../routines/conditions.js';
import { zeros } from '../../../routines/creation/from-shape.js';
import { flatnonzero } from '../../../routines/indexing/nonzero.js';
import { where } from '../../../routines/indexing/where.js';
import { concatenate } from '../../../routines/manipulation/joining.js';
import { ravel } from '../../../routines/manipulation/shape.js';
import { add, floor_divide, multiply, remainder, subtract } from '../../../routines/math/arithmetic.js';
import { equal } from '../../../routines/math/comparison.js';
import { argsort, searchsorted } from '../../../routines/sorting/sort.js';
import { diagonalsOf, rowsOfDiagonals, transposedDiagonals } from './diagonals.js';
import { type Format, type SparseMatrix, checkMatrixShape, issparse, mapArrays, sidesOf, sparseOf } from './matrix.js';
import { asIndices, gather, offsetsOf, range, segmentsOf, startsRun, sumInto } from './vectors.js';

export interface Entries {
  shape: Shape;
  row: NDArray;
  col: NDArray;
  data: NDArray;
  /** In row-major order, with no position twice. */
  isCanonical: boolean;
}

/** Row-major positions, as int64. */
export const keysOf = ({ shape, row, col }: Pick<Entries, 'shape' | 'row' | 'col'>): NDArray =>
  force(add(multiply(castTo(row, dtypes.int64), shape[1]), col));

export const fromKeys = (shape: Shape, keys: NDArray, data: Lazy, isCanonical: boolean): Entries => ({
  shape: checkMatrixShape(shape),
  row: asIndices(floor_divide(keys, shape[1])),
  col: asIndices(remainder(keys, shape[1])),
  data: force(data),
  isCanonical,
});

/** Values down the `k`th diagonal, from its start. */
export function onDiagonal(shape: Shape, k: number, data: NDArray): Entries {
  const [row, col] = [-k, k].map((start) => asIndices(range(data.size, Math.max(start, 0))));
  return { shape, row, col, data, isCanonical: true };
}

export const flipped = ({ shape, row, col, data }: Entries): Entries => ({
  shape: shape.toReversed(),
  row: col,
  col: row,
  data,
  isCanonical: false,
});

function pick(entries: Entries, positions: NDArray): Entries {
  const [row, col, data] = [entries.row, entries.col, entries.data].map((array) => gather(array, positions));
  return { ...entries, row, col, data };
}

/** The entries for which `condition` is not zero. */
export function filter(entries: Entries, condition: Lazy): Entries {
  const kept = force(flatnonzero(condition));
  return kept.size === entries.data.size ? entries : pick(entries, kept);
}

export const withoutZeros = (entries: Entries): Entries => filter(entries, entries.data);

export function joined(shape: Shape, parts: Entries[]): Entries {
  const [row, col, data] = (['row', 'col', 'data'] as const).map((name) =>
    force(concatenate(parts.map((entries) => entries[name]))),
  );
  return { shape, row, col, data, isCanonical: false };
}

/** Entries at one position stay in their order. */
export const sorted = (entries: Entries): Entries =>
  entries.isCanonical ? entries : pick(entries, force(argsort(keysOf(entries))));

/** Sorts the entries, and sums those at one position. */
export function canonical(given: Entries): Entries {
  if (given.isCanonical || given.data.size < 2) return { ...given, isCanonical: true };
  const entries = sorted(given);
  const isFirst = startsRun(keysOf(entries));
  const distinct = filter(entries, isFirst);
  if (distinct === entries) return { ...entries, isCanonical: true };
  const runs = force(subtract(scan('add', isFirst, 0, dtypes.int64), 1));
  return { ...distinct, data: sumInto([distinct.data.size], [runs], entries.data), isCanonical: true };
}

/** The elements of the matrix at row-major positions. */
export function valuesAt(given: Entries, keys: NDArray): Lazy {
  const entries = canonical(given);
  if (entries.data.size === 0) return zeros(keys.node.shape, entries.data.dtype);
  const stored = keysOf(entries);
  const nearest = force(searchsorted(stored, keys));
  return where(equal(gather(stored, nearest), keys), gather(entries.data, nearest), castTo(0, entries.data.dtype));
}

/** Shares the arrays of `a`, unless it is DIA. */
export function transposed(a: SparseMatrix): SparseMatrix {
  if (a.format === 'dia') return transposedDiagonals(a);
  const shape = a.shape.toReversed();
  if (a.format === 'coo')
    return sparseOf({ ...a.parts, shape, major: a.minor, minor: a.major, has_canonical_format: false });
  return sparseOf({ ...a.parts, shape, format: a.format === 'csr' ? 'csc' : 'csr' });
}

export function entriesOf(a: SparseMatrix): Entries {
  if (a.format === 'dia') return entriesOf(rowsOfDiagonals(a));
  if (a.format === 'csc') return flipped(entriesOf(transposed(a)));
  const row = a.format === 'coo' ? a.major : segmentsOf(a.major, a.nnz);
  return { shape: a.shape, row, col: a.minor, data: a.data, isCanonical: a.has_canonical_format };
}

/** A number or a vector counts as one row. */
export function entriesOfDense(a: NDArray): Entries {
  if (a.ndim > 2)
    throw new ValueError(`a sparse matrix has two dimensions, not shape ${formatShape(a.node.shape)}; reshape it`);
  const values = ravel(a);
  const keys = force(flatnonzero(values));
  return fromKeys(a.ndim === 2 ? a.node.shape : [1, a.size], keys, gather(values, keys), true);
}

/** An array that no other matrix has. One that the running routine made needs no copy. */
const unshared = (a: NDArray): NDArray => (a.node.memory.isTemporary ? packed(a) : force(copyOf(a)));

export const cooOf = ({ shape, row, col, data, isCanonical }: Entries): SparseMatrix =>
  sparseOf({ format: 'coo', shape, data, major: row, minor: col, has_canonical_format: isCanonical });

export const csrOf = (shape: Shape, data: NDArray, indptr: NDArray, indices: NDArray, isCanonical: boolean) =>
  sparseOf({ format: 'csr', shape, data, major: indptr, minor: indices, has_canonical_format: isCanonical });

/** A new CSR matrix that keeps repeated positions, from entries in the order of their rows. */
const compressed = ({ shape, row, col, data }: Entries, isCanonical: boolean): SparseMatrix =>
  csrOf(shape, unshared(data), offsetsOf(row, shape[0]), unshared(col), isCanonical);

/** A new matrix. Only COO keeps repeated positions. */
export function build(entries: Entries, format: Format): SparseMatrix {
  if (format === 'dia') return diagonalsOf(entries);
  if (format === 'csc') return transposed(build(flipped(entries), 'csr'));
  return format === 'coo' ? mapArrays(cooOf(entries), unshared) : compressed(canonical(entries), true);
}

/** A new matrix with the positions of `a` and other values. */
export const withData = (a: SparseMatrix, data: Lazy): SparseMatrix =>
  mapArrays(sparseOf({ ...a.parts, data: force(data) }), unshared);

/** `a` itself if it stores no zero, else a new matrix of the same format. Repeated positions stay. */
export function pruned(a: SparseMatrix): SparseMatrix {
  if (a.format === 'dia') return build(entriesOf(a), 'dia');
  if (holdsEverywhere(a.data)) return a;
  const kept = force(flatnonzero(a.data));
  const major = a.format === 'coo' ? gather(a.major, kept) : asIndices(searchsorted(kept, a.major));
  return sparseOf({ ...a.parts, data: gather(a.data, kept), major, minor: gather(a.minor, kept) });
}

/** A new CSR or CSC matrix whose indices rise within each line. Repeated positions stay. */
export function withSortedIndices(a: SparseMatrix): SparseMatrix {
  if (a.format === 'csc') return transposed(withSortedIndices(transposed(a)));
  return compressed(sorted(entriesOf(a)), a.has_canonical_format);
}

/** CSR as CSC, or CSC as CSR. As in SciPy, repeated positions stay. */
export function recompressed(a: SparseMatrix): SparseMatrix {
  if (a.format === 'csr') return transposed(recompressed(transposed(a)));
  // The columns are in order, and a stable sort by row keeps them so.
  return compressed(pick(entriesOf(a), force(argsort(a.minor))), a.has_canonical_format);
}

export function inFormat(a: SparseMatrix, format: Format): SparseMatrix {
  if (a.format === format) return a;
  if (a.format === 'dia' && format === 'csr') return rowsOfDiagonals(a);
  if (a.format === 'dia' && format === 'csc') return transposed(rowsOfDiagonals(transposed(a)));
  if ([a.format, format].every((name) => name === 'csr' || name === 'csc')) return tidy(recompressed(a));
  return build(entriesOf(a), format);
}

/** `a` itself if it is canonical, else such a matrix in the same format. */
export const tidy = (a: SparseMatrix): SparseMatrix =>
  a.has_canonical_format ? a : build(a.format === 'coo' ? canonical(entriesOf(a)) : entriesOf(a), a.format);

/** A canonical matrix in that format with packed arrays, as library loops take it. It may be `a`. */
export const prepared = (a: SparseMatrix, format: Format): SparseMatrix => mapArrays(tidy(inFormat(a, format)), packed);

/** The format of results that are computed from `a`. */
export const compressedFormat = (a: SparseMatrix): Format => (a.format === 'csc' ? 'csc' : 'csr');

/** A matrix of two axes on the routine's device, which may share the arrays of `value`. */
export function toSparse(value: unknown): SparseMatrix {
  if (!issparse(value)) return build(entriesOfDense(toArray(value)), 'coo');
  return sparseOf({ ...mapArrays(value, bring), kind: 'matrix', shape: sidesOf(value.shape) });
}

export function toDense(a: SparseMatrix): NDArray {
  const { row, col, data } = entriesOf(a);
  return sumInto(a.shape, [row, col], data);
}

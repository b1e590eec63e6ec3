/** Reading and writing through an index. */
import { toInteger } from '../../../core/array/arguments.js';
import { toStorable } from '../../../core/array/assign.js';
import { type Lazy, force, isLazy, toArray } from '../../../core/array/convert.js';
import { castTo } from '../../../core/array/elementwise.js';
import { ELLIPSIS, Slice, WHOLE, parseIndex } from '../../../core/array/index-syntax.js';
import { getItem } from '../../../core/indexing/indexing.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { isTuple } from '../../../core/array/tuple.js';
import { positionIn } from '../../../core/indexing/selection.js';
import { dtypes } from '../../../ir/dtype.js';
import { IndexError, ValueError } from '../../../ir/errors.js';
import { formatShape, sameShape } from '../../../ir/shape.js';
import { broadcast_to } from '../../../routines/manipulation/axes.js';
import { concatenate } from '../../../routines/manipulation/joining.js';
import { flip } from '../../../routines/manipulation/rearranging.js';
import { ravel, reshape } from '../../../routines/manipulation/shape.js';
import { subtract } from '../../../routines/math/arithmetic.js';
import { logical_and, logical_or } from '../../../routines/math/bits.js';
import { greater_equal, less, not_equal } from '../../../routines/math/comparison.js';
import { ones } from '../../../routines/creation/from-shape.js';
import { diagonalLength } from './diagonals.js';
import {
  build,
  canonical,
  csrOf,
  entriesOf,
  entriesOfDense,
  filter,
  fromKeys,
  inFormat,
  joined,
  keysOf,
  onDiagonal,
  sorted,
  toDense,
  toSparse,
  transposed,
  valuesAt,
  withData,
} from './entries.js';
import { ofKind } from './kinds.js';
import { type SparseMatrix, issparse } from './matrix.js';
import { gather, joinSegments, part, range, startsRun } from './vectors.js';

/** The positions that an index chooses along one axis. */
interface Choice {
  kind: 'number' | 'slice' | 'array';
  positions(): NDArray;
  /** The start and the length, if they are consecutive. */
  span?: [number, number];
}

function toChoice(item: unknown, length: number): Choice {
  if (item instanceof Slice) {
    const [first, count, step] = item.resolve(length);
    const positions = (): NDArray => force(range(count, first, step));
    return { kind: 'slice', positions, span: step === 1 ? [first, count] : undefined };
  }
  if (item === null || item === undefined || typeof item === 'boolean')
    throw new IndexError(`${item} cannot index a sparse matrix; use integers, slices, index arrays or masks`);
  if (typeof item === 'object' && !(isLazy(item) && item.node.shape.length === 0)) {
    const positions = force(getItem(force(range(length)), [item]));
    return { kind: 'array', positions: () => positions };
  }
  const first = positionIn(toInteger(item, 'an index'), length);
  return { kind: 'number', positions: () => force(range(1, first)), span: [first, 1] };
}

function toChoices(a: SparseMatrix, index: readonly unknown[]): [Choice, Choice] {
  if (a.format === 'coo' && a.kind === 'matrix')
    throw new TypeError('a coo_matrix cannot be indexed; convert it with tocsr()');
  const items = (index.length === 1 && isTuple(index[0]) ? index[0] : index).flatMap((item): readonly unknown[] =>
    typeof item === 'string' ? parseIndex(item) : [item],
  );
  const given = items.filter((item) => item !== ELLIPSIS);
  if (a.ndim === 1) {
    if (given.length > 1) throw new IndexError(`a sparse array of one axis takes one index, not ${given.length}`);
    const [item = WHOLE] = given.map((each) => (issparse(each) ? ravel(toDense(toSparse(each))) : each));
    return [toChoice(0, 1), toChoice(item, a.shape[0])];
  }
  if (items.length === 1 && (issparse(items[0]) || isLazy(items[0]))) {
    const [mask] = items;
    if (mask.dtype === dtypes.bool && mask.shape.length === 2) {
      if (!sameShape(mask.shape, a.shape))
        throw new IndexError(`a mask of shape ${formatShape(mask.shape)} does not match ${formatShape(a.shape)}`);
      const entries = canonical(entriesOf(toSparse(mask)));
      const { row, col } = filter(entries, entries.data);
      return [row, col].map((positions) => ({ kind: 'array', positions: () => positions })) as [Choice, Choice];
    }
  }
  if (given.length > 2) throw new IndexError(`a sparse matrix takes two indices, not ${given.length}`);
  while (given.length < 2) given.splice(items[0] === ELLIPSIS ? 0 : 1, 0, WHOLE);
  return [toChoice(given[0], a.shape[0]), toChoice(given[1], a.shape[1])];
}

const isWhole = ({ span }: Choice, length: number): boolean => span?.[1] === length;

function takeRows(a: SparseMatrix, choice: Choice): SparseMatrix {
  if (isWhole(choice, a.shape[0])) return a;
  const rows = choice.positions();
  if (rows.ndim > 1) throw new IndexError('beside a slice, an index array must be a vector; use ravel()');
  const { starts, source } = joinSegments(a.major, rows);
  const [data, indices] = [gather(a.data, source), gather(a.minor, source)];
  return csrOf([rows.size, a.shape[1]], data, starts, indices, a.has_canonical_format);
}

function takeColumns(a: SparseMatrix, choice: Choice): SparseMatrix {
  if (isWhole(choice, a.shape[1])) return a;
  if (!choice.span) return inFormat(transposed(takeRows(inFormat(transposed(a), 'csr'), choice)), 'csr');
  const [first, count] = choice.span;
  const kept = filter(entriesOf(a), logical_and(greater_equal(a.minor, first), less(a.minor, first + count)));
  return build({ ...kept, shape: [a.shape[0], count], col: force(subtract(kept.col, first)) }, 'csr');
}

function submatrix(a: SparseMatrix, rows: Choice, cols: Choice): SparseMatrix {
  if (a.format === 'coo') return inFormat(submatrix(inFormat(a, 'csr'), rows, cols), 'coo');
  if (a.format === 'dia') return submatrix(inFormat(a, 'csr'), rows, cols);
  if (a.format === 'csc') return transposed(submatrix(transposed(a), cols, rows));
  const chosen = takeColumns(takeRows(a, rows), cols);
  return withData(chosen, chosen.data);
}

/** Two index arrays pair up, as in NumPy. Anything else chooses every combination. */
const arePaired = (rows: Choice, cols: Choice): boolean => rows.kind === 'array' && cols.kind === 'array';

function chosenKeys({ shape }: SparseMatrix, rows: Choice, cols: Choice): NDArray {
  const row = rows.positions();
  const isOuter = rows.kind === 'slice' || cols.kind === 'slice';
  return keysOf({ shape, row: isOuter ? reshape(row, [row.size, 1]) : row, col: cols.positions() });
}

export function readItems(owner: SparseMatrix, index: readonly unknown[]): SparseMatrix | Lazy {
  const [rows, cols] = toChoices(owner, index);
  const [a, { kind }] = [toSparse(owner), owner];
  if (arePaired(rows, cols)) {
    const values = force(valuesAt(entriesOf(a), chosenKeys(a, rows, cols)));
    if (values.ndim > 1 || a.format === 'coo')
      return ofKind(kind, build(entriesOfDense(values), a.format === 'dia' ? 'csr' : a.format), values.ndim === 1);
    return kind === 'array' ? values : reshape(values, [1, values.size]);
  }
  const chosen = submatrix(a, rows, cols);
  const [isRow, isColumn] = [rows.kind === 'number', cols.kind === 'number'];
  if (isRow && isColumn) return getItem(toDense(chosen), [0, 0]);
  if (kind === 'matrix' || isRow === isColumn || owner.ndim === 1) return ofKind(kind, chosen, owner.ndim === 1);
  return ofKind(kind, inFormat(isRow ? chosen : transposed(chosen), 'coo'), true);
}

/** One row (axis 0) or column, as a matrix in compressed form. */
export function lineOf(a: SparseMatrix, axis: 0 | 1, position: unknown): SparseMatrix {
  const [rows, cols] = a.shape.map((length, i) =>
    toChoice(i === axis ? toInteger(position, 'the index') : WHOLE, length),
  );
  return submatrix(a.format === 'coo' ? inFormat(a, 'csr') : a, rows, cols);
}

/** A new matrix in which the chosen elements have other values. Zeros are stored only in place of stored values. */
export function withItems(owner: SparseMatrix, index: readonly unknown[], value: unknown): SparseMatrix {
  const [rows, cols] = toChoices(owner, index);
  const a = toSparse(owner);
  const keys = chosenKeys(a, rows, cols);
  const given = toArray(castTo(toStorable(issparse(value) ? toDense(toSparse(value)) : value, a.dtype), a.dtype));
  const values = given.size === keys.size ? given : broadcast_to(given, keys.node.shape);
  const old = canonical(entriesOf(a));
  // The last value for a position wins, and a stable sort of the reversed list puts it first.
  const backwards = (stored: NDArray, written: NDArray): NDArray => flip(concatenate([stored, ravel(written)]));
  const all = sorted(fromKeys(a.shape, backwards(keysOf(old), keys), backwards(old.data, values), false));
  const latest = filter(all, startsRun(keysOf(all)));
  const wasStored = valuesAt({ ...old, data: ones(old.data.size, dtypes.bool) }, keysOf(latest));
  return build({ ...filter(latest, logical_or(wasStored, latest.data)), isCanonical: true }, a.format);
}

/** A new matrix whose `k`th diagonal starts with these values, or holds this number throughout. */
export function withDiagonal(a: SparseMatrix, value: unknown, k: number): SparseMatrix {
  if ((k > 0 && k >= a.shape[1]) || (k < 0 && -k >= a.shape[0]))
    throw new ValueError(`diagonal ${k} lies outside the shape ${formatShape(a.shape)}`);
  const given = toArray(castTo(toStorable(value, a.dtype), a.dtype));
  if (given.ndim > 1)
    throw new ValueError(`values must be a number or a vector, not of shape ${formatShape(given.shape)}`);
  const count = Math.min(diagonalLength(a.shape, k), given.ndim === 0 ? Infinity : given.size);
  const written = onDiagonal(a.shape, k, given.ndim === 0 ? broadcast_to(given, [count]) : part(given, 0, count));
  const old = entriesOf(a);
  const isKept = logical_or(not_equal(subtract(old.col, old.row), k), greater_equal(k < 0 ? old.col : old.row, count));
  return build(joined(a.shape, [filter(old, isKept), written]), a.format);
}

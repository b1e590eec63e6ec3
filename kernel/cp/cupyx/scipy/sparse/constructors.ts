/** The classes as users call them. */
import { type ShapeLike, toIntegers, toNumber, toShape } from '../../../core/array/arguments.js';
import { toStorable } from '../../../core/array/assign.js';
import { type ArrayLike, force, isWeak, valueOfWeak } from '../../../core/array/convert.js';
import { castTo } from '../../../core/array/elementwise.js';
import { basicView } from '../../../core/indexing/indexing.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { here, moveTo, packed } from '../../../core/array/placement.js';
import { publishClass } from '../../../core/calls/publish.js';
import { routine } from '../../../core/calls/routine.js';
import { isTuple } from '../../../core/array/tuple.js';
import { type DTypeLike, dtypes, isInteger, toDType } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { UnknownWhole } from '../../../ir/scalar.js';
import { type Shape, formatShape, sameShape } from '../../../ir/shape.js';
import { holdsAnywhere, holdsEverywhere } from '../../../routines/conditions.js';
import { asarray } from '../../../routines/creation/from-data.js';
import { zeros } from '../../../routines/creation/from-shape.js';
import { greater, less } from '../../../routines/math/comparison.js';
import { atleast_2d } from '../../../routines/manipulation/dimensions.js';
import { max, min } from '../../../routines/statistics/reductions.js';
import { fromDiagonals } from './diagonals.js';
import { build, cooOf, csrOf, entriesOf, entriesOfDense, inFormat, keysOf, transposed, withData } from './entries.js';
import { ofKind } from './kinds.js';
import {
  CLASSES,
  type CooMatrix,
  type CscMatrix,
  type CsrMatrix,
  type DiaMatrix,
  type Format,
  type Kind,
  type SparseMatrix,
  checkMatrixShape,
  issparse,
  mapArrays,
  sidesOf,
  sparseOf,
} from './matrix.js';
import { asIndices, part } from './vectors.js';

function toVector(value: unknown, name: string, length?: number): NDArray {
  const vector = asarray(value as ArrayLike);
  if (vector.ndim === 1 && vector.size === (length ?? vector.size)) return packed(vector);
  const wanted = length === undefined ? 'a vector' : `a vector of ${length} items`;
  throw new ValueError(`${name} must be ${wanted}, not of shape ${formatShape(vector.node.shape)}`);
}

function toPositions(value: unknown, name: string, length?: number): NDArray {
  const vector = toVector(Array.isArray(value) ? toStorable(value, dtypes.int64) : value, name, length);
  if (isInteger(vector.dtype) || vector.size === 0) return vector;
  throw new TypeError(`${name} must hold integers, not ${vector.dtype}; convert it with astype`);
}

/** The length of the axis that `positions` index: the given one, which must hold them, or else the least that does. */
function lengthFor(positions: NDArray, name: string, given: number | undefined): number {
  if (positions.size === 0) {
    if (given === undefined) throw new ValueError('the shape cannot be inferred from no entries; pass { shape }');
    return given;
  }
  const [least, greatest] = [toNumber(min(positions), name), toNumber(max(positions), name)];
  if (least < 0) throw new ValueError(`${name} holds ${least}; sparse indices cannot be negative`);
  if (given === undefined || greatest < given) return given ?? greatest + 1;
  throw new ValueError(`${name} holds ${greatest}, beyond an axis of size ${given}; pass a larger shape`);
}

function fromCoordinates(values: unknown, coords: unknown[], shape: Shape | undefined): SparseMatrix {
  const data = toVector(values, 'data');
  const [rows, cols] = coords.length === 1 ? [zeros(data.size, dtypes.int32), coords[0]] : coords;
  const [row, col] = [toPositions(rows, 'row', data.size), toPositions(cols, 'col', data.size)];
  const sizes = [lengthFor(row, 'row', shape?.[0]), lengthFor(col, 'col', shape?.[1])];
  return cooOf({ shape: sizes, data, row: asIndices(row), col: asIndices(col), isCanonical: false });
}

function fromCompressed([values, positions, offsets]: unknown[], shape: Shape | undefined): SparseMatrix {
  const data = toVector(values, 'data');
  const indices = toPositions(positions, 'indices', data.size);
  const indptr = toPositions(offsets, 'indptr', shape && shape[0] + 1);
  const at = (i: number): number => toNumber(basicView(indptr, [i]), 'indptr');
  const falls = (): boolean => holdsAnywhere(less(part(indptr, 1), part(indptr, null, -1)));
  if (indptr.size === 0 || at(0) !== 0 || at(-1) !== data.size || falls())
    throw new ValueError(`indptr must rise from 0 to the number of values, ${data.size}`);
  const sizes = [indptr.size - 1, lengthFor(indices, 'indices', shape?.[1])];
  const matrix = csrOf(sizes, data, asIndices(indptr), asIndices(indices), false);
  const keys = keysOf(entriesOf(matrix));
  matrix.has_canonical_format = holdsEverywhere(greater(part(keys, 1), part(keys, null, -1)));
  return matrix;
}

/** A list stands for Python's tuple too, so three lists of one length may be rows or the three arrays. */
function isThreeArrays(items: unknown[]): boolean {
  if (items.length !== 3 || items.some(isWeak)) return false;
  const [first, , last] = items as unknown[][];
  const areEven = items.every((item) => Array.isArray(item) && item.length === first.length);
  if (!areEven || isTuple(items)) return true;
  const [start, end] = [last[0], last.at(-1)].map((item) => (isWeak(item) ? valueOfWeak(item) : item));
  if (start !== 0 || end !== first.length) return false;
  throw new ValueError(
    'these lists may be three rows, or data, indices and indptr; wrap them in cp.array([…]) or cp.tuple(…)',
  );
}

function fromOffsets([values, given]: unknown[], shape: Shape | undefined): SparseMatrix {
  if (!shape) throw new ValueError('diagonals do not tell the shape; pass { shape }');
  const data = force(atleast_2d(asarray(values as ArrayLike)) as NDArray);
  const offsets = toIntegers(given, 'an offset');
  if (data.ndim === 2 && data.shape[0] === offsets.length) return fromDiagonals(shape, data, offsets);
  throw new ValueError(
    `data must have a row for each of ${offsets.length} offsets, not shape ${formatShape(data.shape)}`,
  );
}

const isSize = (item: unknown): boolean =>
  Number.isInteger(item) || typeof item === 'bigint' || item instanceof UnknownWhole;

const isFlatList = (item: unknown): boolean => Array.isArray(item) && item.every(isWeak);

/** A matrix of two axes, and whether the source has only one. */
function interpret(source: unknown, format: Format, kind: Kind, given?: Shape): [SparseMatrix, boolean] {
  const shape = given && sidesOf(given);
  if (issparse(source)) {
    const moved = mapArrays(source, (array) => moveTo(array, here()));
    return [sparseOf({ ...moved.parts, kind: 'matrix', shape: sidesOf(source.shape) }), source.ndim === 1];
  }
  if (Array.isArray(source)) {
    const isShape = source.length === 2 || (source.length === 1 && isTuple(source));
    if (isShape && source.every(kind === 'array' ? isSize : isWeak)) {
      const none = zeros(0, dtypes.int32);
      const entries = { shape: sidesOf(toShape(source)), data: zeros(0), row: none, col: none, isCanonical: true };
      return [cooOf(entries), source.length === 1];
    }
    const [data, coords] = source;
    const isPair = source.length === 2;
    if (isPair && format === 'dia' && (shape || isTuple(source) || !source.every(isFlatList)))
      return [fromOffsets(source, shape), false];
    if (isPair && Array.isArray(coords) && [1, 2].includes(coords.length) && !coords.some(isWeak))
      return [fromCoordinates(data, coords, shape), coords.length === 1];
    if (format === 'csr' && isThreeArrays(source)) return [fromCompressed(source, shape), given?.length === 1];
    if (format === 'csc' && isThreeArrays(source))
      return [transposed(fromCompressed(source, shape?.toReversed())), false];
  }
  const dense = asarray(source as ArrayLike);
  if (dense.ndim === 0 && kind === 'array')
    throw new TypeError('a sparse array has one or two axes; wrap the number in a list');
  return [build(entriesOfDense(dense), format), dense.ndim === 1];
}

/** A matrix or an array from whatever its class takes. It may share the arrays of `source`. */
export function construct(format: Format, kind: Kind, source: unknown, shape?: Shape): SparseMatrix {
  if (shape) checkMatrixShape(kind === 'array' ? sidesOf(shape) : shape);
  const [matrix, isFlat] = interpret(source, format, kind, shape);
  const made = ofKind(kind, inFormat(matrix, format), isFlat && kind === 'array');
  if (!shape || sameShape(shape, made.shape)) return made;
  throw new ValueError(`the ${kind} has shape ${formatShape(made.shape)}, not ${formatShape(shape)}`);
}

type Source = SparseMatrix | ArrayLike;
type Settings = [shape?: ShapeLike | null, dtype?: DTypeLike | null, copy?: boolean];
interface Keywords {
  shape?: ShapeLike | null;
  dtype?: DTypeLike | null;
  copy?: boolean;
}

/** A class that can be called with or without `new`. */
export interface MatrixClass<Matrix> {
  (arg1: Source, ...settings: Settings | [Keywords]): Matrix;
  new (arg1: Source, ...settings: Settings | [Keywords]): Matrix;
  readonly prototype: Matrix;
}

function classOf<Matrix>(format: Format, kind: Kind): MatrixClass<Matrix> {
  const make = routine(
    ['?arg1', 'shape', 'dtype', 'copy'],
    (arg1: unknown, shape: ShapeLike | null = null, dtype: DTypeLike | null = null, copy: boolean = false) => {
      const matrix = construct(format, kind, arg1, shape === null ? undefined : toShape(shape));
      matrix.data = force(castTo(matrix.data, toDType(dtype ?? matrix.dtype)));
      return copy ? withData(matrix, matrix.data) : mapArrays(matrix, packed);
    },
    { ignoresOperands: true },
  );
  return publishClass(`${format}_${kind}`, make, CLASSES[kind][format].prototype) as MatrixClass<Matrix>;
}

/**
 * A matrix in coordinate format, from a dense or sparse matrix, a shape, or `[data, [row, col]]`.
 * @example cupyx.scipy.sparse.coo_matrix([cp.ones(2), [[0, 1], [2, 0]]], { shape: [2, 3] })
 */
export const coo_matrix = classOf<CooMatrix<'matrix'>>('coo', 'matrix');

/**
 * A matrix in compressed rows, from whatever `coo_matrix` takes or from `[data, indices, indptr]`.
 * @example cupyx.scipy.sparse.csr_matrix(cp.eye(3))
 */
export const csr_matrix = classOf<CsrMatrix<'matrix'>>('csr', 'matrix');

/**
 * A matrix in compressed columns, from whatever `coo_matrix` takes or from `[data, indices, indptr]`.
 * @example cupyx.scipy.sparse.csc_matrix(cp.eye(3))
 */
export const csc_matrix = classOf<CscMatrix<'matrix'>>('csc', 'matrix');

/**
 * A matrix stored by diagonals, from a dense or sparse matrix, a shape, or `[data, offsets]` with `shape`.
 * @example cupyx.scipy.sparse.dia_matrix([cp.ones([2, 3]), [0, -1]], { shape: [3, 3] })
 */
export const dia_matrix = classOf<DiaMatrix<'matrix'>>('dia', 'matrix');

/**
 * As `coo_matrix`, with NumPy's operators and shapes. It may have one axis.
 * @example cupyx.scipy.sparse.coo_array([cp.ones(2), [[0, 1], [2, 0]]], { shape: [2, 3] })
 */
export const coo_array = classOf<CooMatrix<'array'>>('coo', 'array');

/**
 * As `csr_matrix`, with NumPy's operators and shapes. It may have one axis.
 * @example cupyx.scipy.sparse.csr_array(cp.eye(3)) * cp.arange(3)
 */
export const csr_array = classOf<CsrMatrix<'array'>>('csr', 'array');

/**
 * As `csc_matrix`, with NumPy's operators and shapes.
 * @example cupyx.scipy.sparse.csc_array(cp.eye(3)).sum({ axis: 0 })
 */
export const csc_array = classOf<CscMatrix<'array'>>('csc', 'array');

/**
 * As `dia_matrix`, with NumPy's operators and shapes.
 * @example cupyx.scipy.sparse.dia_array([cp.ones([2, 3]), [0, -1]], { shape: [3, 3] })
 */
export const dia_array = classOf<DiaMatrix<'array'>>('dia', 'array');

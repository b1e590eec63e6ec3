/** The four formats, each as a matrix and as an array. `methods.ts` gives them their methods. */
import type { Backend } from '../../../backend/backend.js';
import { oneOf } from '../../../core/array/arguments.js';
import { Composite } from '../../../core/array/composite.js';
import type { ArrayLike } from '../../../core/array/convert.js';
import type { Device } from '../../../core/devices/device.js';
import { NDArray } from '../../../core/array/ndarray.js';
import { tuple, withNegativeIndices } from '../../../core/array/tuple.js';
import { type DType, dtypes } from '../../../ir/dtype.js';
import { ValueError, describeValue } from '../../../ir/errors.js';
import { type Shape, formatShape, sameShape } from '../../../ir/shape.js';

export type Format = 'coo' | 'csr' | 'csc' | 'dia';

/** For a matrix, `*` and `**` are matrix products. An array follows NumPy, and may have one axis. */
export type Kind = 'matrix' | 'array';

/** A sparse or a dense matrix. */
export type MatrixLike = ArrayLike | SparseMatrix;

export const toFormat = (value: unknown): Format => oneOf(value, 'format', ['coo', 'csr', 'csc', 'dia']);

/** Indices are int32, as in CuPy. */
export const MAX_INDEX = 2 ** 31 - 1;

export function checkMatrixShape(shape: Shape): Shape {
  if (shape.length === 2 && shape.every((length) => length >= 0 && length <= MAX_INDEX)) return shape;
  throw new ValueError(`a sparse matrix has two sizes from 0 to 2^31 - 1, not ${formatShape(shape)}`);
}

export function checkCount(count: number): number {
  if (count <= MAX_INDEX) return count;
  throw new ValueError(`this takes ${count} entries, and the limit is 2^31 - 1; work on blocks of rows`);
}

/** An array of one axis is stored as a single row. */
export const sidesOf = (shape: Shape): Shape => (shape.length === 1 ? [1, shape[0]] : shape);

export interface Parts {
  format: Format;
  kind?: Kind;
  shape: Shape;
  data: NDArray;
  major: NDArray;
  minor: NDArray;
  has_canonical_format: boolean;
  diagonals?: readonly number[];
}

/** A matrix or an array that stores only some of its elements. The rest are zero. */
export abstract class SparseMatrix<K extends Kind = Kind> extends Composite {
  /** How the values are laid out. */
  readonly format: Format;
  /** Whether it is of a `_matrix` class or of an `_array` class. */
  readonly kind: K;
  /** The numbers of rows and of columns, or the length of an array of one axis. */
  readonly shape: Shape;
  /** The stored values. */
  data: NDArray;
  /** Whether the entries are known to be sorted, with no position twice. */
  has_canonical_format: boolean;
  /** @internal The rows of COO, `indptr`, or the offsets of DIA. */
  major: NDArray;
  /** @internal The columns of COO, `indices`, or the offsets of DIA again. */
  minor: NDArray;
  /** @internal The offsets of DIA, so that nothing has to wait for them. */
  diagonals: readonly number[] | undefined;

  /** @internal */
  constructor({ format, kind = 'matrix', shape, data, major, minor, has_canonical_format, diagonals }: Parts) {
    super();
    if (data.dtype === dtypes.float16)
      throw new ValueError('sparse matrices do not hold float16; convert the values to float32');
    if (shape.length === 1 && format !== 'coo' && format !== 'csr')
      throw new ValueError(`an array of one axis is 'coo' or 'csr', not '${format}'; reshape it to [1, n] first`);
    checkMatrixShape(kind === 'array' ? sidesOf(shape) : shape);
    checkCount(minor.size);
    this.format = format;
    this.kind = kind as K;
    this.shape = withNegativeIndices(shape);
    this.data = data;
    this.major = major;
    this.minor = minor;
    this.has_canonical_format = has_canonical_format;
    this.diagonals = diagonals;
  }

  /** @internal */
  get backend(): Backend {
    return this.major.backend;
  }

  /** @internal The fields, which a comparison may have hidden from a spread. */
  get parts(): Parts {
    const { format, kind, shape, data, major, minor, has_canonical_format, diagonals } = this;
    return { format, kind, shape, data, major, minor, has_canonical_format, diagonals };
  }

  /** Where the matrix lives. */
  get device(): Device {
    return this.major.device;
  }

  /** The element type. */
  get dtype(): DType {
    return this.data.dtype;
  }

  /** The number of stored values, zeros among them included. */
  get nnz(): number {
    if (!this.diagonals) return this.minor.size;
    const width = Math.min(this.shape[1], this.data.shape[1]);
    return this.diagonals.reduce((sum, k) => sum + Math.max(0, Math.min(this.shape[0] + k, width) - Math.max(k, 0)), 0);
  }

  /** The same as `nnz`. */
  get size(): number {
    return this.nnz;
  }

  /** 2, or 1 for an array of one axis. */
  get ndim(): number {
    return this.shape.length;
  }
}

/** Each value with its row and column. Values at one position add up. */
export abstract class CooMatrix<K extends Kind = Kind> extends SparseMatrix<K> {
  declare readonly format: 'coo';

  /** The row of each value. */
  get row(): NDArray {
    return this.major;
  }

  /** The column of each value. */
  get col(): NDArray {
    return this.minor;
  }

  /** `[row, col]`, or the positions alone for an array of one axis. */
  get coords(): NDArray[] {
    return this.ndim === 1 ? tuple(this.minor) : tuple(this.major, this.minor);
  }
}

export abstract class CompressedMatrix<K extends Kind = Kind> extends SparseMatrix<K> {
  /** Where each row of CSR, or column of CSC, starts in `data`; then `nnz`. */
  get indptr(): NDArray {
    return this.major;
  }

  /** The column of each value in CSR, or its row in CSC. */
  get indices(): NDArray {
    return this.minor;
  }
}

/** Values row by row. */
export abstract class CsrMatrix<K extends Kind = Kind> extends CompressedMatrix<K> {
  declare readonly format: 'csr';
}

/** Values column by column. */
export abstract class CscMatrix<K extends Kind = Kind> extends CompressedMatrix<K> {
  declare readonly format: 'csc';
}

/** Values diagonal by diagonal. `data[d, j]` is the element of column `j` on the diagonal `offsets[d]`. */
export abstract class DiaMatrix<K extends Kind = Kind> extends SparseMatrix<K> {
  declare readonly format: 'dia';

  /** How far above the main diagonal each row of `data` lies. */
  get offsets(): NDArray {
    return this.major;
  }
}

/** Where an option or an operand decides the format, the arrays of each can be asked for. */
export interface AnyFormat<K extends Kind = Kind>
  extends
    SparseMatrix<K>,
    Pick<CooMatrix, 'row' | 'col' | 'coords'>,
    Pick<CsrMatrix, 'indptr' | 'indices'>,
    Pick<DiaMatrix, 'offsets'> {}

export type AnyMatrix = AnyFormat<'matrix'>;
export type AnyArray = AnyFormat<'array'>;

const classesOfKind = (): Record<Format, new (parts: Parts) => SparseMatrix> => ({
  coo: class extends CooMatrix {},
  csr: class extends CsrMatrix {},
  csc: class extends CscMatrix {},
  dia: class extends DiaMatrix {},
});

export const CLASSES = { matrix: classesOfKind(), array: classesOfKind() };

export const sparseOf = (parts: Parts): SparseMatrix => new CLASSES[parts.kind ?? 'matrix'][parts.format](parts);

/**
 * Whether a value is a sparse matrix or a sparse array.
 * @example cupyx.scipy.sparse.issparse(cupyx.scipy.sparse.eye(3))
 */
export const issparse = (x: unknown): x is SparseMatrix => x instanceof SparseMatrix;

/** The same matrix with each of its arrays passed through `change`. */
export function mapArrays(a: SparseMatrix, change: (array: NDArray) => NDArray): SparseMatrix {
  const { data, diagonals } = a;
  const fits = (shape: Shape): boolean => sameShape(shape, diagonals ? [diagonals.length, shape[1]] : [a.nnz]);
  if (!(data instanceof NDArray) || !fits(data.node.shape)) {
    const found = data instanceof NDArray ? `shape ${formatShape(data.node.shape)}` : describeValue(data);
    const wanted = diagonals ? 'a matrix with a row for each offset' : `a vector of the ${a.nnz} stored values`;
    throw new ValueError(`data was replaced by ${found}; it must be ${wanted}`);
  }
  const major = change(a.major);
  return sparseOf({ ...a.parts, data: change(data), major, minor: diagonals ? major : change(a.minor) });
}

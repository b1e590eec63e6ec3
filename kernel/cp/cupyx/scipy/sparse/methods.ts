/** Gives sparse matrices their methods, operators and brackets. */
import { type NumberLike, type Order, type ShapeLike, oneOf, toInteger, toShape } from '../../../core/arguments.js';
import { type ArrayLike, type Lazy, type Operand, force, isLazy, isWeak } from '../../../core/convert.js';
import { Device, type DeviceLike } from '../../../core/device.js';
import { host } from '../../../core/devices.js';
import { castTo } from '../../../core/elementwise.js';
import { copyInOrder, isFortran } from '../../../core/layout.js';
import type { NDArray } from '../../../core/ndarray.js';
import { moveTo, on } from '../../../core/placement.js';
import { invoke, publishRoutine } from '../../../core/publish.js';
import { truthOf } from '../../../core/read.js';
import type { Method } from '../../../core/routine-types.js';
import { definitionOf, keep, routine } from '../../../core/routine.js';
import { tuple } from '../../../core/tuple.js';
import { storeIn } from '../../../core/ufunc.js';
import { type DTypeLike, toDType } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { formatShape, sizeOf } from '../../../ir/shape.js';
import { applyInPlace } from '../../../routines/array/operators.js';
import { flatnonzero } from '../../../routines/indexing/nonzero.js';
import { absolute, maximum, minimum, power, sign, sqrt } from '../../../routines/math/arithmetic.js';
import { less_equal } from '../../../routines/math/comparison.js';
import { conjugate } from '../../../routines/math/complex.js';
import { type Binary, combine, isNumber, mapValues, multiplied } from './elementwise.js';
import {
  build,
  entriesOf,
  fromKeys,
  inFormat,
  keysOf,
  sorted,
  tidy,
  toDense,
  toSparse,
  withData,
  withoutZeros,
} from './entries.js';
import { readItems, withItems } from './indexing.js';
import {
  type CooMatrix,
  type CscMatrix,
  CsrMatrix,
  SparseMatrix,
  mapArrays,
  toFormat,
  transposed,
} from './matrix.js';
// Apart, because TypeScript drops these from the declaration file when they share the import above.
import type { Format, MatrixLike } from './matrix.js';
import { operate } from './operators.js';
import { listingOf, summaryOf } from './printing.js';
import { average, diagonalOf, total } from './reductions.js';

type Self = SparseMatrix;

const copied = (a: Self): Self => withData(a, a.data);

/** Replaces the arrays of `a` with those of another matrix of its shape and format. */
function become(a: Self, change: (a: Self) => Self): void {
  const changed = on(a.backend, () => mapArrays(change(toSparse(a)), keep));
  const { data, major, minor, has_canonical_format } = changed;
  Object.assign(a, { data, major, minor, has_canonical_format });
}

function converted(a: Self, format: Format, copy: boolean): Self {
  if (a.format === format && !copy) return a;
  return a.format === format ? copied(toSparse(a)) : inFormat(toSparse(a), format);
}

const converting = (format: Format) =>
  routine(['?a', 'copy'], (a: Self, copy: boolean = false): Self => converted(a, format, copy));
const changing = (change: (a: Self) => Self) => routine(['?a'], (a: Self): void => become(a, change));
const mapping = (change: (values: Lazy) => Lazy) => routine(['?a'], (a: Self): Self => mapValues(toSparse(a), change));
const applying = (operator: string) =>
  routine(['?a', '?other'], (a: Self, other: unknown) => operate(operator, [a, other]));
const combining = (operation: Binary) =>
  routine(['?a', '?other'], (a: Self, other: unknown) => combine(operation, toSparse(a), other));
const reducing = (reduce: typeof total) =>
  routine(
    ['?a', 'axis', 'dtype', '>out'],
    (a: Self, axis: number | null = null, dtype: DTypeLike | null = null, out: NDArray | null = null): Lazy =>
      storeIn(out, reduce(toSparse(a), axis, dtype === null ? null : toDType(dtype))),
  );

const toarray = routine(['?a', 'order', '>out'], (a: Self, order: Order | null = null, out: NDArray | null = null) => {
  const dense = toDense(toSparse(a));
  return storeIn(out, isFortran(order) ? copyInOrder(dense, dense.dtype, 'F') : dense);
});

const conj = routine(['?a'], (given: Self): Self => {
  const a = toSparse(given);
  return withData(a, a.dtype.kind === 'c' ? conjugate(a.data) : a.data);
});

function reshaped(a: Self, given: readonly number[], order: 'C' | 'F'): Self {
  const size = sizeOf(a.shape);
  const shape = given.map((length, axis) => (length === -1 ? size / given[1 - axis] : length));
  if (shape.length !== 2 || !shape.every(Number.isInteger) || sizeOf(shape) !== size)
    throw new ValueError(`a matrix of shape ${formatShape(a.shape)} does not fit the shape ${formatShape(given)}`);
  if (order === 'F') return transposed(reshaped(transposed(a), shape.toReversed(), 'C'));
  const entries = entriesOf(a);
  return build(fromKeys(shape, keysOf(entries), entries.data, entries.isCanonical), 'coo');
}

function sortIndices(a: Self): Self {
  if (a.format === 'csc') return transposed(sortIndices(transposed(a)));
  if (a.format === 'coo') throw new TypeError('a coo_matrix has no indices; use sum_duplicates(), or tocsr()');
  const { col, data } = sorted(entriesOf(a));
  return new CsrMatrix(a.shape, data, a.major, col, a.has_canonical_format);
}

const ROUTINES = {
  toarray,
  todense: toarray,
  tocoo: converting('coo'),
  tocsr: converting('csr'),
  tocsc: converting('csc'),
  asformat: routine(['?a', 'format', 'copy'], (a: Self, format: Format | null = null, copy: boolean = false): Self =>
    converted(a, toFormat(format ?? a.format), copy),
  ),
  astype: routine(['?a', 'dtype'], (a: Self, dtype: DTypeLike): Self =>
    mapValues(toSparse(a), (values) => castTo(values, toDType(dtype))),
  ),
  copy: routine(['?a'], (a: Self): Self => copied(toSparse(a))),
  get: routine(['?a'], (a: Self): Self => mapArrays(a, (array) => moveTo(array, host))),
  to_device: routine(['?a', 'device'], (a: Self, device: DeviceLike): Self =>
    mapArrays(a, (array) => moveTo(array, Device.resolve(device))),
  ),
  transpose: routine(['?a', 'axes', 'copy'], (a: Self, axes: null = null, copy: boolean = false): Self => {
    if (axes !== null) throw new ValueError('a sparse matrix has only one transpose; leave axes out');
    return transposed(copy ? copied(toSparse(a)) : a);
  }),
  reshape: routine(['?a', '...shape', 'order'], (a: Self, shape: ShapeLike[], order: 'C' | 'F' = 'C'): Self =>
    reshaped(toSparse(a), toShape(shape.length === 1 ? shape[0] : shape), oneOf(order, 'order', ['C', 'F'])),
  ),
  conj,
  conjugate: conj,
  abs: mapping(absolute),
  sign: mapping(sign),
  sqrt: mapping(sqrt),
  power: routine(['?a', '#n', 'dtype'], (a: Self, n: Operand, dtype: DTypeLike | null = null): Self => {
    if (!isNumber(n) || truthOf(force(less_equal(n, 0))))
      throw new ValueError('the exponent must be one positive number, so that zeros stay zero; use toarray()');
    return mapValues(toSparse(a), (values) => power(castTo(values, toDType(dtype ?? a.dtype)), n));
  }),
  add: applying('+'),
  subtract: applying('-'),
  dot: applying('*'),
  matmul: applying('@'),
  multiply: routine(['?a', '?other'], (a: Self, other: MatrixLike): Self => multiplied(toSparse(a), other)),
  maximum: combining(maximum),
  minimum: combining(minimum),
  sum: reducing(total),
  mean: reducing(average),
  diagonal: routine(['?a', 'k'], (a: Self, k: NumberLike = 0): Lazy => diagonalOf(toSparse(a), toInteger(k, 'k'))),
  nonzero: routine(['?a'], (a: Self): [NDArray, NDArray] => {
    const { major, minor } = build(withoutZeros(entriesOf(toSparse(a))), 'coo');
    return tuple(major, minor);
  }),
  count_nonzero: routine(['?a'], (a: Self): number => force(flatnonzero(tidy(toSparse(a)).data)).size),
  sum_duplicates: changing(tidy),
  sort_indices: changing(sortIndices),
  eliminate_zeros: changing((a) => build(withoutZeros(entriesOf(a)), a.format)),
  getitem: routine(['?a', '...index'], (a: Self, index: unknown[]) => readItems(toSparse(a), index)),
  setitem: routine(['?a', 'index', '?value'], (a: Self, index: unknown, value: unknown): void =>
    become(a, (old) => withItems(old, Array.isArray(index) ? index : [index], value)),
  ),
};

type MethodOf<Name extends keyof typeof ROUTINES> = Method<(typeof ROUTINES)[Name]>;

/** Sparse with a sparse operand or a number, and dense with a dense one. */
interface Mixing {
  (other: SparseMatrix | number): SparseMatrix;
  (other: ArrayLike): NDArray;
}

declare module './matrix.js' {
  interface SparseMatrix extends Iterable<SparseMatrix> {
    /** @internal */
    operate(operator: string, operands: readonly unknown[]): unknown;
    /** @internal */
    update(operator: string, value: unknown): boolean;
    /** @internal */
    truth(): boolean;

    /** One row. */
    [index: number]: SparseMatrix;
    /** Slices, as in `a['1:3, ::2']`. */
    [index: `${string}:${string}`]: SparseMatrix;

    /** The transpose, which shares this matrix's arrays. */
    readonly T: SparseMatrix;
    /** The conjugate transpose. */
    readonly H: SparseMatrix;
    /**
     * The matrix as a dense array.
     * @example a.toarray()
     */
    toarray: MethodOf<'toarray'>;
    /**
     * The same as `toarray`.
     * @example a.todense()
     */
    todense: MethodOf<'toarray'>;
    /**
     * The matrix in coordinate format.
     * @example a.tocoo().row
     */
    tocoo(copy?: boolean | { copy: boolean }): CooMatrix;
    /**
     * The matrix in compressed rows.
     * @example a.tocsr().indptr
     */
    tocsr(copy?: boolean | { copy: boolean }): CsrMatrix;
    /**
     * The matrix in compressed columns.
     * @example a.tocsc().indptr
     */
    tocsc(copy?: boolean | { copy: boolean }): CscMatrix;
    /**
     * The matrix in the named format.
     * @example a.asformat('csc')
     */
    asformat: MethodOf<'asformat'>;
    /**
     * A copy with another element type.
     * @example a.astype(cp.float32)
     */
    astype: MethodOf<'astype'>;
    /**
     * A copy that shares nothing.
     * @example a.copy()
     */
    copy: MethodOf<'copy'>;
    /**
     * The matrix in host memory. A constructor uploads it again.
     * @example a.get().data
     */
    get: MethodOf<'get'>;
    /**
     * The matrix on the given device.
     * @example a.to_device(0)
     */
    to_device: MethodOf<'to_device'>;
    /**
     * The transpose.
     * @example a.transpose()
     */
    transpose: MethodOf<'transpose'>;
    /**
     * The same elements in another shape, as COO.
     * @example a.reshape(1, -1)
     */
    reshape: MethodOf<'reshape'>;
    /**
     * The complex conjugate.
     * @example a.conj()
     */
    conj: MethodOf<'conj'>;
    /**
     * The same as `conj`.
     * @example a.conjugate()
     */
    conjugate: MethodOf<'conjugate'>;
    /**
     * The magnitude of each element, Python's `abs(a)`.
     * @example a.abs()
     */
    abs: MethodOf<'abs'>;
    /**
     * The sign of each element.
     * @example a.sign()
     */
    sign: MethodOf<'sign'>;
    /**
     * The square root of each element.
     * @example a.sqrt()
     */
    sqrt: MethodOf<'sqrt'>;
    /**
     * Each element to a positive power.
     * @example a.power(2)
     */
    power: MethodOf<'power'>;
    /**
     * `a + other`, for code outside cell syntax.
     * @example a.add(a.T)
     */
    add: Mixing;
    /**
     * `a - other`, for code outside cell syntax.
     * @example a.subtract(a.T)
     */
    subtract: Mixing;
    /**
     * The matrix product, or the product with a number.
     * @example a.dot(cp.ones(a.shape[1]))
     */
    dot: Mixing;
    /**
     * The matrix product, Python's `@`.
     * @example a.matmul(a.T)
     */
    matmul: Mixing;
    /**
     * The elementwise product.
     * @example a.multiply(a)
     */
    multiply(other: SparseMatrix | ArrayLike): SparseMatrix;
    /**
     * The larger of each pair of elements.
     * @example a.maximum(0)
     */
    maximum: Mixing;
    /**
     * The smaller of each pair of elements.
     * @example a.minimum(0)
     */
    minimum: Mixing;
    /**
     * The sum of all elements, or a dense row or column of sums.
     * @example a.sum({ axis: 1 })
     */
    sum: MethodOf<'sum'>;
    /**
     * The mean of all elements, or a dense row or column of means.
     * @example a.mean({ axis: 0 })
     */
    mean: MethodOf<'mean'>;
    /**
     * The `k`th diagonal, as a dense vector.
     * @example a.diagonal()
     */
    diagonal: MethodOf<'diagonal'>;
    /**
     * The rows and columns of the stored values that are not zero.
     * @example a.nonzero()
     */
    nonzero: MethodOf<'nonzero'>;
    /**
     * The number of elements that are not zero.
     * @example a.count_nonzero()
     */
    count_nonzero: MethodOf<'count_nonzero'>;
    /**
     * Sorts the entries and sums those at one position, in place.
     * @example a.sum_duplicates()
     */
    sum_duplicates: MethodOf<'sum_duplicates'>;
    /**
     * Sorts the indices of each row of CSR, or column of CSC, in place.
     * @example a.sort_indices()
     */
    sort_indices: MethodOf<'sort_indices'>;
    /**
     * Drops the stored zeros, in place.
     * @example a.eliminate_zeros()
     */
    eliminate_zeros: MethodOf<'eliminate_zeros'>;
    /**
     * `a[i, j]`, for code outside cell syntax.
     * @example a.getitem([0, 2], ':')
     */
    getitem(...index: unknown[]): SparseMatrix | NDArray;
    /**
     * `a[i, j] = value`, which rebuilds the matrix.
     * @example a.setitem([0, 1], 5)
     */
    setitem(index: readonly unknown[], value: unknown): void;
  }
}

const listing = definitionOf(routine(['?a'], (a: Self): string => listingOf(toSparse(a))))!;

const MEMBERS = {
  ...Object.fromEntries(
    Object.entries(ROUTINES).map(([name, method]) => [name, publishRoutine(name, method, 'operands', true)]),
  ),
  operate,
  update(this: Self, operator: string, value: unknown): boolean {
    const isScaling = ['*', '/'].includes(operator) && (isWeak(value) || (isLazy(value) && isNumber(value)));
    return isScaling && applyInPlace(operator as '*' | '/', this.data, value);
  },
  truth(this: Self): boolean {
    if (this.dtype.kind !== 'b') return true;
    throw new ValueError(
      'the truth value of a boolean sparse matrix is ambiguous; use a.count_nonzero(), or Object.is',
    );
  },
  toString(this: Self): string {
    return invoke('toString', listing, 'operands', [this], false) as string;
  },
  [Symbol.toPrimitive](this: Self, hint: string): string {
    if (hint === 'string') return this.toString();
    throw new TypeError('outside cell syntax, a sparse matrix takes no operators; use a.add, a.dot and their kin');
  },
  [Symbol.for('nodejs.util.inspect.custom')](this: Self): string {
    return this.toString();
  },
  [Symbol.for('Jupyter.display')](this: Self): Record<string, string> {
    return { 'text/plain': summaryOf(this) };
  },
  *[Symbol.iterator](this: Self): Iterator<unknown> {
    const rows = this.tocsr();
    for (let i = 0; i < rows.shape[0]; i++) yield rows.getitem(i);
  },
};

for (const name of Reflect.ownKeys(MEMBERS))
  Object.defineProperty(SparseMatrix.prototype, name, { value: Reflect.get(MEMBERS, name) });

Object.defineProperties(SparseMatrix.prototype, {
  T: {
    get(this: Self): Self {
      return transposed(this);
    },
  },
  H: {
    get(this: Self): Self {
      return transposed(this.conj());
    },
  },
});

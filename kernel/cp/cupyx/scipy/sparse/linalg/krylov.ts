/** What the iterative methods share. Their vectors stay on the device, and only norms are read. */
import { type NumberLike, toInteger, toNumber } from '../../../../core/array/arguments.js';
import { type Lazy, force, toArray } from '../../../../core/array/convert.js';
import { castTo } from '../../../../core/array/elementwise.js';
import { getItem } from '../../../../core/indexing/indexing.js';
import { reverseAxes } from '../../../../core/array/layout.js';
import type { NDArray } from '../../../../core/array/ndarray.js';
import { type DType, dtypes, isInexact, promote } from '../../../../ir/dtype.js';
import { ValueError } from '../../../../ir/errors.js';
import { formatShape, sameShape } from '../../../../ir/shape.js';
import { ravel } from '../../../../routines/manipulation/shape.js';
import { add, multiply, sqrt, subtract } from '../../../../routines/math/arithmetic.js';
import { conjugated, squaredMagnitude } from '../../../../routines/math/parts.js';
import { matmul } from '../../../../routines/products/matmul.js';
import { sum } from '../../../../routines/statistics/reductions.js';
import { prepared, toSparse, transposed } from '../entries.js';
import { type SparseMatrix, issparse } from '../matrix.js';
import { timesDense } from '../products.js';
import { LinearOperator } from './operator.js';
import { SuperLU } from './superlu.js';

export type Matrix = SparseMatrix | NDArray | LinearOperator;
/** Takes a vector, or several as columns, and gives a new array. */
export type Multiplier = (x: NDArray) => NDArray;

export function toMatrix(given: unknown, name: string): Matrix {
  const value = given instanceof LinearOperator && given.recipe?.rule === 'matrix' ? given.recipe.matrix : given;
  if (value instanceof LinearOperator) return value;
  if (typeof value === 'function') throw new TypeError(`${name} is a function; wrap it as LinearOperator(shape, f)`);
  if (value instanceof SuperLU)
    throw new TypeError(`${name} is a factorisation; wrap it as LinearOperator(lu.shape, lu.solve)`);
  const matrix = issparse(value) ? value : toArray(value);
  if (matrix.ndim === 2) return issparse(matrix) ? toSparse(matrix) : matrix;
  throw new ValueError(`${name} must be a matrix, not of shape ${formatShape(matrix.shape)}`);
}

/** With `n`, it must be of that size. */
export function toSquare(value: unknown, name: string, n?: number): Matrix {
  const matrix = toMatrix(value, name);
  if (matrix.shape.every((length) => length === (n ?? matrix.shape[0]))) return matrix;
  const wanted = n === undefined ? 'be a square matrix' : `have the shape of A, (${n}, ${n})`;
  throw new ValueError(`${name} must ${wanted}, not of shape ${formatShape(matrix.shape)}`);
}

export function workingType(operands: readonly ({ dtype: DType } | null)[]): DType {
  const common = operands.flatMap((operand) => operand?.dtype ?? []).reduce(promote);
  return isInexact(common) ? promote(common, dtypes.float32) : dtypes.float64;
}

/** Converts the matrix, or its adjoint, once for many products. */
export function multiplierOf(matrix: Matrix, dtype: DType, isAdjoint = false): Multiplier {
  if (matrix instanceof LinearOperator) {
    return (x) => {
      const y = matrix.applyTo(x, isAdjoint);
      if (y.dtype.kind !== 'c' || dtype.kind === 'c') return force(castTo(y, dtype));
      throw new TypeError(`an operator of dtype ${matrix.dtype} returned ${y.dtype}; give it a complex dtype`);
    };
  }
  const convert = (values: NDArray): NDArray => force(castTo(isAdjoint ? conjugated(values) : values, dtype));
  if (!issparse(matrix)) {
    const dense = convert(isAdjoint ? reverseAxes(matrix) : matrix);
    return (x) => force(matmul(dense, x));
  }
  const rows = prepared(isAdjoint ? transposed(matrix) : matrix, matrix.format === 'dia' ? 'dia' : 'csr');
  rows.data = convert(rows.data);
  return (x) => timesDense(rows, x);
}

export function toLimit(value: NumberLike | null, name: string, usual: number): number {
  const limit = value === null ? Math.max(usual, 1) : toInteger(value, name);
  if (limit < 1) throw new ValueError(`${name} must be at least 1, not ${limit}`);
  return limit;
}

export function toTolerance(value: NumberLike, name: string): number {
  const tolerance = toNumber(value, name);
  if (tolerance >= 0) return tolerance;
  throw new ValueError(`${name} must be 0 or more, not ${tolerance}`);
}

export function toVector(given: NDArray, name: string, n: number, dtype: DType): NDArray {
  if ([[n], [n, 1]].some((shape) => sameShape(shape, given.node.shape))) return ravel(castTo(given, dtype));
  throw new ValueError(`${name} must have shape (${n},) or (${n}, 1), not ${formatShape(given.node.shape)}`);
}

export const at = (a: NDArray, ...index: (number | string)[]): NDArray => force(getItem(a, index));

export const inner = (a: NDArray, b: NDArray): NDArray => force(sum(multiply(conjugated(a), b)));

export const lengthOf = (a: Lazy): NDArray => force(sqrt(sum(squaredMagnitude(a))));

export const readLength = (a: Lazy): number => toNumber(lengthOf(a), 'a norm');

export function readFiniteLength(a: Lazy, name: string): number {
  const length = readLength(a);
  if (Number.isFinite(length)) return length;
  throw new ValueError(`the norm of ${name} is ${length}; remove NaN and infinities, or scale the system down`);
}

/** The plane rotation that takes (a, b) to (r, 0). */
export function rotation(a: number, b: number): [c: number, s: number, r: number] {
  const r = Math.hypot(a, b);
  return r === 0 ? [1, 0, 0] : [a / r, b / r, r];
}

/**
 * Splits `w` into its coefficients on the orthonormal rows of `basis` and the rest. One pass would lose orthogonality.
 * `weigh` is the matrix of the inner product.
 */
export function orthogonalize(
  basis: NDArray,
  w: NDArray,
  weigh: Multiplier = (v) => v,
): [coefficients: NDArray, rest: NDArray] {
  const pass = (v: NDArray): [NDArray, NDArray] => {
    const coefficients = force(conjugated(matmul(basis, conjugated(weigh(v)))));
    return [coefficients, force(subtract(v, matmul(coefficients, basis)))];
  };
  const [first, rough] = pass(w);
  const [second, rest] = pass(rough);
  return [force(add(first, second)), rest];
}

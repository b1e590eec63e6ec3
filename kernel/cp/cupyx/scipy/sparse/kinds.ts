/** The algorithms work on matrices of two axes. This gives their results the class and the axes that users expect. */
import { type Lazy, type Operand, toOperand } from '../../../core/array/convert.js';
import { shapeOf } from '../../../core/array/elementwise.js';
import type { Shape } from '../../../ir/shape.js';
import { ravel } from '../../../routines/manipulation/shape.js';
import { type AnyFormat, type Kind, type SparseMatrix, issparse, sparseOf } from './matrix.js';

/** With `isFlat`, the single row of `a` becomes an array of one axis. */
export const ofKind = <K extends Kind>(kind: K, a: SparseMatrix, isFlat = false): AnyFormat<K> =>
  sparseOf({ ...a.parts, kind, shape: isFlat ? [a.shape[1]] : a.shape }) as AnyFormat<K>;

/** What is built from several operands is an array if one of them is. */
export const kindAmong = (operands: readonly unknown[]): Kind =>
  operands.some((operand) => issparse(operand) && operand.kind === 'array') ? 'array' : 'matrix';

export const toEither = (value: unknown): SparseMatrix | Operand => (issparse(value) ? value : toOperand(value));

export const shapeOfEither = (value: SparseMatrix | Operand): Shape => (issparse(value) ? value.shape : shapeOf(value));

/** The result of an elementwise operation on `model`, which `other` may have broadcast. */
export function like<Result extends SparseMatrix | Lazy>(
  model: SparseMatrix,
  result: Result,
  other: SparseMatrix | Operand = model,
): Result {
  const isFlat = model.ndim === 1 && shapeOfEither(other).length < 2;
  if (issparse(result)) return ofKind(model.kind, result, isFlat) as SparseMatrix as Result;
  return isFlat ? (ravel(result) as Result) : result;
}

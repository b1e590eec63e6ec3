/** Values on a mesh of points, of which evenly spaced rows and columns are read. */
import { fromBytes } from '../../cp/core/array/convert.js';
import { type NDArray, viewOf } from '../../cp/core/array/ndarray.js';
import { getItem } from '../../cp/core/indexing/indexing.js';
import { dtypes } from '../../cp/ir/dtype.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import { beside, readNumbers, toReal, upTo } from './data.js';

/** The numbers of some rows, and of some columns. */
export type Lattice = number[][];

/** The elements on a lattice, row by row. */
export function readLattice(a: NDArray, [rows, columns]: Lattice): number[] {
  if (rows.length === a.shape[0] && columns.length === a.shape[1]) return readNumbers(a);
  const index = (positions: number[], shape: number[]): NDArray =>
    fromBytes(BigInt64Array.from(positions, BigInt), dtypes.int64, shape);
  return beside(a, () => readNumbers(getItem(a, [index(rows, [rows.length, 1]), index(columns, [columns.length])])));
}

/** x or y in the data's shape. They are given as `meshgrid` takes them or as it returns them. */
export function onMesh(value: unknown, name: 'x' | 'y', shape: readonly number[]): NDArray {
  const axis = name === 'x' ? 1 : 0;
  const given = toReal(value, name);
  const [lengths, strides] =
    given.ndim === 1
      ? [[1, 1].with(axis, given.size), [0, 0].with(axis, given.strides[0])]
      : [given.shape, given.strides];
  const fits =
    given.ndim === 1
      ? given.size === shape[axis]
      : given.ndim === 2 && lengths.every((length, i) => length === shape[i] || length === 1);
  if (!fits)
    throw new ValueError(
      `the data has shape ${formatShape(shape)}, so ${name} must have that shape, or ${shape[axis]} values, one for each ${axis ? 'column' : 'row'}; its shape is ${formatShape(given.shape)}`,
    );
  return viewOf(
    given,
    [...shape],
    lengths.map((length, i) => (length === 1 ? 0 : strides[i])),
  );
}

/** What reads x or y on a lattice. By default they are the numbers of the columns and of the rows. */
export function coordinateOf(
  value: unknown,
  name: 'x' | 'y',
  shape: readonly number[],
): (lattice: Lattice) => number[] {
  if (value === undefined)
    return ([rows, columns]) => rows.flatMap((row) => columns.map((column) => (name === 'x' ? column : row)));
  const whole = onMesh(value, name, shape);
  return (lattice) => readLattice(whole, lattice);
}

/** At most `count` positions, from the first to the last. */
export const spaced = (length: number, count: number): number[] =>
  length <= count ? upTo(length) : upTo(count).map((i) => Math.round((i * (length - 1)) / (count - 1)));

/** Takes users' data as arrays, which stay where they are, and reads parts of them. */
import { isTypedArray } from 'node:util/types';
import { isKeywords } from '../../cp/core/array/arguments.js';
import { isComposite } from '../../cp/core/array/composite.js';
import { type Lazy, force, fromBytes, toReadable } from '../../cp/core/array/convert.js';
import { host } from '../../cp/core/devices/devices.js';
import { castTo } from '../../cp/core/array/elementwise.js';
import { Slice, WHOLE } from '../../cp/core/array/index-syntax.js';
import { basicView, getItem } from '../../cp/core/indexing/indexing.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { moveTo, on } from '../../cp/core/array/placement.js';
import { readBytes } from '../../cp/core/array/read.js';
import { scoped } from '../../cp/core/calls/routine.js';
import { dtypes } from '../../cp/ir/dtype.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import type { Settings } from './options.js';

const MAX_SERIES = 100;
/** Work on long vectors goes by this many elements, which bounds its temporaries. */
const CHUNK = 2 ** 20;

export interface NamedArray {
  name: string;
  array: NDArray;
}

export function toReal(value: unknown, name: string): NDArray {
  if (value === undefined) throw new TypeError(`${name} is undefined; check its spelling`);
  if (isComposite(value)) throw new TypeError(`${name} must be a dense array; convert a sparse matrix with toarray()`);
  const array = on(host, () => toReadable(value));
  if (array.dtype.kind !== 'c') return array;
  throw new ValueError(`${name} is ${array.dtype}, which has no order; plot cp.abs(z), z.real or z.imag`);
}

export function toVector(value: unknown, name: string): NDArray {
  const array = toReal(value, name);
  if (array.ndim === 1) return array;
  throw new ValueError(
    `${name} must be a vector, not of shape ${formatShape(array.shape)}; take a slice, or use ravel()`,
  );
}

export const isList = (value: unknown): boolean =>
  Array.isArray(value) || isTypedArray(value) || (value instanceof NDArray && value.ndim > 0);

function checkCount(count: number): void {
  if (count > MAX_SERIES)
    throw new ValueError(`${count} series are too many, and ${MAX_SERIES} the most; take a slice, or use plot.heatmap`);
}

/** A matrix has a series in each column, unless only its rows have the wanted length. */
export function splitMatrix(value: unknown, length?: number): unknown {
  if (!(value instanceof NDArray) || value.ndim !== 2) return value;
  const byRow = value.shape[0] !== length && value.shape[1] === length;
  const count = value.shape[byRow ? 0 : 1];
  checkCount(count);
  return Array.from({ length: count }, (_, i) => basicView(value, byRow ? [i] : [WHOLE, i]));
}

/** Tells texts that are the same apart, by characters that do not show. */
export function distinct(texts: string[]): string[] {
  const seen = new Map<string, number>();
  return texts.map((text) => {
    const count = seen.get(text) ?? 0;
    seen.set(text, count + 1);
    return count === 0 ? text : text + count.toString(2).replaceAll('0', '\u200b').replaceAll('1', '\u200c');
  });
}

/** One series, or a list or an object of several, with their names. A lone one has the empty name. */
export function namedParts(value: unknown, { label, labels, legend }: Settings): [string, unknown][] {
  const isSeveral = Array.isArray(value) && value.length > 0 && value.every(isList);
  const parts = isKeywords(value) || isSeveral ? Object.entries(value) : [[legend === true ? '0' : '', value] as const];
  checkCount(parts.length);
  const given = [labels, Array.isArray(legend) ? legend : undefined, label === undefined ? undefined : [label]];
  const [names = parts.map(([name]) => name), surplus] = given.filter((list) => list !== undefined);
  if (surplus) throw new TypeError('the series are named twice; give one of label, labels and legend');
  if (names.length !== parts.length)
    throw new ValueError(`there are ${parts.length} series and ${names.length} names for them`);
  return distinct(names).map((name, i) => [name, parts[i][1]]);
}

export const describeSeries = (name: string, otherwise: string): string => (name ? `the series '${name}'` : otherwise);

export const asFloats = (a: Lazy): Lazy => castTo(a, dtypes.float64);

/** Runs `body` on the array's device, and frees what it makes. */
export const beside = <R>(a: Lazy, body: () => R): R => on(a.backend, () => scoped(body));

/** The arrays on one device, which is the host only if all are there. */
export function onOneDevice(arrays: NDArray[]): NDArray[] {
  const device = arrays.find(({ backend }) => backend !== host)?.backend ?? host;
  return arrays.map((array) => moveTo(array, device));
}

export const readFloats = (a: Lazy): Float64Array => beside(a, () => new Float64Array(readBytes(force(asFloats(a)))));

export const readNumbers = (a: Lazy): number[] => Array.from(readFloats(a));

export const part = (vector: NDArray, start: number, end: number): NDArray =>
  basicView(vector, [new Slice(start, end, null)]);

export function forEachChunk(vector: NDArray, visit: (start: number, end: number) => void): void {
  for (let start = 0; start < vector.size; start += CHUNK)
    beside(vector, () => visit(start, Math.min(start + CHUNK, vector.size)));
}

export const upTo = (count: number, first = 0): number[] => Array.from({ length: count }, (_, i) => first + i);

/** The values at these positions. With no vector, the values are the positions. */
export function pick(vector: NDArray | undefined, positions: number[]): number[] {
  if (!vector) return positions;
  if (positions.length === vector.size && positions.every((position, i) => position === i)) return readNumbers(vector);
  const indices = BigInt64Array.from(positions, BigInt);
  return Array.from(
    beside(vector, () => readFloats(getItem(vector, [fromBytes(indices, dtypes.int64, [indices.length])]))),
  );
}

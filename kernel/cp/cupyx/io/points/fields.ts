/** The fields of a point cloud on the host, and the records, binary or text, that PLY and PCD keep them in. */
import { type DType, dtypes } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { checkInterrupt } from '../../../ir/interrupt.js';
import { type Source, type Write, refuseDamaged } from '../../../routines/io/files.js';
import { parseScalar } from '../../../routines/io/numbers.js';
import { textOfNumber } from '../values.js';

export interface FieldType {
  name: string;
  dtype: DType;
  /** Values for each point. */
  count: number;
}

export interface Field extends FieldType {
  /** The values of one point after another, in the host's byte order. */
  bytes: Uint8Array;
}

export const widthOf = ({ dtype, count }: FieldType): number => dtype.itemsize * count;
export const recordBytes = (types: FieldType[]): number => types.reduce((sum, type) => sum + widthOf(type), 0);
export const typedOf = ({ dtype, bytes }: Field) => new dtype.Typed(bytes.buffer as ArrayBuffer);

/** Copies `length` items of `width` bytes between two strided places. */
export function copyStrided(
  [from, start, stride]: [bytes: Uint8Array, start: number, stride: number],
  [to, toStart, toStride]: [bytes: Uint8Array, start: number, stride: number],
  length: number,
  width: number,
): void {
  checkInterrupt();
  for (let i = 0, source = start, target = toStart; i < length; i++, source += stride, target += toStride)
    for (let byte = 0; byte < width; byte++) to[target + byte] = from[source + byte];
}

const MAX_HEADER_BYTES = 1 << 20;

export interface Header {
  /** The words of each line that has any. */
  lines: string[][];
  /** Where the data starts, in bytes, and as a line counted from 1. */
  end: number;
  nextLine: number;
}

/** Reads up to the line that starts with the word `last`. */
export function headerOf(source: Source, last: string): Header {
  const start = source.read(0, Math.min(source.size, MAX_HEADER_BYTES));
  const text = start.toString('latin1');
  // Binary data may start with a line feed, so the header's first line shows how its last one ends.
  const ending = /\r\n|\r|\n/.exec(text)?.[0] === '\r' ? '\r' : '\r?\n';
  const match = new RegExp(`^[ \t]*${last}\\b[^\r\n]*(${ending}|$)`, 'm').exec(text);
  if (!match) refuseDamaged(source.name, `its header has no ${last}`);
  const end = match.index + match[0].length;
  const lines = start.toString('utf8', 0, end).split(/\r\n|\r|\n/);
  return { lines: lines.map((line) => line.trim().split(/\s+/)).filter(([word]) => word), end, nextLine: lines.length };
}

export function toLength(source: Source, word: string | undefined, what: string): number {
  return /^\d{1,15}$/.test(word ?? '') ? Number(word) : refuseDamaged(source.name, `${what} is '${word ?? ''}'`);
}

export function checkRoom(name: string, length: number, needed: number, remaining: number): void {
  if (needed > remaining)
    refuseDamaged(name, `${length} points need at least ${needed} bytes, and ${remaining} remain`);
}

export function readRecords(
  name: string,
  data: Buffer,
  types: FieldType[],
  length: number,
  isBigEndian = false,
): Field[] {
  const stride = recordBytes(types);
  checkRoom(name, length, length * stride, data.length);
  let offset = 0;
  return types.map((type) => {
    const [width, size] = [widthOf(type), type.dtype.itemsize];
    const bytes = Buffer.allocUnsafeSlow(length * width);
    copyStrided([data, offset, stride], [bytes, 0, width], length, width);
    offset += width;
    if (isBigEndian && size > 1) bytes[size === 2 ? 'swap16' : size === 4 ? 'swap32' : 'swap64']();
    return { ...type, bytes };
  });
}

/** The words of each line that has any, and the line's number. */
export function* wordsOf(data: Buffer, firstLine: number): Generator<[words: string[], line: number], undefined> {
  const ending = data.includes('\n') ? 10 : 13;
  for (let at = 0, line = firstLine; at < data.length; line++) {
    checkInterrupt();
    const end = data.indexOf(ending, at) + 1 || data.length;
    const text = data.toString('latin1', at, Math.min(end, at + MAX_HEADER_BYTES)).trim();
    if (text) yield [text.split(/\s+/), line];
    at = end;
  }
}

/** Writers that follow the locale use decimal commas, some put a point after whole numbers, and Windows has its own NaN. */
const respelled = (word: string): string =>
  word
    .replace(',', '.')
    .replace(/\.0*$/, '')
    .replace(/(nan\(\w*\)|1\.#(IND|QNAN)0*)$/, 'nan');

/** `remaining` is the most bytes that `rows` can come from. */
export function readTextRecords(
  name: string,
  rows: ReturnType<typeof wordsOf>,
  types: FieldType[],
  length: number,
  remaining: number,
): Field[] {
  const width = types.reduce((sum, { count }) => sum + count, 0);
  checkRoom(name, length, 2 * width * length - 1, remaining);
  const fields = types.map((type) => ({ ...type, bytes: new Uint8Array(length * widthOf(type)) }));
  const values = fields.map(typedOf);
  for (let row = 0; row < length; row++) {
    const [words, line] = rows.next().value ?? refuseDamaged(name, `it ends after ${row} of ${length} points`);
    if (words.length !== width)
      refuseDamaged(name, `line ${line} has ${words.length} values, and its header lists ${width}`);
    let at = 0;
    fields.forEach(({ dtype, count, name: field }, place) => {
      for (let i = 0; i < count; i++, at++) {
        const value = parseScalar(words[at], dtype) ?? parseScalar(respelled(words[at]), dtype);
        if (value === undefined)
          throw new ValueError(
            `line ${line} of ${name}: cannot read '${words[at].slice(0, 60)}' as ${dtype}, the type of '${field}'; ` +
              'correct the value or the header',
          );
        const isBig = dtype === dtypes.int64 || dtype === dtypes.uint64;
        values[place][row * count + i] = isBig ? BigInt(value as number) : Number(value);
      }
    });
  }
  return fields;
}

const ROWS_AT_ONCE = 1 << 14;

export function writeRecords(write: Write, fields: Field[], length: number, isText: boolean): void {
  const stride = recordBytes(fields);
  const values = fields.map(typedOf);
  const lineOf = (row: number): string => {
    const words: string[] = [];
    fields.forEach(({ dtype, count }, place) => {
      for (let i = 0; i < count; i++) words.push(textOfNumber(values[place][row * count + i], dtype));
    });
    return `${words.join(' ')}\n`;
  };
  for (let start = 0; start < length; start += ROWS_AT_ONCE) {
    const rows = Math.min(ROWS_AT_ONCE, length - start);
    if (isText) {
      write(Buffer.from(Array.from({ length: rows }, (_, i) => lineOf(start + i)).join('')));
      continue;
    }
    const records = new Uint8Array(rows * stride);
    let offset = 0;
    for (const field of fields) {
      const width = widthOf(field);
      copyStrided([field.bytes, start * width, width], [records, offset, stride], rows, width);
      offset += width;
    }
    write(records);
  }
}

export function checkSingle(fields: Field[], format: string): void {
  const wide = fields.find(({ count }) => count !== 1);
  if (wide)
    throw new ValueError(
      `'${wide.name}' has ${wide.count} values a point, and ${format} holds one; split it, or write a .pcd`,
    );
}

/** The vertices of PLY files. */
import { type DType, dtypes } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { type Source, type Write, refuseDamaged } from '../../../routines/io/files.js';
import { wholeOf } from '../formats.js';
import { type Field, type FieldType, checkSingle, headerOf, readRecords, readTextRecords } from './fields.js';
import { recordBytes, toLength, typedOf, wordsOf, writeRecords } from './fields.js';

const TYPES = new Map<string, DType>([
  ['char', dtypes.int8],
  ['uchar', dtypes.uint8],
  ['short', dtypes.int16],
  ['ushort', dtypes.uint16],
  ['int', dtypes.int32],
  ['uint', dtypes.uint32],
  ['float', dtypes.float32],
  ['double', dtypes.float64],
]);

interface Element {
  name: string;
  length: number;
  /** A list has the type of its length too. */
  properties: { name: string; dtype: DType; lengthType?: DType }[];
}

function elementsOf(source: Source, lines: string[][]): Element[] {
  const typeOf = (word: string): DType =>
    TYPES.get(word) ??
    [...TYPES.values()].find(({ name }) => name === word) ??
    refuseDamaged(source.name, `'${word}' is not a type of PLY`);
  const elements: Element[] = [];
  for (const [keyword, ...words] of lines) {
    if (keyword === 'element')
      elements.push({ name: words[0], length: toLength(source, words[1], `the count of ${words[0]}`), properties: [] });
    if (keyword !== 'property') continue;
    const lengthType = words[0] === 'list' ? typeOf(words.splice(0, 2)[1]) : undefined;
    const owner = elements.at(-1) ?? refuseDamaged(source.name, 'a property comes before any element');
    owner.properties.push({ name: words.slice(1).join(' '), dtype: typeOf(words[0]), lengthType });
  }
  return elements;
}

function countAt(name: string, data: Buffer, at: number, { itemsize }: DType, isBigEndian: boolean): number {
  if (at + itemsize > data.length) refuseDamaged(name, 'it ends too soon');
  return data[isBigEndian ? 'readUIntBE' : 'readUIntLE'](at, Math.min(itemsize, 6));
}

/** Where the binary records of these elements end. */
function endOf(name: string, data: Buffer, elements: Element[], isBigEndian: boolean): number {
  let at = 0;
  for (const { length, properties } of elements) {
    for (let row = 0; row < length && properties.length > 0; row++) {
      for (const { dtype, lengthType } of properties) {
        if (lengthType) at += lengthType.itemsize + dtype.itemsize * countAt(name, data, at, lengthType, isBigEndian);
        else at += dtype.itemsize;
        if (at > data.length) refuseDamaged(name, 'it ends too soon');
      }
    }
  }
  return at;
}

/** The name of the field that holds a list's length. No property can have it. */
const COUNT = '\n';

/** Each list as two fields, its length and its items, which are as many as in the first vertex. */
function flattened(
  properties: Element['properties'],
  countAfter: (earlier: FieldType[], type: DType) => number,
): FieldType[] {
  const types: FieldType[] = [];
  for (const { name, dtype, lengthType } of properties) {
    const count = lengthType ? countAfter(types, lengthType) : 1;
    if (lengthType) types.push({ name: COUNT, dtype: lengthType, count: 1 });
    types.push({ name, dtype, count });
  }
  return types;
}

/** PCL writes descriptors as lists, and its padding as lists named `_`. */
function withoutCounts(name: string, fields: Field[]): Field[] {
  fields.forEach((field, i) => {
    if (field.name === COUNT && (typedOf(field) as Uint32Array).some((count) => count !== fields[i + 1].count))
      throw new ValueError(
        `the list '${fields[i + 1].name}' of ${name} varies in length; save the vertices without it`,
      );
  });
  return fields.filter((field) => field.name !== COUNT && field.name !== '_' && field.count > 0);
}

export function readPly(source: Source): Field[] {
  const { name } = source;
  const { lines, end, nextLine } = headerOf(source, 'end_header');
  const format = lines.find(([keyword]) => keyword === 'format')?.[1] ?? '';
  if (!/^(ascii|binary_(little|big)_endian)$/.test(format)) refuseDamaged(name, `'${format}' is not a format of PLY`);
  const elements = elementsOf(source, lines);
  const place = elements.findIndex((element) => element.name === 'vertex');
  if (place < 0) throw new ValueError(`${name} has no element 'vertex', so it holds no points`);
  const { length, properties } = elements[place];
  if (properties.length === 0) return [];
  const [before, data] = [elements.slice(0, place), wholeOf(source).subarray(end)];
  if (format !== 'ascii') {
    const isBigEndian = format === 'binary_big_endian';
    const records = data.subarray(endOf(name, data, before, isBigEndian));
    const types = flattened(properties, (earlier, type) =>
      length === 0 ? 1 : countAt(name, records, recordBytes(earlier), type, isBigEndian),
    );
    return withoutCounts(name, readRecords(name, records, types, length, isBigEndian));
  }
  const rowsOfVertices = (): ReturnType<typeof wordsOf> => {
    const rows = wordsOf(data, nextLine);
    for (let skipped = before.reduce((sum, each) => sum + each.length, 0); skipped > 0 && !rows.next().done;) skipped--;
    return rows;
  };
  const [first] = (length > 0 && rowsOfVertices().next().value) || [];
  const types = flattened(properties, (earlier) =>
    first ? toLength(source, first[earlier.reduce((sum, { count }) => sum + count, 0)], 'the length of a list') : 1,
  );
  const rows = rowsOfVertices();
  const fields = readTextRecords(name, rows, types, length, data.length);
  if (place === elements.length - 1 && !rows.next().done) refuseDamaged(name, `it has more than its ${length} points`);
  return withoutCounts(name, fields);
}

/** PLY has no 64-bit integers, which are the default for labels. */
function narrowed(field: Field): Field {
  if (field.dtype.itemsize < 8 || field.dtype.kind === 'f') return field;
  const values = Int32Array.from(typedOf(field) as BigInt64Array as Iterable<bigint>, (value) => {
    if (BigInt.asIntN(32, value) === value) return Number(value);
    throw new ValueError(`'${field.name}' holds ${value}, and PLY's integers have 32 bits; write a .pcd`);
  });
  return { ...field, dtype: dtypes.int32, bytes: new Uint8Array(values.buffer) };
}

export function writePly(write: Write, given: Field[], length: number, isText: boolean): void {
  checkSingle(given, 'PLY');
  const fields = given.map(narrowed);
  const wordFor = (dtype: DType): string => [...TYPES].find(([, each]) => each === dtype)![0];
  const header = [
    'ply',
    `format ${isText ? 'ascii' : 'binary_little_endian'} 1.0`,
    `element vertex ${length}`,
    ...fields.map(({ name, dtype }) => `property ${wordFor(dtype)} ${name}`),
    'end_header\n',
  ];
  write(Buffer.from(header.join('\n')));
  writeRecords(write, fields, length, isText);
}

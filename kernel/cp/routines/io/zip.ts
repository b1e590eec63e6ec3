/**
 * The zip container of `.npz` files. The synchronous zip libraries hold a whole archive in one buffer
 * or cannot write zip64, so the records are handled here, and only the compression is theirs.
 */
import { constants, crc32, deflateRawSync } from 'node:zlib';
import { ValueError } from '../../ir/errors.js';
import { ByteStream, type Source, type Write, piecesOf, refuseDamaged } from './files.js';
import { MAX_EXPANSION, inflated } from './inflate.js';

const SIGNATURE = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50, end64: 0x06064b50, locator: 0x07064b50 };
const SIZE = { local: 30, central: 46, end: 22, end64: 56, locator: 20 };
const METHOD = { stored: 0, deflated: 8 };
const FLAG = { encrypted: 1, utf8: 0x800 };
const ZIP64 = { version: 45, tag: 1, marker: 0xffffffff };
/** 1 January 1980, so that equal arrays give equal files. */
const DATE = 0x21;

export interface Member {
  name: string;
  method: number;
  crc: number;
  size: number;
  storedSize: number;
  offset: number;
}

const read64 = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function readRecord(source: Source, kind: keyof typeof SIZE, at: number): Buffer {
  const bytes = source.read(at, SIZE[kind]);
  return bytes.readUInt32LE() === SIGNATURE[kind] ? bytes : refuseDamaged(source.name, 'a zip record is missing');
}

/** Where the directory starts, and how many members it lists. */
function findDirectory(source: Source): [number, number] {
  const start = Math.max(0, source.size - SIZE.end - 0xffff);
  const found = source.read(start, source.size - start).lastIndexOf(record([4, SIGNATURE.end]), -SIZE.end);
  if (found < 0) refuseDamaged(source.name, 'it has no zip directory');
  const locatorAt = start + found - SIZE.locator;
  if (locatorAt >= 0 && source.read(locatorAt, 4).readUInt32LE() === SIGNATURE.locator) {
    const end = readRecord(source, 'end64', read64(readRecord(source, 'locator', locatorAt), 8));
    return [read64(end, 48), read64(end, 32)];
  }
  const end = readRecord(source, 'end', start + found);
  return [end.readUInt32LE(16), end.readUInt16LE(10)];
}

/** Replaces the 32-bit fields that overflowed with their values from the extra field. */
function widen(source: Source, fields: number[], extra: Buffer): number[] {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== ZIP64.tag) at += 4 + extra.readUInt16LE(at + 2);
  at += 4;
  return fields.map((value) => {
    if (value !== ZIP64.marker) return value;
    if (at + 8 > extra.length) refuseDamaged(source.name, 'a zip64 size is missing');
    return read64(extra, (at += 8) - 8);
  });
}

export function listMembers(source: Source): Member[] {
  const [start, count] = findDirectory(source);
  const members: Member[] = [];
  for (let at = start; members.length < count;) {
    const entry = readRecord(source, 'central', at);
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((place) => entry.readUInt16LE(place));
    const tail = source.read(at + SIZE.central, nameLength + extraLength);
    const fields = [24, 20, 42].map((place) => entry.readUInt32LE(place));
    const [size, storedSize, offset] = widen(source, fields, tail.subarray(nameLength));
    const method = entry.readUInt16LE(10);
    if (entry.readUInt16LE(8) & FLAG.encrypted || !Object.values(METHOD).includes(method))
      throw new ValueError(`${source.name} is encrypted, or not compressed with deflate; unpack it and load its files`);
    const name = tail.toString('utf8', 0, nameLength);
    if (size > storedSize * (method === METHOD.stored ? 1 : MAX_EXPANSION))
      refuseDamaged(source.name, `'${name}' claims ${size} bytes, which its ${storedSize} cannot hold`);
    members.push({ name, method, crc: entry.readUInt32LE(16), size, storedSize, offset });
    at += SIZE.central + tail.length + commentLength;
  }
  // Members that share their bytes would expand without bound.
  if (members.reduce((total, { storedSize }) => total + storedSize, 0) > source.size)
    refuseDamaged(source.name, 'its members are together larger than it is');
  return members;
}

export function openMember(source: Source, member: Member): ByteStream {
  const name = `'${member.name}' in ${source.name}`;
  const local = readRecord(source, 'local', member.offset);
  const start = member.offset + SIZE.local + local.readUInt16LE(26) + local.readUInt16LE(28);
  function* checked(): Generator<Uint8Array> {
    let [crc, size] = [0, 0];
    const read = member.method === METHOD.stored ? piecesOf : inflated;
    for (const piece of read(source, start, start + member.storedSize)) {
      if (piece.length > 0) crc = crc32(piece, crc);
      if ((size += piece.length) > member.size)
        refuseDamaged(name, `it expands beyond its stated ${member.size} bytes`);
      yield piece;
    }
    if (crc !== member.crc) refuseDamaged(name, 'its checksum is wrong');
  }
  return new ByteStream(name, member.size, checked());
}

type Field = [bytes: 2 | 4 | 8, value: number] | Buffer;

function record(...fields: Field[]): Buffer {
  return Buffer.concat(
    fields.map((field) => {
      if (!Array.isArray(field)) return field;
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(field[1]));
      return bytes.subarray(0, field[0]);
    }),
  );
}

/** Sizes always go in zip64 fields, so that small and large archives take one path. */
function headerOf(kind: 'local' | 'central', { name, method, crc, size, storedSize, offset }: Member): Buffer {
  const text = Buffer.from(name);
  const wide = (kind === 'local' ? [size, storedSize] : [size, storedSize, offset]).map((value): Field => [8, value]);
  const extra = record([2, ZIP64.tag], [2, 8 * wide.length], ...wide);
  const common = record(
    record([2, ZIP64.version], [2, FLAG.utf8], [2, method], [2, 0], [2, DATE], [4, crc]),
    record([4, ZIP64.marker], [4, ZIP64.marker], [2, text.length], [2, extra.length]),
  );
  if (kind === 'local') return record([4, SIGNATURE.local], common, text, extra);
  return record([4, SIGNATURE.central], [2, ZIP64.version], common, Buffer.alloc(10), [4, ZIP64.marker], text, extra);
}

function endOf(count: number, start: number, end: number): Buffer {
  const narrowCount: Field = [2, Math.min(count, 0xffff)];
  const narrow = (value: number): Field => [4, Math.min(value, ZIP64.marker)];
  const last = record([4, SIGNATURE.end], [4, 0], narrowCount, narrowCount, narrow(end - start), narrow(start), [2, 0]);
  // NumPy knows an empty archive by this record coming first.
  if (count === 0) return last;
  return record(
    record([4, SIGNATURE.end64], [8, SIZE.end64 - 12], [2, ZIP64.version], [2, ZIP64.version], [8, 0]),
    record([8, count], [8, count], [8, end - start], [8, start]),
    record([4, SIGNATURE.locator], [4, 0], [8, end], [4, 1]),
    last,
  );
}

export function writeZip(write: Write, contents: [string, Iterable<Uint8Array>][], compresses: boolean): void {
  let position = 0;
  const append = (bytes: Uint8Array): void => {
    write(bytes);
    position += bytes.length;
  };
  const method = compresses ? METHOD.deflated : METHOD.stored;
  const members = contents.map(([name, pieces]) => {
    const member: Member = { name, method, crc: 0, size: 0, storedSize: 0, offset: position };
    append(headerOf('local', member));
    const start = position;
    for (const piece of pieces) {
      member.crc = crc32(piece, member.crc);
      member.size += piece.length;
      // Flushed blocks end on a byte, so they join into one stream, which an empty last block closes.
      append(compresses ? deflateRawSync(piece, { finishFlush: constants.Z_SYNC_FLUSH }) : piece);
    }
    if (compresses) append(deflateRawSync(''));
    member.storedSize = position - start;
    write(headerOf('local', member), member.offset);
    return member;
  });
  const start = position;
  for (const member of members) append(headerOf('central', member));
  append(endOf(members.length, start, position));
}

/** Decompresses a piece at a time, so that memory does not grow with what the data expands to. */
import { crc32 } from 'node:zlib';
import { Gunzip, Inflate } from 'fflate';
import { ValueError, messageOf } from '../../ir/errors.js';
import { type Source, piecesOf, refuseDamaged } from './files.js';

/** Deflate cannot expand its input by more than this. */
export const MAX_EXPANSION = 1032;
const STEP = 1 << 14;

/** `inflater` adds its output to `ready`. */
function* drive(inflater: Inflate | Gunzip, ready: Uint8Array[], source: Source, start: number, end: number) {
  for (const piece of piecesOf(source, start, end, STEP)) {
    try {
      inflater.push(piece);
    } catch (error) {
      throw error instanceof ValueError ? error : refuseDamaged(source.name, messageOf(error));
    }
    yield* ready.splice(0);
  }
}

export function inflated(source: Source, start: number, end: number): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  return drive(new Inflate((piece) => ready.push(piece)), ready, source, start, end);
}

const TRAILER_BYTES = 8;

/** Where the last stream of a gzip file can end, given that zeros may pad the file and end the trailer. */
function lastEnds(source: Source): number[] {
  const start = Math.max(0, source.size - (1 << 16));
  const least = start + source.read(start, source.size - start).findLastIndex(Boolean) + 1;
  return Array.from({ length: TRAILER_BYTES + 3 }, (_, i) => least + i).filter((end) => end <= source.size);
}

/** The contents of a gzip file, which may be several streams one after another. */
export function* gunzipped(source: Source): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  let [crc, size] = [0, 0];
  const checkTrailer = (ends: number[]): void => {
    const trailer = Buffer.from(Uint32Array.of(crc, size).buffer);
    if (!ends.some((end) => source.read(end - TRAILER_BYTES, TRAILER_BYTES).equals(trailer)))
      refuseDamaged(source.name, 'its checksum is wrong or missing');
    crc = size = 0;
  };
  const inflater = new Gunzip((piece) => {
    if (piece.length > 0) crc = crc32(piece, crc);
    size += piece.length;
    ready.push(piece);
  });
  inflater.onmember = (start) => checkTrailer([start]);
  const ends = lastEnds(source);
  yield* drive(inflater, ready, source, 0, Math.min(source.size, ends[0] + 2));
  checkTrailer(ends);
}

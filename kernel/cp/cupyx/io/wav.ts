/** WAV files. Their samples are an array's bytes as they are, so they need no codec and move a piece at a time. */
import { type NumberLike, toInteger } from '../../core/array/arguments.js';
import { type ArrayLike, toReadable } from '../../core/array/convert.js';
import type { NDArray } from '../../core/array/ndarray.js';
import { routine } from '../../core/calls/routine.js';
import { type DType, dtypes } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { formatShape } from '../../ir/shape.js';
import { ByteStream, type FileLike, type PathLike, type Source } from '../../routines/io/files.js';
import { piecesOf, reading, refuseDamaged, toPath, writing } from '../../routines/io/files.js';
import { bytesOf, readArray } from '../../routines/io/raw.js';
import { formatOf } from './formats.js';

const [PCM, FLOAT, EXTENSIBLE] = [1, 3, 0xfffe];
const COMPRESSIONS: Record<number, string> = { 2: 'ADPCM', 6: 'A-law', 7: 'µ-law', 0x11: 'ADPCM', 0x55: 'MP3' };
/** By the bytes of a stored sample. */
const STORED: Record<number, Record<number, DType>> = {
  [PCM]: { 1: dtypes.uint8, 2: dtypes.int16, 3: dtypes.int32, 4: dtypes.int32, 8: dtypes.int64 },
  [FLOAT]: { 4: dtypes.float32, 8: dtypes.float64 },
};
/** What a writer leaves for a size when it cannot go back, as in a pipe, or when the size is in the `ds64` chunk. */
const UNKNOWN_SIZE = 0xffffffff;

/** As in SciPy, 24 bits become the upper ones of 32. */
function* widened(pieces: Iterable<Uint8Array>, isBigEndian: boolean): Generator<Uint8Array> {
  for (const piece of pieces) {
    const wide = new Uint8Array((piece.length / 3) * 4);
    for (let from = 0, to = isBigEndian ? 0 : 1; from < piece.length; to++)
      for (let i = 0; i < 3; i++) wide[to++] = piece[from++];
    yield wide;
  }
}

function readWav(source: Source): [number, NDArray] {
  const { name } = source;
  if (!formatOf(source, ['wav'], 'WAV')) throw new ValueError(`${name} is not a WAV file; convert it to one`);
  const tagAt = (at: number): string => source.read(at, 4).toString('latin1');
  const isBigEndian = tagAt(0) === 'RIFX';
  const numberAt = (at: number, bytes: number): number =>
    source.read(at, bytes)[isBigEndian ? 'readUIntBE' : 'readUIntLE'](0, bytes);

  const chunks = new Map<string, number>();
  for (let at = 12; !chunks.has('data');) {
    const size = numberAt(at + 4, 4);
    if (numberAt(at, 4) === 0) refuseDamaged(name, 'it has no samples');
    chunks.set(tagAt(at), at + 8);
    at += 8 + size + (size % 2);
  }
  const format = chunks.get('fmt ') ?? refuseDamaged(name, 'no format comes before its samples');
  const code = numberAt(format, 2) === EXTENSIBLE ? numberAt(format + 24, 4) : numberAt(format, 2);
  const [channels, rate, frameBytes] = [numberAt(format + 2, 2), numberAt(format + 4, 4), numberAt(format + 12, 2)];
  if (!STORED[code])
    throw new ValueError(
      `${name} is compressed, as ${COMPRESSIONS[code] ?? `format ${code}`}; save it as PCM or float`,
    );
  const dtype =
    STORED[code][frameBytes / channels] ?? refuseDamaged(name, `${channels} channels share ${frameBytes} bytes`);

  const start = chunks.get('data')!;
  let size = numberAt(start - 4, 4);
  if (size === UNKNOWN_SIZE) size = chunks.has('ds64') ? numberAt(chunks.get('ds64')! + 8, 6) : source.size - start;
  if (size > source.size - start)
    refuseDamaged(name, `its samples need ${size} bytes, and ${source.size - start} remain`);
  // A recorder that was cut off leaves its samples behind a header that counts none.
  if (size === 0 && source.size > start && numberAt(4, 4) + 8 <= start)
    refuseDamaged(name, `its header counts no samples, and ${source.size - start} bytes follow`);
  const frames = Math.floor(size / frameBytes);
  const pieces = piecesOf(source, start, start + frames * frameBytes, 3 << 22);
  const samples = frameBytes === 3 * channels ? widened(pieces, isBigEndian) : pieces;
  const stream = new ByteStream(name, frames * channels * dtype.itemsize, samples);
  return [rate, readArray(stream, { dtype, isBigEndian }, channels === 1 ? [frames] : [frames, channels])];
}

/**
 * Reads a WAV file's sample rate, and its samples as (N,) or (N, channels) in the file's own type. As in SciPy, 8 bits are
 * unsigned, and 24 bits are the upper ones of an int32.
 * @example cupyx.io.write_wav('quiet.wav', 8000, cp.zeros(80, 'int16')); const [rate, samples] = cupyx.io.read_wav('quiet.wav');
 */
export const read_wav = routine(['file'], (file: FileLike): [rate: number, samples: NDArray] => reading(file, readWav));

/** Little-endian numbers, each with its width in bytes. */
function fields(...numbers: [value: number, bytes: number][]): Buffer {
  return Buffer.concat(numbers.map(([value, bytes]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
}

const chunkStart = (tag: string, size: number): Buffer => Buffer.concat([Buffer.from(tag), fields([size, 4])]);

function headerOf(a: NDArray, rate: number): Buffer {
  const [frames, channels = 1] = a.node.shape;
  const isFloat = a.dtype.kind === 'f';
  const frameBytes = channels * a.itemsize;
  if (a.ndim < 1 || a.ndim > 2 || channels < 1 || frameBytes > 0xffff || (channels > 64 && frames > 0 && frames <= 8))
    throw new ValueError(
      `the shape must be (N,) or (N, channels), not ${formatShape(a.shape)}; if channels come first, pass samples.T`,
    );
  if (rate < 1 || rate * frameBytes >= UNKNOWN_SIZE) throw new ValueError(`a WAV file cannot have a rate of ${rate}`);
  if (a.nbytes > UNKNOWN_SIZE - 64) throw new ValueError('the samples are past the limit of 4 GiB; split them');
  const rest = Buffer.concat([
    Buffer.from('WAVE'),
    chunkStart('fmt ', isFloat ? 18 : 16),
    fields([isFloat ? FLOAT : PCM, 2], [channels, 2], [rate, 4], [rate * frameBytes, 4]),
    fields([frameBytes, 2], [8 * a.itemsize, 2]),
    // Formats other than PCM state the size of their extension, and their length.
    ...(isFloat ? [fields([0, 2]), chunkStart('fact', 4), fields([frames, 4])] : []),
    chunkStart('data', a.nbytes),
  ]);
  return Buffer.concat([chunkStart('RIFF', rest.length + a.nbytes + (a.nbytes % 2)), rest]);
}

/** The bytes of a WAV file, a piece at a time. */
export function* wavPieces(a: NDArray, rate: number): Generator<Uint8Array> {
  yield headerOf(a, rate);
  yield* bytesOf(a);
  yield new Uint8Array(a.nbytes % 2);
}

/**
 * Writes samples, as (N,) or (N, channels), to a WAV file in their own type. Floats are at full scale from -1 to 1.
 * @example cupyx.io.write_wav('tone.wav', 8000, cp.sin(cp.linspace(0, 2000, 8000)).astype('float32'))
 */
export const write_wav = routine(
  ['file', 'rate', '?samples'],
  (file: PathLike, rate: NumberLike, samples: ArrayLike): void => {
    if (typeof samples === 'number')
      throw new TypeError('the rate comes before the samples: write_wav(file, rate, samples)');
    const a = toReadable(samples);
    if (!Object.values(STORED).some((types) => Object.values(types).includes(a.dtype)))
      throw new ValueError(`a WAV file cannot hold ${a.dtype}; convert with astype to int16, int32, uint8 or float32`);
    const pieces = wavPieces(a, toInteger(rate, 'rate'));
    writing(toPath(file), (write) => {
      for (const piece of pieces) write(piece);
    });
  },
);

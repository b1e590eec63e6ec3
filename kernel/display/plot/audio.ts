/** `plot.audio`: a signal as a 16-bit WAV in the browser's own player. */
import { type NumberLike, isKeywords, refuseKeyword, toInteger, toNumber } from '../../cp/core/array/arguments.js';
import { type ArrayLike, force } from '../../cp/core/array/convert.js';
import { castTo } from '../../cp/core/array/elementwise.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { toFlag } from '../../cp/core/calls/keywords.js';
import { nameError } from '../../cp/core/calls/publish.js';
import { scoped } from '../../cp/core/calls/routine.js';
import { wavPieces } from '../../cp/cupyx/io/wav.js';
import { dtypes, isInteger } from '../../cp/ir/dtype.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import * as xp from '../../cp/routines/index.js';
import { saveFile } from '../../system/files.js';
import { type Bundle, DISPLAY } from '../bundle.js';
import { NO_MATHEMATICS, escapeHtml } from '../html.js';
import { countOf, formatCount, formatNumber } from '../numbers.js';
import { display } from '../output.js';
import { asFloats, beside, toReal } from './data.js';

export interface AudioOptions {
  /** Samples in a second. */
  rate?: NumberLike;
  /** Whether to scale the loudest sample to full volume, as is done by default. */
  normalize?: boolean;
  title?: string;
}

/** Samples, or the rate and the samples as `read_wav` gives them. */
export type Sound = ArrayLike | readonly [rate: number, samples: NDArray];

/** Over all channels. They add 27 MB to a notebook. */
const MAX_SAMPLES = 10_000_000;
const MAX_CHANNELS = 8;
/** What Chromium plays. */
const [MIN_RATE, MAX_RATE] = [3000, 384_000];
const FULL_SCALE = 2 ** 15;

function checkShape({ shape, ndim, size }: NDArray, rate: number): void {
  const [frames, channels = 1] = shape;
  if (ndim < 1 || ndim > 2 || channels > MAX_CHANNELS)
    throw new ValueError(
      `the shape must be (N,), or (N, channels) with up to ${MAX_CHANNELS} channels, not ${formatShape(shape)}` +
        (ndim === 2 && frames <= MAX_CHANNELS ? '; if channels come first, pass samples.T' : ''),
    );
  if (size === 0) throw new ValueError('there are no samples');
  if (size > MAX_SAMPLES)
    throw new ValueError(
      `${formatCount(size)} samples are past the limit of ${formatCount(MAX_SAMPLES)}, which is ` +
        `${Math.floor(MAX_SAMPLES / channels / rate)} s of this sound; take a slice, or use cupyx.io.write_wav`,
    );
}

/** Integers fill their type, as in a WAV file, and unsigned ones are silent at its middle. */
function toPcm(samples: NDArray, normalize: boolean): NDArray {
  const { dtype } = samples;
  const full = isInteger(dtype) ? 2 ** (8 * dtype.itemsize - 1) : 1;
  const signal = force(xp.subtract(asFloats(samples), dtype.kind === 'u' ? full : 0));
  const peak = toNumber(xp.max(xp.abs(signal)), 'the peak');
  if (!Number.isFinite(peak))
    throw new ValueError('the samples hold NaN or an infinity; replace those with nan_to_num');
  if (!normalize && peak > full)
    throw new ValueError(
      `the samples reach ${formatNumber(peak)}, and full scale is 1; scale them, or leave normalize on`,
    );
  const levels = xp.rint(xp.multiply(xp.divide(signal, normalize ? peak || 1 : full), FULL_SCALE));
  return force(castTo(xp.minimum(levels, FULL_SCALE - 1), dtypes.int16));
}

/** Shows as a cell's result, or through `show` or `display`. */
export class Player {
  readonly #wav: Buffer;
  readonly #caption: string;

  /** @internal */
  constructor(wav: Buffer, caption: string) {
    this.#wav = wav;
    this.#caption = caption;
  }

  /**
   * Shows the player from anywhere in a cell.
   * @example plot.audio(cp.sin(cp.arange(4000) / 3), { rate: 8000 }).show();
   */
  show(): void {
    display(this);
  }

  /**
   * Writes what the player plays to a `.wav` file.
   * @example plot.audio(cp.sin(cp.arange(4000) / 3), { rate: 8000 }).save('tone.wav')
   */
  save(path: string): void {
    if (!/\.wav$/i.test(path)) throw new ValueError(`save: '${path}' must end in .wav`);
    saveFile(path, this.#wav);
  }

  [DISPLAY](): Bundle {
    const caption = escapeHtml(this.#caption);
    const audio = `<audio controls aria-label="${caption}" src="data:audio/wav;base64,${this.#wav.toString('base64')}"></audio>`;
    return { 'text/html': `<div ${NO_MATHEMATICS}><div>${caption}</div>${audio}</div>` };
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `<audio: ${this.#caption}>`;
  }
}

function playerFor([sound, options = {}, ...surplus]: unknown[]): Player {
  if (!isKeywords(options) || surplus.length > 0 || typeof sound === 'number')
    throw new TypeError('takes the samples and then an object of options, as in plot.audio(samples, { rate: 44100 })');
  const { rate: givenRate, normalize, title, ...others } = options;
  for (const key in others) refuseKeyword(key, ['rate', 'normalize', 'title']);
  if (title !== undefined && typeof title !== 'string')
    throw new TypeError(`title must be a string, not ${describeValue(title)}`);
  const isPair =
    Array.isArray(sound) && sound.length === 2 && typeof sound[0] === 'number' && sound[1] instanceof NDArray;
  const [ownRate, values] = isPair ? sound : [undefined, sound];
  if ((givenRate ?? ownRate) === undefined)
    throw new TypeError('needs the number of samples in a second, as in plot.audio(samples, { rate: 44100 })');
  const rate = toInteger(givenRate ?? ownRate, 'rate');
  if (rate < MIN_RATE || rate > MAX_RATE)
    throw new ValueError(
      `browsers play rates from ${formatCount(MIN_RATE)} to ${formatCount(MAX_RATE)}, not ${rate}; ` +
        'give another rate to change the speed, or use cupyx.scipy.signal.resample_poly',
    );
  const samples = toReal(values, 'the sound');
  checkShape(samples, rate);
  const wav = beside(samples, () =>
    Buffer.concat([...wavPieces(toPcm(samples, toFlag(normalize, 'normalize', true)), rate)]),
  );
  const [frames, channels = 1] = samples.shape;
  const facts = `${formatNumber(frames / rate, 3)} s, ${formatCount(rate)} Hz, ${countOf(channels, 'channel')}`;
  return new Player(wav, title ? `${title} (${facts})` : facts);
}

export function playerOf(args: unknown[]): Player {
  try {
    let player!: Player;
    scoped(() => void (player = playerFor(args)));
    return player;
  } catch (error) {
    throw nameError(error, 'plot.audio');
  }
}

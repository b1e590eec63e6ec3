/** JPEG through MozJPEG, a libjpeg compiled to WebAssembly, so that pixels equal those of Pillow and OpenCV. */
import { readFileSync } from 'node:fs';
import { ValueError } from '../../../ir/errors.js';
import { type Source, refuseDamaged } from '../../../routines/io/files.js';
import { require, wholeOf } from '../formats.js';
import { type Pixels, checkSize } from './pixels.js';

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: object };
};

interface Codec {
  decode(bytes: Uint8Array, isTurned: boolean): { width: number; height: number; data: Uint8ClampedArray };
  encode(rgba: Uint8Array, width: number, height: number, options: object): Uint8Array;
}

const compiled: { dec?: object; enc?: object } = {};

/**
 * The package's own entry points are asynchronous, so this starts its module directly. An instance serves one image, as
 * its memory never shrinks and an error leaves it unusable.
 */
function withCodec<R>(part: 'dec' | 'enc', printErr: (message: string) => void, body: (codec: Codec) => R): R {
  const path = `@jsquash/jpeg/codec/${part}/mozjpeg_${part}`;
  const module = (compiled[part] ??= new WebAssembly.Module(readFileSync(require.resolve(`${path}.wasm`))));
  const codec = {
    printErr,
    instantiateWasm(imports: object, receive: (instance: object) => void) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
  };
  // The module defines this global, by which other packages would take Node for a browser.
  const hadImageData = 'ImageData' in globalThis;
  try {
    (require(`${path}.js`) as { default(codec: object): unknown }).default(codec);
    return body(codec as unknown as Codec);
  } finally {
    if (!hadImageData) Reflect.deleteProperty(globalThis, 'ImageData');
  }
}

const isFrameMarker = (code: number): boolean => code >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(code);

function frameOf(source: Source): { height: number; width: number; channels: number } {
  for (let at = 2; ;) {
    const marker = source.read(at, 4);
    if (marker[0] !== 0xff || marker[1] === 0xff) at++;
    else if (!isFrameMarker(marker[1])) at += 2 + marker.readUInt16BE(2);
    else {
      const frame = source.read(at + 5, 5);
      return { height: frame.readUInt16BE(0), width: frame.readUInt16BE(2), channels: frame[4] };
    }
  }
}

/** libjpeg fills in lost data and only warns. These warnings, which cameras often cause, lose none. */
const HARMLESS = /extraneous bytes|unknown JFIF revision|Invalid SOS parameters/;

export function decodeJpeg(source: Source, upright: boolean): Pixels {
  const frame = frameOf(source);
  const { channels } = frame;
  checkSize(source.name, frame.height, frame.width);
  if (channels === 4) throw new ValueError(`${source.name} is a CMYK image; save it as RGB`);
  const bytes = wholeOf(source);
  const report = (message: string): void => {
    if (!HARMLESS.test(message)) refuseDamaged(source.name, message);
  };
  const { height, width, data: rgba } = withCodec('dec', report, (codec) => codec.decode(bytes, upright));
  const data = new Uint8Array(height * width * channels);
  for (let from = 0, to = 0; from < rgba.length; from += 4)
    for (let channel = 0; channel < channels; channel++) data[to++] = rgba[from + channel];
  return { height, width, channels, data };
}

const MAX_SIDE = 65500;
const [GREY, YCBCR] = [1, 3];

export function encodeJpeg({ height, width, channels, data }: Pixels, quality: number): Uint8Array {
  if (data instanceof Uint16Array || channels % 2 === 0)
    throw new ValueError('JPEG holds neither 16-bit samples nor alpha; write a .png, or give uint8 grey or RGB');
  if (Math.max(height, width) > MAX_SIDE)
    throw new ValueError(`a JPEG's sides end at ${MAX_SIDE} pixels; write a .png`);
  const rgba = new Uint8Array(4 * height * width);
  const step = channels === 1 ? 0 : 1;
  for (let from = 0, to = 0; from < data.length; from += channels, to += 4)
    for (let channel = 0; channel < 3; channel++) rgba[to + channel] = data[from + step * channel];
  const report = (message: string): never => {
    throw new ValueError(`the JPEG encoder failed: ${message}; write a .png`);
  };
  // The encoder has no defaults. Table 0 is the standard's, and chroma is 4:2:0, so that a quality means what it does elsewhere.
  const options = {
    ...{ quality, chroma_quality: quality, separate_chroma_quality: false, quant_table: 0, smoothing: 0 },
    ...{ baseline: true, progressive: false, arithmetic: false, optimize_coding: true },
    ...{ color_space: channels === 1 ? GREY : YCBCR, auto_subsample: false, chroma_subsample: 2 },
    ...{ trellis_multipass: false, trellis_opt_zero: false, trellis_opt_table: false, trellis_loops: 1 },
  };
  return withCodec('enc', report, (codec) => codec.encode(rgba, width, height, options));
}

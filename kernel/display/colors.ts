/** Colour maps, as evenly spaced stops between which colours are mixed in RGB. */
import { encodePng } from '../cp/cupyx/io/images/png.js';

const STOPS = {
  viridis: '440154 482475 414487 355f8d 2a788e 21918c 22a884 44bf70 7ad151 bddf26 fde725',
  magma: '000004 140e36 3b0f70 641a80 8c2981 b73779 de4968 f7705c fe9f6d fecf92 fcfdbf',
  inferno: '000004 160b39 420a68 6a176e 932667 bc3754 dd513a f37819 fca50a f6d746 fcffa4',
  plasma: '0d0887 41049d 6a00a8 8f0da4 b12a90 cc4778 e16462 f2844b fca636 fcce25 f0f921',
  coolwarm: '3b4cc0 8db0fe dddddd f49a7b b40426',
  RdBu: '67001f ac202f d56050 f1a385 fbd7c4 f2efee cde3ee 8fc2dd 4b94c4 2265a3 053061',
  gray: '000000 ffffff',
  grey: '000000 ffffff',
};

type Name = keyof typeof STOPS;
/** With `_r`, a map runs backwards. */
export type Colormap = Name | `${Name}_r`;
export const COLORMAPS = ['', '_r'].flatMap((end) => Object.keys(STOPS).map((name) => name + end)) as Colormap[];

const SERIES = '4c8bd0 f58518 54a24b e45756 b279a2 72b7b2 eeca3b ff9da6 9d755d bab0ac'.split(' ');

/** These show against light and dark backgrounds. */
export const seriesColor = (index: number): string => `#${SERIES[index % SERIES.length]}`;

export function stopsOf(map: Colormap): string[] {
  const stops = STOPS[map.replace(/_r$/, '') as Name].split(' ').map((stop) => `#${stop}`);
  return map.endsWith('_r') ? stops.reverse() : stops;
}

export const channelsOf = (color: string): number[] => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/** RGBA pixels for positions along a map, from 0 to 1. Those beyond take the end's colour, and NaN is transparent. */
export function colorize(positions: ArrayLike<number>, map: Colormap): Uint8ClampedArray {
  const stops = stopsOf(map).map(channelsOf);
  const pixels = new Uint8ClampedArray(4 * positions.length);
  for (let i = 0; i < positions.length; i++) {
    if (Number.isNaN(positions[i])) continue;
    const along = Math.min(Math.max(positions[i], 0), 1) * (stops.length - 1);
    const below = Math.min(Math.floor(along), stops.length - 2);
    const [from, to] = [stops[below], stops[below + 1]];
    for (let c = 0; c < 3; c++) pixels[4 * i + c] = from[c] + (to[c] - from[c]) * (along - below);
    pixels[4 * i + 3] = 255;
  }
  return pixels;
}

/** A PNG as a `data:` URL. `pixels` holds red, green, blue and alpha, row by row from the top. */
export function pngUrl(pixels: Uint8ClampedArray, width: number, height: number): string {
  const png = encodePng({ width, height, channels: 4, data: new Uint8Array(pixels) });
  return `data:image/png;base64,${Buffer.from(png).toString('base64')}`;
}

/** The `color` option of the 3-D plots. */
import { WHOLE } from '../../../cp/core/array/index-syntax.js';
import { NDArray } from '../../../cp/core/array/ndarray.js';
import { basicView } from '../../../cp/core/indexing/indexing.js';
import { isInteger } from '../../../cp/ir/dtype.js';
import { ValueError } from '../../../cp/ir/errors.js';
import { formatShape } from '../../../cp/ir/shape.js';
import { channelsOf, colorize } from '../../colors.js';
import { toReal, upTo } from '../data.js';
import { type Colors, colorsOf } from '../figure.js';
import { COLORS, type Settings } from '../options.js';
import { isDrawable } from '../scale.js';
import { isStyling, toChannels } from '../style.js';
import { NO_SHADE } from './view/scene.js';

/** For a vertex whose colour is not a number. */
const GREY = channelsOf('#999999');

/** A value for each vertex; levels of red, green and blue up to `full`; or one colour for all. */
export type Coloring = { values: number[] } | { channels: number[][]; full: number } | { plain: number[] };

/** One colour's levels, or values in the points' shape, or red, green and blue along one more axis. */
export function toColoring(settings: Settings, shape: readonly number[]): NDArray | number[] | undefined {
  if (settings.color === undefined) return undefined;
  if (isStyling(settings.color)) return toChannels(settings.color, 'color');
  const color = toReal(settings.color, 'color');
  const fits = (wanted: readonly number[]): boolean => String(color.shape) === String(wanted);
  if (fits(shape) || fits([...shape, 3])) return color;
  const advice = fits([...shape, 4]) ? "; nothing is drawn translucent, so leave alpha out with color['..., :3']" : '';
  throw new ValueError(
    `color must have the shape ${formatShape(shape)}, or ${formatShape([...shape, 3])} for red, green and blue, ` +
      `not ${formatShape(color.shape)}${advice}`,
  );
}

/** `at` reads the kept vertices of an array that has the points' `ndim` axes. */
export function coloringOf(color: NDArray | number[], ndim: number, at: (a: NDArray) => number[]): Coloring {
  if (!(color instanceof NDArray)) return { plain: color };
  if (color.ndim === ndim) return { values: at(color) };
  const channels = [0, 1, 2].map((channel) => at(basicView(color, [...upTo(ndim).map(() => WHOLE), channel])));
  return { channels, full: isInteger(color.dtype) ? 255 : 1 };
}

/** As a scene holds them, and how values were mapped. */
export interface Shades {
  colors: Uint8Array | Uint8ClampedArray;
  palette?: Uint8Array | Uint8ClampedArray;
  mapping?: Colors;
}

function mapped(values: number[], isShown: boolean[], settings: Settings): Shades {
  // Colours that only repeat the z axis need no bar.
  const mapping = colorsOf(
    values.filter((_, i) => isShown[i]),
    { colorbar: settings.color !== undefined, ...settings },
  );
  const { scale, map } = mapping;
  const colors = Uint8Array.from(values, (value) =>
    isDrawable(value, scale.isLog)
      ? Math.round(Math.min(Math.max(scale.position(value), 0), 1) * (NO_SHADE - 1))
      : NO_SHADE,
  );
  const steps = upTo(NO_SHADE + 1).map((shade) => shade / (NO_SHADE - 1));
  const palette = colorize(steps, map).filter((_, i) => i % 4 < 3);
  palette.set(GREY, 3 * NO_SHADE);
  return { colors, palette, mapping };
}

function direct(channels: number[][], full: number, settings: Settings): Shades {
  const idle = (['cmap', 'log', 'colorbar'] as const).find((name) => settings[name]);
  if (idle) throw new TypeError(`${idle} has no use with red, green and blue; give color a value for each point`);
  const { vmin = 0, vmax = full } = settings;
  if (!(vmin < vmax)) throw new ValueError(`vmin must be below vmax, and they are ${vmin} and ${vmax}`);
  const colors = new Uint8ClampedArray(3 * channels[0].length);
  channels[0].forEach((_, i) => {
    const rgb = channels.map((channel) => (255 * (channel[i] - vmin)) / (vmax - vmin));
    const isBeyond = Math.max(...rgb) >= 255.5 || Math.min(...rgb) < -0.5;
    if (isBeyond && settings.vmin === undefined && settings.vmax === undefined)
      throw new ValueError(
        `color holds ${channels.map((channel) => channel[i]).join(', ')}, and its type runs from 0 to ${full}; ` +
          'give the range as vmin and vmax',
      );
    colors.set(rgb.some(Number.isNaN) ? GREY : rgb, 3 * i);
  });
  return { colors };
}

/** A colour map spans the values of the vertices that are shown. */
export function shadesOf(coloring: Coloring, isShown: boolean[], settings: Settings): Shades {
  if ('values' in coloring) return mapped(coloring.values, isShown, settings);
  if ('channels' in coloring) return direct(coloring.channels, coloring.full, settings);
  const idle = COLORS.find((name) => (settings[name] ?? false) !== false);
  if (idle) throw new TypeError(`${idle} has no use with one colour; give color a value for each point`);
  return { colors: new Uint8Array(isShown.length), palette: Uint8Array.from(coloring.plain) };
}

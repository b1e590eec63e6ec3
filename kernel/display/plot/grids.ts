/** Heat maps and images. One with more cells than the plot has pixels shrinks on its device, by blocks. */
import { type Lazy, force } from '../../cp/core/array/convert.js';
import { type NDArray, viewOf } from '../../cp/core/array/ndarray.js';
import { reduce } from '../../cp/core/array/reduce.js';
import { dtypes, isInteger } from '../../cp/ir/dtype.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import * as xp from '../../cp/routines/index.js';
import { colorize } from '../colors.js';
import { extentOf, formatNumber } from '../numbers.js';
import { asFloats, beside, readFloats, toReal } from './data.js';
import { DEFAULT_SIZE, type Grid, type Layer, boxOf, colorsOf, joinNotes, noteLeftOut } from './figure.js';
import type { Settings } from './options.js';
import { countLeftOut, drawable, runsOfBlocks } from './peaks.js';
import { Scale } from './scale.js';

/** Up to this many cells are marks of their own, with tooltips. */
const MAX_MARKED_CELLS = 1024;
/** These keep pure noise, which does not compress, under a megabyte with its static image. */
const MAX_CELLS = 130_000;
const MAX_COLOR_PIXELS = 256 * 256;

type Fold = 'fmin' | 'fmax' | 'add';

function foldAxis(a: NDArray, axis: number, block: number, fold: Fold, prepare: (a: NDArray) => Lazy): NDArray {
  const stride = a.strides[axis];
  const pieces = runsOfBlocks(a.shape[axis], block).map(([first, count, length]) => {
    const shape = a.shape.toSpliced(axis, 1, count, length);
    const blocks = viewOf(
      a,
      shape,
      a.strides.toSpliced(axis, 1, length * stride, stride),
      a.node.offset + first * stride,
    );
    const folded = reduce(fold, prepare(blocks), [axis + 1], dtypes.float64, false);
    return fold === 'add' ? xp.divide(folded, length) : folded;
  });
  return force(pieces.length === 1 ? pieces[0] : xp.concatenate(pieces, axis));
}

/** Each block's least, greatest or mean value. The axis that shrinks most goes first, to leave the least between. */
function foldBlocks(a: NDArray, blocks: number[], fold: Fold, prepare: (a: NDArray) => Lazy): Float64Array {
  const [first, second] = blocks[0] >= blocks[1] ? [0, 1] : [1, 0];
  return beside(a, () => {
    if (a.size === 0 || blocks[first] === 1) return readFloats(prepare(a));
    return readFloats(
      foldAxis(foldAxis(a, first, blocks[first], fold, prepare), second, blocks[second], fold, asFloats),
    );
  });
}

interface Layout {
  width: number;
  /** The rows and the columns of the array that make one cell. */
  blocks: number[];
  rows: number;
  columns: number;
}

const areAlike = (a: number, b: number, factor: number): boolean => a <= factor * b && b <= factor * a;

/** Axes of very different spans, such as seconds and hertz, have different units, and no shape to keep. */
const isNearlySquare = ({ shape }: NDArray, { extent }: Settings): boolean =>
  areAlike(shape[0], shape[1], 2) &&
  (!extent || areAlike(Math.abs(extent[1] - extent[0]), Math.abs(extent[3] - extent[2]), 10));

function layOut(a: NDArray, settings: Settings, isImage: boolean, maxCells: number): Layout {
  const shape = a.shape.slice(0, 2).map((length) => Math.max(length, 1));
  const isSized = settings.width !== undefined && settings.height !== undefined;
  const { aspect = isImage || (isNearlySquare(a, settings) && !isSized) ? 'equal' : 'auto' } = settings;
  const [left, right, bottom, top] = (settings.aspect && settings.extent) ?? [0, shape[1], 0, shape[0]];
  const { width, height } =
    aspect === 'equal' ? boxOf(Math.abs((right - left) / (top - bottom)), settings) : { ...DEFAULT_SIZE, ...settings };
  const blocks = [height, width].map((side, axis) => Math.ceil(shape[axis] / side));
  const counts = (): number[] => shape.map((length, axis) => Math.ceil(length / blocks[axis]));
  while (counts()[0] * counts()[1] > maxCells) for (const axis of [0, 1]) blocks[axis] = Math.ceil(blocks[axis] * 1.05);
  const [rows, columns] = counts();
  return { width, blocks, rows, columns };
}

/** A block shows its least or its greatest value, whichever lies further from the blocks around it. */
function peakCells(a: NDArray, { blocks, columns }: Layout, isLog: boolean): [cells: Float64Array, extent: number[]] {
  const prepare = (array: NDArray): Lazy => xp.where(drawable([{ array, isLog }]), asFloats(array), NaN);
  const lows = foldBlocks(a, blocks, 'fmin', prepare);
  if (blocks.every((block) => block === 1)) return [lows, extentOf(lows)];
  const highs = foldBlocks(a, blocks, 'fmax', prepare);
  const middles = lows.map((low, i) => (isLog ? Math.log(low) + Math.log(highs[i]) : low / 2 + highs[i] / 2));
  const cells = middles.map((middle, i) => {
    const rise = (to: number): number => middles[to] - middle || 0;
    const sideways = (i % columns > 0 ? rise(i - 1) : 0) + ((i + 1) % columns > 0 ? rise(i + 1) : 0);
    return sideways + rise(i - columns) + rise(i + columns) > 0 ? lows[i] : highs[i];
  });
  return [cells, [extentOf(lows)[0], extentOf(highs)[1]]];
}

function topRowFirst(cells: Float64Array, rows: number, { origin }: Settings): Float64Array {
  if (origin !== 'lower') return cells;
  const length = cells.length / rows;
  return cells.map((_, i) => cells[(rows - 1 - Math.floor(i / length)) * length + (i % length)]);
}

function gridLayer(a: NDArray, grid: Grid, settings: Settings, isImage: boolean, note?: string): Layer {
  const [rows, columns] = a.shape.map((length) => Math.max(length, 1) - 0.5);
  const { origin, extent } = settings;
  const [left, right, bottom, top] = extent ?? [-0.5, columns, ...(origin === 'lower' ? [-0.5, rows] : [rows, -0.5])];
  const [across, up] = [new Scale(left, right), new Scale(bottom, top)];
  const shape = {
    ratio: (columns + 0.5) / (rows + 0.5),
    prefersSquare: isNearlySquare(a, settings),
    isByIndex: !extent,
  };
  return { kind: 'grid', series: [], grid, extent: { across, up, isImage, ...shape }, settings, note };
}

function mappedLayer(a: NDArray, settings: Settings, isImage: boolean): Layer {
  const { log = false } = settings;
  const layout = layOut(a, settings, isImage, MAX_CELLS);
  const { rows, columns } = layout;
  const [found, extent] = a.size === 0 ? [Float64Array.of(NaN), []] : peakCells(a, layout, log);
  const cells = topRowFirst(found, a.size === 0 ? 1 : rows, settings);
  const colors = colorsOf(extent, settings);
  const grid = {
    ...(a.size === 0 ? { rows: 1, columns: 1 } : { rows, columns }),
    pixels: () =>
      colorize(
        cells.map((value) => colors.scale.position(value)),
        colors.map,
      ),
    values: !isImage && a.size === cells.length && a.size <= MAX_MARKED_CELLS ? cells : undefined,
    isSmooth: false,
  };
  const note = noteLeftOut(countLeftOut([{ array: a, isLog: log }]), 'cell', log);
  return { ...gridLayer(a, grid, settings, isImage, note), colors };
}

export function heatmapLayer([data]: unknown[], settings: Settings): Layer {
  const a = toReal(data, 'the data');
  if (a.ndim !== 2)
    throw new ValueError(`the data must be a matrix, not of shape ${formatShape(a.shape)}; slice or reshape it`);
  return mappedLayer(a, settings, false);
}

function colorLayer(a: NDArray, settings: Settings): Layer {
  const idle = (['cmap', 'log', 'colorbar'] as const).find((name) => settings[name]);
  if (idle) throw new TypeError(`${idle} has no use in a colour image; take one channel, as a['..., 0']`);
  const { vmin = 0, vmax = isInteger(a.dtype) ? 255 : 1 } = settings;
  if (!(vmin < vmax)) throw new ValueError(`vmin must be below vmax, and they are ${vmin} and ${vmax}`);
  const layout = layOut(a, settings, true, MAX_COLOR_PIXELS);
  const { rows, columns, width } = layout;
  const channels = a.shape[2];
  const cells = topRowFirst(foldBlocks(a, layout.blocks, 'add', asFloats), rows, settings);
  const pixels = (): Uint8ClampedArray => {
    const bytes = new Uint8ClampedArray(4 * rows * columns).fill(255);
    cells.forEach(
      (value, i) => (bytes[4 * Math.floor(i / channels) + (i % channels)] = ((value - vmin) / (vmax - vmin)) * 255),
    );
    cells.forEach((value, i) => Number.isFinite(value) || (bytes[4 * Math.floor(i / channels) + 3] = 0));
    return bytes;
  };
  const [low, high] = extentOf(cells);
  const slack = 1e-6 * (vmax - vmin);
  const isClipped = low < vmin - slack || high > vmax + slack;
  const note = joinNotes(
    isClipped && `clipped to the range ${formatNumber(vmin)} to ${formatNumber(vmax)}; give vmin and vmax for another`,
    noteLeftOut(countLeftOut([{ array: a, isLog: false }]), 'value', false),
  );
  return gridLayer(a, { rows, columns, pixels, isSmooth: width < 3 * columns }, settings, true, note);
}

export function imageLayer([data]: unknown[], settings: Settings): Layer {
  const a = toReal(data, 'the image');
  const channels = a.ndim === 2 ? 1 : a.ndim === 3 ? a.shape[2] : 0;
  if (![1, 3, 4].includes(channels)) {
    const advice =
      a.ndim === 3 && [1, 3, 4].includes(a.shape[0]) ? '; put the channels last with transpose(1, 2, 0)' : '';
    throw new ValueError(`an image has shape (H, W), (H, W, 3) or (H, W, 4), not ${formatShape(a.shape)}${advice}`);
  }
  if (channels > 1 && a.size > 0) return colorLayer(a, settings);
  const range = a.dtype === dtypes.uint8 && !settings.log ? { vmin: 0, vmax: 255 } : {};
  const grey = viewOf(a, a.shape.slice(0, 2), a.strides.slice(0, 2));
  return mappedLayer(grey, { cmap: 'gray', colorbar: false, ...range, ...settings }, true);
}

/** Lays a figure out: its size, its axes and their ticks. */
import { categoriesOf, fitX, fitY } from './axes.js';
import { DEFAULT_SIZE, type Figure, type Layer, type Size, boxOf, joinNotes } from './figure.js';
import type { Settings } from './options.js';
import type { Scale, Tick } from './scale.js';

export interface Axis {
  label: string | undefined;
  scale: Scale;
  ticks: Tick[];
  /** The ticks name bars. */
  isCategorical?: boolean;
  isSlanted?: boolean;
  /** A neighbour shows the ticks' texts. */
  isBare?: boolean;
}

export interface Panel extends Size, Figure {
  note: string | undefined;
  x: Axis;
  y: Axis;
}

export interface Scales {
  x: Scale;
  y: Scale;
  categories?: string[] | undefined;
  /** Other panels have one of these too, so neither may change. */
  isShared?: boolean;
  /** Some of those are no heat maps or images. */
  isBesideChart?: boolean;
}

const textWidth = (text: string): number => text.length * 11 * 0.62;

/** Labels slant where they do not fit side by side, and only some show where that is not enough. */
function categoryAxis(labels: string[], scale: Scale, width: number): Omit<Axis, 'label'> {
  const pitch = width / Math.abs(scale.span);
  const longest = Math.max(0, ...labels.map(textWidth));
  const isSlanted = longest > pitch && longest > textWidth('0000');
  const every = Math.ceil((isSlanted ? 18 : longest + 4) / pitch);
  const ticks = labels.map((text, value) => ({ value, text })).filter((_, i) => i % every === 0 && scale.covers(i));
  return { scale, ticks, isSlanted, isCategorical: true };
}

function numberAxis(scale: Scale, width: number): Omit<Axis, 'label'> {
  const longest = Math.max(0, ...scale.ticks(width / 70).map(({ text }) => textWidth(text)));
  return { scale, ticks: scale.ticks(width / Math.max(width < 400 ? 55 : 70, 1.5 * longest)) };
}

export function ownScales(figure: Figure): Scales {
  const x = fitX(figure);
  return { x, y: fitY(figure, () => figure.settings.xlim && x), categories: categoriesOf(figure.layers) };
}

/** For an equal aspect, the box changes around what fills it to its edges, and otherwise an axis grows. */
function sized(layers: Layer[], settings: Settings, scales: Scales, room: Size): [Size, Scale, Scale] {
  const { x, y, isShared } = scales;
  const { width = room.width, height = room.height } = settings;
  const extent = layers.find((layer) => layer.kind === 'grid')?.extent;
  const isFree = !scales.isBesideChart && (settings.width === undefined || settings.height === undefined);
  const ratio = Math.abs(x.span / y.span);
  if (extent && !settings.aspect && (extent.isImage || (extent.prefersSquare && isFree)))
    return [boxOf(extent.ratio * ratio * Math.abs(extent.up.span / extent.across.span), settings, room), x, y];
  if (settings.aspect !== 'equal') return [{ width, height }, x, y];
  if (extent || isShared || layers.some(({ kind }) => kind === 'contour' || kind === 'quiver'))
    return [boxOf(ratio, settings, room), x, y];
  const excess = width / height / ratio;
  return [{ width, height }, ...(excess > 1 ? [x.widened(excess), y] : [x, y.widened(1 / excess)])] as [
    Size,
    Scale,
    Scale,
  ];
}

/** `room` is the size that it has unless its options say otherwise. */
export function panelOf(figure: Figure, scales = ownScales(figure), room = DEFAULT_SIZE): Panel {
  const { layers, settings } = figure;
  const [{ width, height }, x, y] = sized(layers, settings, scales, room);
  const across = scales.categories ? categoryAxis(scales.categories, x, width) : numberAxis(x, width);
  return {
    ...figure,
    note: joinNotes(...new Set(layers.map(({ note }) => note))),
    width,
    height,
    x: { label: settings.xlabel, ...across },
    y: { label: settings.ylabel, scale: y, ticks: y.ticks(height / 45) },
  };
}

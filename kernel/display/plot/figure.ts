/** A plot's reduced data and its layout, from which both the Vega-Lite and the static image are made. */
import type { Colormap } from '../colors.js';
import { countOf } from '../numbers.js';
import type { Settings } from './options.js';
import { Scale, type Tick } from './scale.js';

export const DEFAULT_WIDTH = 480;
export const DEFAULT_HEIGHT = 260;
/** Room beyond the data, as a share of its range. */
export const MARGIN = 0.03;
/** The angle of labels that do not fit side by side, in degrees. */
export const SLANT = 40;
/** The colour of a point whose value has no place on the colour bar. */
export const NO_VALUE = '#999';

/** A `y` that is NaN has no place on the axes, and breaks a line. */
export interface Points {
  name: string;
  x: number[];
  y: number[];
  /** What the colour bar measures. */
  values?: number[];
}

/** Row 0 is the top one. */
export interface Grid {
  rows: number;
  columns: number;
  pixels(): Uint8ClampedArray;
  /** Each cell's value, where there are few enough to be drawn one by one. */
  values?: Float64Array;
  isSmooth: boolean;
}

export type Marks =
  | { kind: 'line'; series: Points[]; hasDots: boolean }
  | { kind: 'scatter'; series: Points[]; size: number }
  /** `x` holds the edges, one more than `y`. */
  | { kind: 'hist'; series: Points[]; base: number }
  /** `x` holds positions in `labels`. */
  | { kind: 'bar'; series: Points[]; base: number; labels: string[] }
  | { kind: 'grid'; grid: Grid };

export interface Axis {
  label: string | undefined;
  scale: Scale;
  ticks: Tick[];
  isSlanted?: boolean;
}

export interface Colors {
  scale: Scale;
  map: Colormap;
  /** The colour bar's title, or false for no bar. */
  bar: string | false;
}

export interface Figure {
  title: string | undefined;
  /** Says what of the data is not shown. */
  note: string | undefined;
  width: number;
  height: number;
  x: Axis;
  y: Axis;
  marks: Marks;
  hasLegend: boolean;
  colors?: Colors;
}

/** What a plot's rows may add to a saved notebook, and what one takes there apart from its texts. */
const DATA_BYTES = 700_000;
const ROW_BYTES = 140;

/** How many points each series may keep. */
export function rowsPerSeries(series: readonly { name: string }[], rowBytes = ROW_BYTES): number {
  const bytes = series.reduce((total, { name }) => total + rowBytes + Buffer.byteLength(name), 0);
  return Math.max(8, Math.floor(DATA_BYTES / Math.max(bytes, rowBytes)));
}

export const textWidth = (text: string, fontSize = 11): number => text.length * fontSize * 0.62;

export function figureOf(marks: Marks, x: Scale, y: Scale, settings: Settings, note?: string): Figure {
  const { title, xlabel, ylabel, width = DEFAULT_WIDTH, height = DEFAULT_HEIGHT } = settings;
  const longest = Math.max(...x.ticks(width / 70).map(({ text }) => textWidth(text)));
  return {
    title,
    note,
    width,
    height,
    x: { label: xlabel, scale: x, ticks: x.ticks(width / Math.max(70, 1.5 * longest)) },
    y: { label: ylabel, scale: y, ticks: y.ticks(height / 45) },
    marks,
    hasLegend: marks.kind !== 'grid' && settings.legend !== false && marks.series.some(({ name }) => name !== ''),
  };
}

export function colorsOf(values: readonly number[] | Float64Array, settings: Settings): Colors {
  const { cmap = 'viridis', vmin, vmax, log, colorbar = true } = settings;
  const scale = Scale.fit(values, { name: 'vmin and vmax', isLog: log, limits: [vmin, vmax] });
  return { scale, map: cmap, bar: colorbar === true ? '' : colorbar };
}

export function noteLeftOut(count: number, noun: string, isLog: boolean | undefined): string | undefined {
  if (count === 0) return undefined;
  return `${countOf(count, noun)} left out: not ${isLog ? 'finite, or not positive on a log scale' : 'finite'}`;
}

export const joinNotes = (...notes: (string | false | undefined)[]): string | undefined =>
  notes.filter(Boolean).join('; ') || undefined;

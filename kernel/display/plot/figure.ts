/** A plot's reduced data, as layers of marks. The axes are fitted later, since figures may come to share them. */
import type { Colormap } from '../colors.js';
import { countOf } from '../numbers.js';
import type { Settings } from './options.js';
import { Scale } from './scale.js';
import type { Style } from './style.js';

export const DEFAULT_WIDTH = 480;
export const DEFAULT_HEIGHT = 260;
/** Room beyond the data, as a share of its range. */
export const MARGIN = 0.03;

/** The significant digits of a contour's level, unless the levels differ only in later ones. */
export const LEVEL_DIGITS = 6;

/** A `y` that is NaN has no place on the axes, and breaks a line. */
export interface Points extends Style {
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

/** Where a grid lies. */
export interface Extent {
  across: Scale;
  up: Scale;
  /** Its width over its height, when the array's cells are square. */
  ratio: number;
  /** Whether they are, unless the options or the plots beside it call for another shape. */
  prefersSquare: boolean;
  /** An image's are, unless `aspect` is given. */
  isImage: boolean;
  isByIndex: boolean;
}

/** The two ends of each point's interval. */
export type Intervals = [low: number[], high: number[]];

/** A contour's lines, or the rings around the area between two levels. */
export interface Level {
  text: string;
  color: string;
  paths: [x: number, y: number][][];
}

export type Marks = { series: Points[] } & (
  | { kind: 'line'; hasDots: boolean }
  | { kind: 'scatter'; size: number }
  /** `x` holds the edges, one more than `y`. */
  | { kind: 'hist' }
  /** `x` holds positions in `labels`. */
  | { kind: 'bar'; labels: string[] }
  | { kind: 'band'; yRange: Intervals }
  | { kind: 'errorbar'; yRange?: Intervals; xRange?: Intervals }
  /** An arrow reaches `scale` times less far than `u` and `v`. `room` holds the x and the y that the axes must cover. */
  | { kind: 'quiver'; u: number[]; v: number[]; scale: number; room: number[][] }
  /** The series holds two opposite corners. */
  | { kind: 'contour'; levels: Level[]; thresholds: number[]; isFilled: boolean }
  | { kind: 'grid'; grid: Grid; extent: Extent }
);

export interface Colors {
  scale: Scale;
  map: Colormap;
  /** The colour bar's title, or false for no bar. */
  bar: string | false;
}

/** What one call of a plotting function draws. */
export type Layer<Kind = Marks['kind']> = Extract<Marks, { kind: Kind }> & {
  /** The options of that call. */
  settings: Settings;
  /** Says what of the data is not shown. */
  note?: string;
  /** Whether points were dropped to suit the axes of `settings`. */
  isThinned?: boolean;
  colors?: Colors;
};

export interface Figure {
  layers: Layer[];
  settings: Settings;
}

/** Whether a layer covers the plot with colour. */
export const isPicture = (layer: Layer): boolean =>
  layer.kind === 'grid' || (layer.kind === 'contour' && layer.isFilled);

export interface Size {
  width: number;
  height: number;
}

export const DEFAULT_SIZE: Size = { width: DEFAULT_WIDTH, height: DEFAULT_HEIGHT };
const SQUARE_HEIGHT = 300;

/** The largest box with this ratio of width to height that the options, or else `room`, allow. */
export function boxOf(ratio: number, { width, height }: Partial<Size>, room = DEFAULT_SIZE): Size {
  const widest = width ?? (height === undefined ? room.width : 2000);
  const tallest = height ?? (width === undefined ? Math.min(SQUARE_HEIGHT, room.width) : 2000);
  const across = Math.min(widest, tallest * ratio);
  return { width: Math.max(8, Math.round(across)), height: Math.max(8, Math.round(across / ratio)) };
}

/** What a plot's rows may add to a saved notebook, and what one takes there apart from its texts. */
const DATA_BYTES = 700_000;
const ROW_BYTES = 140;

/** How many points each series may keep. */
export function rowsPerSeries(series: readonly { name: string }[], rowBytes = ROW_BYTES): number {
  const bytes = series.reduce((total, { name }) => total + rowBytes + Buffer.byteLength(name), 0);
  return Math.max(8, Math.floor(DATA_BYTES / Math.max(bytes, rowBytes)));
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

/** What plots can be told, and its checks. */
import {
  type NumberLike,
  isKeywords,
  oneOf,
  refuseKeyword,
  toFinite,
  toInteger,
} from '../../cp/core/array/arguments.js';
import type { ArrayLike } from '../../cp/core/array/convert.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { COLORMAPS, type Colormap } from '../colors.js';
import { optionInPlaceOf } from './matplotlib.js';
import type { SurfaceOptions } from './space/options.js';
import { type Linestyle, type Marker, type PerSeries, type ReferenceLine, isStyling, toRules } from './style.js';

/** Two ends. One that is null follows the data. */
export type Limits = readonly (NumberLike | null)[];

export interface FrameOptions {
  title?: string;
  xlabel?: string;
  ylabel?: string;
  /** Of the area within the axes, in pixels. */
  width?: number;
  height?: number;
}

export interface MarkOptions extends FrameOptions {
  /** Horizontal reference lines: a y, `{ at, label, color, linestyle }`, or a list of those. */
  hlines?: ReferenceLine | readonly ReferenceLine[] | ArrayLike;
  /** Vertical ones. */
  vlines?: ReferenceLine | readonly ReferenceLine[] | ArrayLike;
  /** The opacity, from 0 to 1. */
  alpha?: number;
}

export interface AxesOptions extends MarkOptions {
  logx?: boolean;
  logy?: boolean;
  xlim?: Limits;
  ylim?: Limits;
}

export interface PlotOptions extends AxesOptions {
  /** A CSS name, `'#rrggbb'`, or one of matplotlib's such as `'k'` and `'C1'`. */
  color?: PerSeries<string>;
  /** Names for the series, in their order. */
  labels?: readonly string[];
  /** The name of the only series. */
  label?: string;
  /** Whether to show the legend, or names as for `labels`. Named series have one by default. */
  legend?: boolean | readonly string[];
}

export interface ColorOptions {
  cmap?: Colormap;
  /** The values at the two ends of the colours. */
  vmin?: NumberLike;
  vmax?: NumberLike;
  /** Spaces the colours by the values' logarithms. */
  log?: boolean;
  /** Whether to show the colour bar, or its title. */
  colorbar?: boolean | string;
}

interface Aspect {
  /** With `'equal'`, a unit is as long on both axes. */
  aspect?: 'auto' | 'equal';
}

export interface LineOptions extends PlotOptions, Aspect {
  linestyle?: PerSeries<Linestyle>;
  /** In pixels. */
  linewidth?: number;
  marker?: PerSeries<Marker>;
}

export interface ScatterOptions extends Omit<PlotOptions, 'color'>, ColorOptions, Aspect {
  /** A colour for each series; or a value for each point, shown as its colour. */
  color?: PerSeries<string> | ArrayLike;
  marker?: PerSeries<Marker>;
  /** A point's area, in square pixels. */
  size?: number;
}

export interface HistOptions extends PlotOptions {
  /** The number of bins, or their edges. */
  bins?: ArrayLike;
  range?: Limits;
  /** Scales the bars to an area of 1. */
  density?: boolean;
}

export type BarOptions = Omit<PlotOptions, 'xlim'>;

export interface GridOptions extends MarkOptions, ColorOptions, Aspect {
  /** The coordinates of the edges: left, right, bottom, top. */
  extent?: readonly NumberLike[];
  /** Where row 0 goes. */
  origin?: 'upper' | 'lower';
}

export interface BandOptions extends AxesOptions {
  /** Its name in the legend. A line of the same name shares its colour and its entry. */
  label?: string;
  /** A CSS name, `'#rrggbb'`, or one of matplotlib's such as `'k'` and `'C1'`. */
  color?: string;
}

export interface ErrorbarOptions extends BandOptions, Aspect {
  /** The distance to each end: one number, one for each point, or a (2, N) array of those below and those above. */
  yerr?: ArrayLike;
  /** The same, to the left and the right. */
  xerr?: ArrayLike;
  /** Half a cap's length, in pixels. */
  capsize?: number;
  /** Joins the points. */
  linestyle?: Linestyle;
  linewidth?: number;
  marker?: Marker;
}

export interface ContourOptions extends BandOptions, ColorOptions, Aspect {
  /** About how many levels, or their rising values. */
  levels?: ArrayLike;
  /** Fills the areas between the levels. */
  filled?: boolean;
  linestyle?: Linestyle;
  linewidth?: number;
}

export interface QuiverOptions extends Omit<BandOptions, 'logx' | 'logy' | 'color'>, ColorOptions, Aspect {
  /** One colour; or a value for each arrow, shown as its colour. */
  color?: string | ArrayLike;
  /** An arrow ends at `x + u / scale`, `y + v / scale`. By default most stop short of the next. */
  scale?: NumberLike;
  linewidth?: number;
}

export interface OverlayOptions extends Omit<AxesOptions, 'alpha'>, Aspect {
  /** Whether to show the legend. */
  legend?: boolean;
}

/** Which panels have the same axis: all, those of a column, or those of a row. */
type Sharing = boolean | 'all' | 'col' | 'row';

/** `width` and `height` are for each panel, and `xlabel` and `ylabel` for the outer ones, unless a plot has its own. */
export interface PanelOptions extends FrameOptions {
  sharex?: Sharing;
  sharey?: Sharing;
  /** Breaks a flat list of plots into rows of this many. */
  columns?: number;
}

/** The options of an update, where null takes back one that was given before. */
export type Changes<Options> = { [Name in keyof Options]?: Options[Name] | null };

type Check<T> = (value: unknown, name: string) => T;

function refuse(value: unknown, name: string, wanted: string): never {
  throw new TypeError(`${name} must be ${wanted}, not ${describeValue(value)}`);
}

const isText = (value: unknown): boolean => typeof value === 'string' || typeof value === 'number';
const text: Check<string> = (value, name) => (isText(value) ? String(value) : refuse(value, name, 'a string'));
const flag: Check<boolean> = (value, name) =>
  typeof value === 'boolean' ? value : refuse(value, name, 'true or false');
const texts: Check<string[]> = (value, name) =>
  Array.isArray(value) ? value.map((item) => text(item, `each of ${name}`)) : refuse(value, name, 'a list of strings');

const between =
  (least: number, most: number, read: Check<number> = toInteger): Check<number> =>
  (value, name) => {
    const number = read(value, name);
    if (number >= least && number <= most) return number;
    throw new ValueError(`${name} must be from ${least} to ${most}, not ${number}`);
  };

const positive: Check<number> = (value, name) => {
  const number = toFinite(value, name);
  if (number > 0) return number;
  throw new ValueError(`${name} must be positive, not ${number}`);
};

const sharing: Check<Sharing> = (value, name) =>
  typeof value === 'boolean' ? value : oneOf(value, name, ['all', 'col', 'row']);

/** For options whose checks depend on the data. */
const later: Check<unknown> = (value) => value;

function listOf(value: unknown, name: string, length: number, form: string): unknown[] {
  const items: unknown = value instanceof NDArray ? value.tolist() : value;
  return Array.isArray(items) && items.length === length ? items : refuse(value, name, form);
}

export type Ends = readonly (number | undefined)[];

const limits: Check<Ends> = (value, name) =>
  listOf(value, name, 2, 'a pair [low, high]').map((end) =>
    end === null ? undefined : toFinite(end, `each of ${name}`),
  );

const edges: Check<number[]> = (value, name) => {
  const all = listOf(value, name, 4, '[left, right, bottom, top]').map((edge) => toFinite(edge, `each of ${name}`));
  if (all[0] !== all[1] && all[2] !== all[3]) return all;
  throw new ValueError(`${name} must have a width and a height`);
};

const CHECKS = {
  title: text,
  xlabel: text,
  ylabel: text,
  width: between(16, 2000),
  height: between(16, 2000),
  logx: flag,
  logy: flag,
  xlim: limits,
  ylim: limits,
  labels: texts,
  label: text,
  legend: (value, name) => (Array.isArray(value) ? texts(value, name) : flag(value, name)),
  aspect: (value, name) => oneOf(value, name, ['auto', 'equal']),
  cmap: (value, name) => oneOf(value, name, COLORMAPS),
  vmin: toFinite,
  vmax: toFinite,
  log: flag,
  colorbar: (value, name) => (typeof value === 'string' ? value : flag(value, name)),
  color: (value, name) =>
    typeof value === 'object' || typeof value === 'string'
      ? value
      : refuse(value, name, 'a colour, or a number for each point'),
  linestyle: later,
  marker: later,
  linewidth: between(0.1, 20, toFinite),
  alpha: between(0, 1, toFinite),
  hlines: toRules,
  vlines: toRules,
  yerr: later,
  xerr: later,
  capsize: between(0, 50, toFinite),
  levels: later,
  filled: flag,
  scale: positive,
  sharex: sharing,
  sharey: sharing,
  columns: between(1, 100),
  size: between(1, 10000),
  bins: later,
  range: limits,
  density: flag,
  extent: edges,
  origin: (value, name) => oneOf(value, name, ['upper', 'lower']),
  zlabel: text,
  zlim: limits,
  azim: toFinite,
  elev: toFinite,
} satisfies Record<
  | keyof (ErrorbarOptions & ContourOptions & QuiverOptions & PanelOptions)
  | keyof (ScatterOptions & HistOptions & GridOptions & SurfaceOptions),
  Check<unknown>
>;

export type OptionName = keyof typeof CHECKS;

/** Checked options, of any kind of plot. */
export type Settings = { [Name in OptionName]?: ReturnType<(typeof CHECKS)[Name]> };

export const FRAME: OptionName[] = ['title', 'xlabel', 'ylabel', 'width', 'height'];
export const COLORS: OptionName[] = ['cmap', 'vmin', 'vmax', 'log', 'colorbar'];

const TAKES_LIST = ['xlim', 'ylim', 'labels', 'legend', 'hlines', 'vlines'];

/** Whether an object in the place of either is options rather than named series, all of whose values are vectors. */
export function isOptions(value: unknown, known: readonly OptionName[]): value is Record<string, unknown> {
  if (!isKeywords(value)) return false;
  const entries = Object.entries(value);
  // Only where colours are mapped may `color` be a vector.
  const takesList = (key: string): boolean =>
    key === 'color' ? known.includes('cmap') : TAKES_LIST.includes(key) && known.some((name) => name === key);
  const isNoVector = (key: string, item: unknown): boolean =>
    Object(item) === item
      ? Object.hasOwn(CHECKS, key) && isStyling(item)
      : (typeof item !== 'number' && item !== undefined) || Object.hasOwn(CHECKS, key);
  return entries.every(([key]) => takesList(key)) || entries.some(([key, item]) => isNoVector(key, item));
}

function refuseOption(key: string, known: readonly OptionName[]): never {
  const instead = optionInPlaceOf(key, known);
  if (instead) throw new TypeError(`unknown keyword '${key}'; in its place, give ${instead}`);
  refuseKeyword(key, known);
}

/** `earlier` with these options in it. One that is null goes back to its default. */
export function toSettings(
  options: Record<string, unknown>,
  known: readonly OptionName[],
  earlier: Settings,
): Settings {
  const settings: Record<string, unknown> = { ...earlier };
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const name = known.find((each) => each === key) ?? refuseOption(key, known);
    if (value === null) delete settings[name];
    else settings[name] = CHECKS[name](value, name);
  }
  return settings;
}

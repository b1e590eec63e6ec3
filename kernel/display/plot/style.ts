/** The colours, dashes and markers of series and of reference lines, under matplotlib's names. */
import { createRequire } from 'node:module';
import { type NumberLike, isKeywords, oneOf, refuseKeyword, toFinite } from '../../cp/core/array/arguments.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { channelsOf, seriesColor } from '../colors.js';

const [SOLID, DASHED, DOTTED, DASHDOT] = [
  [1, 0],
  [6, 4],
  [1, 3.5],
  [7, 3.5, 1, 3.5],
];

/** The lengths of the strokes and the gaps, in pixels. */
const DASHES = {
  '-': SOLID,
  '--': DASHED,
  ':': DOTTED,
  '-.': DASHDOT,
  solid: SOLID,
  dashed: DASHED,
  dotted: DOTTED,
  dashdot: DASHDOT,
};

/** Vega's symbols, or outlines within a square from -1 to 1. */
export const SHAPES = {
  o: 'circle',
  s: 'square',
  '^': 'triangle-up',
  v: 'triangle-down',
  '<': 'triangle-left',
  '>': 'triangle-right',
  D: 'M0,-1.3L1.3,0L0,1.3L-1.3,0Z',
  '+': 'M-1.3,-.3H-.3V-1.3H.3V-.3H1.3V.3H.3V1.3H-.3V.3H-1.3Z',
  x: 'M-1.2,-.8L-.8,-1.2L0,-.4L.8,-1.2L1.2,-.8L.4,0L1.2,.8L.8,1.2L0,.4L-.8,1.2L-1.2,.8L-.4,0Z',
  '*': 'M0,-1.5L.4,-.5L1.4,-.5L.6,.2L.9,1.2L0,.6L-.9,1.2L-.6,.2L-1.4,-.5L-.4,-.5Z',
  '.': 'M-.5,0A.5,.5,0,1,0,.5,0A.5,.5,0,1,0,-.5,0Z',
  none: 'M0,0Z',
};

export type Linestyle = keyof typeof DASHES;
export type Marker = keyof typeof SHAPES;

/** One for all series; or one for each, in their order or by name. Null leaves a series its default. */
export type PerSeries<T> = T | readonly (T | null)[] | Readonly<Record<string, T>>;

export interface Style {
  color?: string;
  dash?: number[];
  shape?: string;
}

const LETTERS = { b: 'blue', g: 'green', r: 'red', c: '#00bfbf', m: '#bf00bf', y: '#bfbf00', k: 'black', w: 'white' };

const namedColors = () => createRequire(import.meta.url)('color-name') as Record<string, number[]>;

export function toColor(value: unknown, name: string): string {
  if (typeof value === 'string') {
    if (Object.hasOwn(LETTERS, value)) return LETTERS[value as keyof typeof LETTERS];
    if (/^C\d$/.test(value)) return seriesColor(Number(value[1]));
    const color = value.toLowerCase();
    if (/^#([\da-f]{3}|[\da-f]{6}|[\da-f]{8})$/.test(color) || Object.hasOwn(namedColors(), color)) return color;
  }
  throw new ValueError(`${name} must be a colour such as 'red', '#d62728', 'k' or 'C1', not ${describeValue(value)}`);
}

/** An opaque colour's red, green and blue, from 0 to 255. */
export function toChannels(value: unknown, name: string): number[] {
  const color = toColor(value, name);
  if (!color.startsWith('#')) return namedColors()[color];
  if (color.length > 7) throw new ValueError(`${name} cannot be translucent here; write it as '${color.slice(0, 7)}'`);
  return channelsOf(color.length === 4 ? color.replace(/\w/g, '$&$&') : color);
}

const toDash = (value: unknown, name: string): number[] =>
  DASHES[oneOf(value, name, Object.keys(DASHES) as Linestyle[])];
const toShape = (value: unknown, name: string): string => SHAPES[oneOf(value, name, Object.keys(SHAPES) as Marker[])];

export const isSolid = (dash: number[] | undefined): boolean => dash === undefined || dash === SOLID;
export const dashOf = ({ dash = SOLID }: Style): number[] => dash;

/** Whether this names styles, and is no array of numbers. */
export const isStyling = (value: unknown): boolean =>
  typeof value === 'string' ||
  isKeywords(value) ||
  (Array.isArray(value) && value.some((item) => typeof item === 'string'));

function spread<T>(value: unknown, option: string, names: string[], check: (value: unknown, name: string) => T) {
  let items = names.map(() => value);
  if (isKeywords(value)) {
    const stray = Object.keys(value).find((key) => !names.includes(key));
    if (stray !== undefined)
      throw new ValueError(
        `${option} is given for '${stray}', and the series are ${names.map((name) => `'${name}'`).join(', ')}`,
      );
    items = names.map((name) => (Object.hasOwn(value, name) ? value[name] : undefined));
  } else if (Array.isArray(value)) {
    if (value.length !== names.length)
      throw new ValueError(
        `there are ${names.length} series and ${value.length} values of ${option}; give one, or one for each series`,
      );
    items = value;
  }
  return items.map((item) => (item === undefined || item === null ? undefined : check(item, option)));
}

/** The series, each with the style that the options give it. */
export function styled<Series extends { name: string }>(
  series: Series[],
  options: { color?: unknown; linestyle?: unknown; marker?: unknown },
): (Series & Style)[] {
  const names = series.map(({ name }) => name);
  const colors = spread(options.color, 'color', names, toColor);
  const dashes = spread(options.linestyle, 'linestyle', names, toDash);
  const shapes = spread(options.marker, 'marker', names, toShape);
  return series.map((each, i) => ({ ...each, color: colors[i], dash: dashes[i], shape: shapes[i] }));
}

/** A line across the whole plot: its position, or that with a label and a style. */
export type ReferenceLine = NumberLike | { at: NumberLike; label?: string; color?: string; linestyle?: Linestyle };

export interface Rule {
  at: number;
  label: string | undefined;
  color: string | undefined;
  dash: number[];
}

const MAX_RULES = 200;

export function toRules(value: unknown, name: string): Rule[] {
  const isVector = Array.isArray(value) || ArrayBuffer.isView(value) || (value instanceof NDArray && value.ndim > 0);
  const { length } = isVector ? (value as unknown[]) : [value];
  if (length > MAX_RULES) throw new ValueError(`${name} has ${length} lines, and ${MAX_RULES} are the most`);
  const listed = value instanceof NDArray ? value.tolist() : value;
  return Array.from(isVector ? (listed as unknown[]) : [listed], (item) => {
    const {
      at,
      label,
      color,
      linestyle = '--',
      ...others
    } = isKeywords(item) ? item : ({ at: item } as Record<string, unknown>);
    for (const key in others) refuseKeyword(key, ['at', 'label', 'color', 'linestyle']);
    if (label !== undefined && typeof label !== 'string' && typeof label !== 'number')
      throw new TypeError(`a label in ${name} must be a string, not ${describeValue(label)}`);
    return {
      at: toFinite(at, `a position in ${name}`),
      label: label?.toString(),
      color: color === undefined ? undefined : toColor(color, `a color in ${name}`),
      dash: toDash(linestyle, `a linestyle in ${name}`),
    };
  });
}

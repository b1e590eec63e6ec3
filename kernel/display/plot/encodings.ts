/** Axes, colour bars and legends in Vega-Lite. */
import { stopsOf } from '../colors.js';
import type { Colors } from './figure.js';
import type { Axis } from './panel.js';
import type { Scale, Tick } from './scale.js';
import type { Spec } from './vega-lite.js';

/** The generated description of a mark quotes titles inside an expression. */
export const MARK = { clip: true, aria: false };
/** The angle of labels that do not fit side by side, in degrees. */
const SLANT = 40;

/** A string for an expression. Only letters and digits stand for themselves, so users' text can spell no code. */
const literal = (text: string): string =>
  `"${text.replace(/(?<=\D)\.|[^\w .-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;

/** Vega breaks a title only between the items of a list. */
export const linesOf = (text: string): string | string[] => (text.includes('\n') ? text.split(/\r?\n/) : text);

export function ticksOf(ticks: Tick[]): Spec {
  const values = ticks.map(({ value }) => value);
  const texts = ticks.map(({ text }) => literal(text));
  return { values, labelExpr: `[${texts.join()}][indexof(${JSON.stringify(values)}, datum.value)]` };
}

const typeOf = ({ isLog }: Scale): Spec => (isLog ? { type: 'log' } : { type: 'linear', zero: false });

export function position(field: string, axis: Axis, hasGrid: boolean): Spec {
  const { label, scale, ticks, isCategorical, isSlanted, isBare } = axis;
  return {
    field,
    type: 'quantitative',
    title: label === undefined ? null : linesOf(label),
    scale: { ...typeOf(scale), domain: [scale.start, scale.end], nice: false },
    axis: {
      ...ticksOf(ticks),
      grid: hasGrid && !isCategorical,
      labelFlush: false,
      ...(isCategorical && { labelOverlap: false }),
      ...(isSlanted && { labelAngle: -SLANT }),
      ...(isBare && { labels: false }),
    },
  };
}

export const barLegend = (title: string, height: number, ticks: Tick[]): Spec => ({
  title: title ? linesOf(title) : null,
  gradientLength: Math.max(8, height - (title ? 16 * title.split('\n').length : 0)),
  ...ticksOf(ticks),
});

/** Colours by the field `value`, with their bar. */
export function shading({ scale, map, bar }: Colors, height: number, ticks = scale.ticks(height / 45)): Spec {
  const stops = stopsOf(map);
  const inner = stops.slice(1, -1).map((_, i) => scale.valueAt((i + 1) / (stops.length - 1)));
  const domain = [scale.start, ...inner, scale.end];
  return {
    field: 'value',
    type: 'quantitative',
    scale: { ...typeOf(scale), domain, range: stops, interpolate: 'rgb', clamp: true },
    legend: bar === false ? null : barLegend(bar, height, ticks),
  };
}

/** Marks of no size, which bring the colour bar of a layer that has its colours already. */
export const barAlone = (color: Spec, values: number[]): Spec => ({
  data: { values: values.map((value) => ({ value })) },
  mark: { type: 'square', ...MARK, size: 0, opacity: 1 },
  encoding: { color },
});

/** A series as the legend shows it. */
export interface Entry {
  name: string;
  color: string;
  /** A filled symbol. With none, it is a stroke. */
  shape: string | undefined;
  dash: number[];
  opacity: number;
}

export function legendOf(entries: Entry[]): Spec {
  const each = (property: (entry: Entry) => unknown): Spec => ({
    expr: `${JSON.stringify(entries.map(property))}[datum.index]`,
  });
  return {
    title: null,
    values: entries.map(({ name }) => name),
    labelOffset: 8,
    symbolSize: 50,
    symbolStrokeWidth: 1.6,
    symbolType: each(({ shape }) => shape ?? 'M-2.8,0H2.8'),
    symbolFillColor: each(({ color }) => color),
    symbolStrokeColor: each(({ color }) => color),
    symbolDash: each(({ dash, shape }) =>
      shape ? [1, 0] : dash.map((length) => Math.max(0.7 * length, length && 1.5)),
    ),
    symbolOpacity: each(({ opacity }) => opacity),
  };
}

/** A property of each series, by the field `series`. */
export const bySeries = (names: string[], range: unknown[], legend: Spec | null = null): Spec => ({
  field: 'series',
  type: 'nominal',
  scale: { domain: names, range },
  legend,
});

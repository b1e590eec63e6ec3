/** Writes the layers that are made of points as Vega-Lite marks. */
import { MARK, bySeries, position, shading } from './encodings.js';
import { type Layer, type Points, isPicture } from './figure.js';
import type { Panel } from './panel.js';
import { type Scale, isDrawable } from './scale.js';
import { SHAPES, dashOf, isSolid } from './style.js';
import type { Spec } from './vega-lite.js';

/** The colour of a point whose value has no place on the colour bar. */
const NO_VALUE = '#999';
export const BAND_OPACITY = 0.25;
/** The longest head of an arrow, in pixels. */
const HEAD = 7;

const orNull = (value: number | undefined): number | null => (Number.isFinite(value) ? value! : null);
const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;
const footOf = (scale: Scale): number => Math.min(scale.start, scale.end);
/** What reaches zero on a log axis runs to the axis's end. */
const onAxis = (value: number, scale: Scale): number | null =>
  orNull(scale.isLog && value <= 0 ? footOf(scale) : value);

export function positionsOf({ x, y, layers }: Panel, xField = 'x'): { x: Spec; y: Spec } {
  const hasGrid = !layers.some(isPicture);
  return { x: position(xField, x, hasGrid), y: position('y', y, hasGrid) };
}

const rowsOf = (series: Points[], row: (points: Points, i: number, index: number) => Spec): Spec[] =>
  series.flatMap((points, index) =>
    points.y.map((y, i) => ({ ...row(points, i, index), y: orNull(y), series: points.name })),
  );

const drawn = (rows: Spec[]): Spec => ({ values: rows.filter(({ y }) => y !== null) });

const tooltipOf = ({ series, colors }: Layer, ...fields: string[]): Spec[] =>
  [...fields, ...(colors ? ['value'] : []), ...(series.some(({ name }) => name) ? ['series'] : [])].map((field) => ({
    field,
  }));

/** The colour channel: by value if the layer has a colour bar, and else by series. */
function coloring({ series, colors }: Layer, { height }: Panel, legend: Spec | null): Spec {
  if (colors) return { ...shading(colors, height), condition: { test: 'datum.value === null', value: NO_VALUE } };
  if (series.length === 1 && !legend) return { value: series[0].color };
  return bySeries(
    series.map(({ name }) => name),
    series.map(({ color }) => color),
    legend,
  );
}

const valueOf = ({ colors }: Layer, { values }: Points, i: number): Spec =>
  colors ? { value: isDrawable(values![i], colors.scale.isLog) ? values![i] : null } : {};

const perSeries = ({ series }: Layer, property: (points: Points) => unknown): Spec =>
  bySeries(
    series.map(({ name }) => name),
    series.map(property),
  );

function lineSpec(layer: Layer<'line'>, base: Spec): Spec {
  const { series, hasDots, settings } = layer;
  const { alpha: opacity = 1, linewidth: strokeWidth = 1.5 } = settings;
  const hasShapes = series.some(({ shape }) => shape);
  const point = (hasDots || hasShapes) && { aria: false, opacity, ...(hasShapes && { size: 44 }) };
  const stretch = Math.max(1, strokeWidth / 1.5);
  return {
    data: { values: rowsOf(series, ({ x }, i) => ({ x: orNull(x[i]) })) },
    mark: {
      type: 'line',
      ...MARK,
      order: false,
      point,
      strokeOpacity: opacity,
      strokeWidth,
      strokeCap: 'round',
      strokeJoin: 'round',
    },
    encoding: {
      ...base,
      ...(hasShapes && { shape: perSeries(layer, ({ shape }) => shape ?? (hasDots ? SHAPES.o : SHAPES.none)) }),
      ...(!series.every(({ dash }) => isSolid(dash)) && {
        strokeDash: perSeries(layer, (points) => dashOf(points).map((length) => length * stretch)),
      }),
    },
  };
}

function scatterSpec(layer: Layer<'scatter'>, base: Spec): Spec {
  const { series, size, settings, colors } = layer;
  return {
    data: drawn(rowsOf(series, (points, i) => ({ x: points.x[i], ...valueOf(layer, points, i) }))),
    // `opacity` would have the rasteriser make a layer for each point.
    mark: {
      type: 'point',
      ...MARK,
      filled: true,
      size,
      opacity: 1,
      fillOpacity: settings.alpha ?? 0.8,
      ...(colors && { invalid: null }),
    },
    encoding: {
      ...base,
      ...(series.some(({ shape }) => shape) && { shape: perSeries(layer, ({ shape }) => shape ?? SHAPES.o) }),
    },
  };
}

const floorOf = ({ y: { scale } }: Panel): Spec => ({ datum: scale.isLog ? footOf(scale) : 0 });

const seriesOf = ({ layers }: Panel, kind: Layer['kind']): Points[] =>
  layers.flatMap((layer) => (layer.kind === kind ? layer.series : []));

export const histOpacity = (panel: Panel): number =>
  seriesOf(panel, 'hist').length > 1 || panel.layers.length > 1 ? 0.6 : 1;

function histSpec(layer: Layer<'hist'>, base: Spec, panel: Panel): Spec {
  return {
    data: drawn(rowsOf(layer.series, ({ x }, i) => ({ x: x[i], x2: x[i + 1] }))),
    mark: { type: 'rect', ...MARK, fillOpacity: layer.settings.alpha ?? histOpacity(panel) },
    encoding: { ...base, x2: { field: 'x2' }, y2: floorOf(panel), tooltip: tooltipOf(layer, 'x', 'x2', 'y') },
  };
}

/** The bars of a label stand side by side, whichever layer they are from. */
function barSpec(layer: Layer<'bar'>, base: Spec, panel: Panel): Spec {
  const all = seriesOf(panel, 'bar');
  const rows = rowsOf(layer.series, (points, i) => {
    const edge = (side: number): number => rounded(i - 0.4 + (0.8 * (all.indexOf(points) + side)) / all.length);
    return { x: layer.labels[i], left: edge(0), right: edge(1) };
  });
  return {
    data: drawn(rows),
    mark: { type: 'rect', ...MARK, fillOpacity: layer.settings.alpha ?? 1 },
    encoding: { ...base, x: positionsOf(panel, 'left').x, x2: { field: 'right' }, y2: floorOf(panel) },
  };
}

function bandSpec(layer: Layer<'band'>, base: Spec, { y: { scale } }: Panel): Spec {
  const { series, yRange, settings } = layer;
  const [{ name, x, y }] = series;
  const values = y.map((top, i) => {
    const [low, high] = yRange.map((ends) => (Number.isNaN(top) ? null : onAxis(ends[i], scale)));
    return { x: orNull(x[i]), y: low, y2: high, series: name };
  });
  return {
    data: { values },
    mark: {
      type: 'area',
      ...MARK,
      order: false,
      orient: 'vertical',
      opacity: 1,
      fillOpacity: settings.alpha ?? BAND_OPACITY,
    },
    encoding: { ...base, y: { ...(base.y as Spec), stack: null }, y2: { field: 'y2' }, tooltip: undefined },
  };
}

function errorbarSpec(layer: Layer<'errorbar'>, base: Spec, panel: Panel): Spec {
  const { series, xRange, yRange, settings } = layer;
  const [points] = series;
  const { alpha: opacity = 1, linewidth: strokeWidth = 1.5, capsize = 3 } = settings;
  const ends = (range: number[][] | undefined, i: number, scale: Scale, names: string[]): Spec =>
    Object.fromEntries((range ?? []).map((values, side) => [names[side], onAxis(values[i], scale)]));
  const rows = rowsOf(series, ({ x }, i) => ({
    x: orNull(x[i]),
    ...ends(xRange, i, panel.x.scale, ['left', 'right']),
    ...ends(yRange, i, panel.y.scale, ['low', 'high']),
  }));
  const whiskers = (axis: 'x' | 'y', fields: string[]): Spec[] => {
    const at = (field: string): Spec => ({ ...base, [axis]: { ...(base[axis] as Spec), field } });
    const transform = [{ filter: `datum.y !== null && datum.${fields[0]} !== null && datum.${fields[1]} !== null` }];
    const stroke = { ...MARK, opacity: 1, strokeOpacity: opacity, strokeWidth };
    const cap = { type: 'point', ...stroke, shape: 'stroke', size: 4 * capsize ** 2, angle: axis === 'x' ? 90 : 0 };
    return [
      {
        transform,
        mark: { type: 'rule', ...stroke },
        encoding: { ...at(fields[0]), [`${axis}2`]: { field: fields[1] } },
      },
      ...(capsize > 0 ? fields.map((field) => ({ transform, mark: cap, encoding: at(field) })) : []),
    ];
  };
  const joined = {
    type: 'line',
    ...MARK,
    order: false,
    strokeOpacity: opacity,
    strokeWidth,
    strokeDash: dashOf(points),
  };
  const dots = {
    type: 'point',
    ...MARK,
    filled: true,
    size: 36,
    opacity: 1,
    fillOpacity: opacity,
    shape: points.shape ?? SHAPES.o,
  };
  const tooltip = tooltipOf(layer, 'x', 'y', ...(yRange ? ['low', 'high'] : []), ...(xRange ? ['left', 'right'] : []));
  return {
    data: { values: rows },
    layer: [
      ...(yRange ? whiskers('y', ['low', 'high']) : []),
      ...(xRange ? whiskers('x', ['left', 'right']) : []),
      ...(points.dash ? [{ mark: joined, encoding: base }] : []),
      { mark: dots, encoding: { ...base, tooltip } },
    ],
  };
}

/** A shaft ends at the middle of its head, whose point is the arrow's. */
function quiverSpec(layer: Layer<'quiver'>, base: Spec, { x: across, y: up, width, height }: Panel): Spec {
  const { series, u, v, scale, settings, colors } = layer;
  const { alpha: opacity = 1, linewidth: strokeWidth = 1.2 } = settings;
  const rows = rowsOf(series, (points, i) => {
    const [dx, dy] = [u[i] / scale, v[i] / scale];
    const [right, rise] = [(dx / across.scale.span) * width, (dy / up.scale.span) * height];
    const length = Math.hypot(right, rise);
    const head = Math.min(HEAD * Math.max(1, strokeWidth / 1.5), 0.4 * length);
    const shaft = length > 0 ? 1 - (0.5 * head) / length : 0;
    const [x2, y2] = [points.x[i] + shaft * dx, points.y[i] + shaft * dy];
    const angle = Math.round((Math.atan2(right, rise) * 180) / Math.PI);
    return {
      x: points.x[i],
      u: u[i],
      v: v[i],
      x2,
      y2,
      angle,
      size: Math.max(2, Math.round(head ** 2)),
      ...valueOf(layer, points, i),
    };
  });
  const common = { ...MARK, opacity: 1, ...(colors && { invalid: null }) };
  const encoding = { ...base, tooltip: tooltipOf(layer, 'x', 'y', 'u', 'v') };
  const asIs = (field: string): Spec => ({ field, type: 'quantitative', scale: null });
  const [x, y] = ['x', 'y'].map((axis) => ({ ...(base[axis] as Spec), field: `${axis}2` }));
  return {
    data: drawn(rows),
    layer: [
      {
        mark: { type: 'rule', ...common, strokeOpacity: opacity, strokeWidth },
        encoding: { ...encoding, x2: { field: 'x2' }, y2: { field: 'y2' } },
      },
      {
        mark: { type: 'point', ...common, filled: true, fillOpacity: opacity, shape: 'M0,-1L.75,1H-.75Z' },
        encoding: { ...encoding, x, y, angle: asIs('angle'), size: asIs('size') },
      },
    ],
  };
}

export function marksSpec(
  layer: Exclude<Layer, { kind: 'grid' | 'contour' }>,
  panel: Panel,
  legend: Spec | null,
): Spec {
  const base = { ...positionsOf(panel), color: coloring(layer, panel, legend), tooltip: tooltipOf(layer, 'x', 'y') };
  switch (layer.kind) {
    case 'line':
      return lineSpec(layer, base);
    case 'scatter':
      return scatterSpec(layer, base);
    case 'hist':
      return histSpec(layer, base, panel);
    case 'bar':
      return barSpec(layer, base, panel);
    case 'band':
      return bandSpec(layer, base, panel);
    case 'errorbar':
      return errorbarSpec(layer, base, panel);
    case 'quiver':
      return quiverSpec(layer, base, panel);
  }
}

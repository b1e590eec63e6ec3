/** Writes a panel as Vega-Lite 5: its layers in their colours, one legend, its reference lines and its heading. */
import { seriesColor } from '../colors.js';
import { type Entry, MARK, barAlone, bySeries, legendOf, linesOf, shading } from './encodings.js';
import { type Layer, type Points, isPicture } from './figure.js';
import { BAND_OPACITY, histOpacity, marksSpec, positionsOf } from './marks.js';
import { COLORS } from './options.js';
import type { Panel } from './panel.js';
import { contourSpecs, gridSpecs } from './pictures.js';
import { type Rule, SHAPES, dashOf, isSolid } from './style.js';

export type Spec = Record<string, unknown>;

const SCHEMA = 'https://vega.github.io/schema/vega-lite/v5.json';
/** These greys show against light and dark backgrounds. */
const [RULE, NOTE] = ['#888', '#999'];

/** The series' colours in an order that suits pictures, in most of which blue and green are lost. */
const ON_PICTURE = [1, 3, 7, 4, 6, 9, 8, 5, 0, 2];

/** The longest name in a legend or under a bar, and the longest title of a colour bar, in pixels. */
const TEXT_LIMIT = 600;

export const CONFIG = {
  axis: { gridColor: 'rgba(136,136,136,0.25)', labelFontSize: 11, labelSeparation: 4, labelLimit: TEXT_LIMIT },
  legend: {
    labelFontSize: 11,
    labelLimit: TEXT_LIMIT,
    titleLimit: TEXT_LIMIT,
    layout: { right: { direction: 'horizontal', margin: 12 } },
  },
};

/**
 * Gives each series its colour. Those of one name have the same; others take turns through the layers. Bands have their
 * own turns, so the first band matches the first line.
 */
function colored(given: Layer[]): Layer[] {
  const isOnPicture = given.some(isPicture);
  // Contours in the default colour map would vanish in a picture that has it too.
  const isPlain = (layer: Layer): boolean =>
    isOnPicture &&
    layer.kind === 'contour' &&
    !layer.isFilled &&
    !COLORS.some((name) => layer.settings[name] !== undefined && layer.settings[name] !== false);
  const layers = given.map((layer) => (isPlain(layer) ? { ...layer, colors: undefined } : layer));
  const painted = layers.filter(({ colors }) => !colors);
  const byName = new Map<string, string>();
  for (const { name, color } of painted.flatMap(({ series }) => series))
    if (name && color && !byName.has(name)) byName.set(name, color);
  const paintInTurn = (group: Layer[]): [Layer, Layer][] => {
    let turn = 0;
    const next = (): string => seriesColor(isOnPicture ? ON_PICTURE[turn++ % ON_PICTURE.length] : turn++);
    const paint = (points: Points): Points => {
      const color = points.color ?? byName.get(points.name) ?? next();
      if (points.name && !byName.has(points.name)) byName.set(points.name, color);
      return { ...points, color };
    };
    return group.map((layer) => [layer, { ...layer, series: layer.series.map(paint) }]);
  };
  const others = paintInTurn(painted.filter(({ kind }) => kind !== 'band'));
  const bands = paintInTurn(painted.filter(({ kind }) => kind === 'band'));
  const done = [...others, ...bands];
  // The same layer may be there twice, so each is taken once.
  return layers.map((layer) =>
    layer.colors
      ? layer
      : done.splice(
          done.findIndex(([from]) => from === layer),
          1,
        )[0][1],
  );
}

function entryOf(layer: Layer, points: Points, panel: Panel): Entry {
  const { kind, settings } = layer;
  const isArea = kind === 'hist' || kind === 'bar' || kind === 'band';
  const usual = isArea ? SHAPES.s : kind === 'scatter' || kind === 'errorbar' ? SHAPES.o : undefined;
  const opacity = isArea
    ? (settings.alpha ?? (kind === 'band' ? BAND_OPACITY : kind === 'hist' ? histOpacity(panel) : 1))
    : 1;
  const shape = points.shape === SHAPES.none ? undefined : (points.shape ?? usual);
  return { name: points.name, color: points.color ?? NOTE, shape, dash: dashOf(points), opacity };
}

/** An entry for each name. A line or a marker stands for the band that has its name. */
function entriesOf(panel: Panel): Entry[] {
  const entries = new Map<string, Entry>();
  for (const layer of panel.layers.filter(({ settings }) => settings.legend !== false))
    for (const points of layer.series)
      if (points.name && !(layer.kind === 'band' ? entries.has(points.name) : entries.get(points.name)?.opacity === 1))
        entries.set(points.name, entryOf(layer, points, panel));
  return [...entries.values()];
}

function ruleSpecs(axis: 'x' | 'y', rules: Rule[], panel: Panel): Spec[] {
  const { scale } = panel[axis];
  const seen = rules.filter(({ at }) => scale.covers(at));
  if (seen.length === 0) return [];
  const along = { [axis]: { ...positionsOf(panel)[axis], field: 'at' } };
  const asIs = (field: string): Spec => ({ field, type: 'nominal', scale: null });
  const lines = {
    data: { values: seen.map(({ at, color = RULE, dash }) => ({ at, color, dash })) },
    mark: { type: 'rule', ...MARK, strokeWidth: 1.2 },
    encoding: { ...along, stroke: asIs('color'), strokeDash: asIs('dash'), tooltip: [{ field: 'at' }] },
  };
  const labels = seen
    .filter(({ label }) => label)
    .map(({ at, label, color = RULE }) => {
      // A label lies on the side of its line that has room.
      const room = (1 - scale.position(at)) * (axis === 'x' ? panel.width : panel.height);
      const isBeyond = room > (axis === 'x' ? Math.min(7 * label!.length + 8, panel.width / 2) : 16);
      const place =
        axis === 'x'
          ? { y: 4, baseline: 'top', align: isBeyond ? 'left' : 'right', dx: isBeyond ? 4 : -4 }
          : { x: panel.width - 4, align: 'right', baseline: isBeyond ? 'bottom' : 'top', dy: isBeyond ? -2 : 3 };
      return {
        data: { values: [{ at, label }] },
        mark: { type: 'text', ...MARK, ...place, fontSize: 11, fill: color },
        encoding: { ...along, text: { field: 'label' } },
      };
    });
  return [lines, ...labels];
}

function layerSpecs(layer: Layer, panel: Panel, legend: Spec | null): Spec[] {
  if (layer.kind === 'grid') return gridSpecs(layer, panel);
  if (layer.kind === 'contour') return contourSpecs(layer, panel);
  const { kind, colors } = layer;
  if (kind !== 'quiver' || !colors || colors.bar === false) return [marksSpec(layer, panel, legend)];
  // Vega draws no gradient for a scale that colours both the strokes and the fills.
  return [
    marksSpec({ ...layer, colors: { ...colors, bar: false } }, panel, null),
    barAlone(shading(colors, panel.height), [colors.scale.start]),
  ];
}

function bodyOf(panel: Panel): Spec {
  const { layers, settings } = panel;
  const entries = entriesOf(panel);
  const legend = entries.length > 0 ? legendOf(entries) : null;
  const rules = [...ruleSpecs('y', settings.hlines ?? [], panel), ...ruleSpecs('x', settings.vlines ?? [], panel)];
  // A lone mark brings its own legend, so that the simplest charts have the simplest specifications.
  const [first] = layers;
  const isLone =
    layers.length === 1 &&
    !first.colors &&
    !first.series.some(({ shape, dash }) => shape || !isSolid(dash)) &&
    ['line', 'scatter', 'hist', 'bar'].includes(first.kind);
  const specs = [...layers.flatMap((layer) => layerSpecs(layer, panel, isLone ? legend : null)), ...rules];
  if (legend && !isLone) {
    const color = bySeries(
      entries.map(({ name }) => name),
      entries.map((entry) => entry.color),
      legend,
    );
    specs.push({ data: { values: [] }, mark: { type: 'rule', ...MARK }, encoding: { color } });
  }
  if (specs.length === 1) return specs[0];
  return {
    layer: specs,
    resolve: { scale: { color: 'independent', shape: 'independent', strokeDash: 'independent' } },
  };
}

export function panelSpec(panel: Panel): Spec {
  const { note, width, height, settings } = panel;
  const title = settings.title && linesOf(settings.title);
  // Vega-Lite drops a heading whose text is empty, and its subtitle with it.
  const above = title ? { text: title } : { text: ' ', fontSize: 1 };
  const heading = note === undefined ? title : { ...above, subtitle: note, subtitleColor: NOTE, subtitleFontSize: 10 };
  return {
    ...(heading !== undefined && { title: heading }),
    width,
    height,
    ...bodyOf({ ...panel, layers: colored(panel.layers) }),
  };
}

export const chartOf = (body: Spec): Spec => ({ $schema: SCHEMA, ...body, config: structuredClone(CONFIG) });

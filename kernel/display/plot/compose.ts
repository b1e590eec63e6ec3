/** Figures on top of each other, and side by side. */
import { isDeepStrictEqual } from 'node:util';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { categoriesOf, fitX, fitY } from './axes.js';
import { upTo } from './data.js';
import { linesOf } from './encodings.js';
import { DEFAULT_SIZE, type Figure, type Layer, type Size, joinNotes, noteLeftOut } from './figure.js';
import type { Settings } from './options.js';
import { type Panel, panelOf } from './panel.js';
import { type Drawing, Plot } from './plot.js';
import { isDrawable } from './scale.js';
import { CONFIG, type Spec, chartOf, panelSpec } from './vega-lite.js';

const MAX_PLOTS = 100;

function drawingOf(value: unknown): Drawing {
  if (value instanceof Plot) return value.drawing;
  throw new TypeError(`expected a plot such as plot.line(y), not ${describeValue(value)}`);
}

function checkPlots(plots: unknown, form: string): asserts plots is unknown[] {
  if (!Array.isArray(plots)) throw new TypeError(`takes a list of plots, as in ${form}, not ${describeValue(plots)}`);
  const { length } = plots.flat().filter((each) => each !== null);
  if (length === 0 || length > MAX_PLOTS) throw new ValueError(`takes 1 to ${MAX_PLOTS} plots, not ${length}`);
}

/** Each of these options, from the first settings that have it. */
function firstOf(all: Settings[], names: readonly (keyof Settings)[]): Settings {
  const found = names.map((name) => [name, all.find((settings) => name in settings)?.[name]]);
  return Object.fromEntries(found.filter(([, value]) => value !== undefined)) as Settings;
}

/** The options of an axis that several plots lie along. */
function axisSettings(axis: 'x' | 'y', all: Settings[]): Settings {
  const [log, rules] = [`log${axis}`, axis === 'x' ? 'vlines' : 'hlines'] as const;
  if (all.some((each) => each[log]) && all.some((each) => each[log] === false))
    throw new ValueError(`${log} is both true and false for one axis`);
  return { ...firstOf(all, [log, `${axis}lim`]), [rules]: all.flatMap((each) => each[rules] ?? []) };
}

/** A layer on log axes that it was not made for. */
function onLogAxes(layer: Layer, { logx = false, logy = false }: Settings): Layer {
  const { kind, settings } = layer;
  const added = logx && !settings.logx ? 'logx' : logy && !settings.logy ? 'logy' : undefined;
  if (!added) return layer;
  if (kind === 'grid' || kind === 'quiver' || (kind === 'bar' && added === 'logx'))
    throw new ValueError(
      `${{ grid: 'an image or a heat map', quiver: 'arrows', bar: 'bars' }[kind]} cannot lie on an axis with ${added}`,
    );
  if (layer.isThinned || kind === 'contour' || (kind === 'hist' && added === 'logx'))
    throw new ValueError(`the data of plot.${kind} was reduced for a linear axis; give ${added} to that plot too`);
  let lost = 0;
  const series = layer.series.map((points) => {
    const isPlaced = (y: number, i: number): boolean =>
      Number.isNaN(y) || (isDrawable(y, logy) && isDrawable(points.x[i], logx));
    return { ...points, y: points.y.map((y, i) => (isPlaced(y, i) ? y : (lost++, NaN))) };
  });
  const note = joinNotes(layer.note, kind !== 'hist' && noteLeftOut(lost, kind === 'bar' ? 'bar' : 'point', true));
  return { ...layer, series, note, settings: { ...settings, logx, logy } };
}

/** A plot keeps no arrays, so one that was thinned has no more to show for other limits. */
function withinLimits(layer: Layer, axes: Settings): Layer {
  if (!layer.isThinned || layer.kind === 'bar') return layer;
  const names = layer.kind === 'scatter' ? (['xlim', 'ylim'] as const) : (['xlim'] as const);
  const changed = names.find((name) => !isDeepStrictEqual(axes[name], layer.settings[name]));
  if (!changed) return layer;
  if (layer.settings[changed])
    throw new ValueError(`the data of plot.${layer.kind} was reduced for another ${changed}; give that plot the same`);
  return {
    ...layer,
    note: joinNotes(layer.note, `reduced before ${changed} was set: give it to each plot for full detail`),
  };
}

const onAxes = (layers: Layer[], settings: Settings): Figure => ({
  layers: layers.map((layer) => withinLimits(onLogAxes(layer, settings), settings)),
  settings,
});

export function overlayFigure([plots]: unknown[], own: Settings): Figure {
  checkPlots(plots, 'plot.overlay([p, q])');
  if (Array.isArray(own.legend)) throw new TypeError('legend is true or false here; name the series in each plot');
  const figures = plots.map((plot) => {
    const { figure } = drawingOf(plot);
    if (figure) return figure;
    throw new TypeError(
      'takes plots with an x and a y axis, and no grid, 3-D plot or plot.spec; put those in plot.grid',
    );
  });
  const all = [own, ...figures.map(({ settings }) => settings)];
  const frame = firstOf(all, ['title', 'xlabel', 'ylabel', 'width', 'height', 'aspect']);
  const layers = figures.flatMap((figure) => figure.layers);
  const listed =
    own.legend === undefined
      ? layers
      : layers.map((layer) => ({ ...layer, settings: { ...layer.settings, legend: own.legend } }));
  return onAxes(listed, { ...frame, ...axisSettings('x', all), ...axisSettings('y', all) });
}

interface Cell {
  row: number;
  column: number;
  figure: Figure;
}

function rowsOf(plots: unknown[], { columns }: Settings): unknown[][] {
  if (plots.every(Array.isArray)) {
    if (columns === undefined) return plots;
    throw new TypeError('columns is for a flat list of plots, and these are in rows');
  }
  if (plots.some(Array.isArray))
    throw new TypeError('takes a list of rows or of plots; put a lone plot in a row, as in [[p], [q, r]]');
  const length = columns ?? plots.length;
  return upTo(Math.ceil(plots.length / length)).map((row) =>
    upTo(length, row * length).map((i) => (i < plots.length ? plots[i] : null)),
  );
}

/** For each cell, the cells that have the same axis. */
function groupsOf(cells: Cell[], sharing: Settings['sharex']): Cell[][] {
  const keys = cells.map(({ row, column }, i) =>
    sharing === 'row' ? row : sharing === 'col' ? column : sharing ? 0 : i,
  );
  return keys.map((key) => cells.filter((_, i) => keys[i] === key));
}

/** Panels are smaller the more stand side by side, so that a row about fits a notebook. */
function roomFor(rows: unknown[][], row: number): Size {
  const width = Math.max(150, Math.min(DEFAULT_SIZE.width, Math.round(820 / rows[row].length) - 70));
  return { width, height: Math.round(Math.min(rows.length > 1 ? 180 : DEFAULT_SIZE.height, 0.8 * width)) };
}

function panelsOf(given: Cell[], rows: unknown[][], grid: Settings): Panel[] {
  const settingsOf = (group: Cell[]): Settings[] => group.map(({ figure }) => figure.settings);
  const layersOf = (group: Cell[]): Layer[] => group.flatMap(({ figure }) => figure.layers);
  const [sameX, sameY] = [groupsOf(given, grid.sharex), groupsOf(given, grid.sharey)];
  const axes = given.map((_, i) => ({
    ...axisSettings('x', settingsOf(sameX[i])),
    ...axisSettings('y', settingsOf(sameY[i])),
  }));
  const cells = given.map(({ figure: { layers, settings }, ...place }, i) => {
    const { hlines, vlines } = settings;
    const frame = firstOf([settings, grid], ['width', 'height']);
    return { ...place, figure: onAxes(layers, { ...settings, ...frame, ...axes[i], hlines, vlines }) };
  });
  const [alongX, alongY] = [groupsOf(cells, grid.sharex), groupsOf(cells, grid.sharey)];
  const xs = cells.map((_, i) => fitX({ layers: layersOf(alongX[i]), settings: axes[i] }));
  const views = new Map(cells.flatMap(({ figure }, i) => figure.layers.map((layer) => [layer, axes[i].xlim && xs[i]])));
  return cells.map(({ row, column, figure }, i) => {
    const y = fitY({ layers: layersOf(alongY[i]), settings: axes[i] }, (layer) => views.get(layer));
    const others = [...alongX[i], ...alongY[i]].filter((cell) => cell !== cells[i]);
    const isBesideChart = others.some((cell) => !cell.figure.layers.some(({ kind }) => kind === 'grid'));
    const categories = categoriesOf(layersOf(alongX[i]));
    const panel = panelOf(
      figure,
      { x: xs[i], y, categories, isShared: others.length > 0, isBesideChart },
      roomFor(rows, row),
    );
    const isAligned = (other: Cell): boolean => rows[other.row].length === rows[row].length;
    const below = (other: Cell): boolean => other.row === row + 1 && other.column === column && isAligned(other);
    const before = (other: Cell): boolean => other.row === row && other.column === column - 1;
    for (const [axis, group, isNeighbour] of [
      ['x', alongX[i], below],
      ['y', alongY[i], before],
    ] as const) {
      const option = `${axis}label` as const;
      const neighbour = group.find(isNeighbour);
      panel[axis].isBare = neighbour !== undefined;
      if (neighbour && neighbour.figure.settings[option] === panel[axis].label) panel[axis].label = undefined;
      if (!cells.some(isNeighbour)) panel[axis].label ??= grid[option];
    }
    return panel;
  });
}

const GAP: Spec = { data: { values: [] }, mark: 'point', width: 16, height: 16, view: { stroke: null } };

/** Vega-Lite allows these only in the outermost specification. */
const OUTERMOST = ['config', 'datasets', 'autosize', 'background', 'padding'];

function nested(drawing: Drawing): Spec {
  const { $schema: _schema, ...spec } = drawing.spec();
  if (isDeepStrictEqual(spec.config, CONFIG)) delete spec.config;
  const key = OUTERMOST.find((name) => name in spec);
  if (key) throw new ValueError(`a plot.spec in a grid cannot have '${key}', which is for a whole chart`);
  return spec;
}

/** Each panel has its own colours, and so its legend and its colour bar beside it. */
const APART = {
  spacing: 24,
  resolve: {
    scale: Object.fromEntries(
      ['color', 'fill', 'stroke', 'opacity', 'size', 'shape', 'strokeDash'].map((channel) => [channel, 'independent']),
    ),
  },
};

/** Checks and lays out a grid, and gives what writes it. */
export function gridOf([plots]: unknown[], settings: Settings): () => Spec {
  checkPlots(plots, 'plot.grid([[p, q], [r, s]])');
  const rows = rowsOf(plots, settings).map((row) =>
    Array.from(row, (plot) => (plot === null ? null : drawingOf(plot))),
  );
  const cells = rows.flatMap((drawings, row) =>
    drawings.flatMap((drawing, column) => (drawing?.figure ? [{ row, column, figure: drawing.figure }] : [])),
  );
  const idle = (['sharex', 'sharey', 'width', 'height', 'xlabel', 'ylabel'] as const).find((name) => settings[name]);
  if (idle && rows.flat().some((drawing) => drawing && !drawing.figure))
    throw new TypeError(
      `${idle} cannot reach into a grid, a 3-D plot or a plot.spec; give it to a grid of the other plots, within this one`,
    );
  const panels = panelsOf(cells, rows, settings);
  const writers = rows.map((drawings, row) =>
    drawings.map((drawing, column) => {
      const panel = panels[cells.findIndex((cell) => cell.row === row && cell.column === column)];
      if (panel) return () => panelSpec(panel);
      const spec = drawing ? nested(drawing) : GAP;
      return () => structuredClone(spec);
    }),
  );
  return () => {
    const specs = writers.filter((row) => row.length > 0).map((row) => row.map((write) => write()));
    const columns = specs[0].length;
    const body = specs.every(({ length }) => length === columns)
      ? { concat: specs.flat(), columns, align: 'each' }
      : { vconcat: specs.map((row) => ({ hconcat: row, ...APART })) };
    const title = settings.title
      ? { title: { text: linesOf(settings.title), anchor: 'middle', fontSize: 15, offset: 12 } }
      : {};
    return chartOf({ ...title, ...body, ...APART });
  };
}

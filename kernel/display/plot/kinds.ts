/** The kinds of chart: the arguments and the options that each takes, and the way from those to a drawing. */
import { isTypedArray } from 'node:util/types';
import { isKeywords } from '../../cp/core/array/arguments.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { nameError } from '../../cp/core/calls/publish.js';
import { scoped } from '../../cp/core/calls/routine.js';
import { describeValue } from '../../cp/ir/errors.js';
import { currentOutput } from '../output.js';
import { barLayer, histLayer } from './bars.js';
import { gridOf, overlayFigure } from './compose.js';
import { contourLayer } from './contour.js';
import type { Figure, Layer } from './figure.js';
import { heatmapLayer, imageLayer } from './grids.js';
import { bandLayer, errorbarLayer } from './intervals.js';
import { FORMAT_ADVICE, isFormat } from './matplotlib.js';
import { COLORS, FRAME, type OptionName, type Settings, isOptions, toSettings } from './options.js';
import { startPainter } from './painter.js';
import { panelOf } from './panel.js';
import type { Drawing } from './plot.js';
import { lineLayer, scatterLayer } from './points.js';
import { quiverLayer } from './quiver.js';
import { cloudScene } from './space/cloud.js';
import { stillOf } from './space/still.js';
import { surfaceScene } from './space/surface.js';
import { SCENE, type Scene } from './space/view/scene.js';
import { type Spec, chartOf, panelSpec } from './vega-lite.js';

type Content = Omit<Drawing, 'redraw'>;
type Build<Result> = (data: unknown[], settings: Settings) => Result;

interface Kind {
  /** The ways to give the arguments before the options. One that has an option's name is that option. */
  forms: string[];
  options: OptionName[];
  build: Build<Content>;
}

function charted(figure: Figure): Content {
  const panel = panelOf(figure);
  return { title: figure.settings.title, figure, spec: () => chartOf(panelSpec(panel)) };
}

const ofLayer =
  (build: Build<Layer>): Build<Content> =>
  (data, settings) => {
    let layer!: Layer;
    scoped(() => void (layer = build(data, settings)));
    return charted({ layers: [layer], settings: layer.settings });
  };

const staged = (scene: Scene): Content => ({
  title: scene.title,
  spec: () => stillOf(scene),
  live: { [SCENE]: scene },
});

const ofScene =
  (build: Build<Scene>): Build<Content> =>
  (data, settings) => {
    let scene!: Scene;
    scoped(() => void (scene = build(data, settings)));
    return staged(scene);
  };

const MARKS: OptionName[] = [...FRAME, 'hlines', 'vlines', 'alpha'];
const LIMITS: OptionName[] = ['xlim', 'ylim'];
const LOGS: OptionName[] = ['logx', 'logy'];
const ONE_SERIES: OptionName[] = [...MARKS, ...LIMITS, 'label', 'color'];
const SERIES: OptionName[] = [...ONE_SERIES, ...LOGS, 'labels', 'legend'];
const STROKE: OptionName[] = ['aspect', 'linestyle', 'linewidth'];
const GRID: OptionName[] = [...MARKS, ...COLORS, 'extent', 'origin', 'aspect'];
const SPACE: OptionName[] = [...FRAME, ...LIMITS, ...COLORS, 'zlabel', 'zlim', 'aspect', 'azim', 'elev', 'color'];

const KINDS = {
  line: { forms: ['x, y', 'y'], options: [...SERIES, ...STROKE, 'marker'], build: ofLayer(lineLayer) },
  scatter: {
    forms: ['x, y', 'y'],
    options: [...SERIES, ...COLORS, 'aspect', 'size', 'marker'],
    build: ofLayer(scatterLayer),
  },
  hist: { forms: ['data, bins', 'data'], options: [...SERIES, 'bins', 'range', 'density'], build: ofLayer(histLayer) },
  bar: {
    forms: ['categories, heights', 'heights'],
    options: SERIES.filter((name) => name !== 'xlim'),
    build: ofLayer(barLayer),
  },
  heatmap: { forms: ['data'], options: GRID, build: ofLayer(heatmapLayer) },
  image: { forms: ['data'], options: GRID, build: ofLayer(imageLayer) },
  band: { forms: ['x, y1, y2', 'x, y1'], options: [...ONE_SERIES, ...LOGS], build: ofLayer(bandLayer) },
  errorbar: {
    forms: ['x, y, yerr, xerr', 'x, y, yerr', 'x, y'],
    options: [...ONE_SERIES, ...LOGS, ...STROKE, 'marker', 'yerr', 'xerr', 'capsize'],
    build: ofLayer(errorbarLayer),
  },
  contour: {
    forms: ['x, y, z, levels', 'x, y, z', 'z, levels', 'z'],
    options: [...ONE_SERIES, ...LOGS, ...STROKE, ...COLORS, 'levels', 'filled'],
    build: ofLayer(contourLayer),
  },
  quiver: {
    forms: ['x, y, u, v, color', 'x, y, u, v', 'u, v, color', 'u, v'],
    options: [...ONE_SERIES, ...COLORS, 'aspect', 'linewidth', 'scale'],
    build: ofLayer(quiverLayer),
  },
  scatter3d: { forms: ['x, y, z', 'points'], options: [...SPACE, 'size'], build: ofScene(cloudScene) },
  surface: { forms: ['x, y, z', 'z'], options: SPACE, build: ofScene(surfaceScene) },
  overlay: {
    forms: ['a list of plots'],
    options: [...FRAME, ...LIMITS, ...LOGS, 'hlines', 'vlines', 'aspect', 'legend'],
    build: (data, settings) => charted(overlayFigure(data, settings)),
  },
  grid: {
    forms: ['a list of rows'],
    options: [...FRAME, 'sharex', 'sharey', 'columns'],
    build: (data, settings) => ({ title: settings.title, spec: gridOf(data, settings) }),
  },
} satisfies Record<string, Kind>;

const hasOptionFields = (value: unknown, known: readonly string[]): boolean =>
  typeof value === 'object' &&
  value !== null &&
  !(value instanceof NDArray) &&
  known.some((name) => Object.hasOwn(value, name));

const formOf = (forms: string[], count: number): string[] | undefined =>
  forms.map((form) => form.split(', ')).find(({ length }) => length === count);

/** Data by name has neither text nor null among its values. */
const isOnlyOptions = (given: Record<string, unknown>, known: readonly string[]): boolean =>
  Object.keys(given).every((key) => known.includes(key)) &&
  Object.values(given).some((value) => value === null || typeof value === 'string');

/** A misspelt property gives undefined, and without that argument the others may fit another form. */
function refuseMissingData({ forms, options }: Kind, data: unknown[]): void {
  const names = formOf(forms, data.length) ?? [];
  const at = names.findIndex((name, i) => data[i] === undefined && !options.some((option) => option === name));
  if (at >= 0) throw new TypeError(`${names[at]} is undefined; check its spelling`);
}

function parse(kind: Kind, args: unknown[], earlier: Settings): [data: unknown[], Settings] {
  const { forms, options } = kind;
  const data = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const last = data.at(-1);
  if (data.length === 1 && isKeywords(last) && Object.keys(last).length > 0 && isOnlyOptions(last, options))
    throw new TypeError('got options and no data; a plot keeps no arrays, so give the data first, in update too');
  const mayBeSeries = data.length === 2 && options.includes('labels') && !options.includes('bins');
  const hasOptions = data.length > 1 && (mayBeSeries ? isOptions(last, options) : isKeywords(last));
  const given = { ...(hasOptions && (data.pop() as Record<string, unknown>)) };
  // A last argument that is undefined stands for options that a caller has left out.
  const beforeOptions = args.at(-1) === undefined ? args.slice(0, -1) : data;
  refuseMissingData(kind, formOf(forms, beforeOptions.length) ? beforeOptions : args);
  if (options.includes('marker') && data.slice(1).some(isFormat)) throw new TypeError(FORMAT_ADVICE);
  const names = formOf(forms, data.length);
  if (!names) {
    const advice =
      !hasOptions && hasOptionFields(last, options) ? '; options are a plain object, so write { ...options }' : '';
    throw new TypeError(
      `takes ${forms.join('; or ')}, and then an object of options, not ${data.length} arguments${advice}`,
    );
  }
  const positional = names.filter((name) => options.some((option) => option === name));
  for (const name of positional) {
    const value = data[names.indexOf(name)] ?? null;
    if (value !== null && (given[name] ?? null) !== null) throw new TypeError(`'${name}' is given twice`);
    given[name] ??= value;
  }
  return [data.slice(0, data.length - positional.length), toSettings(given, options, earlier)];
}

export function draw(name: keyof typeof KINDS, args: unknown[], earlier: Settings = {}): Drawing {
  if (!currentOutput().isTerminal) startPainter();
  try {
    const [data, settings] = parse(KINDS[name], args, earlier);
    return drawingOf(name, KINDS[name].build(data, settings), settings);
  } catch (error) {
    throw nameError(error, `plot.${name}`);
  }
}

/** Apart from `draw`, so that the closure holds none of its arguments. */
const drawingOf = (name: keyof typeof KINDS, content: Content, settings: Settings): Drawing => ({
  ...content,
  redraw: (args) => draw(name, args, settings),
});

function plainValue(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? Number(value) : isTypedArray(value) ? [...value] : value;
}

export function drawSpec([spec, ...others]: unknown[]): Drawing {
  if (!isKeywords(spec))
    throw new TypeError(`plot.spec: expected a Vega-Lite specification as an object, not ${describeValue(spec)}`);
  if (others.length > 0) throw new TypeError('plot.spec: takes no options; put them in the specification');
  const json = JSON.stringify(spec, plainValue);
  const title = isKeywords(spec.title) ? spec.title.text : spec.title;
  return {
    title: title === undefined ? undefined : String(title),
    spec: () => JSON.parse(json) as Spec,
    redraw: drawSpec,
  };
}

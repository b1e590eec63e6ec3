/** Lines and scatter plots. */
import { isKeywords } from '../../cp/core/array/arguments.js';
import { force } from '../../cp/core/array/convert.js';
import { counter } from '../../cp/core/array/elementwise.js';
import { Slice } from '../../cp/core/array/index-syntax.js';
import { basicView } from '../../cp/core/indexing/indexing.js';
import { NDArray } from '../../cp/core/array/ndarray.js';
import { on } from '../../cp/core/array/placement.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import { describeSeries, isList, namedParts, onOneDevice, pick, splitMatrix, toVector, upTo } from './data.js';
import { fitX } from './axes.js';
import { type Layer, type Points, colorsOf, noteLeftOut, rowsPerSeries } from './figure.js';
import { COLORS, type Settings } from './options.js';
import { type Panel, panelOf } from './panel.js';
import { type Column, countLeftOut, inOrder, isRising, occupants, peaksOf, ranksIn } from './peaks.js';
import { Scale, isDrawable } from './scale.js';
import { isStyling, styled } from './style.js';

/** With no `x`, the points are numbered from 0. */
interface Source {
  name: string;
  x: NDArray | undefined;
  y: NDArray;
}

/** A series of `y` has the `x` of the same name or place, if there are several. */
function sourcesOf(data: unknown[], settings: Settings): Source[] {
  const [xs, ys] = data.length === 1 ? [undefined, data[0]] : data;
  const hasOwnX = isKeywords(xs) || (Array.isArray(xs) && xs.length > 0 && xs.every(isList));
  const shared = xs === undefined || xs === null || hasOwnX ? undefined : toVector(xs, 'x');
  const split = splitMatrix(ys, shared?.size);
  return namedParts(split, settings).map(([name, values], i) => {
    const y = toVector(values, describeSeries(name, 'y'));
    const key = isKeywords(xs) && isKeywords(split) ? Object.keys(split)[i] : undefined;
    const own: unknown = hasOwnX && (key === undefined ? Object.values(xs)[i] : (xs as Record<string, unknown>)[key]);
    if (own === undefined) throw new ValueError(`there is no x for ${describeSeries(name, 'y')}`);
    const x = hasOwnX ? toVector(own, 'x') : shared;
    if (x && x.size !== y.size) throw new ValueError(`there are ${x.size} x values and ${y.size} y values`);
    return { name, x, y };
  });
}

/** Both coordinates, on one device. */
function columnsOf({ x, y }: Source, { logx = false, logy = false }: Settings): Column[] {
  const [up, across] = onOneDevice([y, x ?? on(y.backend, () => force(counter([y.size], [1])))]);
  return [
    { array: across, isLog: logx },
    { array: up, isLog: logy },
  ];
}

export function pointsAt(
  { name, x, y }: Source,
  positions: number[],
  { logx = false, logy = false }: Settings,
): Points {
  const xs = pick(x, positions);
  const ys = pick(y, positions).map((value, i) => (isDrawable(value, logy) && isDrawable(xs[i], logx) ? value : NaN));
  return { name, x: xs, y: ys };
}

const dotsOf = (series: Points[], settings: Settings): Layer<'scatter'> => ({
  kind: 'scatter',
  series,
  size: 1,
  settings,
});

/** The positions of the outermost points, and of the outermost within `xlim`, which settle the axes. */
function outermostOf(source: Source, columns: Column[], settings: Settings): number[] {
  const overall = peaksOf(columns, 1);
  if (!settings.xlim) return overall;
  const within = fitX({ layers: [dotsOf([pointsAt(source, overall, settings)], settings)], settings });
  return [...overall, ...peaksOf([{ ...columns[0], within }, columns[1]], 1)];
}

/** A line's blocks are equal within a band of the x axis, so that they stay about a pixel wide however x is spaced. */
const BLOCKS_PER_BAND = 48;
const MAX_BANDS = 20;

function thinRising({ x, y }: Source, rows: number, settings: Settings): number[] {
  const { logx = false, logy = false, xlim } = settings;
  const [first] = logx ? ranksIn(x, y.size, [Number.MIN_VALUE]) : [0];
  const view = Scale.fit(pick(x, [Math.min(first, y.size - 1), y.size - 1]), {
    name: 'xlim',
    isLog: logx,
    limits: xlim,
  });
  const blocks = Math.min(Math.floor(rows / 2) - 2, MAX_BANDS * (BLOCKS_PER_BAND + 1));
  const bands = Math.max(1, Math.floor(blocks / (BLOCKS_PER_BAND + 1)));
  const values = upTo(bands + 1).map((i) => view.valueAt(i / bands));
  const edges = ranksIn(x, y.size, values).sort((a, b) => a - b);
  if (!xlim) [edges[0], edges[bands]] = [first, y.size];
  // A band's neighbours carry the line over its edges.
  const joints = edges.flatMap((edge) => [edge - 1, edge]).filter((at) => at >= first && at < y.size);
  const perBand = Math.max(1, Math.floor(blocks / bands) - 1);
  const peaks = upTo(bands).flatMap((i) => peaksOf([{ array: y, isLog: logy }], perBand, edges[i], edges[i + 1]));
  return inOrder([...joints, ...peaks]);
}

/** The positions of about `rows` points that give a long line its look, in the order to draw them. */
export function linePositions(source: Source, rows: number, settings: Settings): number[] {
  const { name, x, y } = source;
  if (!x || isRising(x)) return thinRising(source, rows, settings);
  const [backX, backY] = [x, y].map((vector) => basicView(vector, [new Slice(null, null, -1)]));
  if (isRising(backX)) return thinRising({ name, x: backX, y: backY }, rows, settings).map((at) => y.size - 1 - at);
  const columns = columnsOf(source, settings);
  const peaks = peaksOf(columns, Math.max(1, Math.floor((rows - 6) / 4)));
  const outermost = settings.xlim ? outermostOf(source, columns, settings) : [];
  return inOrder([0, ...peaks, ...outermost, y.size - 1]);
}

/** Counts, in the whole of each series, the points that have no place on the axes. */
function noteOf(sources: Source[], series: Points[], settings: Settings): string | undefined {
  const counts = sources.map((source, i) => {
    const { y } = series[i];
    if (y.length === source.y.size) return y.filter(Number.isNaN).length;
    const isNumbered = !source.x && !settings.logx;
    return countLeftOut(
      isNumbered ? [{ array: source.y, isLog: settings.logy ?? false }] : columnsOf(source, settings),
    );
  });
  return noteLeftOut(
    counts.reduce((total, count) => total + count, 0),
    'point',
    settings.logx || settings.logy,
  );
}

export function lineLayer(data: unknown[], settings: Settings): Layer {
  const sources = sourcesOf(data, settings);
  const rows = rowsPerSeries(sources);
  const series = sources.map((source) =>
    pointsAt(source, source.y.size <= rows ? upTo(source.y.size) : linePositions(source, rows, settings), settings),
  );
  return {
    kind: 'line',
    series: styled(series, settings),
    hasDots: settings.linestyle === undefined && sources.every(({ y }) => y.size <= 32),
    isThinned: sources.some(({ y }) => y.size > rows),
    settings,
    note: noteOf(sources, series, settings),
  };
}

/** The side of the finest cells, in pixels. */
const CELL = 2;

/** One point for each patch of the plot that has any, in patches as small as `rows` allows. */
function thinScatter(columns: Column[], { x, y, width, height }: Panel, rows: number): number[] {
  const [across, down] = [width, height].map((side) => Math.min(Math.ceil(side / CELL), 300));
  const cells = occupants(columns, [x.scale, y.scale], [across, down]);
  for (let merged = 1; ; merged *= 1.15) {
    const patches = new Map<number, number>();
    cells.forEach((position, cell) => {
      const patch = Math.floor(Math.floor(cell / across) / merged) * across + Math.floor((cell % across) / merged);
      // The last point of a patch lies anywhere in it, so the picture shows no lattice.
      if (position > (patches.get(patch) ?? -1)) patches.set(patch, position);
    });
    if (patches.size <= rows) return [...patches.values()];
  }
}

/** Whether `color` has a value for each point, which the colour options then map. */
export function isColorByValue(settings: Settings): boolean {
  if (settings.color !== undefined && !isStyling(settings.color)) return true;
  const idle = COLORS.find((name) => name in settings);
  if (idle) throw new TypeError(`${idle} needs color, a value for each point`);
  return false;
}

function colorValues(sources: Source[], settings: Settings): NDArray | undefined {
  if (!isColorByValue(settings)) return undefined;
  if (sources.length !== 1) throw new ValueError('color needs a single series, since several are told apart by colour');
  const values = toVector(settings.color, 'color');
  if (values.size === sources[0].y.size) return values;
  throw new ValueError(`there are ${sources[0].y.size} points and ${values.size} values of color`);
}

export function scatterLayer(data: unknown[], settings: Settings): Layer {
  const [only] = data;
  const shape = data.length === 1 && only instanceof NDArray && only.ndim === 2 ? only.shape : [];
  if (shape[1] === 3)
    throw new ValueError(
      `an array of shape ${formatShape(shape)} looks like 3-D points; show points p with plot.scatter3d(p). ` +
        'For three series, give x too: plot.scatter(cp.arange(p.length), p)',
    );
  const sources = sourcesOf(shape[1] === 2 ? (splitMatrix(only) as NDArray[]) : data, settings);
  const color = colorValues(sources, settings);
  const rows = Math.floor(rowsPerSeries(sources) * (color ? 0.75 : 1));
  const columns = sources.map((source) => (source.y.size > rows ? columnsOf(source, settings) : undefined));
  // The outermost points settle the axes, which the grid is then laid over.
  const outermost = sources.map((each, i) =>
    columns[i] ? outermostOf(each, columns[i], settings) : upTo(each.y.size),
  );
  const outlines = sources.map((source, i) => pointsAt(source, outermost[i], settings));
  const panel = panelOf({ layers: [dotsOf(outlines, settings)], settings });
  const series = sources.map((source, i) => {
    const long = columns[i];
    const kept = long
      ? inOrder([...outermost[i], ...thinScatter(long, panel, Math.max(1, rows - outermost[i].length))])
      : outermost[i];
    return { ...(long ? pointsAt(source, kept, settings) : outlines[i]), values: color && pick(color, kept) };
  });
  const isThinned = columns.some(Boolean);
  // Where a point stands for a patch, it is large enough to fill it.
  const { size = !isThinned && series.some(({ x }) => x.length > 500) ? 16 : 36 } = settings;
  const layer = {
    ...dotsOf(styled(series, color ? { marker: settings.marker } : settings), settings),
    size,
    isThinned,
    note: noteOf(sources, series, settings),
  };
  if (!color) return layer;
  const extremes = columns[0] ? pick(color, peaksOf([{ array: color, isLog: settings.log ?? false }], 1)) : [];
  return { ...layer, colors: colorsOf([...series[0].values!, ...extremes], settings) };
}

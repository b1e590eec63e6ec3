/** Fits an axis to the layers that lie along it. */
import { ValueError } from '../../cp/ir/errors.js';
import { extentOf } from '../numbers.js';
import { type Layer, MARGIN, type Points, isPicture } from './figure.js';
import type { Ends, Settings } from './options.js';
import { Scale, isDrawable } from './scale.js';

/** What a layer asks of an axis. */
interface Reach {
  values: number[];
  /** Where the axis ends with no margin, unless other values lie beyond. */
  edges?: number[];
}

const flush = (values: number[]): Reach => ({ values, edges: values });
const drawn = ({ y }: Points, values: number[]): number[] => values.filter((_, i) => !Number.isNaN(y[i]));

function xReach(layer: Layer): Reach {
  const { series } = layer;
  switch (layer.kind) {
    case 'grid':
      return flush([layer.extent.across.start, layer.extent.across.end]);
    case 'contour':
      return flush(series[0].x);
    case 'bar':
      return flush([-0.5, Math.max(layer.labels.length, 1) - 0.5]);
    case 'hist':
      return { values: series[0]?.x ?? [] };
    case 'quiver':
      return { values: layer.room[0] };
    case 'errorbar':
      return { values: [series[0].x, ...(layer.xRange ?? [])].flatMap((values) => drawn(series[0], values)) };
    default:
      return { values: series.flatMap((points) => drawn(points, points.x)) };
  }
}

/** The heights at which a line passes the ends of the x axis. */
function crossingsOf(x: number[], y: number[], view: Scale, isLog: boolean): number[] {
  return y.slice(1).flatMap((to, i) => {
    const [start, end] = [view.position(x[i]), view.position(x[i + 1])];
    const shares = [0, 1].map((edge) => (edge - start) / (end - start)).filter((share) => share > 0 && share < 1);
    return shares.map((share) => new Scale(y[i], to, isLog).valueAt(share));
  });
}

/** Bars rise from zero, or from the foot of a log axis. */
const barReach = (heights: number[], isLog: boolean): Reach =>
  isLog ? { values: [...heights, extentOf(heights)[0] / 2] } : { values: [...heights, 0], edges: [0] };

/** With a `view`, only what lies within that x axis counts. */
function yReach(layer: Layer, view: Scale | undefined, isLog: boolean): Reach {
  const { series } = layer;
  const seen = (points: Points, heights: number[], isJoined: boolean): number[] => {
    const y = heights.map((height, i) => (Number.isNaN(points.y[i]) ? NaN : height));
    if (!view) return y;
    return [
      ...y.filter((_, i) => view.covers(points.x[i])),
      ...(isJoined ? crossingsOf(points.x, y, view, isLog) : []),
    ];
  };
  switch (layer.kind) {
    case 'grid':
      return flush([layer.extent.up.start, layer.extent.up.end]);
    case 'contour':
      return flush(series[0].y);
    case 'quiver':
      return { values: layer.room[1] };
    case 'bar':
      return barReach(
        series.flatMap(({ y }) => y),
        isLog,
      );
    case 'hist': {
      const [left, right] = view ? extentOf([view.start, view.end]) : [-Infinity, Infinity];
      return barReach(
        series.flatMap(({ x, y }) => y.filter((_, i) => x[i] < right && x[i + 1] > left)),
        isLog,
      );
    }
    case 'band':
    case 'errorbar':
      return {
        values: [series[0].y, ...(layer.yRange ?? [])].flatMap((y) => seen(series[0], y, layer.kind === 'band')),
      };
    default:
      return { values: series.flatMap((points) => seen(points, points.y, layer.kind === 'line')) };
  }
}

/** The layers along an axis, and the options that hold for it. */
export interface Span {
  layers: Layer[];
  settings: Settings;
}

function fit(axis: 'x' | 'y', reaches: Reach[], { layers, settings }: Span): Scale {
  const isLog = settings[`log${axis}`] ?? false;
  const rules = (settings[axis === 'x' ? 'vlines' : 'hlines'] ?? []).map(({ at }) => at);
  if (!rules.every((at) => isDrawable(at, isLog)))
    throw new ValueError(`${axis === 'x' ? 'vlines' : 'hlines'} must be positive on a log scale`);
  const values = [...reaches.flatMap((reach) => reach.values), ...rules];
  const edges = reaches.flatMap((reach) => reach.edges ?? []);
  const [low, high] = extentOf(values);
  const given: Ends = settings[`${axis}lim`] ?? [];
  const start = given[0] ?? (edges.includes(low) && !(low >= given[1]!) ? low : undefined);
  const end = given[1] ?? (edges.includes(high) && !(high <= start!) ? high : undefined);
  const extent = layers.find((layer) => layer.kind === 'grid')?.extent;
  const isWhole = extent?.isByIndex;
  const scale = Scale.fit(values, { name: `${axis}lim`, isLog, limits: [start, end], margin: MARGIN, isWhole });
  // An axis runs as the first image on it does, unless both its ends are given.
  const isReversed = extent && extent[axis === 'x' ? 'across' : 'up'].span < 0;
  return isReversed && (given[0] === undefined || given[1] === undefined) ? scale.reversed() : scale;
}

/** Arrows at the edge of a picture are cut off there, rather than leave a border around it. */
function reaching({ layers }: Span): Layer[] {
  if (!layers.some(isPicture)) return layers;
  return layers.map((layer) =>
    layer.kind === 'quiver' ? { ...layer, room: [layer.series[0].x, layer.series[0].y] } : layer,
  );
}

export const fitX = (span: Span): Scale => fit('x', reaching(span).map(xReach), span);

/** `viewOf` gives the x axis of a layer, where `xlim` may hide a part of it. */
export const fitY = (span: Span, viewOf: (layer: Layer) => Scale | undefined): Scale =>
  fit(
    'y',
    reaching(span).map((layer) => yReach(layer, viewOf(layer), span.settings.logy ?? false)),
    span,
  );

/** The labels of the bars among these layers, which then are the x axis. */
export function categoriesOf(layers: Layer[]): string[] | undefined {
  const bars = layers.filter((layer) => layer.kind === 'bar');
  if (bars.length === 0) return undefined;
  const [{ labels }] = bars;
  if (bars.some((bar) => bar.labels.length !== labels.length || bar.labels.some((text, i) => text !== labels[i])))
    throw new ValueError('bars on one x axis must have the same labels');
  for (const layer of layers.filter(({ kind }) => kind !== 'bar')) {
    if (bars[0].isThinned)
      throw new ValueError('the bars are too many to show all, so no other plot can share their axis');
    const [low, high] = extentOf(xReach(layer).values);
    if (low < -1 || high > labels.length - 0.5)
      throw new ValueError(
        `bars stand at x = 0 to ${labels.length - 1}, whatever their labels, and a plot on their axis spans ${low} to ${high}; give it cp.arange(${labels.length}) as x`,
      );
  }
  return labels;
}

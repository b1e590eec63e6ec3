/** Bar charts and histograms. */
import { isKeywords, toInteger } from '../../cp/core/array/arguments.js';
import { force, fromBytes } from '../../cp/core/array/convert.js';
import type { NDArray } from '../../cp/core/array/ndarray.js';
import { dtypes, isInexact } from '../../cp/ir/dtype.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import * as xp from '../../cp/routines/index.js';
import { digitsFor, extentOf, formatCount, formatNumber } from '../numbers.js';
import { type NamedArray, asFloats, beside, describeSeries, distinct, forEachChunk, isList } from './data.js';
import { namedParts, part, pick, readNumbers, splitMatrix, toReal, toVector, upTo } from './data.js';
import { type Layer, joinNotes, noteLeftOut, rowsPerSeries } from './figure.js';
import type { Settings } from './options.js';
import { countLeftOut, inOrder, peaksOf } from './peaks.js';
import { Scale, isDrawable } from './scale.js';
import { styled } from './style.js';

const placed = (heights: number[], isLog = false): number[] => heights.map((y) => (isDrawable(y, isLog) ? y : NaN));

function totalLeftOut(series: NamedArray[], isLog = false): number {
  return series.reduce((total, { array }) => total + countLeftOut([{ array, isLog }]), 0);
}

function labelsAt(labels: unknown, positions: number[]): string[] {
  if (Array.isArray(labels)) return positions.map((at) => String(labels[at]));
  if (labels === undefined) return positions.map(String);
  const vector = toVector(labels, 'labels');
  const values = pick(vector, positions);
  const digits = digitsFor(values, 7);
  return values.map((value) => (isInexact(vector.dtype) ? formatNumber(value, digits) : String(value)));
}

const MAX_BARS = 1000;
const THINNED_BARS = 240;
/** What a bar takes in a saved notebook. */
const BAR_BYTES = 200;

/** At most `room` positions, where the series peak. If there are too many series for that, the largest peaks win. */
function outstanding(arrays: NamedArray[], room: number, isLog: boolean): number[] {
  const blocks = Math.max(1, Math.floor(room / 2 / arrays.length));
  const peaks = arrays.flatMap(({ array }) => {
    const positions = peaksOf([{ array, isLog }], blocks);
    return placed(pick(array, positions), isLog).map((height, i) => [Math.abs(height) || 0, positions[i]]);
  });
  return inOrder(
    peaks
      .sort(([a], [b]) => b - a)
      .slice(0, room)
      .map(([, position]) => position),
  );
}

export function barLayer(data: unknown[], settings: Settings): Layer {
  if (settings.logx) throw new ValueError('labels take no log axis; use logy, or plot.line');
  const [first] = data;
  const isTable = data.length === 1 && isKeywords(first) && !Object.values(first).some(isList);
  const [labels, heights] = isTable
    ? [Object.keys(first), Object.values(first)]
    : data.length === 1
      ? [undefined, first]
      : data;
  if (labels !== undefined && !isList(labels))
    throw new TypeError(`the labels must be a list or a vector, not ${describeValue(labels)}`);
  const given = (labels as { length: number } | undefined)?.length;
  const arrays = namedParts(splitMatrix(heights, given), settings).map(([name, values]) => ({
    name,
    array: toVector(values, describeSeries(name, 'heights')),
  }));
  const count = given ?? arrays[0]?.array.size ?? 0;
  const odd = arrays.find(({ array }) => array.size !== count);
  if (odd) throw new ValueError(`there are ${count} x values and ${odd.array.size} y values`);

  const { logy = false } = settings;
  const room = Math.min(MAX_BARS, rowsPerSeries(arrays, BAR_BYTES));
  const kept = count <= room ? upTo(count) : outstanding(arrays, Math.min(room, THINNED_BARS), logy);
  const series = arrays.map(({ name, array }) => ({ name, x: upTo(kept.length), y: placed(pick(array, kept), logy) }));
  const note = joinNotes(
    kept.length < count && `the ${kept.length} highest and lowest in equal stretches of ${formatCount(count)} bars`,
    noteLeftOut(totalLeftOut(arrays, logy), 'bar', logy),
  );
  const texts = distinct(labelsAt(labels, kept));
  return {
    kind: 'bar',
    series: styled(series, settings),
    labels: texts,
    isThinned: kept.length < count,
    settings,
    note,
  };
}

function givenEdges(bins: unknown, { range, logx = false }: Settings): number[] {
  if (range) throw new TypeError('bins gives the edges, so range has no use; leave one out');
  const edges = readNumbers(toVector(bins, 'bins'));
  if (edges.length > 1 && edges.every((edge, i) => isDrawable(edge, logx) && !(edge <= edges[i - 1]))) return edges;
  throw new ValueError(`bins must be two or more edges that are finite${logx ? ', positive' : ''} and rising`);
}

function spacedEdges(arrays: NamedArray[], { bins, range, logx = false }: Settings): number[] {
  const filled = arrays.map(({ array }) => array).filter(({ size }) => size > 0);
  const extremes = filled.flatMap((array) => pick(array, peaksOf([{ array, isLog: logx }], 1)));
  const [low, high] = extentOf(extremes.filter((value) => isDrawable(value, logx)));
  const most = rowsPerSeries(arrays, BAR_BYTES);
  const isWhole = filled.every(({ dtype }) => !isInexact(dtype));
  if (
    isWhole &&
    bins === undefined &&
    !range &&
    !logx &&
    high >= low &&
    high - low < Math.min(256, most) &&
    Math.abs(low) < 1e12
  )
    return upTo(high - low + 2).map((i) => low + i - 0.5);
  const longest = Math.max(0, ...filled.map(({ size }) => size));
  const count =
    bins === undefined ? Math.min(Math.max(10, Math.ceil(Math.sqrt(longest))), 60, most) : toInteger(bins, 'bins');
  if (count < 1) throw new ValueError(`the number of bins must be positive, and is ${count}`);
  checkBinCount(count, arrays);
  const ends = low === high && !logx && !range ? [low - 0.5, high + 0.5] : [low, high];
  const scale = Scale.fit(ends, { name: 'range', isLog: logx, limits: range });
  if (scale.start > scale.end) throw new ValueError('range must have its minimum first');
  const step = scale.span / count;
  const edges = upTo(count + 1).map((i) => (logx ? scale.valueAt(i / count) : scale.start + i * step));
  // Rounding must not leave the data's own ends outside.
  edges[0] = range?.[0] ?? Math.min(scale.start, low);
  edges[count] = range?.[1] ?? Math.max(scale.end, high);
  return edges;
}

function checkBinCount(count: number, arrays: NamedArray[]): void {
  const most = rowsPerSeries(arrays, BAR_BYTES);
  if (count > most)
    throw new ValueError(`${count} bins are too many, and ${most} the most; use plot.line on cp.histogram's counts`);
}

function countsOf(vector: NDArray, edges: number[]): number[] {
  const totals = edges.slice(1).map(() => 0);
  beside(vector, () => {
    const bins = fromBytes(Float64Array.from(edges), dtypes.float64, [edges.length]);
    forEachChunk(vector, (start, end) => {
      const [counts] = xp.histogram(asFloats(part(vector, start, end)), bins);
      readNumbers(counts).forEach((count, i) => (totals[i] += count));
    });
  });
  return totals;
}

export function histLayer([data]: unknown[], settings: Settings): Layer {
  const { logx, logy, density, ylabel = density ? 'density' : 'count' } = settings;
  const arrays = namedParts(data, settings).map(([name, values]) => {
    const array = toReal(values, describeSeries(name, 'the data'));
    return { name, array: beside(array, () => force(xp.ravel(array))) };
  });
  const edges = isList(settings.bins) ? givenEdges(settings.bins, settings) : spacedEdges(arrays, settings);
  checkBinCount(edges.length - 1, arrays);
  const series = arrays.map(({ name, array }) => {
    const counts = countsOf(array, edges);
    const total = counts.reduce((a, b) => a + b);
    const heights = density ? counts.map((count, i) => count / total / (edges[i + 1] - edges[i])) : counts;
    return { name, x: edges, y: placed(heights, logy) };
  });
  const note = noteLeftOut(totalLeftOut(arrays, logx), 'value', logx);
  return { kind: 'hist', series: styled(series, settings), settings: { ...settings, ylabel }, note };
}

/** Bands and error bars: an interval at each point. */
import { toNumber } from '../../cp/core/array/arguments.js';
import { force } from '../../cp/core/array/convert.js';
import { type NDArray, viewOf } from '../../cp/core/array/ndarray.js';
import { on } from '../../cp/core/array/placement.js';
import { basicView } from '../../cp/core/indexing/indexing.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import * as xp from '../../cp/routines/index.js';
import { formatCount } from '../numbers.js';
import { asFloats, onOneDevice, pick, toReal, toVector, upTo } from './data.js';
import { type Intervals, type Layer, joinNotes, noteLeftOut, rowsPerSeries } from './figure.js';
import type { Settings } from './options.js';
import { countLeftOut, inOrder } from './peaks.js';
import { linePositions, pointsAt } from './points.js';
import { styled } from './style.js';

/** What a point takes in a saved notebook. */
const [BAND_BYTES, ERRORBAR_BYTES] = [190, 340];

/** One number stands for all points. */
function forEachOf(array: NDArray, count: number, name: string, others = ''): NDArray {
  if (array.ndim === 0) return viewOf(array, [count], [0]);
  if (array.ndim === 1 && array.size === count) return array;
  throw new ValueError(
    `there are ${count} points, so ${name} must be one number or of shape (${count},)${others}, not ${formatShape(array.shape)}`,
  );
}

/** The points to draw: all, or those where one of `edges` peaks. */
function keptOf(x: NDArray, y: NDArray, edges: NDArray[], bytes: number, settings: Settings) {
  const { label: name = '', logx = false, logy = false } = settings;
  const rows = rowsPerSeries([{ name }], bytes);
  const isThinned = x.size > rows;
  const share = Math.floor(rows / edges.length);
  const positions = isThinned
    ? inOrder(edges.flatMap((edge) => linePositions({ name, x, y: edge }, share, settings)))
    : upTo(x.size);
  const leftOut = countLeftOut([
    { array: x, isLog: logx },
    { array: y, isLog: logy },
  ]);
  const series = styled([pointsAt({ name, x, y }, positions, settings)], settings);
  return { positions, series, settings, isThinned, note: noteLeftOut(leftOut, 'point', logx || logy) };
}

const intervalsAt = ([low, high]: NDArray[], positions: number[]): Intervals => [
  pick(low, positions),
  pick(high, positions),
];

export function bandLayer([xs, lows, highs = 0]: unknown[], settings: Settings): Layer {
  const [x, ...given] = onOneDevice([toVector(xs, 'x'), toReal(lows, 'y1'), toReal(highs, 'y2')]);
  const edges = given.map((edge, i) => forEachOf(edge, x.size, `y${i + 1}`));
  const [a, b] = edges.map(asFloats);
  const top = on(x.backend, () =>
    force(xp.where(xp.logical_and(xp.isfinite(a), xp.isfinite(b)), xp.maximum(a, b), NaN)),
  );
  const { positions, ...kept } = keptOf(x, top, edges, BAND_BYTES, settings);
  return { kind: 'band', ...kept, yRange: intervalsAt(edges, positions) };
}

/** The two ends around `middle`. The errors are the same both ways, or are the rows of a (2, N) array. */
function endsOf(middle: NDArray, errors: NDArray, name: string): NDArray[] {
  const { size } = middle;
  const isPair = errors.ndim === 2 && errors.shape[0] === 2 && errors.shape[1] === size;
  const [below, above] = [0, 1].map((row) =>
    isPair ? basicView(errors, [row]) : forEachOf(errors, size, name, ` or (2, ${size})`),
  );
  return on(middle.backend, () => {
    if (toNumber(xp.any(xp.less(asFloats(errors), 0)), 'a flag') === 1)
      throw new ValueError(`${name} holds distances from the point, which cannot be negative`);
    return [xp.subtract(asFloats(middle), asFloats(below)), xp.add(asFloats(middle), asFloats(above))].map((end) =>
      force(end),
    );
  });
}

export function errorbarLayer([xs, ys]: unknown[], settings: Settings): Layer {
  const names = (['yerr', 'xerr'] as const).filter((name) => settings[name] !== undefined);
  if (names.length === 0) throw new TypeError('takes x, y, and then yerr, xerr or both');
  const [x, y, ...errors] = onOneDevice([
    toVector(xs, 'x'),
    toVector(ys, 'y'),
    ...names.map((name) => toReal(settings[name], name)),
  ]);
  if (x.size !== y.size) throw new ValueError(`there are ${x.size} x values and ${y.size} y values`);
  const ends = Object.fromEntries(names.map((name, i) => [name, endsOf(name === 'yerr' ? y : x, errors[i], name)]));
  const { positions, note, ...kept } = keptOf(x, y, ends.yerr ?? [y], ERRORBAR_BYTES, settings);
  return {
    kind: 'errorbar',
    ...kept,
    note: joinNotes(
      kept.isThinned && `the ${formatCount(positions.length)} outermost of ${formatCount(x.size)} points`,
      note,
    ),
    yRange: ends.yerr && intervalsAt(ends.yerr, positions),
    xRange: ends.xerr && intervalsAt(ends.xerr, positions),
  };
}

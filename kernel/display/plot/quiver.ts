/** Vector fields, as arrows. */
import type { NDArray } from '../../cp/core/array/ndarray.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape, sameShape } from '../../cp/ir/shape.js';
import { extentOf, formatCount } from '../numbers.js';
import { onOneDevice, pick, toReal, upTo } from './data.js';
import { type Layer, colorsOf, joinNotes, noteLeftOut } from './figure.js';
import { coordinateOf, readLattice, spaced } from './mesh.js';
import type { Settings } from './options.js';
import { countLeftOut, occupants, peaksOf } from './peaks.js';
import { isColorByValue } from './points.js';
import { Scale } from './scale.js';
import { styled } from './style.js';

const MAX_ARROWS = 1600;
/** How many arrows stand across a field that has more than that. */
const SIDE = 28;

interface Arrows {
  x: number[];
  y: number[];
  /** Reads an array of the field's shape at the arrows. */
  read(a: NDArray): number[];
  /** About how many stand across the field, and up it. */
  counts: number[];
}

function onMesh(xs: unknown, ys: unknown, shape: readonly number[]): Arrows {
  const isThinned = shape[0] * shape[1] > MAX_ARROWS;
  const lattice = shape.map((length) => {
    if (!isThinned) return spaced(length, MAX_ARROWS);
    // Equal steps, so that the arrows stand in even rows.
    const step = Math.ceil(length / SIDE);
    return upTo(Math.ceil(length / step)).map((i) => i * step + Math.floor(((length - 1) % step) / 2));
  });
  const [x, y] = [coordinateOf(xs, 'x', shape), coordinateOf(ys, 'y', shape)].map((read) => read(lattice));
  return { x, y, read: (a) => readLattice(a, lattice), counts: [lattice[1].length, lattice[0].length] };
}

/** Of many scattered arrows, one stays in each patch of the plot. */
function scattered(xs: unknown, ys: unknown, u: NDArray): Arrows {
  if (xs === undefined) throw new ValueError('u and v are vectors, so give x and y before them');
  const places = onOneDevice([toReal(xs, 'x'), toReal(ys, 'y')]);
  const odd = places.find(({ shape }) => !sameShape(shape, u.shape));
  if (odd)
    throw new ValueError(`x and y must have the shape of u, ${formatShape(u.shape)}, not ${formatShape(odd.shape)}`);
  let positions = upTo(Math.min(u.size, MAX_ARROWS));
  if (u.size > MAX_ARROWS) {
    const columns = places.map((array) => ({ array, isLog: false }));
    const outermost = peaksOf(columns, 1);
    const scales = places.map((array) => Scale.fit(pick(array, outermost), { name: 'xlim and ylim' }));
    positions = [...occupants(columns, scales, [SIDE, SIDE])].filter((position) => position >= 0);
  }
  const side = Math.sqrt(positions.length);
  return {
    x: pick(places[0], positions),
    y: pick(places[1], positions),
    read: (a) => pick(a, positions),
    counts: [side, side],
  };
}

/** The distance between neighbours along x and y. A field with no width or no height borrows the other's. */
function spacingOf({ x, y, counts }: Arrows): number[] {
  const steps = [x, y]
    .map(extentOf)
    .map(([low, high], axis) => Math.max(high - low, 0) / Math.max(counts[axis] - 1, 4));
  return steps.map((step) => step || Math.max(...steps) || 1);
}

/** All but the longest few arrows stop short of their neighbours, so that one pole does not shrink the rest. */
function fittingScale(u: number[], v: number[], [across, up]: number[]): number {
  const lengths = u
    .map((_, i) => Math.hypot(u[i] / across, v[i] / up))
    .filter((length) => length > 0 && length < Infinity);
  return (lengths.sort((a, b) => a - b)[Math.floor(0.9 * lengths.length)] ?? 1) / 0.9;
}

export function quiverLayer(data: unknown[], settings: Settings): Layer {
  const [xs, ys, us, vs] = data.length === 2 ? [undefined, undefined, ...data] : data;
  const parts = onOneDevice([toReal(us, 'u'), toReal(vs, 'v')]);
  const { shape, size, ndim } = parts[0];
  if (!sameShape(shape, parts[1].shape) || ndim < 1 || ndim > 2)
    throw new ValueError(
      `u and v must be vectors or matrices of one shape, not ${formatShape(shape)} and ${formatShape(parts[1].shape)}`,
    );
  const color = isColorByValue(settings) ? toReal(settings.color, 'color') : undefined;
  if (color && !sameShape(color.shape, shape))
    throw new ValueError(`color must have the shape of u, ${formatShape(shape)}, not ${formatShape(color.shape)}`);

  const arrows = ndim === 2 ? onMesh(xs, ys, shape) : scattered(xs, ys, parts[0]);
  const [u, v] = parts.map(arrows.read);
  const { x } = arrows;
  const y = arrows.y.map((at, i) => ([at, x[i], u[i], v[i]].every(Number.isFinite) ? at : NaN));
  const spacing = spacingOf(arrows);
  const { scale = fittingScale(u, v, spacing), label: name = '' } = settings;
  // With no scale given, the axes do not follow the few arrows that are longer than the rest.
  const room = [
    [x, u],
    [y, v],
  ].map(([tails, steps], axis) => {
    const most = settings.scale === undefined ? spacing[axis] : Infinity;
    return tails.flatMap((tail, i) =>
      Number.isNaN(y[i]) ? [] : [tail, tail + Math.min(Math.max(steps[i] / scale, -most), most)],
    );
  });
  const values = color && arrows.read(color);
  const isThinned = size > MAX_ARROWS;
  const leftOut = isThinned
    ? countLeftOut(parts.map((array) => ({ array, isLog: false })))
    : y.filter(Number.isNaN).length;
  const note = joinNotes(
    isThinned && `${formatCount(x.length)} of ${formatCount(size)} arrows`,
    noteLeftOut(leftOut, 'arrow', false),
  );
  const series = styled([{ name, x, y, values }], color ? {} : settings);
  return { kind: 'quiver', series, u, v, scale, room, settings, note, colors: values && colorsOf(values, settings) };
}

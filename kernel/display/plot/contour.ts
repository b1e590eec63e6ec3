/** Contours: lines at levels of a field, or the areas between them. d3-contour traces them. */
import { createRequire } from 'node:module';
import { toInteger } from '../../cp/core/array/arguments.js';
import { force } from '../../cp/core/array/convert.js';
import type { NDArray } from '../../cp/core/array/ndarray.js';
import { ValueError } from '../../cp/ir/errors.js';
import { formatShape } from '../../cp/ir/shape.js';
import * as xp from '../../cp/routines/index.js';
import { colorize } from '../colors.js';
import { extentOf, formatAlong } from '../numbers.js';
import { asFloats, beside, isList, readNumbers, toReal, toVector } from './data.js';
import { type Colors, LEVEL_DIGITS, type Layer, type Level, colorsOf, joinNotes, noteLeftOut } from './figure.js';
import { type Lattice, coordinateOf, readLattice, spaced } from './mesh.js';
import { COLORS, type Settings } from './options.js';
import { countLeftOut, drawable } from './peaks.js';
import { Scale, isDrawable } from './scale.js';
import { styled } from './style.js';

const MAX_LEVELS = 100;
/** The most rows and columns that are read. */
const MAX_SIDE = 256;
/** Keeps the contours of noise under a megabyte. */
const MAX_VERTICES = 18_000;

type Path = Level['paths'][number];

interface Tracer {
  size(size: number[]): Tracer;
  contour(values: number[], level: number): { coordinates: Path[][] };
}

/** Round values that enclose the data. */
function roundLevels(extent: number[], count: number, isLog: boolean): number[] {
  const range = Scale.fit(extent, { name: 'levels', isLog });
  const { start, end } = range.widened(3);
  const around = new Scale(Math.max(start, isLog ? 1e-307 : -4e307), Math.min(end, 4e307), isLog);
  const ticks = around.ticks((count * around.span) / range.span).map(({ value }) => value);
  const [first, last] = [
    ticks.findLast((tick) => tick <= range.start) ?? range.start,
    ticks.find((tick) => tick >= range.end) ?? range.end,
  ];
  return [first, ...ticks.filter((tick) => tick > first && tick < last), last];
}

function levelsOf(z: NDArray, { levels, filled = false, log = false }: Settings): number[] {
  const count = isList(levels) ? (levels as unknown[]).length : toInteger(levels ?? 8, 'levels, if it is no list,');
  const least = filled && isList(levels) ? 2 : 1;
  if (count < least || count > MAX_LEVELS)
    throw new ValueError(`there must be ${least} to ${MAX_LEVELS} levels, not ${count}`);
  if (isList(levels)) {
    const given = readNumbers(toVector(levels, 'levels'));
    if (given.every((level, i) => isDrawable(level, log) && !(level <= given[i - 1]))) return given;
    throw new ValueError(`levels must be finite${log ? ', positive' : ''} and rising`);
  }
  const extreme = (fold: typeof xp.min, otherwise: number): number =>
    beside(
      z,
      () => readNumbers(force(fold(xp.where(drawable([{ array: z, isLog: log }]), asFloats(z), otherwise))))[0],
    );
  const all = roundLevels(z.size > 0 ? [extreme(xp.min, Infinity), extreme(xp.max, -Infinity)] : [], count, log);
  return filled || all.length < 3 ? all : all.slice(1, -1);
}

/** How often the levels cross between neighbours, which is about how many vertices the contours have. */
function crossings(values: number[], columns: number, levels: number[]): number {
  const ranks = values.map((value) => levels.findLastIndex((level) => value >= level));
  const step = (i: number, to: number): number => Math.abs(ranks[i] - ranks[to]) || 0;
  return ranks.reduce((total, _, i) => total + (i % columns > 0 ? step(i, i - 1) : 0) + step(i, i - columns), 0);
}

/** The finest lattice whose contours are few enough to draw. */
function sample(z: NDArray, levels: number[], isLog: boolean): [Lattice, number[], isCoarse: boolean] {
  for (let side = MAX_SIDE; ;) {
    const lattice = z.shape.map((length) => spaced(length, side));
    const values = readLattice(z, lattice).map((value) => (isDrawable(value, isLog) ? value : NaN));
    const excess = crossings(values, lattice[1].length, levels) / MAX_VERTICES;
    if (excess <= 1) return [lattice, values, side < MAX_SIDE];
    side = Math.floor((0.9 * Math.min(side, Math.max(...z.shape))) / Math.sqrt(excess));
  }
}

/** Reads between the points of a lattice, at a column and a row that need not be whole. */
function interpolated(values: number[], columns: number, [column, row]: number[]): number {
  const mix = (at: number, read: (whole: number) => number): number => {
    const [whole, share] = [Math.floor(at), at % 1];
    return share === 0 ? read(whole) : read(whole) + share * (read(whole + 1) - read(whole));
  };
  return mix(row, (i) => mix(column, (j) => values[i * columns + j]));
}

/** The rings around all that reaches a level, by column and row. They also run around the lattice and its holes. */
function ringsOf(values: number[], [rows, columns]: Lattice, level: number): Path[] {
  const { contours } = createRequire(import.meta.url)('d3-contour') as { contours(): Tracer };
  const { coordinates } = contours().size([columns.length, rows.length]).contour(values, level);
  return coordinates.flat().map((ring) => ring.map(([column, row]) => [column - 0.5, row - 0.5]));
}

/** The stretches of a ring that lie at the level, without those that only close it. */
function linesOf(ring: Path, values: number[], [rows, columns]: Lattice, level: number): Path[] {
  const lines: Path[] = [[]];
  for (const point of ring) {
    const [column, row] = point;
    const isInside = column >= 0 && column <= columns.length - 1 && row >= 0 && row <= rows.length - 1;
    // Beside a hole a ring passes through the lattice's own points, whatever their values.
    const isOnPoint = Number.isInteger(column) && Number.isInteger(row);
    const value = values[row * columns.length + column];
    if (isInside && (!isOnPoint || Math.abs(value - level) <= 1e-9 * (Math.abs(level) || 1))) lines.at(-1)!.push(point);
    else lines.push([]);
  }
  return lines.filter(({ length }) => length > 1);
}

function colorAt(position: number, { map }: Colors): string {
  return `rgb(${colorize([position], map).subarray(0, 3).join()})`;
}

function checkStyle(settings: Settings): void {
  const { filled, color } = settings;
  const idle = filled && (['color', 'linestyle', 'linewidth', 'label'] as const).find((name) => name in settings);
  if (idle) throw new TypeError(`${idle} is for contour lines; overlay those on the filled contours`);
  const mapping =
    color !== undefined &&
    COLORS.find((name) => name !== 'log' && settings[name] !== undefined && settings[name] !== false);
  if (mapping) throw new TypeError(`${mapping} has no use where all lines have one color`);
}

export function contourLayer(data: unknown[], settings: Settings): Layer {
  const [xs, ys, zs] = data.length === 1 ? [undefined, undefined, data[0]] : data;
  const { filled: isFilled = false, log = false, logx = false, logy = false, label: name = '' } = settings;
  checkStyle(settings);
  const z = toReal(zs, 'z');
  if (z.ndim !== 2 || (z.size > 0 && Math.min(...z.shape) < 2))
    throw new ValueError(
      `z must be a matrix of at least 2 by 2, not of shape ${formatShape(z.shape)}; griddata makes one from scattered points`,
    );
  const [readX, readY] = [coordinateOf(xs, 'x', z.shape), coordinateOf(ys, 'y', z.shape)];
  const thresholds = levelsOf(z, settings);
  const [lattice, values, isCoarse] = sample(z, thresholds, log);
  const [x, y] = [readX(lattice), readY(lattice)];
  if (!x.every((at) => isDrawable(at, logx)) || !y.every((at) => isDrawable(at, logy)))
    throw new ValueError(
      `x and y must be finite${logx || logy ? ', and positive on a log axis' : ''}; mark missing points with NaN in z`,
    );

  const [rows, columns] = lattice.map(({ length }) => length);
  const place = (path: Path): Path =>
    path.map(([column, row]) => {
      const inside = [Math.min(Math.max(column, 0), columns - 1), Math.min(Math.max(row, 0), rows - 1)];
      return [interpolated(x, columns, inside), interpolated(y, columns, inside)];
    });
  // The highest area includes its upper level.
  const above = (level: number, i: number): number =>
    isFilled && i === thresholds.length - 1 ? level + Math.max(Math.abs(level) * 1e-15, 1e-300) : level;
  const rings = thresholds.map((level, i) => (z.size > 0 ? ringsOf(values, lattice, above(level, i)) : []));
  const colors = colorsOf(thresholds, settings);
  const texts = formatAlong(thresholds, LEVEL_DIGITS);
  const positions = thresholds.map((level) => colors.scale.position(level));
  const levels = isFilled
    ? thresholds.slice(1).map((_, i) => ({
        text: `${texts[i]} to ${texts[i + 1]}`,
        color: colorAt((positions[i] + positions[i + 1]) / 2, colors),
        // Rings that run the other way cut the next level's area out.
        paths: [...rings[i], ...rings[i + 1].map((ring) => ring.toReversed())].map(place),
      }))
    : thresholds.map((level, i) => ({
        text: texts[i],
        color: colorAt(positions[i], colors),
        paths: rings[i].flatMap((ring) => linesOf(ring, values, lattice, level)).map(place),
      }));
  const note = joinNotes(
    isCoarse && `traced on ${rows} by ${columns} points, since the data is rough`,
    noteLeftOut(countLeftOut([{ array: z, isLog: log }]), 'point', log),
    z.size > 0 && levels.every(({ paths }) => paths.length === 0) && 'the data crosses no level',
  );
  const corners = [x, y].map((all) => (z.size > 0 ? extentOf(all) : []));
  const series = styled([{ name, x: corners[0], y: corners[1] }], settings);
  return {
    kind: 'contour',
    series,
    levels,
    thresholds,
    isFilled,
    settings,
    note,
    colors: settings.color === undefined ? colors : undefined,
  };
}

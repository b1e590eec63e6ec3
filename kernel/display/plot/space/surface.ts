/** `plot.surface`. A large grid shrinks on its device to one real vertex for each block. */
import { force } from '../../../cp/core/array/convert.js';
import type { NDArray } from '../../../cp/core/array/ndarray.js';
import { argReduce } from '../../../cp/core/array/reduce.js';
import { ValueError } from '../../../cp/ir/errors.js';
import { formatShape } from '../../../cp/ir/shape.js';
import * as xp from '../../../cp/routines/index.js';
import { formatCount } from '../../numbers.js';
import { asFloats, beside, readNumbers, toReal, upTo } from '../data.js';
import { noteLeftOut } from '../figure.js';
import { onMesh, spaced } from '../mesh.js';
import type { Settings } from '../options.js';
import { countLeftOut } from '../peaks.js';
import { boxAround, rangesOf } from './box.js';
import { coloringOf, toColoring } from './coloring.js';
import { sceneOf } from './stage.js';
import type { Scene } from './view/scene.js';

const SIDE = 200;
const LONGEST_SIDE = 1000;
/** A block's peak replaces its regular vertex if it stands out by this many of the usual steps between blocks. */
const PROMINENCE = 3;

/** A matrix's elements at these positions, which count row by row. */
function elementsAt(a: NDArray, positions: number[]): number[] {
  const indices = BigInt64Array.from(positions, BigInt);
  return beside(a, () => readNumbers(xp.take(a, indices)));
}

/** An axis cut into blocks: the indices in each, where a short one repeats its last. */
function blocksAlong(length: number, count: number): number[][] {
  const startOf = (block: number): number => Math.floor((block * length) / count);
  const offsets = upTo(Math.ceil(length / count));
  return upTo(count).map((block) => offsets.map((offset) => Math.min(startOf(block) + offset, startOf(block + 1) - 1)));
}

/** The positions of each block's lowest vertex, and of its highest. */
function blockPeaks(z: NDArray, counts: number[]): number[][] {
  const [rows, columns] = counts.map((count, axis) => blocksAlong(z.shape[axis], count));
  const [tall, wide] = [rows[0].length, columns[0].length];
  return beside(z, () => {
    const [down, across] = [rows, columns].map((blocks) => BigInt64Array.from(blocks.flat(), BigInt));
    const padded = xp.reshape(xp.take(xp.take(z, down, 0), across, 1), [counts[0], tall, counts[1], wide]);
    const blocks = force(xp.reshape(xp.transpose(padded, [0, 2, 1, 3]), [-1, tall * wide]));
    return [false, true].map((largest) => {
      const candidates = xp.where(xp.isfinite(asFloats(blocks)), asFloats(blocks), largest ? -Infinity : Infinity);
      return readNumbers(argReduce(candidates, 1, largest, false)).map(
        (at, i) =>
          rows[Math.floor(i / counts[1])][Math.floor(at / wide)] * z.shape[1] + columns[i % counts[1]][at % wide],
      );
    });
  });
}

const medianOf = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** Evenly spaced vertices keep a smooth surface smooth. One gives way to a spike, a pit or a ridge in its block. */
function reducedGrid(z: NDArray, counts: number[]): number[] {
  const [rows, columns] = counts.map((count, axis) => spaced(z.shape[axis], count));
  const regular = rows.flatMap((row) => columns.map((column) => row * z.shape[1] + column));
  const peaks = blockPeaks(z, counts);
  const [heights, lows, highs] = [regular, ...peaks].map((positions) => elementsAt(z, positions));
  const width = counts[1];
  return regular.map((position, i) => {
    const around: number[] = [];
    for (let step = i % width > 0 ? -1 : 0; step <= ((i + 1) % width > 0 ? 1 : 0); step++)
      for (const other of [i + step - width, i + step, i + step + width])
        if (other !== i && Number.isFinite(heights[other])) around.push(heights[other]);
    const usualStep = medianOf(around.map((height) => Math.abs(height - heights[i])));
    const isHigh = highs[i] + lows[i] >= 2 * (medianOf(around) ?? 0);
    const isOrdinary = Math.abs((isHigh ? highs : lows)[i] - heights[i]) <= PROMINENCE * usualStep;
    return isOrdinary && Number.isFinite(heights[i]) ? position : peaks[Number(isHigh)][i];
  });
}

function countsFor([rows, columns]: readonly number[]): number[] {
  const most = (other: number): number => Math.min(Math.floor(SIDE ** 2 / Math.min(other, SIDE)), LONGEST_SIDE);
  return rows * columns <= SIDE ** 2 ? [rows, columns] : [Math.min(rows, most(columns)), Math.min(columns, most(rows))];
}

export function surfaceScene(data: unknown[], settings: Settings): Scene {
  const z = toReal(data.at(-1), 'z');
  const { shape } = z;
  if (z.ndim !== 2 || Math.min(...shape) < 2)
    throw new ValueError(
      `z must be a matrix of at least 2 rows and 2 columns, not of shape ${formatShape(shape)}; ` +
        'put scattered points on a grid with griddata, or use plot.scatter3d',
    );
  const mesh = data.length === 3 ? [onMesh(data[0], 'x', shape), onMesh(data[1], 'y', shape)] : undefined;
  const color = toColoring(settings, shape);
  const counts = countsFor(shape);
  const isReduced = counts[0] * counts[1] < z.size;
  const kept = isReduced ? reducedGrid(z, counts) : upTo(z.size);
  const at = (a: NDArray): number[] => elementsAt(a, kept);
  const places = mesh?.map(at) ?? [kept.map((i) => i % shape[1]), kept.map((i) => Math.floor(i / shape[1]))];
  const coordinates = [...places, at(z)];

  const ranges = rangesOf(settings);
  const inside = upTo(kept.length).filter((i) =>
    ranges.every(([low, high], axis) => low <= coordinates[axis][i] && coordinates[axis][i] <= high),
  );
  const box = boxAround(
    coordinates.map((values) => inside.map((i) => values[i])),
    settings,
  );
  const coloring = coloringOf(color ?? z, 2, at);
  const [shown, all] = [counts, shape].map((sides) => sides.map(formatCount).join(' × '));
  const notes = [
    isReduced && `${shown} of ${all} points shown: an even grid, and the peaks between`,
    noteLeftOut(countLeftOut([{ array: z, isLog: false }]), 'point', false),
  ];
  return sceneOf({ box, coordinates, coloring, marks: { columns: counts[1] }, notes }, settings);
}

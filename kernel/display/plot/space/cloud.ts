/** `plot.scatter3d`. */
import { isKeywords } from '../../../cp/core/array/arguments.js';
import { force } from '../../../cp/core/array/convert.js';
import { Slice, WHOLE } from '../../../cp/core/array/index-syntax.js';
import { NDArray } from '../../../cp/core/array/ndarray.js';
import { basicView } from '../../../cp/core/indexing/indexing.js';
import { ValueError } from '../../../cp/ir/errors.js';
import { formatShape } from '../../../cp/ir/shape.js';
import * as xp from '../../../cp/routines/index.js';
import { formatCount } from '../../numbers.js';
import { beside, onOneDevice, pick, readNumbers, toReal, toVector } from '../data.js';
import { noteLeftOut } from '../figure.js';
import type { Settings } from '../options.js';
import { countLeftOut, drawable, inOrder, peaksOf } from '../peaks.js';
import { Scale } from '../scale.js';
import { boxAround, rangesOf } from './box.js';
import { coloringOf, toColoring } from './coloring.js';
import { sceneOf } from './stage.js';
import type { Scene } from './view/scene.js';
import { onePerVoxel } from './voxels.js';

/** With colours and the static image, these add about a megabyte to a notebook. */
const MAX_POINTS = 60_000;

function coordinatesOf(data: unknown[]): NDArray[] {
  if (data.length === 3) {
    const vectors = data.map((value, axis) => toVector(value, 'xyz'[axis]));
    if (vectors.every(({ size }) => size === vectors[0].size)) return vectors;
    throw new ValueError(
      `x, y and z must be equally long, and have ${vectors.map(({ size }) => size).join(', ')} values`,
    );
  }
  const points = toReal(data[0], 'points');
  const { shape } = points;
  if (shape.length === 2 && shape[1] === 3) return [0, 1, 2].map((axis) => basicView(points, [WHOLE, axis]));
  const advice =
    shape.length === 2 && shape[0] === 3
      ? 'pass points.T'
      : shape.length > 2 && shape.at(-1) === 3
        ? 'use reshape(-1, 3)'
        : 'or give x, y and z apart';
  throw new ValueError(`points must have the shape (N, 3), not ${formatShape(shape)}; ${advice}`);
}

/** Takes apart what `read_points` gives. Its colours count unless an option asks for a colour map. */
function unpacked(data: unknown[], settings: Settings): [unknown[], Settings] {
  const [cloud] = data;
  if (data.length > 1 || !isKeywords(cloud)) return [data, settings];
  if (cloud.points === undefined)
    throw new TypeError(`an object must have 'points', an (N, 3) array; data comes first`);
  if (cloud.colors === undefined || settings.cmap || settings.log || settings.colorbar)
    return [[cloud.points], settings];
  const colors = toReal(cloud.colors, 'colors');
  const color = colors.ndim === 2 ? basicView(colors, [WHOLE, new Slice(0, 3, null)]) : colors;
  return [[cloud.points], { color, ...settings }];
}

export function cloudScene(givenData: unknown[], givenSettings: Settings): Scene {
  const [data, settings] = unpacked(givenData, { aspect: 'equal', ...givenSettings });
  const given = coordinatesOf(data);
  const color = toColoring(settings, given[0].shape) ?? given[2];
  const [x, y, z, values] = onOneDevice(color instanceof NDArray && color.ndim === 1 ? [...given, color] : given);
  const vectors = [x, y, z];
  const ranges = rangesOf(settings);
  const columns = vectors.map((array, axis) => ({ array, isLog: false, within: new Scale(...ranges[axis]) }));

  return beside(vectors[0], () => {
    const inside = force(xp.flatnonzero(drawable(columns)));
    const isReduced = inside.size > MAX_POINTS;
    let kept = isReduced ? peaksOf(columns, 1) : readNumbers(inside);
    const at = (vector: NDArray): number[] => pick(vector, kept);
    const box = boxAround(vectors.map(at), settings);
    if (isReduced) {
      // The colour bar spans all the data, so the points at its ends are among those shown.
      const ends = values ? peaksOf([...columns, { array: values, isLog: settings.log ?? false }], 1) : [];
      // Where no value has a colour, `peaksOf` gives position 0, which may be outside the box.
      const isInside = (position: number): boolean =>
        columns.every(({ array, within }) => within.covers(pick(array, [position])[0]));
      const outermost = inOrder([...kept, ...ends.slice(-2).filter(isInside)]);
      kept = inOrder([...outermost, ...onePerVoxel(vectors, inside, box, MAX_POINTS - outermost.length)]);
    }
    const coloring = coloringOf(color, 1, at);
    const { size = Math.min(Math.max(600 / Math.sqrt(kept.length), 4), 36) } = settings;
    const notes = [
      isReduced &&
        `${formatCount(kept.length)} of ${formatCount(inside.size)} points shown: one for each occupied voxel`,
      noteLeftOut(countLeftOut(vectors.map((array) => ({ array, isLog: false }))), 'point', false),
    ];
    const marks = { diameter: 2 * Math.sqrt(size / Math.PI) };
    return sceneOf({ box, coordinates: vectors.map(at), coloring, marks, notes }, settings);
  });
}

/** Turns the vertices that a reduction kept into a scene. */
import { ValueError } from '../../../cp/ir/errors.js';
import type { Settings } from '../options.js';
import type { Scale } from '../scale.js';
import type { Box } from './box.js';
import { type Coloring, shadesOf } from './coloring.js';
import { HOLE, type Mark, STEPS, type Scene } from './view/scene.js';

const [DEFAULT_WIDTH, DEFAULT_HEIGHT] = [440, 340];

export interface Model {
  box: Box;
  /** The x, y and z of the vertices. One that is not in the box is a hole. */
  coordinates: number[][];
  coloring: Coloring;
  marks: Scene['marks'];
  notes: (string | false | undefined)[];
}

const base64Of = ({ buffer }: ArrayBufferView): string => Buffer.from(buffer).toString('base64');

const marksOf = (scale: Scale, count: number): Mark[] =>
  scale.ticks(count).map(({ value, text }) => ({ at: scale.position(value), text }));

function positionsOf(coordinates: number[][], scales: Scale[]): Uint16Array {
  const positions = new Uint16Array(3 * coordinates[0].length);
  for (let i = 0; 3 * i < positions.length; i++) {
    for (let axis = 0; axis < 3; axis++) {
      const step = Math.round(STEPS * scales[axis].position(coordinates[axis][i]));
      if (step >= 0 && step <= STEPS) positions[3 * i + axis] = step;
      else positions[3 * i] = HOLE;
    }
  }
  return positions;
}

export function sceneOf({ box, coordinates, coloring, marks, notes }: Model, settings: Settings): Scene {
  const { title, xlabel = 'x', ylabel = 'y', zlabel = 'z', azim = -60, elev = 30 } = settings;
  const { width = DEFAULT_WIDTH, height = DEFAULT_HEIGHT } = settings;
  if (Math.abs(elev) > 90) throw new ValueError(`elev must be from -90 to 90 degrees, not ${elev}`);
  const { scales, sides } = box;
  const axes = [xlabel, ylabel, zlabel].map((label, axis) => ({
    label,
    ticks: marksOf(scales[axis], (sides[axis] * Math.min(width, height)) / 60),
  }));
  const positions = positionsOf(coordinates, scales);
  const isShown = coordinates[0].map((_, i) => positions[3 * i] !== HOLE);
  const { colors, palette, mapping } = shadesOf(coloring, isShown, settings);
  return {
    ...{ width, height, title, azim, elev, sides, axes, marks },
    notes: notes.filter((note) => typeof note === 'string'),
    positions: base64Of(positions),
    colors: base64Of(colors),
    palette: palette && base64Of(palette),
    bar:
      mapping && mapping.bar !== false ? { label: mapping.bar, ticks: marksOf(mapping.scale, height / 45) } : undefined,
  };
}

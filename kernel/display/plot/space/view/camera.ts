/** The orthographic projection of a scene's box. Angles are matplotlib's: z is up, and at `azim` 0 the eye is on the x axis. */
import type { Scene } from './scene.js';

export interface Camera {
  azim: number;
  elev: number;
  zoom: number;
  /** Where the middle of the box is, in pixels from the middle of the picture's area. */
  right: number;
  down: number;
}

export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/**
 * Takes a place in the box, from 0 to 1 on each axis, to pixels rightwards, downwards and towards the eye. Each of the
 * three rows has a weight for x, y and z, and a constant.
 */
export type Projection = number[][];

export const firstCamera = ({ azim, elev }: Scene): Camera => ({ azim, elev, zoom: 1, right: 0, down: 0 });

/** At zoom 1 the box fits the area at every `azim`, so that it keeps its size while it spins. */
export function projectionOf(sides: number[], { azim, elev, zoom, right, down }: Camera, area: Area): Projection {
  const [a, e] = [azim, elev].map((degrees) => (degrees * Math.PI) / 180);
  const directions = [
    [-Math.sin(a), Math.cos(a), 0],
    [Math.sin(e) * Math.cos(a), Math.sin(e) * Math.sin(a), -Math.cos(e)],
    [Math.cos(e) * Math.cos(a), Math.cos(e) * Math.sin(a), Math.sin(e)],
  ];
  const across = Math.hypot(sides[0], sides[1]);
  const tall = across * Math.abs(Math.sin(e)) + sides[2] * Math.cos(e);
  const scale = zoom * Math.min(area.width / across, area.height / tall);
  const middle = [area.left + area.width / 2 + right, area.top + area.height / 2 + down, 0];
  return directions.map((direction, row) => {
    const [x, y, z] = direction.map((weight, axis) => weight * sides[axis] * scale);
    return [x, y, z, middle[row] - (x + y + z) / 2];
  });
}

export const project = (projection: Projection, [x, y, z]: number[]): number[] =>
  projection.map((row) => row[0] * x + row[1] * y + row[2] * z + row[3]);

/** What the 3-D plots take. */
import type { NumberLike } from '../../../cp/core/array/arguments.js';
import type { ArrayLike } from '../../../cp/core/array/convert.js';
import type { ColorOptions, FrameOptions, Limits } from '../options.js';

export interface SurfaceOptions extends FrameOptions, ColorOptions {
  zlabel?: string;
  xlim?: Limits;
  ylim?: Limits;
  zlim?: Limits;
  /** With `'equal'`, a unit is as long on all three axes. */
  aspect?: 'auto' | 'equal';
  /** The first view's angle about z, in degrees from the x axis. */
  azim?: NumberLike;
  /** The first view's angle above the floor, in degrees. */
  elev?: NumberLike;
  /** One colour; a value for each point; or its red, green and blue along a last axis. By default it is z. */
  color?: string | ArrayLike;
}

export interface Scatter3dOptions extends SurfaceOptions {
  /** A point's area, in square pixels. */
  size?: number;
}

export type Cloud<Options> =
  | [points: ArrayLike | { readonly points: ArrayLike; readonly colors?: ArrayLike }, options?: Options]
  | [x: ArrayLike, y: ArrayLike, z: ArrayLike, options?: Options];

export type Heights<Options> =
  [z: ArrayLike, options?: Options] | [x: ArrayLike, y: ArrayLike, z: ArrayLike, options?: Options];

/** `plot`: charts as Vega-Lite 5, which JupyterLab draws, each with a static image for other viewers. */
import { createRequire } from 'node:module';
import type { ArrayLike } from '../../cp/core/array/convert.js';
import type { AudioOptions, Player, Sound } from './audio.js';
import type { BandOptions, BarOptions, Changes, ContourOptions, ErrorbarOptions, GridOptions } from './options.js';
import type {
  HistOptions,
  LineOptions,
  OverlayOptions,
  PanelOptions,
  QuiverOptions,
  ScatterOptions,
} from './options.js';
import { type Drawing, Plot } from './plot.js';
import type { Cloud, Heights, Scatter3dOptions, SurfaceOptions } from './space/options.js';

/** One series; or several, as a list of vectors, the columns of a matrix, or an object by name. */
export type Series = ArrayLike | Readonly<Record<string, ArrayLike>>;

type Points<Options> = [y: Series, options?: Options] | [x: Series, y: Series, options?: Options];
type Labels = readonly (string | number)[] | ArrayLike;
type Bars<Options> = [heights: Series, options?: Options] | [labels: Labels, heights: Series, options?: Options];
type Samples<Options> = [data: Series, options?: Options] | [data: Series, bins: ArrayLike, options?: Options];
type Matrix<Options> = [data: ArrayLike, options?: Options];
type Band<Options> =
  [x: ArrayLike, y1: ArrayLike, options?: Options] | [x: ArrayLike, y1: ArrayLike, y2: ArrayLike, options?: Options];
type Errors<Options> =
  | [x: ArrayLike, y: ArrayLike, options: Options]
  | [x: ArrayLike, y: ArrayLike, yerr: ArrayLike, options?: Options]
  | [x: ArrayLike, y: ArrayLike, yerr: ArrayLike | null, xerr: ArrayLike, options?: Options];
type Levels<Options> =
  | [z: ArrayLike, options?: Options]
  | [z: ArrayLike, levels: ArrayLike, options?: Options]
  | [x: ArrayLike, y: ArrayLike, z: ArrayLike, options?: Options]
  | [x: ArrayLike, y: ArrayLike, z: ArrayLike, levels: ArrayLike, options?: Options];
type Field<Options> =
  | [u: ArrayLike, v: ArrayLike, options?: Options]
  | [u: ArrayLike, v: ArrayLike, color: ArrayLike, options?: Options]
  | [x: ArrayLike, y: ArrayLike, u: ArrayLike, v: ArrayLike, options?: Options]
  | [x: ArrayLike, y: ArrayLike, u: ArrayLike, v: ArrayLike, color: ArrayLike, options?: Options];

/** A plot of any kind. */
type AnyPlot = Plot<never>;
type Layers<Options> = [plots: readonly AnyPlot[], options?: Options];
type Panels<Options> = [
  rows: readonly (readonly (AnyPlot | null)[])[] | readonly (AnyPlot | null)[],
  options?: Options,
];

/** What draws loads with the first plot, and adds nothing to a kernel's start. */
const require = createRequire(import.meta.url);
type Kinds = typeof import('./kinds.js');
const kinds = () => require('./kinds.js') as Kinds;
const draw = (...args: Parameters<Kinds['draw']>): Drawing => kinds().draw(...args);
const audio = () => require('./audio.js') as typeof import('./audio.js');

/** Charts of host or device arrays. Large data is reduced where it is, keeping its peaks. */
export const plot = {
  /**
   * Lines through points, in their order. With no `x`, the points are numbered from 0.
   * @example plot.line([1, 2, 3], { squares: [1, 4, 9], cubes: [1, 8, 27] }, { xlabel: 'n', logy: true })
   */
  line: (...args: Points<LineOptions>): Plot<Points<Changes<LineOptions>>> => new Plot(draw('line', args)),

  /**
   * A dot for each point. An (N, 2) array alone gives both coordinates.
   * @example plot.scatter(cp.random.randn(500), cp.random.randn(500), { aspect: 'equal' })
   */
  scatter: (...args: Points<ScatterOptions>): Plot<Points<Changes<ScatterOptions>>> => new Plot(draw('scatter', args)),

  /**
   * A histogram of all elements. Several series share their bins.
   * @example plot.hist(cp.random.randn(10000), { bins: 50, density: true })
   */
  hist: (...args: Samples<HistOptions>): Plot<Samples<Changes<HistOptions>>> => new Plot(draw('hist', args)),

  /**
   * A bar for each label. An object of numbers alone gives both labels and heights.
   * @example plot.bar(['host', 'device'], [12, 3], { ylabel: 'ms' })
   */
  bar: (...args: Bars<BarOptions>): Plot<Bars<Changes<BarOptions>>> => new Plot(draw('bar', args)),

  /**
   * A matrix as colours, with a colour bar.
   * @example plot.heatmap(cp.outer(cp.hanning(64), cp.hanning(64)), { cmap: 'magma' })
   */
  heatmap: (...args: Matrix<GridOptions>): Plot<Matrix<Changes<GridOptions>>> => new Plot(draw('heatmap', args)),

  /**
   * A grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4) picture. Colours run to 255 for integers, and to 1 for floats.
   * @example plot.image(cp.random.rand(32, 32, 3))
   */
  image: (...args: Matrix<GridOptions>): Plot<Matrix<Changes<GridOptions>>> => new Plot(draw('image', args)),

  /**
   * The area between `y1` and `y2`, which is 0 by default, as matplotlib's `fill_between`.
   * @example plot.band([0, 1, 2], [1, 2, 2], [2, 4, 3], { label: 'spread' })
   */
  band: (...args: Band<BandOptions>): Plot<Band<Changes<BandOptions>>> => new Plot(draw('band', args)),

  /**
   * Points with error bars. An error is one number, one for each point, or a (2, N) array of those below and above.
   * @example plot.errorbar([1, 2, 3], [2.1, 3.9, 6.2], [0.2, 0.3, 0.5], { xerr: 0.1 })
   */
  errorbar: (...args: Errors<ErrorbarOptions>): Plot<Errors<Changes<ErrorbarOptions>>> =>
    new Plot(draw('errorbar', args)),

  /**
   * Lines at levels of a matrix, or the areas between them. `x` and `y` are vectors, or matrices as from `meshgrid`.
   * @example plot.contour(cp.outer(cp.hanning(30), cp.hanning(40)), { levels: 5, filled: true })
   */
  contour: (...args: Levels<ContourOptions>): Plot<Levels<Changes<ContourOptions>>> => new Plot(draw('contour', args)),

  /**
   * An arrow along `u`, `v` at each point of a mesh, or at scattered points.
   * @example plot.quiver([0, 1], [0, 0], [0.5, 0], [0.5, 1], { scale: 1, aspect: 'equal' })
   */
  quiver: (...args: Field<QuiverOptions>): Plot<Field<Changes<QuiverOptions>>> => new Plot(draw('quiver', args)),

  /**
   * Plots on the same axes, the first at the back, with one legend.
   * @example plot.overlay([plot.scatter([1, 2, 3], [2, 5, 6], { label: 'data' }), plot.line([1, 3], [2.3, 6.3], { label: 'fit' })])
   */
  overlay: (...args: Layers<OverlayOptions>): Plot<Layers<Changes<OverlayOptions>>> => new Plot(draw('overlay', args)),

  /**
   * Plots as the panels of one figure: a list of rows, or one row. Null leaves a gap.
   * @example plot.grid([[plot.line([1, 4, 9])], [plot.line([2, 4, 6])]], { sharex: true, title: 'A curve and its slope' })
   */
  grid: (...args: Panels<PanelOptions>): Plot<Panels<Changes<PanelOptions>>> => new Plot(draw('grid', args)),

  /**
   * Points in a 3-D view that turns with the mouse: an (N, 3) array, `x, y, z`, or what `read_points` gives.
   * @example plot.scatter3d(cp.random.randn(500, 3), { color: cp.arange(500), colorbar: 'order' })
   */
  scatter3d: (...args: Cloud<Scatter3dOptions>): Plot<Cloud<Changes<Scatter3dOptions>>> =>
    new Plot(draw('scatter3d', args)),

  /**
   * A matrix of heights in a 3-D view. `x` has a value for each column and `y` for each row, or they are matrices too.
   * @example plot.surface(cp.outer(cp.hanning(30), cp.hanning(40)), { zlabel: 'gain' })
   */
  surface: (...args: Heights<SurfaceOptions>): Plot<Heights<Changes<SurfaceOptions>>> =>
    new Plot(draw('surface', args)),

  /**
   * A player for samples, as (N,) or (N, channels), or for what `read_wav` gives.
   * @example plot.audio(cp.sin(cp.arange(4000) / 3), { rate: 8000 })
   */
  audio: (...args: [sound: Sound, options?: AudioOptions]): Player => audio().playerOf(args),

  /**
   * Any Vega-Lite 5 specification. Arrays in it become lists, whole.
   * @example plot.spec({ data: { values: cp.arange(5) }, mark: 'tick', encoding: { x: { field: 'data' } } })
   */
  spec: (...args: [spec: object]): Plot<[spec: object]> => new Plot(kinds().drawSpec(args)),
};

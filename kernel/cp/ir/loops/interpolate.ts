import { type LoopDeclaration, X } from './declaration.js';

const EVALUATE = { headers: ['interpolate/tiles.h', 'interpolate/evaluate.h'], dtypes: ['float64'] } as const;
const FIT = { headers: ['interpolate/tiles.h', 'interpolate/fit.h'], dtypes: ['float64'] } as const;
const TILE = { tile_rows: 'int64', tile_columns: 'int64' } as const;

/** The last axis of values and coefficients holds independent columns. An item is a tile of rows and columns. */
export const INTERPOLATE_LOOPS = {
  /** `c` is (terms, pieces, columns), and `x` has one more breakpoint than there are pieces. */
  evaluate_pieces: {
    ...EVALUATE,
    reads: { [X]: ['T', 1], c: ['T', 3], at: ['T', 1] },
    fills: { out: ['T', 2] },
    scalars: { ...TILE, nu: 'int64', outside: 'int64', is_bernstein: 'int64' },
  },
  evaluate_lines: {
    ...EVALUATE,
    reads: { [X]: ['T', 1], y: ['T', 2], at: ['T', 1] },
    fills: { out: ['T', 2] },
    scalars: { ...TILE, outside: 'int64' },
  },
  /** `t` has at least `2k + 2` knots, and `c` at least `k + 1` fewer rows. */
  evaluate_bspline: {
    ...EVALUATE,
    reads: { t: ['T', 1], c: ['T', 2], at: ['T', 1] },
    fills: { out: ['T', 2] },
    scalars: { ...TILE, k: 'int64', nu: 'int64', outside: 'int64' },
  },
  /** For each point, the values of the `k + 1` B-splines from the `first` on. */
  bspline_rows: {
    ...EVALUATE,
    reads: { t: ['T', 1], at: ['T', 1] },
    fills: { rows: ['T', 2], first: ['int64', 1] },
    scalars: { ...TILE, nu: 'int64', outside: 'int64' },
  },
  /** A row of `axes` is the axis's number of `knots` and of terms, its `nu`, and the rows of `c` to a cell and to a term. */
  evaluate_tensor: {
    ...EVALUATE,
    dtypes: ['float32', 'float64'],
    reads: { axes: ['int64', 2], knots: ['float64', 1], c: ['T', 2], at: ['float64', 2] },
    fills: { out: ['float64', 2], places: ['uint8', 1] },
    scalars: { ...TILE, basis: 'int64' },
  },
  /** The forward sweep for a cubic spline's slopes. `given` has a row of derivatives for each end. */
  spline_eliminate: {
    ...FIT,
    reads: { [X]: ['T', 1], y: ['T', 2], given: ['T', 2] },
    fills: { ratios: ['T', 1], reduced: ['T', 2] },
    scalars: { ...TILE, left: 'int64', right: 'int64' },
  },
  spline_substitute: {
    ...FIT,
    reads: { ratios: ['T', 1], reduced: ['T', 2] },
    fills: { slopes: ['T', 2] },
    scalars: { ...TILE, wraps: 'int64' },
  },
  hermite_pieces: {
    ...FIT,
    reads: { [X]: ['T', 1], y: ['T', 2], slopes: ['T', 2] },
    fills: { c: ['T', 3] },
    scalars: TILE,
  },
  pchip_slopes: { ...FIT, reads: { [X]: ['T', 1], y: ['T', 2] }, fills: { slopes: ['T', 2] }, scalars: TILE },
  /** Each point has four nodes of its own: `x` is (points, 4), and `y` is (points, 4, columns). */
  pchip_windows: {
    ...FIT,
    reads: { [X]: ['T', 2], y: ['T', 3], at: ['T', 1] },
    fills: { out: ['T', 2] },
    scalars: TILE,
  },
  /** One item. `band` starts as zeros, and `rows` ends as the rotations' sines. */
  band_triangulate: {
    ...FIT,
    reads: { first: ['int64', 1] },
    updates: { rows: ['T', 2], band: ['T', 2] },
    fills: { cosines: ['T', 2] },
  },
  /** `rotated` starts as zeros. */
  band_rotate: {
    ...FIT,
    reads: { first: ['int64', 1], cosines: ['T', 2], sines: ['T', 2], y: ['T', 2] },
    updates: { rotated: ['T', 2] },
    scalars: TILE,
  },
  band_substitute: { ...FIT, reads: { band: ['T', 2], rotated: ['T', 2] }, fills: { c: ['T', 2] }, scalars: TILE },
} as const satisfies Record<string, LoopDeclaration>;

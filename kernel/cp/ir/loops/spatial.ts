/** The library loops of `cupyx.scipy.spatial`, and of interpolation between scattered points. */
import { type LoopDeclaration, X } from './declaration.js';

const dtypes = ['float64'] as const;
const SEARCH = { headers: ['spatial/tree.h', 'spatial/search.h'], dtypes } as const;
const DELAUNAY = { headers: ['spatial/tree.h', 'spatial/predicates.h', 'spatial/delaunay.h'], dtypes } as const;
const PAIRS = { headers: ['spatial/pairs.h'], dtypes } as const;
const CUBIC = { headers: ['spatial/clough_tocher.h'], dtypes } as const;

/** A tree, and the points `x` to search from. `boxes` is (nodes, 2, axes). */
const TREE = { points: ['T', 2], boxes: ['T', 3], periods: ['T', 1], x: ['T', 2] } as const;
const BALLS = { ...TREE, numbers: ['int64', 1], rows: ['int64', 1], radii: ['T', 1] } as const;
const METRIC = { depth: 'int32', order: 'T', is_periodic: 'bool' } as const;
const LEVEL = { level: 'int32', depth: 'int32' } as const;
const TRIANGLES = { points: ['T', 2], simplices: ['int32', 2], neighbors: ['int32', 2] } as const;

export const SPATIAL_LOOPS = {
  kd_split: { ...SEARCH, updates: { points: ['T', 2], numbers: ['int64', 1] }, scalars: { level: 'int32' } },
  kd_bound: { ...SEARCH, reads: { points: ['T', 2] }, updates: { boxes: ['T', 3] }, scalars: LEVEL },
  kd_weigh: { ...SEARCH, reads: { weights: ['T', 1] }, updates: { totals: ['T', 1] }, scalars: LEVEL },
  kd_home: { ...SEARCH, reads: TREE, fills: { homes: ['int32', 1] }, scalars: METRIC },
  /** `rows` is the order in which to take the rows of `x`. */
  kd_nearest: {
    ...SEARCH,
    reads: { ...TREE, numbers: ['int64', 1], rows: ['int64', 1] },
    fills: { distances: ['T', 2], found: ['int64', 2] },
    scalars: { ...METRIC, eps: 'T', bound: 'T' },
  },
  kd_count: {
    ...SEARCH,
    reads: BALLS,
    updates: { notes: ['int32', 2] },
    fills: { counts: ['int64', 1] },
    scalars: { ...METRIC, eps: 'T', is_pairing: 'bool' },
  },
  kd_list: {
    ...SEARCH,
    reads: { ...BALLS, notes: ['int32', 2], ends: ['int64', 1] },
    fills: { found: ['int64', 1] },
    scalars: { ...METRIC, eps: 'T', is_pairing: 'bool', is_sorted: 'bool' },
  },
  kd_tally: {
    ...SEARCH,
    reads: { ...TREE, reaches: ['T', 1], x_weights: ['T', 1], weights: ['T', 1], totals: ['T', 1] },
    updates: { bins: ['T', 2] },
    scalars: METRIC,
  },
  kd_raise: { ...SEARCH, reads: { radii: ['T', 1] }, fills: { reaches: ['T', 1] }, scalars: { order: 'T' } },
  kd_measure: {
    ...SEARCH,
    reads: { [X]: ['T', 2], y: ['T', 2], rows: ['int64', 1], partners: ['int64', 1], periods: ['T', 1] },
    fills: { distances: ['T', 1] },
    scalars: { order: 'T' },
  },
  sum_gaps: {
    ...PAIRS,
    reads: { u: ['T', 2], v: ['T', 2] },
    fills: { distances: ['T', 1] },
    scalars: { height: 'int64', width: 'int64', is_squared: 'bool', takes_root: 'bool', is_condensed: 'bool' },
  },
  condense: {
    ...PAIRS,
    reads: { block: ['T', 2] },
    updates: { condensed: ['T', 1] },
    scalars: { first: 'int64', run: 'int64' },
  },
  delaunay_leaf: {
    ...DELAUNAY,
    reads: { points: ['T', 2] },
    updates: { links: ['int32', 2], parts: ['int32', 2] },
    scalars: { level: 'int32' },
  },
  delaunay_merge: {
    ...DELAUNAY,
    reads: { points: ['T', 2], boxes: ['T', 3] },
    updates: { links: ['int32', 2], parts: ['int32', 2], cuts: ['T', 2] },
    scalars: { level: 'int32' },
  },
  /** `noise` is the rounding error of a coordinate, for each axis. */
  delaunay_peel: {
    ...DELAUNAY,
    reads: { points: ['T', 2], parts: ['int32', 2], noise: ['T', 1] },
    updates: { links: ['int32', 2], is_outer: ['bool', 1] },
  },
  delaunay_survey: {
    ...DELAUNAY,
    reads: { points: ['T', 2], links: ['int32', 2], numbers: ['int64', 1], noise: ['T', 1] },
    fills: { kinds: ['uint8', 1], is_repeat: ['bool', 1] },
  },
  delaunay_list: {
    ...DELAUNAY,
    reads: {
      points: ['T', 2],
      links: ['int32', 2],
      numbers: ['int64', 1],
      kinds: ['uint8', 1],
      totals: ['int32', 1],
      edges: ['int64', 1],
    },
    fills: { simplices: ['int32', 2], neighbors: ['int32', 2] },
  },
  delaunay_locate: {
    headers: ['spatial/tree.h', 'spatial/predicates.h', 'spatial/locate.h'],
    dtypes,
    reads: { ...TRIANGLES, cuts: ['T', 2], starts: ['int32', 1], noise: ['T', 1], x: ['T', 2] },
    fills: { found: ['int32', 1], weights: ['T', 2] },
    scalars: { tolerance: 'T', forgives_rounding: 'bool' },
  },
  /** Gradients are (points, columns, 2). */
  relax_gradients: {
    ...CUBIC,
    reads: { points: ['T', 2], indptr: ['int32', 1], indices: ['int32', 1], values: ['T', 2], previous: ['T', 3] },
    fills: { gradients: ['T', 3] },
  },
  clough_tocher: {
    ...CUBIC,
    reads: { ...TRIANGLES, values: ['T', 2], gradients: ['T', 3], found: ['int32', 1], weights: ['T', 2] },
    fills: { out: ['T', 2] },
  },
} as const satisfies Record<string, LoopDeclaration>;

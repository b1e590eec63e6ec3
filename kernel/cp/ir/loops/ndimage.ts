/**
 * The loops of `cupyx.scipy.ndimage`. Their arrays are packed. Those with `rows` and `width` take a padded image as the
 * flat `x`, and fill a run of `y` in each item, as native/loops/image/runs.h describes.
 */
import { type LoopDeclaration, X } from './declaration.js';

const STENCILS = ['image/runs.h', 'image/stencils.h'] as const;
const RANKS = ['image/runs.h', 'image/ranks.h'] as const;
const REGIONS = ['image/runs.h', 'image/regions.h'] as const;
const SPLINES = ['image/runs.h', 'image/splines.h'] as const;

const PIXELS = ['uint8', 'float32', 'float64'] as const;
const ORDERED = [...PIXELS, 'int16', 'int64'] as const;
const LABELS = ['int32', 'int64'] as const;

const PADDED = { [X]: ['T', 1], rows: ['int64', 2] } as const;

export const NDIMAGE_LOOPS = {
  /** Sums in float64 and divides by `divisor`. With `is_line`, mirrored weights are applied once to each pair. */
  image_correlate: {
    headers: STENCILS,
    dtypes: PIXELS,
    vectorises: true,
    reads: { ...PADDED, offsets: ['int64', 1], weights: ['float64', 1] },
    fills: { y: ['T', 2] },
    scalars: { width: 'int64', divisor: 'float64', is_line: 'bool' },
  },
  image_extreme: {
    headers: STENCILS,
    dtypes: ORDERED,
    vectorises: true,
    reads: { ...PADDED, offsets: ['int64', 1] },
    fills: { y: ['T', 2] },
    scalars: { width: 'int64', is_maximum: 'bool' },
  },
  /** The minimum, sum or maximum, by `sign`, of each `size` along the middle axis. An item is a block of `width` lines. */
  image_slide: {
    headers: STENCILS,
    dtypes: PIXELS,
    reads: { [X]: ['T', 3] },
    fills: { y: ['float64', 3] },
    scalars: { width: 'int64', size: 'int64', sign: 'int64' },
  },
  /** `pairs` lists the two wires of each comparator. */
  image_rank_network: {
    headers: RANKS,
    dtypes: ORDERED,
    vectorises: true,
    reads: { ...PADDED, offsets: ['int64', 1], pairs: ['uint8', 1] },
    fills: { y: ['T', 2] },
    scalars: { width: 'int64', rank: 'int64' },
  },
  /** A segment is an offset and a length. An item has a row of each heap array, and takes its share of the `runs`. */
  image_rank_heaps: {
    headers: RANKS,
    dtypes: ['float64', 'int64'],
    reads: { ...PADDED, segments: ['int64', 2] },
    fills: { y: ['T', 2], keys: ['int64', 2], slots: ['int32', 2], places: ['int32', 2] },
    scalars: { width: 'int64', rank: 'int64', runs: 'int64' },
  },
  /** The four phases of a union-find over zeros and ones. `gaps` lead back to neighbours, apart from that in the row. */
  image_forest: {
    headers: REGIONS,
    dtypes: LABELS,
    reads: { [X]: ['uint8', 1], gaps: ['int64', 1] },
    updates: { parents: ['T', 1], counts: ['T', 1] },
    scalars: { width: 'int64', phase: 'int64', joins_rows: 'bool' },
  },
  image_labels: {
    headers: REGIONS,
    dtypes: LABELS,
    reads: { rows: ['int64', 2] },
    updates: { parents: ['T', 1] },
    fills: { y: ['T', 2] },
    scalars: { width: 'int64' },
  },
  image_boxes: {
    headers: REGIONS,
    dtypes: LABELS,
    reads: { [X]: ['T', 2], shape: ['int64', 1] },
    updates: { boxes: ['int64', 3] },
    scalars: { width: 'int64' },
  },
  /** An item has a line of `sites` and of `heights` as its stack, and takes its share of the lines of `squares`. */
  image_envelope: {
    headers: REGIONS,
    dtypes: ['float64'],
    updates: { squares: ['T', 3], nearest: ['int32', 3], sites: ['int32', 3], heights: ['T', 3] },
    scalars: { step: 'float64' },
  },
  /** An item is `width` lines of at least two samples. */
  image_prefilter: {
    headers: SPLINES,
    dtypes: ['float64'],
    updates: { y: ['T', 3] },
    scalars: { width: 'int64', pole: 'float64', gain: 'float64', boundary: 'int32' },
  },
  /**
   * Each row of `x` is an image, whose lengths and strides are `axes`. For each output axis `grid` has its length, what
   * is added to its index, and its stride in rows; and `map` is then a matrix with offsets as its last column. With no `grid` it has coordinates.
   * Orders above 1 take float64 alone.
   */
  image_interpolate: {
    headers: SPLINES,
    dtypes: PIXELS,
    reads: { [X]: ['T', 2], axes: ['int64', 2], grid: ['float64', 2], map: ['float64', 2] },
    fills: { y: ['float64', 2] },
    scalars: { width: 'int64', margin: 'float64', cval: 'float64', order: 'int32', boundary: 'int32' },
  },
} as const satisfies Record<string, LoopDeclaration>;

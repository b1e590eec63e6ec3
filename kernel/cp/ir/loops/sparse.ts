import { INEXACT, type LoopDeclaration, X } from './declaration.js';

const PATTERN = { indptr: ['int32', 1], indices: ['int32', 1] } as const;

const TWO_PATTERNS = {
  a_indptr: ['int32', 1],
  a_indices: ['int32', 1],
  b_indptr: ['int32', 1],
  b_indices: ['int32', 1],
} as const;

/** `order` lists the diagonals by rising offset. */
const DIAGONALS = { offsets: ['int32', 1], order: ['int32', 1], is_stored: ['bool', 2] } as const;

const ARITHMETIC = { headers: ['sparse/lines.h', 'sparse/arithmetic.h'], dtypes: ['int32'] } as const;
const FORMATS = { headers: ['sparse/formats.h'], dtypes: ['int32'] } as const;
const GRAPHS = { headers: ['sparse/lines.h', 'sparse/components.h'], dtypes: ['int32'] } as const;

/** All arrays are packed. Patterns are CSR, and an index that a user has overwritten never leads outside an array. */
export const SPARSE_LOOPS = {
  /** How many values are at most `least`, `least + 1` and so on, with `band` of these to each item. */
  count_up_to: {
    ...FORMATS,
    reads: { rising: ['int32', 1] },
    fills: { counts: ['int32', 1] },
    scalars: { least: 'int64', band: 'int64' },
  },
  /** How many values each row of DIA has, with a row to each item. */
  diagonal_row_counts: { ...FORMATS, reads: DIAGONALS, fills: { counts: ['int64', 1] } },
  /** Their columns, and their row-major places in `is_stored`. */
  diagonal_rows: {
    ...FORMATS,
    reads: { ...DIAGONALS, indptr: ['int32', 1] },
    fills: { indices: ['int32', 1], places: ['int64', 1] },
  },
  /** How many columns either canonical pattern has, with a row to each item. */
  sparse_union_counts: { ...ARITHMETIC, reads: TWO_PATTERNS, fills: { counts: ['int64', 1] } },
  /** Those columns, and where each pattern stores them. One that it lacks is placed just beyond its last entry. */
  sparse_union: {
    ...ARITHMETIC,
    reads: { ...TWO_PATTERNS, indptr: ['int32', 1] },
    fills: { indices: ['int32', 1], from_a: ['int32', 1], from_b: ['int32', 1] },
  },
  /** How many products a row of the matrix product takes, with a row to each item. */
  sparse_product_bounds: { ...ARITHMETIC, reads: TWO_PATTERNS, fills: { counts: ['int64', 1] } },
  /** How many columns each row of the product has. An item has a share of the rows, and a row of `keys`, all zero. */
  sparse_product_counts: {
    ...ARITHMETIC,
    reads: TWO_PATTERNS,
    updates: { keys: ['int64', 2] },
    fills: { counts: ['int64', 1] },
    scalars: { columns: 'int64' },
  },
  /** The product in canonical form. `sums` and `spare` are working memory of the shape of `keys`. */
  sparse_product: {
    ...ARITHMETIC,
    dtypes: [...INEXACT, 'uint64'],
    reads: { ...TWO_PATTERNS, a_data: ['T', 1], b_data: ['T', 1], indptr: ['int32', 1] },
    updates: { keys: ['int64', 2] },
    fills: { sums: ['T', 2], spare: ['int32', 2], indices: ['int32', 1], data: ['T', 1] },
    scalars: { columns: 'int64' },
  },
  /** DIA times a dense matrix, with `band` rows to each item. The rows of `data` may have gaps between them. */
  diagonal_product: {
    ...ARITHMETIC,
    dtypes: INEXACT,
    reads: { data: ['T', 2], offsets: ['int32', 1], x: ['T', 2] },
    fills: { y: ['T', 2] },
    scalars: { band: 'int64' },
  },
  /** Solves a triangular system in place, with a row of `x` to each item. Entries outside the triangle are skipped. */
  sparse_substitute: {
    ...ARITHMETIC,
    dtypes: ['float64', 'complex128'],
    reads: { ...PATTERN, data: ['T', 1], diagonal: ['T', 1] },
    updates: { [X]: ['T', 2] },
    scalars: { is_lower: 'bool', is_by_rows: 'bool' },
  },
  /** The least vertex of each vertex's weakly connected component. There is one item. */
  weak_components: { ...GRAPHS, reads: PATTERN, fills: { roots: ['int32', 1] } },
  /** Numbers the strongly connected components. There is one item, and `work` has four rows. */
  strong_components: { ...GRAPHS, reads: PATTERN, fills: { labels: ['int32', 1], work: ['int32', 2] } },
} as const satisfies Record<string, LoopDeclaration>;

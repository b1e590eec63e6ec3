import { INEXACT, type LoopDeclaration, X } from './declaration.js';

const PEAKS = { headers: ['peaks.h'], dtypes: ['float64'] } as const;

export const SIGNAL_LOOPS = {
  /**
   * Output `i` of a row is at time `start + i × down` of the upsampled signal, which is zero outside `x`. Row `p` of `bank`
   * holds the taps of phase `p`, for the oldest sample first. Both are packed. An item is `run` outputs of a row.
   */
  upfirdn: {
    headers: ['polyphase.h'],
    dtypes: INEXACT,
    reads: { bank: ['T', 2], x: ['T', 2] },
    fills: { y: ['T', 2] },
    scalars: { start: 'int64', down: 'int64', run: 'int64' },
  },
  /** The last of the equal samples from each left edge on, or -1 unless a lower one follows. No edge is the last sample. */
  plateau_ends: {
    ...PEAKS,
    reads: { [X]: ['T', 1], left_edges: ['int64', 1] },
    fills: { right_edges: ['int64', 1] },
  },
  /** Marks the peaks that no higher marked one is less than `distance` from. `peaks` rise, and `is_kept` starts false. */
  thin_peaks: {
    ...PEAKS,
    reads: { peaks: ['int64', 1], heights: ['T', 1] },
    updates: { is_kept: ['bool', 1] },
    scalars: { distance: 'int64' },
  },
  /** `x` is packed. `highs` and `lows` are the extremes of its whole blocks of 2^`shift` samples. */
  peak_prominences: {
    ...PEAKS,
    reads: { [X]: ['T', 1], peaks: ['int64', 1], highs: ['T', 1], lows: ['T', 1] },
    fills: { prominences: ['T', 1], left_bases: ['int64', 1], right_bases: ['int64', 1] },
    scalars: { shift: 'int64', reach: 'int64' },
  },
  /** The crossings at `share` of each prominence below the peak, which lies between its bases. */
  peak_widths: {
    ...PEAKS,
    reads: {
      [X]: ['T', 1],
      peaks: ['int64', 1],
      prominences: ['T', 1],
      left_bases: ['int64', 1],
      right_bases: ['int64', 1],
    },
    fills: { heights: ['T', 1], left_ips: ['T', 1], right_ips: ['T', 1] },
    scalars: { share: 'T' },
  },
} as const satisfies Record<string, LoopDeclaration>;

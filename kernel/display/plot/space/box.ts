/** The box of a 3-D plot: what its axes span, and how long they are drawn. */
import { extentOf } from '../../numbers.js';
import type { Ends, Settings } from '../options.js';
import { Scale } from '../scale.js';

export interface Box {
  scales: Scale[];
  /** The longest is 1. */
  sides: number[];
}

/** Room beyond the data, as a share of its range. */
const MARGIN = 0.02;
/** With equal units, flat data still gets this share of the longest side, so that its axis can be read. */
const THINNEST = 0.1;

export const limitsOf = ({ xlim, ylim, zlim }: Settings): Ends[] => [xlim ?? [], ylim ?? [], zlim ?? []];

/** Covers these values of x, y and z, apart from the ends that the settings fix. */
export function boxAround(values: number[][], settings: Settings): Box {
  const limits = limitsOf(settings);
  const fit = (extents: number[][]): Scale[] =>
    extents.map((extent, axis) =>
      Scale.fit(extent, { name: `${'xyz'[axis]}lim`, limits: limits[axis], margin: MARGIN }),
    );
  if (settings.aspect !== 'equal') return { scales: fit(values), sides: [1, 1, 0.7] };
  const extents = values.map((each, axis) => extentOf([...extentOf(each), ...limits[axis].map((end) => end ?? NaN)]));
  const least = THINNEST * (Math.max(0, ...extents.map(([low, high]) => high - low)) || 1 / THINNEST);
  const scales = fit(
    extents.map(([low, high]) => {
      const lack = Math.max(0, least - (high - low)) / 2;
      return [low - lack, high + lack];
    }),
  );
  const spans = scales.map(({ span }) => Math.abs(span));
  return { scales, sides: spans.map((span) => span / Math.max(...spans)) };
}

/** For each axis, the least and the greatest value that its limits let in. Neither is infinite. */
export const rangesOf = (settings: Settings): [number, number][] =>
  limitsOf(settings).map(([start = -Number.MAX_VALUE, end = Number.MAX_VALUE]) =>
    start <= end ? [start, end] : [end, start],
  );

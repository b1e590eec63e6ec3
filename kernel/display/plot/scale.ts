/** Maps values to an axis or to colours, and chooses the ticks. */
import { ValueError } from '../../cp/ir/errors.js';
import { extentOf, formatAlong } from '../numbers.js';
import type { Ends } from './options.js';

export interface Tick {
  value: number;
  text: string;
}

/** Whether a value has a place on an axis. */
export const isDrawable = (value: number, isLog: boolean): boolean => Number.isFinite(value) && (!isLog || value > 0);

function linearTicks(low: number, high: number, count: number): number[] {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 1.3 >= rough)!;
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(15)));
}

function logTicks(low: number, high: number, count: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const decades = Math.log10(high) - Math.log10(low);
  if (decades < 1) return linearTicks(low, high, Math.ceil(count / 2));
  const every = Math.ceil(decades / count / 1.5);
  const factors = 3 * decades <= 1.5 * count ? [1, 2, 5] : [1];
  return Array.from({ length: last - first + 1 }, (_, i) => first + i)
    .filter((power) => power % every === 0)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((value) => value >= low && value <= high);
}

export interface Fit {
  /** The option that `limits` comes from, for errors. */
  name: string;
  isLog?: boolean;
  limits?: Ends;
  /** Room beyond the data, as a share of its range. */
  margin?: number;
  /** Whether ticks fall on whole numbers only. By default they do if the values are whole. */
  isWhole?: boolean;
}

export class Scale {
  /** `start` is at the left or the bottom, and may exceed `end`. */
  constructor(
    readonly start: number,
    readonly end: number,
    readonly isLog = false,
    /** Ticks fall on whole numbers only. */
    private readonly isWhole = false,
  ) {}

  /** Covers the drawable values, apart from ends that `limits` fixes. */
  static fit(values: readonly number[] | Float64Array, fit: Fit): Scale {
    const { name, isLog = false, limits = [], margin = 0, isWhole = values.every(Number.isInteger) } = fit;
    const [start, end] = limits;
    if (limits.some((limit) => limit !== undefined && !isDrawable(limit, isLog)))
      throw new ValueError(`${name} must be positive on a log scale`);
    if (start !== undefined && start === end)
      throw new ValueError(`the ends of ${name} must differ, and both are ${end}`);
    const to = isLog ? Math.log10 : Number;
    const from = (at: number): number => (isLog ? 10 ** at : at);
    let [low, high] = extentOf(isLog ? values.map(to) : values);
    if (low > high) [low, high] = [0, 1];
    if (start !== undefined) [low, high] = [to(start), Math.max(high, to(start))];
    if (end !== undefined) [low, high] = [Math.min(low, to(end)), to(end)];
    const isFlat = high - low <= Math.max(1e-13 * Math.abs(high), 1e-300);
    const room = isFlat ? Math.max(Math.abs(high) * 0.05, high === 0 || isLog ? 0.5 : 1e-300) : (high - low) * margin;
    const ends = [start ?? Math.max(from(low - room), isLog ? Number.MIN_VALUE : -Infinity), end ?? from(high + room)];
    if (!Number.isFinite(ends[1] - ends[0]))
      throw new ValueError(`the values span more than a float64 holds; divide them by a constant, or give ${name}`);
    return new Scale(ends[0], ends[1], isLog, !isLog && high - low >= 1 && isWhole);
  }

  private stretched(value: number): number {
    return this.isLog ? Math.log10(value) : value;
  }

  /** The length, in decades on a log scale. */
  get span(): number {
    return this.stretched(this.end) - this.stretched(this.start);
  }

  covers(value: number): boolean {
    return Math.min(this.start, this.end) <= value && value <= Math.max(this.start, this.end);
  }

  /** 0 at the start and 1 at the end. */
  position(value: number): number {
    return (this.stretched(value) - this.stretched(this.start)) / this.span;
  }

  valueAt(position: number): number {
    const at = this.stretched(this.start) + position * this.span;
    return this.isLog ? 10 ** at : at;
  }

  reversed(): Scale {
    return new Scale(this.end, this.start, this.isLog, this.isWhole);
  }

  /** The same middle, and `factor` times the length. */
  widened(factor: number): Scale {
    return new Scale(this.valueAt((1 - factor) / 2), this.valueAt((1 + factor) / 2), this.isLog, this.isWhole);
  }

  /** About `count` round values, and more where one alone would give no scale. */
  ticks(count: number): Tick[] {
    const [low, high] = extentOf([this.start, this.end]);
    const all = (this.isLog ? logTicks : linearTicks)(low, high, Math.max(2, count));
    const values = [...new Set(all)].filter((value) => !this.isWhole || Number.isInteger(value));
    if (values.length < 2 && count < 5) return this.ticks(Math.max(2, count) + 1);
    return formatAlong(values, 15).map((text, i) => ({ value: values[i], text }));
  }
}

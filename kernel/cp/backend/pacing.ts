/** Decides when a pool looks for garbage. */
import { canAffordFullCollection } from './collector.js';

const MIB = 2 ** 20;
/** The budget for garbage in host memory. */
const BUDGET = 64 * MIB;
/** Garbage of this size is still in the processor's cache when its blocks are used again. */
const LEAST_INTERVAL = 8 * MIB;
const SHRINKAGE = 0.875;
/** Small blocks are collected by their number, since each costs more than its bytes. */
const MAX_NEW_BLOCKS = 2048;

export class Pacing {
  /** The most new bytes that pile up before a collection. */
  private readonly budget: number;
  private readonly leastInterval: number;
  /** The new bytes from one collection to the next. */
  private interval: number;
  private newBytes = 0;
  private newBlocks = 0;
  private liveAfterFullCollection = 0;

  constructor(
    private readonly capacity: number,
    isOnGpu: boolean,
  ) {
    // A GPU goes through the host's budget faster than V8 collects, so its own grows with its memory.
    this.budget = Math.max(BUDGET, isOnGpu ? capacity / 128 : 0);
    this.leastInterval = isOnGpu ? this.budget : LEAST_INTERVAL;
    this.interval = this.budget / (isOnGpu ? 1 : 2);
  }

  acquired(bytes: number): void {
    this.newBytes += bytes;
    this.newBlocks++;
  }

  released(bytes: number): void {
    this.newBytes = Math.max(0, this.newBytes - bytes);
    if (this.newBlocks > 0) this.newBlocks--;
  }

  /** A collection comes before the block that would pass the interval, unless too little would be gained. */
  isDue(bytes: number): boolean {
    return this.newBlocks >= MAX_NEW_BLOCKS || this.newBytes + Math.min(bytes, this.interval / 2) > this.interval;
  }

  /**
   * V8 promotes what survives two minor collections, and only a full one finds that dead. So the interval stays above
   * the `lifetime` of young arrays, and is otherwise as short as may be.
   */
  collectedYoung(lifetime: number): void {
    this.newBytes = this.newBlocks = 0;
    this.interval = Math.min(this.budget, Math.max(this.leastInterval, SHRINKAGE * this.interval, 2 * lifetime));
  }

  collectedAll(used: number): void {
    this.newBytes = this.newBlocks = 0;
    this.liveAfterFullCollection = used;
  }

  /** Whether enough of the `used` bytes that a minor collection has left may be garbage. */
  wantsFullCollection(used: number): boolean {
    const live = this.liveAfterFullCollection;
    const excess = used - 1.25 * live;
    const isShort = excess > 4 * this.budget + live || used > this.capacity / 2;
    return excess > this.budget / 2 && (isShort || canAffordFullCollection());
  }
}

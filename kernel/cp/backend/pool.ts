/** One device's memory pool. The books are native; this decides when to look for garbage. */
import { OutOfMemoryError } from '../ir/errors.js';
import { canAffordFullCollection, collectAll, collectYoung } from './collector.js';
import { COUNTER, createCounters } from './counters.js';
import { native } from './native.js';
import { exactPool } from './settings.js';

const MIB = 2 ** 20;
/** What a block counts for beyond its bytes, so that many tiny ones also lead to a collection. */
const BLOCK_WEIGHT = 4096;

const pools: Pool[] = [];

export class Pool {
  readonly counters = createCounters();
  private readonly handle: number;
  private allocatedSinceCollection = 0;
  private liveAfterFullCollection = 0;

  constructor(
    private readonly owner: string,
    /** A native allocator, or 0 for host memory. */
    allocator: number,
    readonly capacity: number,
    /** How many new bytes may pile up before a collection. */
    private readonly budget = 64 * MIB,
  ) {
    this.handle = native.createPool(allocator, this.counters, exactPool());
    pools.push(this);
  }

  get used(): number {
    return this.counters[COUNTER.used];
  }

  /** Takes a block for as long as `holder` lives, and returns its lease. Its address is in the counters. */
  acquire(bytes: number, holder: object): number {
    if (this.allocatedSinceCollection >= this.budget) this.collect();
    let lease = this.tryAcquire(bytes, holder);
    if (lease < 0) {
      collectYoung();
      lease = this.tryAcquire(bytes, holder);
    }
    if (lease < 0) {
      this.collectFully();
      for (const pool of pools) pool.trim();
      lease = this.tryAcquire(bytes, holder);
    }
    if (lease < 0) throw this.outOfMemory(bytes);
    this.allocatedSinceCollection += bytes + BLOCK_WEIGHT;
    return lease;
  }

  release(lease: number, bytes: number): void {
    native.release(lease);
    this.allocatedSinceCollection = Math.max(0, this.allocatedSinceCollection - bytes - BLOCK_WEIGHT);
  }

  collectFully(): void {
    collectAll();
    for (const pool of pools) {
      pool.liveAfterFullCollection = pool.used;
      pool.allocatedSinceCollection = 0;
    }
  }

  /** Returns the cached blocks to the device. */
  trim(): void {
    native.trim(this.handle);
  }

  private tryAcquire(bytes: number, holder: object): number {
    return this.used + bytes > this.capacity ? -1 : native.lease(this.handle, bytes, holder);
  }

  /** Arrays that lived for a few steps are promoted, and only a full collection finds them dead. */
  private collect(): void {
    collectYoung();
    this.allocatedSinceCollection = 0;
    const excess = this.used - 2 * this.liveAfterFullCollection;
    const isShort = excess > 4 * this.budget || this.used > this.capacity / 2;
    if (excess > this.budget && (isShort || canAffordFullCollection())) this.collectFully();
  }

  private outOfMemory(bytes: number): OutOfMemoryError {
    const text = (n: number): string => n.toLocaleString('en-US');
    const limit = this.counters[COUNTER.limit];
    return new OutOfMemoryError(
      `out of memory on ${this.owner}: asked for ${text(bytes)} bytes, with ${text(this.used)} used, ` +
        `${text(this.counters[COUNTER.reserved])} reserved and ${text(limit || this.capacity)} allowed. ` +
        `Drop arrays that you no longer need, use a smaller dtype${limit ? ", or raise the pool's set_limit" : ''}`,
    );
  }
}

import { COUNTER } from '../backend/counters.js';
import type { Pool } from '../backend/pool.js';
import { isKeywords, refuseKeyword, toInteger, toNumber } from '../core/arguments.js';
import { currentDevice } from '../core/devices.js';
import { dropHeld } from '../core/pending.js';
import { ValueError } from '../ir/errors.js';

/** The current device's pool, after unreachable arrays have been given back to it. */
function sweptPool(): Pool {
  const { pool } = currentDevice();
  dropHeld();
  pool.sweep();
  return pool;
}

/** The memory pool of whichever device is current. */
export class MemoryPool {
  /** The bytes that reachable arrays hold. */
  used_bytes(): number {
    return sweptPool().used;
  }

  /** The bytes reserved from the device: used, or cached for reuse. */
  total_bytes(): number {
    return currentDevice().pool.counters[COUNTER.reserved];
  }

  /** The bytes cached for reuse. */
  free_bytes(): number {
    return -this.used_bytes() + this.total_bytes();
  }

  /** The number of cached blocks. */
  n_free_blocks(): number {
    return sweptPool().counters[COUNTER.freeBlocks];
  }

  /** Returns the cached blocks to the device. */
  free_all_blocks(): void {
    sweptPool().trim();
  }

  /**
   * Caps what the pool may reserve, in bytes or as a fraction of the device's memory. Zero lifts the cap.
   * @example cp.get_default_memory_pool().set_limit({ size: 2 ** 30 })
   */
  set_limit(limit: number | { size?: number; fraction?: number }): void {
    const { size, fraction, ...others } = isKeywords(limit) ? limit : { size: limit as number, fraction: undefined };
    for (const key in others) refuseKeyword(key, ['size', 'fraction']);
    if ((size === undefined) === (fraction === undefined))
      throw new ValueError('set_limit: give either size or fraction');
    const { pool } = currentDevice();
    const share = toNumber(fraction ?? 0, 'fraction');
    const bytes = size === undefined ? Math.floor(share * pool.capacity) : toInteger(size, 'size');
    if (!(bytes >= 0 && share <= 1))
      throw new ValueError('set_limit: size must not be negative, and fraction lies from 0 to 1');
    pool.counters[COUNTER.limit] = bytes;
  }

  /** The cap in bytes, or 0 if there is none. */
  get_limit(): number {
    return currentDevice().pool.counters[COUNTER.limit];
  }
}

const defaultPool = new MemoryPool();

/**
 * The pool that device arrays come from.
 * @example cp.get_default_memory_pool().used_bytes()
 */
export const get_default_memory_pool = (): MemoryPool => defaultPool;

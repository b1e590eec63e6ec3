/** The memory behind an array and all its views. */
import type { TypedArray } from '../ir/dtype.js';
import { ValueError } from '../ir/errors.js';
import type { Memory } from '../ir/expression.js';
import type { Backend } from './backend.js';
import { COUNTER } from './counters.js';
import { native } from './native.js';

const NO_LEASE = -1;

/** Keeps a storage alive for as long as the buffer that shows it. */
const exposedStorages = new WeakMap<ArrayBufferLike, Storage>();

export class Storage implements Memory {
  /** Whether a scope is going to free this block. */
  isTemporary = false;
  private lease = NO_LEASE;
  private start = 0;
  isDisposed = false;
  private exposed: ArrayBuffer | undefined = undefined;

  constructor(
    readonly backend: Backend,
    readonly bytes: number,
    /** Memory that JavaScript owns, in place of a block from the pool. */
    private borrowed?: TypedArray,
  ) {
    if (borrowed) {
      this.start = native.addressOf(borrowed);
    } else if (bytes > 0) {
      this.lease = backend.pool.acquire(bytes, this);
      this.start = backend.pool.counters[COUNTER.lastAddress];
    }
  }

  get address(): number {
    if (this.isDisposed) throw new ValueError('the array was disposed; make a copy() first to keep its values');
    if (this.borrowed !== undefined && this.borrowed.byteLength < this.bytes) {
      throw new ValueError('the typed array behind this array was detached or shrunk; np.array(x) makes a copy');
    }
    return this.start;
  }

  /** Shows host memory to JavaScript: a buffer, and where the storage starts in it. */
  expose(): [ArrayBufferLike, number] {
    const { address, borrowed } = this;
    if (borrowed) return [borrowed.buffer, borrowed.byteOffset];
    if (!this.exposed) {
      this.exposed = this.bytes > 0 ? native.expose(address, this.bytes) : new ArrayBuffer(0);
      exposedStorages.set(this.exposed, this);
      this.isTemporary = false;
    }
    return [this.exposed, 0];
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.borrowed = undefined;
    if (this.exposed) native.detach(this.exposed);
    if (this.lease !== NO_LEASE) this.backend.pool.release(this.lease, this.bytes);
  }
}

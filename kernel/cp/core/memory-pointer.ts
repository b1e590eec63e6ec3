import type { Storage } from '../backend/storage.js';
import { Device } from './device.js';

/** A place in a block of memory, which it keeps alive. */
export class MemoryPointer {
  readonly #storage: Storage;
  readonly #offset: number;

  /** @internal */
  constructor(storage: Storage, offset: number) {
    this.#storage = storage;
    this.#offset = offset;
  }

  /** The address. */
  get ptr(): number {
    return this.#storage.address + this.#offset;
  }

  get device(): Device {
    return Device.of(this.#storage.backend);
  }
}

/** The pool of host memory that a child process can map too. */
import { native } from '../native.js';
import { hostCapacity } from './host-memory.js';
import { Pool } from './pool.js';

declare module '../native.js' {
  interface CoreAddon {
    createSharedAllocator(): number;
    sharedFile(allocator: number): number;
    sharedOffset(allocator: number, address: number): number;
  }
}

class SharedMemory {
  private readonly allocator = native.createSharedAllocator();
  readonly pool = new Pool('the host, in shared memory', this.allocator, hostCapacity);
  /** The descriptor of the file that holds every block. */
  readonly file = native.sharedFile(this.allocator);

  offsetOf(address: number): number {
    return native.sharedOffset(this.allocator, address);
  }
}

let made: SharedMemory | undefined;

export const sharedMemory = (): SharedMemory => (made ??= new SharedMemory());

/** Undefined until something has used it. */
export const sharedPool = (): Pool | undefined => made?.pool;

/** Gives the system back the host memory that no array uses, once the kernel is idle. */
import { sharedPool } from '../cp/backend/memory/shared.js';
import { native } from '../cp/backend/native.js';
import { host } from '../cp/core/devices/devices.js';
import { limitHeadroom } from '../system/garbage.js';

declare module '../cp/backend/native.js' {
  interface CoreAddon {
    /** The cached blocks of the host and of virtual devices stay reserved, and stop being resident. */
    discardCachedPages(): void;
    /** Also empties V8's cache of scripts, in which every cell would stay, as a forced collection does not age it. */
    compactHeap(): void;
  }
}

/** Cells that follow each other closely find their blocks as they left them. */
const IDLE_MILLISECONDS = 1000;
/** Less than this is not worth a full collection. The inspector makes one for the devices' arrays. */
const LEAST_BYTES = 16 * 2 ** 20;

let timer: NodeJS.Timeout | undefined;

function discardCached(): void {
  native.discardCachedPages();
  sharedPool()?.trim();
}

export function returnMemory(): void {
  host.pool.collectFully();
  discardCached();
}

export const keepMemory = (): void => clearTimeout(timer);

export function returnMemoryWhenIdle(): void {
  keepMemory();
  // The cell's reply goes first.
  setImmediate(limitHeadroom, () => native.compactHeap());
  timer = setTimeout(
    () => (host.pool.used + (sharedPool()?.used ?? 0) < LEAST_BYTES ? discardCached() : returnMemory()),
    IDLE_MILLISECONDS,
  ).unref();
}

/** Starts the language service's thread. */
import { lowerThreadPriority } from '../../system/platform/processes.js';

/** Enough for cells to come first where cores are few, and little enough for help to arrive on a busy machine. */
const NICENESS = 5;

lowerThreadPriority(NICENESS);
await import('./internals.js');
await import('./serve.js');

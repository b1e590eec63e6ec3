/** Starts the language service's thread. */
import { getPriority, setPriority } from 'node:os';

/** Enough for cells to come first where cores are few, and little enough for help to arrive on a busy machine. */
const NICENESS = 5;

// Only on Linux does a priority belong to one thread.
if (process.platform === 'linux') setPriority(Math.min(19, getPriority() + NICENESS));
await import('./internals.js');
await import('./serve.js');

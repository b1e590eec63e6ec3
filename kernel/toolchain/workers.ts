/** `cupola/workers`, which the Vite plugin imports into a module that may start a worker or a process. */
import { extendToWorkers } from '../cells/modules/workers.js';

extendToWorkers();

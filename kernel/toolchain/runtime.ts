/** `cupola/runtime`, which every compiled module imports. TypeScript is not loaded until a loop is hot. */
import { createRequire } from 'node:module';
import '../cells/runtime.js';
import { tiering } from '../cells/hot-loops.js';

// A loop cannot wait for `import()`.
tiering.load = () => void createRequire(import.meta.url)('../cells/specialiser/index.js');

// An operator's error lies more than Node's default of ten frames deep in the library, which would hide the user's own.
if (Error.stackTraceLimit === 10) Error.stackTraceLimit = 40;

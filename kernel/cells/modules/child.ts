/** Starts a worker thread or a forked process. The first argument is the user's program. */
import { runProgram } from './program.js';

process.argv.splice(1, 1);
await runProgram(process.argv[1]);

// npm run format: rewrites every source file in the project's style.
import { prepareForTests } from '../bootstrap.js';
import { formatters } from './formatters.js';
import { hasRun, run } from '../steps.js';

if (!hasRun('test')) await prepareForTests();
for (const [program, ...args] of Object.values(formatters('write'))) run(program, args);

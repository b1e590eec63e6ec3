import { join } from 'node:path';
import { packageScript } from '../bootstrap.js';
import { filesIn } from './files.js';
import { root } from '../steps.js';

/**
 * Each formatter's command.
 * @param {'check' | 'write'} mode
 */
export const formatters = (mode) => ({
  prettier: [
    process.execPath,
    packageScript('prettier/bin/prettier.cjs'),
    `--${mode}`,
    '--log-level=warn',
    '--cache',
    '.',
  ],
  'clang-format': [
    join(root, 'build/python/bin/clang-format'),
    ...(mode === 'check' ? ['--dry-run', '--Werror'] : ['-i']),
    ...['native', 'test'].flatMap((folder) => filesIn(folder, /\.(cc|h|cuh)$/)),
  ],
});

// npm run gpu:audit [-- --size N --only PATTERN]
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { prepareForTests } from './bootstrap.js';
import { standinEnvironment } from './standin-env.js';
import { root } from './steps.js';

await prepareForTests();
const PATH = join(root, 'build/python/bin') + delimiter + process.env.PATH;
// The debug pool would wait for the device at every free.
const env = { ...process.env, ...standinEnvironment(), PATH, CUPOLA_DEBUG_POOL: '0' };
const args = ['dist/cli/main.js', 'run', 'bench/audit.ts', ...process.argv.slice(2)];
process.exit(spawnSync(process.execPath, args, { cwd: root, env, stdio: 'inherit' }).status ?? 1);

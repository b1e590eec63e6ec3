// npm run bench [-- --size N --rounds N --group NAME --json FILE]
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { prepareForTests } from './bootstrap.js';
import { root } from './steps.js';

await prepareForTests();
/** @type {NodeJS.ProcessEnv} */
const env = { ...process.env, PATH: join(root, 'build/python/bin') + delimiter + process.env.PATH };
// These hold OpenBLAS to an older kernel, on both sides.
delete env.OPENBLAS_CORETYPE;
delete env.OPENBLAS_L2_SIZE;
const args = ['dist/cli/main.js', 'run', 'bench/main.ts', '--json', 'build/bench.json', ...process.argv.slice(2)];
process.exit(spawnSync(process.execPath, args, { cwd: root, env, stdio: 'inherit' }).status ?? 1);

// The stages of `npm test`. Each installs or builds what it needs, and returns its jobs.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { EXACT_COLLECTIONS } from '../../test/support/node-flags.js';
import { packageScript } from '../bootstrap.js';
import { provideArm } from './arm.js';
import { filesIn } from './files.js';
import { formatters } from './formatters.js';
import { NEWER_NODES, hasMicromamba, provideNode } from './nodes.js';
import { provideOldestCuda } from './oldest-cuda.js';
import { pathWithPython } from './peers.js';
import { standinEnvironment } from './standin-env.js';
import { root, run } from '../steps.js';

/** @typedef {import('./jobs.js').Job} Job */

const NO_GPU = { CUPOLA_USE_GPU: '0' };

/**
 * A job for each test file in these folders.
 * @param {string[]} folders
 * @param {NodeJS.ProcessEnv} settings
 * @returns {Job[]}
 */
const tests = (folders, settings, node = process.execPath) =>
  folders
    .flatMap((folder) => filesIn(folder, /\.test\.js$/))
    .map((file) => ({
      name: file,
      command: [node, ...EXACT_COLLECTIONS, '--test', '--test-reporter=spec', file],
      env: { PATH: pathWithPython(), ...settings },
    }));

/** @param {string} reason */
function skipped(reason) {
  console.log(`skipped: ${reason}`);
  return [];
}

/** @param {string[]} folders */
function onNewerNodes(folders) {
  if (!hasMicromamba()) return skipped('Node 22 and 24 are installed with micromamba, which is not on PATH');
  return NEWER_NODES.flatMap((major) => {
    const prefix = provideNode(major);
    const node = join(prefix, 'bin/node');
    // Jupyter then starts the kernel with that Node too.
    run(node, ['dist/cli/main.js', 'install', '--prefix', prefix]);
    const env = { ...NO_GPU, PATH: pathWithPython(join(prefix, 'bin')), JUPYTER_PATH: join(prefix, 'share/jupyter') };
    return tests(folders, env, node).map((job) => ({ ...job, name: `${job.name} on Node ${major}` }));
  });
}

/** Those with long jobs come early, so that no core waits for another at the end. */
export const USUAL_STAGES = {
  lint() {
    const script = (/** @type {string} */ path) => [process.execPath, packageScript(path)];
    const cache = ['--cache', '--cache-strategy=content', '--cache-location=build/eslint-cache'];
    const python = (/** @type {string} */ name) => join(root, 'build/python/bin', name);
    return [
      { name: 'eslint', command: [...script('eslint/bin/eslint.js'), '--max-warnings=0', ...cache, '.'] },
      ...['.', 'extension', 'scripts'].map((project) => ({
        name: `tsc -p ${project}`,
        command: [...script('typescript/bin/tsc'), '--noEmit', '-p', project],
      })),
      { name: 'ruff', command: [python('ruff'), 'check'] },
      { name: 'mypy', command: [python('mypy')] },
      ...Object.entries(formatters('check')).map(([name, command]) => ({ name, command })),
    ];
  },
  package: () => tests(['test/package'], NO_GPU),
  archive: () => tests(['test/archive'], {}),
  sanitize() {
    // The build holds set-up's lock, for which `cupola lab` in another job would wait.
    run(process.execPath, [
      '--input-type=module',
      '-e',
      "(await import('./test/fuzz/sanitizers.js')).buildSanitized()",
    ]);
    return tests(['test/fuzz'], NO_GPU);
  },
  browser: () => tests(['test/browser'], NO_GPU),
  kernel: () => tests(['test/kernel', 'test/cli'], NO_GPU),
  toolchain: () => tests(['test/toolchain'], NO_GPU),
  nodes: () => onNewerNodes(['test/smoke']),
  cuda12() {
    provideOldestCuda();
    return tests(['test/cuda12'], standinEnvironment());
  },
  standin: () => tests(['test/standin', 'test/cp'], standinEnvironment()),
  gpu() {
    const probe = "import { cp } from 'cupola'; process.exit(cp.cuda.is_available() ? 0 : 1)";
    const { status } = spawnSync(process.execPath, ['--input-type=module', '-e', probe], { cwd: root });
    return status === 0 ? tests(['test/cp'], { CUPOLA_USE_GPU: 'require' }) : skipped('this machine has no usable GPU');
  },
  cpu: () => tests(['test/cells', 'test/memory', 'test/cp'], NO_GPU),
};

/** @type {Record<string, () => Job[]>} */
export const STAGES = {
  ...USUAL_STAGES,
  'nodes-full': () => onNewerNodes(['test/kernel', 'test/memory']),
  arm() {
    const { folder, node } = provideArm();
    return tests(['test/smoke'], NO_GPU, node).map((job) => ({ ...job, cwd: folder }));
  },
};

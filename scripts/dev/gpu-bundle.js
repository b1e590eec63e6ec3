// npm run gpu:bundle: one archive that runs the tests and benchmarks on an offline GPU host.
import { cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { prepareForTests } from '../bootstrap.js';
import { filesIn } from './files.js';
import { root, run, step } from '../steps.js';

const MAX_BYTES = 48 * 2 ** 20;
const archive = join(root, 'build/gpu-check.tar.xz');
const stage = join(root, 'build/gpu-stage');

/** The kernel's sockets, the build tools and what draws plots are of no use there. */
const LEFT_OUT = [
  'zeromq',
  'cmake-js',
  'node-addon-api',
  'node-api-headers',
  '@types/node',
  'vega',
  'vega-lite',
  '@resvg/resvg-wasm',
  'dejavu-fonts-ttf',
];

/**
 * @param {string} folder
 * @returns {string[]}
 */
function packagesOf(folder) {
  const { dependencies = {} } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
  return Object.keys(dependencies)
    .filter((name) => !LEFT_OUT.includes(name))
    .map(
      (name) =>
        [join(folder, 'node_modules', name), join('node_modules', name)].find((path) => existsSync(join(root, path))) ??
        name,
    )
    .flatMap((path) => [path, ...packagesOf(path)]);
}

/**
 * Writes `<name>.xz`: a tar stream without its end marker, so that parts can be joined.
 * @param {string} name
 * @param {[from: string, to: string][]} files
 */
function pack(name, files) {
  rmSync(stage, { recursive: true, force: true });
  const filter = (/** @type {string} */ path) => !/\.d\.ts$|typescript\/lib\/(?!typescript\.js)/.test(path);
  for (const [from, to] of files)
    cpSync(from, join(stage, 'gpu-check', to), { recursive: true, dereference: true, filter });
  const script =
    'set -o pipefail; tar -C "$1" -b 1 --owner=0 --group=0 -cf - gpu-check | head -c -1024 | xz -T0 -6 > "$2"';
  run('bash', ['-c', script, 'pack', stage, join(root, 'build', `${name}.xz`)]);
  rmSync(stage, { recursive: true });
}

/** Node's own builds keep it beside `bin`, and Debian's packages with their documents. */
function nodeLicence() {
  const places = ['LICENSE', 'share/doc/nodejs/LICENSE', 'share/doc/nodejs/copyright', 'share/licenses/nodejs/LICENSE'];
  const found = places.map((path) => join(process.execPath, '../..', path)).find((path) => existsSync(path));
  if (found) return found;
  throw new Error(
    `the archive carries ${process.execPath}, whose licence was not found; use a build from https://nodejs.org`,
  );
}

const same = (/** @type {string} */ path) => /** @type {[string, string]} */ ([join(root, path), path]);

await prepareForTests();
const fixed = {
  name: 'gpu-runtime',
  title: 'compressing Node and OpenBLAS',
  files: ['requirements/openblas.txt'],
  settings: [process.version],
};
step({ ...fixed, product: join(root, 'build/gpu-runtime.xz') }, () =>
  pack('gpu-runtime', [[process.execPath, 'node'], same('build/vendor/openblas/scipy_openblas32/lib')]),
);
const own = [
  'package.json',
  'LICENSE',
  'NOTICES.md',
  'dist',
  'kernel/python',
  'native',
  'bench',
  'test/cp',
  'test/support',
  'test/archive/check.js',
  'build/native/Release',
  'build/vendor/xsf',
];
pack('gpu-project', [
  ...[...own, ...new Set(packagesOf('.'))].map(same),
  [join(root, 'test/archive/run.sh'), 'run.sh'],
  [nodeLicence(), 'licences/node'],
  [join(root, filesIn('build/vendor/openblas', /dist-info\/licenses$/)[0]), 'licences/openblas'],
]);
run('bash', [
  '-c',
  '{ cat build/gpu-runtime.xz build/gpu-project.xz; head -c 1024 /dev/zero | xz; } > "$1"',
  'join',
  archive,
]);

const { size } = statSync(archive);
if (size >= MAX_BYTES) throw new Error(`the archive has ${size} bytes, and must stay under ${MAX_BYTES}`);
console.log(`build/gpu-check.tar.xz: ${(size / 2 ** 20).toFixed(1)} MiB`);

// Brings a checkout to where its TypeScript can run: npm packages installed, and dist/ current.
import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprintOf, root, run, step, textOf, writeIfChanged } from './steps.js';

/** @param {string} path */
export const packageScript = (path) => join(root, 'node_modules', path);

/** Whether npm has already installed what the lock file names, as it has before it runs `prepare`. */
function hasLockedPackages() {
  /** @returns {Record<string, { version: string, optional?: boolean }>} */
  const packagesIn = (/** @type {string} */ file) => JSON.parse(textOf(join(root, file)) ?? '{}').packages ?? {};
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || optional || (installed[path]?.version === version && existsSync(join(root, path))),
  );
}

/** @param {import('./steps.js').Ending} lastAttempt */
function installPackages(lastAttempt) {
  if (!lastAttempt && hasLockedPackages()) return;
  // npm would empty the folder that a link points to.
  if (lstatSync(packageScript('.'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error(`${packageScript('.')} is a link to other packages than package-lock.json names; remove the link`);
  }
  // An npm command that runs this hands its own options down.
  const undone = ['--global=false', '--dry-run=false'];
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', ...undone]);
}

/** Two commits can have one version number. This tells their builds apart; see kernel/system/paths.ts. */
export const sourceId = () => fingerprintOf(['CMakeLists.txt', 'kernel', 'native', 'requirements'], []).slice(0, 12);

export function bootstrap() {
  if (!Reflect.get(process.features, 'require_module')) {
    throw new Error(`Node ${process.versions.node} is too old; get 20.19, 22.13 or later from https://nodejs.org`);
  }
  const dist = join(root, 'dist');
  // An installed package comes compiled, and has no lock file.
  if (!existsSync(join(root, 'package-lock.json'))) {
    if (existsSync(dist)) return;
    throw new Error(
      'this copy was installed without being compiled; install it again, and let npm run its `prepare` script',
    );
  }

  const files = ['package-lock.json'];
  step({ name: 'npm', title: 'installing npm packages', files, product: packageScript('typescript') }, installPackages);
  const inputs = ['kernel', 'tsconfig.json', 'scripts/dev/bundle.js'];
  step({ name: 'typescript', title: 'compiling TypeScript', files: inputs, product: dist, isRelocatable: true }, () => {
    rmSync(dist, { recursive: true, force: true });
    run(process.execPath, [packageScript('typescript/bin/tsc'), '--noCheck']);
    run(process.execPath, ['scripts/dev/bundle.js', dist]);
  });
  writeIfChanged(join(dist, 'source-id'), sourceId());
}

/** The whole set-up, with NVIDIA's libraries, the stand-in driver and the Python peers. */
export async function prepareForTests() {
  bootstrap();
  const { setup } = await import(new URL('../dist/cli/setup/index.js', import.meta.url).href);
  setup({ tests: true });
}

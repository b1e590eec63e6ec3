// Brings a checkout to where its TypeScript can run: npm packages installed, and dist/ current.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, step } from './steps.js';

/** @param {string} path */
export const packageScript = (path) => join(root, 'node_modules', path);

export function bootstrap() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 17)) {
    throw new Error(`Node ${process.versions.node} is too old; get 20.17 or later from https://nodejs.org`);
  }
  // An installed package comes compiled, and has no lock file.
  if (!existsSync(join(root, 'package-lock.json'))) return;

  step(
    {
      name: 'npm',
      title: 'installing npm packages',
      files: ['package-lock.json'],
      product: packageScript('typescript'),
    },
    () => run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']),
  );
  const product = join(root, 'dist');
  step({ name: 'typescript', title: 'compiling TypeScript', files: ['kernel', 'tsconfig.json'], product }, () => {
    rmSync(product, { recursive: true, force: true });
    run(process.execPath, [packageScript('typescript/bin/tsc'), '--noCheck']);
  });
}

/** The whole set-up, with NVIDIA's libraries, the stand-in driver and the Python peers. */
export async function prepareForTests() {
  bootstrap();
  const { setup } = await import(new URL('../dist/cli/setup/index.js', import.meta.url).href);
  setup({ tests: true });
}

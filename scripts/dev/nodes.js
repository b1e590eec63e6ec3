// The newer releases of Node that the tests run on, from conda-forge.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, step } from '../steps.js';

export const NEWER_NODES = [22, 24];

export const hasMicromamba = () => !spawnSync('micromamba', ['--version']).error;

/**
 * Installs a release, and returns its folder.
 * @param {number} major
 */
export function provideNode(major) {
  const prefix = join(root, 'build/nodes', String(major));
  step({ name: `node${major}`, title: `installing Node ${major}`, product: join(prefix, 'bin/node') }, () => {
    rmSync(prefix, { recursive: true, force: true });
    run('micromamba', [
      'create',
      '-q',
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      `nodejs=${major}`,
    ]);
  });
  return prefix;
}

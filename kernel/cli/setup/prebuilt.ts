/** Whether an installed package can do without a build. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import {
  explainNoPrebuilt,
  explainPrebuiltFailure,
  prebuilt,
  sourceBuild,
  usesPrebuilt,
} from '../../system/binaries.js';
import { dataDir } from '../../system/paths.js';

const TRIAL = `const [core, openBlas, ...others] = process.argv.slice(1);
try {
  require(core).openBlas(openBlas);
  for (const addon of others) require(addon);
} catch (error) {
  console.log(error.message);
}`;

/** The status with which the runner refuses to start without arguments. */
const RUNNER_USAGE = 2;

/** Tries them in other processes, since a damaged file can crash the one that loads it. */
function prebuiltFault(): string | undefined {
  const files = [prebuilt.addon('core'), prebuilt.openBlas, prebuilt.addon('cuda'), prebuilt.addon('nvml')];
  const trial = spawnSync(process.execPath, ['--input-type=commonjs', '-e', TRIAL, ...files], { encoding: 'utf8' });
  if (trial.status !== 0) return `loading them ends the process with ${trial.signal ?? `status ${trial.status}`}`;
  if (trial.stdout) return trial.stdout.split('\n')[0];
  const { status, error, signal, stderr } = spawnSync(prebuilt.runner, { encoding: 'utf8' });
  if (status === RUNNER_USAGE) return undefined;
  return `${prebuilt.runner} does not start: ${error?.message ?? signal ?? stderr.trim()}`;
}

/** If the prebuilt binaries will not do, this says why, unless a build from source has taken their place already. */
export function needsSourceBuild(): boolean {
  if (!dataDir || existsSync(sourceBuild.addon('core'))) return true;
  const fault = usesPrebuilt() ? prebuiltFault() : undefined;
  if (usesPrebuilt() && !fault) return false;
  console.error(`cupola: ${fault ? explainPrebuiltFailure(fault) : explainNoPrebuilt()}; building from source`);
  return true;
}

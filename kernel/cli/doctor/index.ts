/** `cupola doctor`: what works on this machine, and how to mend what does not. */
import { existsSync } from 'node:fs';
import { messageOf } from '../../cp/ir/errors.js';
import { describePrebuiltNeeds, loadAddon, prebuiltDir, usesPrebuilt } from '../../system/binaries.js';
import { buildDir, packageVersion } from '../../system/paths.js';
import { builtExtensionDir } from '../setup/extension.js';
import { outputOf, requireCompiler } from '../setup/prerequisites.js';
import { python } from '../setup/python.js';
import { hasRun } from '../setup/steps.js';
import { check } from './finding.js';
import { gpuFindings } from './gpu.js';

function needsSetup(what: string): never {
  throw new Error(`${what}; run \`cupola setup\``);
}

function describeCompiler(): string {
  try {
    return requireCompiler();
  } catch (error) {
    const use = 'Only your own kernels on a virtual device, and a build from source, need it';
    throw new Error(`${messageOf(error)}. ${use}`, { cause: error });
  }
}

function describeBinaries(): string {
  loadAddon('core');
  if (usesPrebuilt()) return `prebuilt for ${describePrebuiltNeeds()} or later, in ${prebuiltDir}`;
  return hasRun('addons') ? `from source, in ${buildDir}` : needsSetup(`${buildDir} has no finished build`);
}

async function describeCpu(): Promise<string> {
  const { host } = await import('../../cp/core/devices/devices.js');
  return `${host.properties.multiProcessorCount} threads, ${host.properties.instructionSet} loops`;
}

const LAB_VERSION = 'from importlib.metadata import version; print(version("jupyterlab"))';

function describeLab(): string {
  const version = outputOf(python, ['-c', LAB_VERSION]);
  if (version) return version;
  throw new Error('not installed; `cupola lab` installs it, and needs Python 3.10 or later');
}

/** Returns whether nothing is broken. */
export async function doctor(asJson: boolean): Promise<boolean> {
  const findings = [
    await check('node', () => process.versions.node),
    await check('compiler', describeCompiler, 'warning'),
    await check('build', describeBinaries),
    await check('jupyterlab', describeLab, 'warning'),
    await check('extension', () => (existsSync(builtExtensionDir) ? 'built' : needsSetup('not built'))),
    await check('cpu', describeCpu),
    await check('openblas', async () => (await import('../../cp/backend/cpu/blas.js')).openBlas()),
    ...(await gpuFindings()),
  ];
  if (asJson) console.log(JSON.stringify({ version: packageVersion(), findings }, null, 2));
  else for (const { name, status, detail } of findings) console.log(`${status.padEnd(8)}${name.padEnd(12)}${detail}`);
  return findings.every(({ status }) => status !== 'error');
}

/** `cupola doctor`: what works on this machine, and how to mend what does not. */
import { existsSync } from 'node:fs';
import { messageOf } from '../cp/ir/errors.js';
import { builtExtensionDir } from './setup/extension.js';
import { outputOf, requireCompiler } from './setup/prerequisites.js';
import { python } from './setup/python.js';
import { version } from './version.js';

interface Finding {
  name: string;
  /** A warning leaves Cupola usable. */
  status: 'ok' | 'warning' | 'error';
  detail: string;
}

async function check(
  name: string,
  probe: () => string | Promise<string>,
  onFailure: Finding['status'] = 'error',
): Promise<Finding> {
  try {
    return { name, status: 'ok', detail: await probe() };
  } catch (error) {
    return { name, status: onFailure, detail: messageOf(error) };
  }
}

function needsSetup(what: string): never {
  throw new Error(`${what}; run \`cupola setup\``);
}

async function describeCpu(): Promise<string> {
  const { host } = await import('../cp/core/devices.js');
  return `${host.properties.multiProcessorCount} threads, ${host.properties.instructionSet} loops`;
}

async function describeGpus(): Promise<string> {
  const { devices, noGpuReason } = await import('../cp/core/devices.js');
  if (noGpuReason()) throw new Error(`none: ${noGpuReason()}. cp runs on a virtual device on the CPU`);
  return devices()
    .flatMap(({ kind, id, properties }) => (kind === 'cuda' ? `${id}: ${properties.name}` : []))
    .join(', ');
}

async function gpuLibraries(): Promise<Finding[]> {
  const { formatVersion } = await import('../cp/backend/cuda/addon.js');
  const { driverVersion } = await import('../cp/backend/cuda/discover.js');
  const { nvrtc } = await import('../cp/backend/cuda/compiler.js');
  const { cublas } = await import('../cp/backend/cuda/cublas.js');
  const { cufft } = await import('../cp/backend/cuda/cufft.js');
  const { cusolver } = await import('../cp/backend/cuda/cusolver.js');
  const { cusparse } = await import('../cp/backend/cuda/sparse.js');
  return [
    await check('driver', () => `CUDA ${formatVersion(driverVersion())}`),
    await check('nvrtc', () => `${formatVersion(nvrtc().version)} at ${nvrtc().path}`),
    await check('cublas', cublas, 'warning'),
    await check('cufft', cufft, 'warning'),
    await check('cusparse', cusparse, 'warning'),
    await check('cusolver', cusolver, 'warning'),
  ];
}

/** Returns whether nothing is broken. */
export async function doctor(asJson: boolean): Promise<boolean> {
  const gpu = await check('gpu', describeGpus, process.env.CUPOLA_USE_GPU === 'require' ? 'error' : 'warning');
  const findings = [
    await check('node', () => process.versions.node),
    await check('compiler', requireCompiler, 'warning'),
    await check(
      'jupyterlab',
      () => outputOf(python, ['-c', 'import jupyterlab; print(jupyterlab.__version__)']) ?? needsSetup('not installed'),
    ),
    await check('extension', () => (existsSync(builtExtensionDir) ? 'built' : needsSetup('not built'))),
    await check('cpu', describeCpu),
    await check('openblas', async () => (await import('../cp/backend/cpu/blas.js')).openBlas()),
    gpu,
    ...(gpu.status === 'ok' ? await gpuLibraries() : []),
  ];
  if (asJson) console.log(JSON.stringify({ version, findings }, null, 2));
  else for (const { name, status, detail } of findings) console.log(`${status.padEnd(8)}${name.padEnd(12)}${detail}`);
  return findings.every(({ status }) => status !== 'error');
}

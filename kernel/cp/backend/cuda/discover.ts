/** Looks for usable GPUs, without creating a context on any. */
import { CUDARuntimeError, messageOf } from '../../ir/errors.js';
import { gpuPolicy } from '../settings.js';
import { cuda, cudaMajor, formatVersion, lazyLibrary } from './addon.js';
import { nvrtc } from './compiler.js';
import { CudaBackend } from './index.js';
import { hasDriverFiles } from './locate.js';

export const driverVersion = lazyLibrary(
  () => 'libcuda.so.1',
  (path) => cuda().openDriver(path),
);

/** The oldest compute capability that each CUDA release compiles for. */
const OLDEST_CAPABILITY: Record<number, number> = { 12: 50, 13: 75 };

/** The first series of drivers that runs each CUDA release. */
const OLDEST_DRIVER: Record<number, number> = { 12: 525, 13: 580 };

export function requireDriver(): void {
  if (!hasDriverFiles()) throw new Error('no NVIDIA driver is installed');
  const major = cudaMajor();
  if (driverVersion() < 1000 * major) {
    throw new Error(
      `the NVIDIA driver is too old: it supports CUDA ${formatVersion(driverVersion())}, and Cupola was built for CUDA ${major}; ` +
        `update the driver${major in OLDEST_DRIVER ? ` to ${OLDEST_DRIVER[major]} or later` : ''}`,
    );
  }
}

function openGpus(): CudaBackend[] {
  requireDriver();
  const major = cudaMajor();
  const found = Array.from({ length: cuda().deviceCount() }, (_, id) => cuda().deviceProperties(id));
  if (found.length === 0) throw new Error('the NVIDIA driver sees no GPU');
  for (const properties of found) {
    if (10 * properties.major! + properties.minor! >= (OLDEST_CAPABILITY[major] ?? 0)) continue;
    throw new Error(`${properties.name} is too old for CUDA ${major}; hide it with CUDA_VISIBLE_DEVICES`);
  }
  nvrtc();
  // A back end's pool lasts for good, so none is made until nothing more can fail.
  return found.map((properties, id) => new CudaBackend(id, properties));
}

export interface Discovery {
  gpus: CudaBackend[];
  /** Why there are none. */
  reason?: string;
}

export function discoverGpus(): Discovery {
  const policy = gpuPolicy();
  if (policy === '0') return { gpus: [], reason: 'CUPOLA_USE_GPU is 0' };
  try {
    return { gpus: openGpus() };
  } catch (error) {
    if (policy === 'require') throw new CUDARuntimeError(`CUPOLA_USE_GPU is 'require', but ${messageOf(error)}`);
    return { gpus: [], reason: messageOf(error) };
  }
}

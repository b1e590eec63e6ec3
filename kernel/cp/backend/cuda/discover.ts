/** Looks for usable GPUs, without creating a context on any. */
import { CUDARuntimeError, messageOf } from '../../ir/errors.js';
import { gpuPolicy } from '../settings.js';
import { cuda, cudaMajor, lazyLibrary } from './addon.js';
import { nvrtc } from './compiler.js';
import { CudaBackend } from './index.js';
import { DRIVER_LIBRARY, hasDriverFiles } from './locate.js';
import { runnableMajors } from './releases.js';

export const driverVersion = lazyLibrary(
  () => DRIVER_LIBRARY,
  (path) => cuda().openDriver(path),
);

export function requireDriver(): void {
  if (!hasDriverFiles()) throw new Error('no NVIDIA driver is installed');
  runnableMajors({ driverVersion: driverVersion(), gpus: [] });
}

function openGpus(): CudaBackend[] {
  requireDriver();
  const found = Array.from({ length: cuda().deviceCount() }, (_, id) => cuda().deviceProperties(id));
  if (found.length === 0) throw new Error('the NVIDIA driver sees no GPU');
  const gpus = found.map(({ name, major, minor }) => ({ name, capability: 10 * major! + minor! }));
  cudaMajor(runnableMajors({ driverVersion: driverVersion(), gpus }));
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

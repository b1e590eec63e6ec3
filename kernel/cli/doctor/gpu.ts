/** The findings about the GPUs, their driver and NVIDIA's libraries. */
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { LOADER_PATH } from '../../system/platform/libraries.js';
import { HOW_TO_INSTALL } from '../../system/platform/packages.js';
import { hasDriverFiles } from '../../cp/backend/cuda/locate.js';
import { messageOf } from '../../cp/ir/errors.js';
import { type Finding, check } from './finding.js';

export const LIBRARIES = ['nvrtc', 'cublas', 'cufft', 'cusparse', 'cusolver'] as const;
export type LibraryName = (typeof LIBRARIES)[number];

const IN_A_CONTAINER = 'in a container, pass the GPU in (`docker run --gpus all`)';
const INSTALL_DRIVER =
  `to use an NVIDIA GPU, install NVIDIA's driver (${HOW_TO_INSTALL.nvidiaDriver}), ` +
  `reboot, and run \`cupola setup\`; ${IN_A_CONTAINER}`;

/** By the status with which the driver refuses to start. */
const REMEDIES: Record<number, string> = {
  34: `this libcuda is a toolkit's stub; take its folder off ${LOADER_PATH} and CUPOLA_CUDA_PATH`,
  100: `check that \`nvidia-smi\` lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it; ${IN_A_CONTAINER}`,
  803: "the driver's library does not match its kernel module; reboot, and if that does not help, install the driver again",
  804: "this GPU cannot use the cuda-compat package's libcuda; take it off the loader's path, and update the driver",
};

async function describeGpus(): Promise<string> {
  const { devices, noGpuReason } = await import('../../cp/core/devices/devices.js');
  if (noGpuReason()) throw new Error(`none: ${noGpuReason()}. cp runs on a virtual device on the CPU`);
  return devices()
    .flatMap(({ isGpu, id, properties }) => (isGpu ? `${id}: ${properties.name}` : []))
    .join(', ');
}

async function describeDriver(): Promise<string> {
  if (!hasDriverFiles()) throw new Error(`no NVIDIA driver is installed; ${INSTALL_DRIVER}`);
  const { cuda, formatVersion } = await import('../../cp/backend/cuda/addon.js');
  const { driverVersion, requireDriver } = await import('../../cp/backend/cuda/discover.js');
  requireDriver();
  try {
    cuda().deviceCount();
  } catch (error) {
    const remedy = REMEDIES[(error as { status: number }).status] ?? 'see whether `nvidia-smi` works; if not, reboot';
    throw new Error(`${messageOf(error)}; ${remedy}`, { cause: error });
  }
  return `CUDA ${formatVersion(driverVersion())}`;
}

/** A wrong library can crash the process that calls it, so another process tries them, and a new one goes on after a crash. */
function tryLibraries(names: readonly LibraryName[]): Finding[] {
  if (names.length === 0) return [];
  const trial = fileURLToPath(new URL('./libraries.js', import.meta.url));
  const { output, signal, status } = spawnSync(process.execPath, [trial, ...names], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  const findings = (output[3]?.match(/.+/g) ?? []).map((line) => JSON.parse(line) as Finding);
  const [name, ...rest] = names.slice(findings.length);
  if (!name) return findings;
  const detail =
    `its first use ends the process (${signal ?? `status ${status}`}); take other copies of it off CUPOLA_CUDA_PATH ` +
    `and ${LOADER_PATH}, and run \`cupola setup --cuda\``;
  return [...findings, { name, status: 'error', detail }, ...tryLibraries(rest)];
}

export async function gpuFindings(): Promise<Finding[]> {
  const policy = process.env.CUPOLA_USE_GPU;
  const severity = policy === 'require' ? 'error' : 'warning';
  const gpu = await check('gpu', describeGpus, severity);
  if (policy === '0') return [gpu];
  const driver = await check('driver', describeDriver, severity);
  return [gpu, driver, ...(driver.status === 'ok' ? tryLibraries(LIBRARIES) : [])];
}

/** `cupola setup`: everything that the kernel and JupyterLab need, in the build folder. */
import { existsSync } from 'node:fs';
import { hasDriverFiles } from '../../cp/backend/cuda/locate.js';
import { MAJORS } from '../../cp/backend/cuda/releases.js';
import { messageOf } from '../../cp/ir/errors.js';
import { pythonDir } from '../../system/paths.js';
import { requireSupportedSystem } from '../../system/platform/binaries.js';
import { installForPython, installInto, jupyterDirOf } from '../install.js';
import { buildAddons } from './addons.js';
import { installWheels, provideCuda } from './cuda.js';
import { buildExtension, builtExtensionDir } from './extension.js';
import { needsSourceBuild } from './prebuilt.js';
import { requireCompiler } from './prerequisites.js';
import { createEnvironment, installRequirements, vendorHeaders, vendorSource, vendorWheels } from './python.js';
import { exclusively, hasRun } from './steps.js';

export interface SetupOptions {
  /** Install NVIDIA's libraries even with no driver. */
  cuda?: boolean;
  /** Also install what the tests need. Once done, this stays in force. */
  tests?: boolean;
}

/** Whether set-up has got as far as its last builds. They may be out of date. */
export const isSetUp = (): boolean => hasRun('addons') && existsSync(builtExtensionDir);

export const setup = (options: SetupOptions = {}): void =>
  exclusively(() => {
    const forTests = options.tests || hasRun('test');
    const failure = provideKernel(options.cuda ?? false, forTests);
    createEnvironment();
    installRequirements('lab', 'installing JupyterLab', 'jupyter-lab');
    if (forTests) installRequirements('test', 'installing NumPy, SciPy and the test tools', 'clang-format');
    installInto(jupyterDirOf(pythonDir));
    installForPython({ prefix: pythonDir });
    reportGpuFailure(failure, options.cuda);
  });

/** Set-up without JupyterLab. With prebuilt binaries and no NVIDIA driver, it needs no Python. */
export const setupKernel = (): void => exclusively(() => reportGpuFailure(provideKernel(false, hasRun('test'))));

/** Builds every addon, for `npm pack`. Building for the tests changes no machine code, so that build serves too. */
export function buildForPackage(): void {
  prepareSourceBuild();
  buildWithNewestCuda(hasRun('test'));
}

function reportGpuFailure(failure: string | undefined, isFatal = false): void {
  if (failure === undefined) return;
  const text = `set-up is complete for the CPU, but not for a GPU: ${failure}`;
  if (isFatal) throw new Error(text);
  console.error(`cupola: ${text}`);
}

/** Returns why a GPU cannot be used, if one was wanted. */
function provideKernel(isCudaAsked: boolean, forTests: boolean): string | undefined {
  requireSupportedSystem();
  if (!needsSourceBuild()) return isCudaAsked || hasDriverFiles() ? tryCuda(isCudaAsked) : undefined;
  prepareSourceBuild();
  buildExtension();
  if (!forTests) return buildForUse(isCudaAsked);
  // The stand-in is built with the newest release, and the machine's own GPU may need another.
  buildWithNewestCuda(true);
  return tryCuda(false);
}

function prepareSourceBuild(): void {
  requireCompiler();
  createEnvironment();
  vendorWheels('openblas', 'installing OpenBLAS');
  vendorSource('fft', 'fetching the FFT source', 'ducc0');
  vendorHeaders('xsf', 'fetching the special functions', 'cupy/_core/include/cupy/xsf');
}

/** Returns why there is no CUDA addon, if one was wanted. Whatever goes wrong with it, the CPU's is built. */
export function buildForUse(isAsked: boolean): string | undefined {
  try {
    buildAddons(false, provideCuda(isAsked));
    return undefined;
  } catch (error) {
    buildAddons(false, undefined);
    return `${messageOf(error)}${isAsked ? '' : '. `cupola setup --cuda` tries again, with libraries of its own'}`;
  }
}

function buildWithNewestCuda(forTests: boolean): void {
  installWheels(MAJORS[0]);
  buildAddons(forTests, MAJORS[0]);
}

/** Installs NVIDIA's libraries for an addon that exists already. Returns why that failed. */
function tryCuda(isAsked: boolean): string | undefined {
  try {
    createEnvironment();
    provideCuda(isAsked);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Builds the native addons with CMake, which cmake-js configures for Node. */
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { run, textOf, writeIfChanged } from '../../../scripts/steps.js';
import { generateLoopTable } from '../../cp/backend/cpu/loop-table.js';
import { headerFolders } from '../../cp/backend/cuda/locate.js';
import { sourceBuild } from '../../system/binaries.js';
import {
  buildDir,
  compilerCommand,
  nativeBuildDir,
  nativeSourceDir,
  packageDir,
  vendorDir,
} from '../../system/paths.js';
import { hasBuildTool, hasCmake } from './prerequisites.js';
import { installRequirements, pythonBin } from './python.js';
import { step } from './steps.js';

const generatedDir = join(buildDir, 'generated');

function configureAndBuild(definitions: string[]): void {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}${pythonBin}` };
  const cmake = hasCmake() ? 'cmake' : join(pythonBin, 'cmake');
  const places = [
    '--directory',
    packageDir,
    '--out',
    nativeBuildDir,
    ...(cmake === 'cmake' ? [] : ['--cmake-path', cmake]),
  ];
  run(process.execPath, [cmakeJs, 'configure', ...places, '--log-level', 'warn', ...definitions], { env });
  // Not through cmake-js, which would keep the lock from the compilers. They can outlive a killed set-up.
  run(cmake, ['--build', nativeBuildDir, '--parallel', String(availableParallelism())], { env });
}

/** Each costs only its own functions where it is missing. */
const OPTIONAL_HEADERS = ['nvml.h', 'nvtx3/nvToolsExt.h', 'nccl.h'];

/** With `cudaMajor`, also the addons that need that release's headers. */
export function buildAddons(forTests: boolean, cudaMajor: number | undefined): void {
  const headers = cudaMajor === undefined ? undefined : headerFolders(cudaMajor, OPTIONAL_HEADERS);
  const generated = generateLoopTable();
  const definitions = [
    `--CDCUPOLA_GENERATED_DIR=${generatedDir}`,
    `--CDCUPOLA_DUCC_DIR=${join(vendorDir, 'fft/src')}`,
    `--CDCUPOLA_XSF_DIR=${sourceBuild.xsf}`,
    `--CDCUPOLA_CUDA_INCLUDE=${headers?.join(';') ?? 'OFF'}`,
    `--CDCUPOLA_TESTING=${forTests ? 'ON' : 'OFF'}`,
  ];
  const files = ['CMakeLists.txt', 'native', 'requirements/xsf.txt', ...(forTests ? ['test/standin/driver'] : [])];
  const settings = [generated, definitions, compilerCommand()];
  const title = 'building the native addons (a few minutes)';
  step({ name: 'addons', title, files, settings, product: sourceBuild.addon('core') }, (lastAttempt) => {
    if (!hasCmake() || !hasBuildTool()) installRequirements('cmake', 'installing CMake and Ninja', 'cmake');
    mkdirSync(generatedDir, { recursive: true });
    for (const [name, text] of Object.entries(generated)) writeIfChanged(join(generatedDir, name), text);
    // CMake's cache holds the folders and the compiler, and refuses a change of either.
    const record = join(generatedDir, 'configuration');
    const configuration = JSON.stringify([nativeSourceDir, compilerCommand()]);
    // Ninja logs which of its outputs are whole. Make would take a half-written one for finished.
    const mayBeTorn = lastAttempt === 'killed' && !existsSync(join(nativeBuildDir, 'build.ninja'));
    if (mayBeTorn || textOf(record) !== configuration) rmSync(nativeBuildDir, { recursive: true, force: true });
    writeIfChanged(record, configuration);
    // One from an earlier build would no longer match the sources.
    if (!headers) for (const name of ['cuda', 'nvml'] as const) rmSync(sourceBuild.addon(name), { force: true });
    configureAndBuild(definitions);
  });
}

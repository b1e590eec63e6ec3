/** Builds the native addons with cmake-js. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { run, step } from '../../../scripts/steps.js';
import { generateLoopTable } from '../../cp/backend/cpu/loop-table.js';
import { headerFolders } from '../../cp/backend/cuda/locate.js';
import {
  addonPath,
  buildDir,
  compilerCommand,
  nativeBuildDir,
  nativeSourceDir,
  packageDir,
  vendorDir,
} from '../../cp/backend/paths.js';
import { hasBuildTool, hasCmake } from './prerequisites.js';
import { installRequirements, pythonBin } from './python.js';

const generatedDir = join(buildDir, 'generated');

/** Leaves an unchanged file alone, so that nothing is compiled again for it. */
function writeIfChanged(path: string, text: string): boolean {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return false;
  writeFileSync(path, text);
  return true;
}

function cmakeJs(command: string, ...args: string[]): void {
  const script = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}${pythonBin}` };
  const cmake = hasCmake() ? [] : ['--cmake-path', join(pythonBin, 'cmake')];
  run(
    process.execPath,
    [script, command, '--directory', packageDir, '--out', nativeBuildDir, '--log-level', 'warn', ...cmake, ...args],
    { env },
  );
}

export function buildAddons(forTests: boolean): void {
  const generated = generateLoopTable();
  const definitions = [
    `--CDCUPOLA_GENERATED_DIR=${generatedDir}`,
    `--CDCUPOLA_DUCC_DIR=${join(vendorDir, 'fft/src')}`,
    `--CDCUPOLA_CUDA_INCLUDE=${headerFolders()?.join(';') ?? 'OFF'}`,
    `--CDCUPOLA_TESTING=${forTests ? 'ON' : 'OFF'}`,
  ];
  const files = ['CMakeLists.txt', 'native', ...(forTests ? ['test/standin/driver'] : [])];
  const settings = [generated, definitions, compilerCommand()];
  step({ name: 'addons', title: 'building the native addons', files, settings, product: addonPath('core') }, () => {
    if (!hasCmake() || !hasBuildTool()) installRequirements('cmake', 'installing CMake and Ninja', 'cmake');
    mkdirSync(generatedDir, { recursive: true });
    for (const [name, text] of Object.entries(generated)) writeIfChanged(join(generatedDir, name), text);
    // CMake's cache holds the folders and the compiler, and refuses a change of either.
    if (writeIfChanged(join(generatedDir, 'configuration'), JSON.stringify([nativeSourceDir, compilerCommand()]))) {
      rmSync(nativeBuildDir, { recursive: true, force: true });
    }
    cmakeJs('configure', ...definitions);
    cmakeJs('build', '--parallel', String(availableParallelism()));
  });
}

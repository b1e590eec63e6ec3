/** The addons and what goes with them: prebuilt in the package, or built from source. Both have one layout. */
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buildDir, dataDir, packageDir } from './paths.js';
import { TARGET, describeCLibrary, requireSupportedSystem } from './platform/binaries.js';
import { libraryFile } from './platform/libraries.js';

/** `npm pack` fills it; see scripts/dev/prepack.js. */
export const prebuiltDir = join(packageDir, 'prebuilt', TARGET);
/** The oldest release of each system library that the prebuilt binaries run with. */
export const prebuiltNeedsPath = join(prebuiltDir, 'needs.json');

export type AddonName = 'core' | 'cuda' | 'nvml';

export const binariesIn = (folder: string) => ({
  folder,
  addon: (name: AddonName): string => join(folder, 'native/Release', `cupola_${name}.node`),
  /** The program that runs users' kernels for a virtual device. */
  runner: join(folder, 'native/Release/cupola_runner'),
  /** The unpacked wheel, and the library in it. */
  openBlasWheel: join(folder, 'vendor/openblas'),
  openBlas: join(folder, 'vendor/openblas/scipy_openblas32/lib', libraryFile('scipy_openblas')),
  /** Holds the folder `xsf`, with the headers of the special functions. NVRTC needs them at run time. */
  xsf: join(folder, 'vendor/xsf'),
});

export const sourceBuild = binariesIn(buildDir);
export const prebuilt = binariesIn(prebuiltDir);

/** Set-up builds from source only where the prebuilt binaries fail, so such a build comes first. */
export const usesPrebuilt = (): boolean =>
  dataDir !== undefined && existsSync(prebuiltDir) && !existsSync(sourceBuild.addon('core'));

export const binaries = (): typeof prebuilt => (usesPrebuilt() ? prebuilt : sourceBuild);

/** Such as `glibc 2.35 and libstdc++ 3.4.30`. */
export const describePrebuiltNeeds = (): string =>
  Object.entries(JSON.parse(readFileSync(prebuiltNeedsPath, 'utf8')))
    .map((need) => need.join(' '))
    .join(' and ');

export const explainPrebuiltFailure = (cause: string): string =>
  `the prebuilt binaries do not load here (${cause}). They need ${describePrebuiltNeeds()} or later, ` +
  `and this machine has ${describeCLibrary()}`;

export function explainNoPrebuilt(): string {
  const others = existsSync(dirname(prebuiltDir)) ? readdirSync(dirname(prebuiltDir)) : [];
  return others.length > 0
    ? `this package has prebuilt binaries for ${others.join(', ')}, and this machine is ${TARGET}`
    : 'this package has no prebuilt binaries, which only a tarball from `npm pack` carries';
}

const BUILD_THEM = 'run `cupola setup` to build them from source';

export function loadAddon(name: AddonName): unknown {
  const load = (): unknown => createRequire(import.meta.url)(binaries().addon(name));
  if (usesPrebuilt()) {
    try {
      return load();
    } catch (error) {
      const [cause] = (error as Error).message.split('\n');
      throw new Error(`Cupola has no usable ${name} addon: ${explainPrebuiltFailure(cause)}; ${BUILD_THEM}`, {
        cause: error,
      });
    }
  }
  if (existsSync(sourceBuild.addon(name))) return load();
  requireSupportedSystem();
  if (dataDir && name === 'core') throw new Error(`Cupola has no core addon: ${explainNoPrebuilt()}; ${BUILD_THEM}`);
  throw new Error(`Cupola's ${name} addon is not built; run \`cupola setup${name === 'core' ? '' : ' --cuda'}\``);
}

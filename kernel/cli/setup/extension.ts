/** Builds the JupyterLab extension. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run, writeIfChanged } from '../../../scripts/steps.js';
import { packageDir } from '../../system/paths.js';
import { courseFiles } from '../course.js';
import { step } from './steps.js';

const sourceDir = join(packageDir, 'extension');
export const builtExtensionDir = join(sourceDir, 'labextension');

/** The launcher card copies the course from here, because the server may have no way to the package's folder. */
function packCourse(): void {
  const files = courseFiles().map(([path, content]) => [path, content.toString('base64')]);
  writeIfChanged(join(builtExtensionDir, 'static', 'course.json'), JSON.stringify(files));
}

export function buildExtension(): void {
  // An installed package comes with the extension built, and without its source.
  if (!existsSync(join(sourceDir, 'src'))) return;
  const files = [
    'extension/src',
    'extension/style',
    'extension/package.json',
    'extension/tsconfig.json',
    'kernel/inspector/messages.ts',
    'kernel/display/plot/space/view',
  ];
  step(
    {
      name: 'extension',
      title: 'building the JupyterLab extension',
      files,
      product: builtExtensionDir,
      isRelocatable: true,
    },
    () => {
      for (const folder of [join(sourceDir, 'lib'), builtExtensionDir])
        rmSync(folder, { recursive: true, force: true });
      run(process.execPath, ['node_modules/typescript/bin/tsc', '--project', sourceDir, '--noCheck']);
      const core = 'node_modules/@jupyterlab/core-meta/core.package.json';
      run(process.execPath, [
        'node_modules/@jupyter/builder/lib/build-labextension.js',
        '--core-package-file',
        core,
        sourceDir,
      ]);
    },
  );
  packCourse();
}

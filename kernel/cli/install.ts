/** Adds the kernelspec and the Lab extension to a Jupyter data folder, and removes them. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packageDir } from '../cp/backend/paths.js';
import { builtExtensionDir } from './setup/extension.js';
import { outputOf } from './setup/prerequisites.js';

export interface Destination {
  user?: boolean;
  sysPrefix?: boolean;
  prefix?: string;
}

export const jupyterDirOf = (prefix: string): string => join(resolve(prefix), 'share', 'jupyter');

export function resolveDestination({ sysPrefix, prefix }: Destination): string {
  if (prefix !== undefined) return jupyterDirOf(prefix);
  if (sysPrefix) {
    const active = outputOf('python3', ['-c', 'import sys; print(sys.prefix)']);
    if (!active) throw new Error('--sys-prefix needs python3 on PATH; activate an environment, or use --prefix DIR');
    return jupyterDirOf(active);
  }
  const { JUPYTER_DATA_DIR, XDG_DATA_HOME } = process.env;
  return JUPYTER_DATA_DIR || join(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'jupyter');
}

const foldersIn = (jupyterDir: string): string[] => [
  join(jupyterDir, 'kernels', 'cupola'),
  join(jupyterDir, 'labextensions', 'cupola-inspector'),
];

/** Returns whether there was anything to remove. */
export function uninstallFrom(jupyterDir: string): boolean {
  const present = foldersIn(jupyterDir).filter((folder) => existsSync(folder));
  for (const folder of present) rmSync(folder, { recursive: true });
  return present.length > 0;
}

export function installInto(jupyterDir: string): void {
  if (!existsSync(builtExtensionDir)) throw new Error('the Lab extension is not built; run `cupola setup` first');
  const [kernelDir, extensionDir] = foldersIn(jupyterDir);
  const spec = {
    argv: [process.execPath, join(packageDir, 'dist', 'cli', 'main.js'), 'kernel', '-f', '{connection_file}'],
    display_name: 'TypeScript (Cupola)',
    language: 'typescript',
    interrupt_mode: 'signal',
    metadata: { debugger: true, supported_encryption: ['curve'] },
  };
  uninstallFrom(jupyterDir);
  mkdirSync(kernelDir, { recursive: true });
  writeFileSync(join(kernelDir, 'kernel.json'), `${JSON.stringify(spec, null, 2)}\n`);
  cpSync(join(packageDir, 'extension', 'style', 'logo.svg'), join(kernelDir, 'logo-svg.svg'));
  cpSync(builtExtensionDir, extensionDir, { recursive: true });
}

/** `cupola lab`: the private JupyterLab, on the course. */
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { python } from './setup/python.js';

const FIRST_LESSON = 'tutorials/01-arrays-on-a-gpu.ipynb';

/** The defaults give way to the user's own arguments. Jupyter's token is left as it is. */
function defaultsFor(args: string[]): string[] {
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));
  const opensOther = has(/default_url|root_dir|notebook-dir/) || args.some((arg) => existsSync(arg));
  return [
    ...(has(/^--(ServerApp\.)?ip\b/) ? [] : ['--ip=127.0.0.1']),
    ...(opensOther || !existsSync(join(process.cwd(), FIRST_LESSON))
      ? []
      : [`--LabApp.default_url=/lab/tree/${FIRST_LESSON}`]),
    ...(process.getuid?.() === 0 && !has(/^--allow-root/) ? ['--allow-root'] : []),
    ...(has(/default_kernel_name/) ? [] : ['--MultiKernelManager.default_kernel_name=cupola']),
  ];
}

export function runLab(args: string[]): void {
  const lab = spawn(python, ['-m', 'jupyterlab', ...defaultsFor(args), ...args], { stdio: 'inherit' });
  // The terminal sends Ctrl+C to JupyterLab as well, which asks before it stops.
  process.on('SIGINT', () => process.stdin.isTTY || lab.kill('SIGINT'));
  process.on('SIGTERM', () => lab.kill('SIGTERM'));
  lab.on('exit', (status) => process.exit(status ?? 1));
}

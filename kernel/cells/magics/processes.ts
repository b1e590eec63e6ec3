/** The magics that run other programs. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname } from 'node:path';
import { type Context, type Magic, UsageError } from './magic.js';

export class ProcessError extends Error {
  override name = 'ProcessError';
}

/** The script has a process group of its own, so that Stop and the kernel's end reach all that it started. */
async function runScript(name: string, command: string[], { output, signal }: Context): Promise<void> {
  // Jupyter may have been started where the kernel's Node, and so its npm, is not on the path.
  const env = { ...process.env, PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };
  const child = spawn(command[0], command.slice(1), { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of ['stdout', 'stderr'] as const)
    child[stream].setEncoding('utf8').on('data', (text: string) => output.stream(stream, text));
  const end = (): void => {
    try {
      process.kill(-child.pid!, 'SIGTERM');
    } catch {
      // It has ended by itself.
    }
  };
  signal.addEventListener('abort', end);
  process.on('exit', end);
  try {
    const [status, killedBy] = (await once(child, 'close')) as [number | null, string | null];
    if (status !== 0)
      throw new ProcessError(`${name} ${killedBy ? `was ended by ${killedBy}` : `exited with status ${status}`}`);
  } finally {
    signal.removeEventListener('abort', end);
    process.off('exit', end);
  }
}

export const shell = (program: string): Magic => ({
  usage: '[arguments]',
  summary: `Runs the cell as a script for ${program}`,
  run({ name, args, body }, context) {
    if (args.startsWith('-')) throw new UsageError(`${name} takes no options; put a line such as set -e in the script`);
    // The outer shell splits the arguments into the script's $1, $2 and so on.
    return runScript(name, ['sh', '-c', `exec ${program} -c "$0" ${program} ${args}`, body], context);
  },
});

export const npm: Magic = {
  usage: 'install package',
  summary: 'Runs npm in the working folder',
  choices: () => ['install', 'list', 'uninstall', 'update'],
  run({ args }, context) {
    if (!args) throw new UsageError('%npm needs a command, as in %npm install d3-array');
    // Left to itself, npm would change whichever project lies above the folder.
    const prefix = /(^|\s)(-g|--global|--prefix)\b/.test(args) ? '' : '--prefix "$0"';
    return runScript('npm', ['sh', '-c', `exec npm ${prefix} ${args}`, process.cwd()], context);
  },
};

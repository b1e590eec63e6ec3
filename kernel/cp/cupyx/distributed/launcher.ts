/** The `mpiexec` that started this process, and the socket on which MPICH's listens to it. */
import { readSync, writeSync } from 'node:fs';
import { commandLineOf, describeProcess, openFileOf, programOf } from '../../../system/platform/processes.js';
import { native } from '../../backend/native.js';
import { RuntimeError } from '../../ir/errors.js';

declare module '../../backend/native.js' {
  interface CoreAddon {
    /** A copy of another process's descriptor, or -1 if the system forbids it. */
    copyDescriptor(pid: number, descriptor: number): number;
  }
}

/** The launcher's program, and its child: this process or an ancestor. */
export function findLauncher(child = process.pid): { program: string; child: number } | undefined {
  const parent = describeProcess(child)?.parent;
  const program = parent && programOf(parent);
  if (!program) return undefined;
  const isLauncher = /\/(hydra_\w*proxy|mpiexec[\w.]*|mpirun|orte\w+|prte\w*)$/.test(program);
  return isLauncher ? { program, child } : findLauncher(parent);
}

let socket: number | undefined;

/** The descriptor of the launcher's socket, or -1 if it is lost. Package runners do not pass it on, so it is fetched. */
function findSocket(): number | undefined {
  const { PMI_FD } = process.env;
  const child = PMI_FD && findLauncher()?.child;
  if (socket !== undefined || !child) return socket;
  const [own, given] = [process.pid, child].map((pid) => openFileOf(pid, Number(PMI_FD)));
  if (own === given) return (socket = Number(PMI_FD));
  const isRunner = /\b(npm|npx|pnpm|yarn)\b/.test(commandLineOf(child) ?? '');
  return (socket = isRunner ? native.copyDescriptor(child, Number(PMI_FD)) : -1);
}

/** Lets the MPI library reach the launcher. */
export function connectLauncher(): void {
  const descriptor = findSocket();
  if (descriptor === undefined) return;
  if (descriptor < 0) {
    throw new RuntimeError(
      "a program between mpiexec and this one, such as npx, did not pass on mpiexec's socket; " +
        'start cupola directly, or give mpiexec the option -pmi-port',
    );
  }
  process.env.PMI_FD = String(descriptor);
}

/** MPICH's launcher ends a job only for a rank that has greeted it. Without that, the others would wait for ever. */
export function greetLauncher(): void {
  const descriptor = findSocket() ?? -1;
  if (descriptor < 0) return;
  try {
    writeSync(descriptor, 'cmd=init pmi_version=1 pmi_subversion=1\n');
    readSync(descriptor, Buffer.alloc(1024));
  } catch {
    // The launcher has ended already.
  }
}

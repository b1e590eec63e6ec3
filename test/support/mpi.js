// Runs jobs of several ranks, all on this machine.
import { spawn, spawnSync } from 'node:child_process';

/** Keeps MPICH's launcher and its transports off the network. */
const LOOPBACK = { HYDRA_IFACE: 'lo', UCX_NET_DEVICES: 'lo', FI_TCP_IFACE: 'lo', FI_SOCKETS_IFACE: 'lo' };

export const withMpi = { skip: !!spawnSync('mpiexec', ['--version']).error && 'there is no mpiexec on the path' };

/** Runs Node with these arguments on each rank. A job that hangs is ended, and has no status. */
export function launch(ranks, args, settings = {}) {
  const job = spawn('mpiexec', ['-n', ranks, process.execPath, ...args], {
    env: { ...process.env, ...LOOPBACK, CUPOLA_NUM_THREADS: '1', ...settings },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 300_000,
  });
  const result = { stdout: '', stderr: '' };
  for (const name in result) job[name].on('data', (chunk) => (result[name] += chunk));
  return new Promise((resolve) =>
    job.on('close', (status) => resolve({ ...result, status: job.killed ? null : status })),
  );
}

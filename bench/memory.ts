// The peak memory of each program above an idle process, in fresh processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Case } from './case.ts';
import { Peer } from './peer.ts';
import type { Row } from './report.ts';

export const RUNS = 5;

const mebibytes = (pid: number, key: string): number =>
  Number(new RegExp(`${key}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;

async function ofCupola(name: string, size: number, data: string): Promise<number> {
  const paths = ['../dist/cli/main.js', 'memory-child.ts'].map((path) => fileURLToPath(new URL(path, import.meta.url)));
  const child = spawn(process.execPath, [paths[0], 'run', paths[1], name, String(size), data], {
    env: { ...process.env, CUPOLA_USE_GPU: '0' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  const idle = mebibytes(child.pid!, 'VmRSS');
  child.stdin.write('\n');
  await once(child.stdout, 'data');
  const peak = mebibytes(child.pid!, 'VmHWM');
  child.stdin.end();
  return peak - idle;
}

async function ofNumpy({ setUp, python }: Case, data: string): Promise<number> {
  const peer = new Peer('numpy');
  await peer.ask('prepare', data, 'import scipy.special', '0', null);
  const idle = mebibytes(peer.pid, 'VmRSS');
  await peer.ask('prepare', data, setUp, python, null);
  await peer.ask('measure', 'plain', RUNS);
  const peak = mebibytes(peer.pid, 'VmHWM');
  peer.close();
  return peak - idle;
}

export async function* peakMemory(cases: Case[], size: number, data: string): AsyncIterable<Row> {
  for (const each of cases) {
    yield { name: each.name, cupola: await ofCupola(each.name, size, data), peer: await ofNumpy(each, data) };
  }
}

// Runs the groups of benchmarks on the CPU, and on a GPU if there is one.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { type ArrayModule, cp, np } from 'cupola';
import type { Case } from './case.ts';
import { createData } from './data.ts';
import { everyday } from './everyday/index.ts';
import { libraries } from './libraries.ts';
import { type Setting, measure } from './measure.ts';
import { peakMemory } from './memory.ts';
import { operations, overhead } from './operations.ts';
import { Peer, isInstalled, pythonCommand } from './peer.ts';
import { plainRows } from './plain/index.ts';
import { programs } from './programs.ts';
import { type Row, type Table, geometricMean, tabulate } from './report.ts';
import { scipy } from './scipy/index.ts';

const GROUPS = ['everyday', 'operations', 'programs', 'libraries', 'scipy', 'overhead', 'memory', 'kernel', 'plain'];
const { values: options } = parseArgs({
  options: {
    group: { type: 'string', default: GROUPS.join() },
    only: { type: 'string', default: '' },
    on: { type: 'string', default: 'cpu,gpu' },
    size: { type: 'string' },
    rounds: { type: 'string', default: '7' },
    rivals: { type: 'string', default: 'numba,jax' },
    clock: { type: 'string', default: 'wall' },
    json: { type: 'string' },
  },
});
/** `fused` is another name for `operations`. */
const groups = options.group.replace('fused', 'operations').split(',');
const places = options.on.split(',');
if (groups.some((group) => !GROUPS.includes(group))) throw new Error(`--group takes some of ${GROUPS.join(', ')}`);
if (places.some((place) => place !== 'cpu' && place !== 'gpu')) throw new Error('--on takes cpu, gpu or both');
const rivals = options.rivals === 'none' ? [] : options.rivals.split(',');
if (rivals.some((name) => name !== 'numba' && name !== 'jax'))
  throw new Error('--rivals takes numba, jax, both or none');
if (options.clock !== 'wall' && options.clock !== 'cpu') throw new Error('--clock takes wall or cpu');
const { clock } = options;
const rounds = Number(options.rounds);
const sizesOr = (...sizes: number[]): number[] => options.size?.split(',').map(Number) ?? sizes;
const chosen = (cases: Case[]): Case[] => cases.filter(({ name }) => new RegExp(options.only).test(name));

async function* measureAll(setting: Setting, cases: Case[]): AsyncIterable<Row> {
  for (const each of chosen(cases)) {
    yield await measure(setting, each).catch((error: unknown) => {
      process.exitCode = 1;
      return { name: each.name, skipped: `FAILED with ${error}` };
    });
  }
}

async function* kernelRows(): AsyncIterable<Row> {
  const args = [fileURLToPath(new URL('kernels.py', import.meta.url)), String(rounds)];
  yield* JSON.parse(execFileSync('python3', args, { encoding: 'utf8' })) as Row[];
}

async function compare(xp: ArrayModule, hardware: string): Promise<object> {
  const isHost = xp === np;
  const peers = isHost ? ['numpy', 'numexpr'] : ['cupy', 'cupy.fuse'];
  if (!isInstalled(peers[0])) {
    console.log(`\n${hardware}: skipped, because ${peers[0]} is not installed`);
    return { hardware, skipped: `${peers[0]} is not installed` };
  }
  const peer = new Peer(pythonCommand('peer.py', peers[0]));
  const against = `${peers[0]} ${await peer.ask<string>('version')}`;
  console.log(`\n${hardware}, against ${against}; medians of ${rounds} rounds; a ratio above 1 is in Cupola's favour`);
  const programSizes = sizesOr(isHost ? 2e6 : 2e7);
  const plan: [string, (size: number) => Case[], number[]][] = [
    ['programs', programs, programSizes],
    ['operations', operations, sizesOr(1e3, 1e6, 1e7, ...(isHost ? [] : [1e8]))],
    ['libraries', libraries, sizesOr(isHost ? 1e6 : 1e7)],
    ['scipy', scipy, sizesOr(isHost ? 1e6 : 1e7)],
    ['overhead', overhead, [8]],
  ];
  const wanted = plan.filter(([group]) => groups.includes(group));
  const counts = [...wanted.flatMap(([, , sizes]) => sizes), ...(groups.includes('memory') ? programSizes : [])];
  const data = createData(4 * Math.max(1e4, ...counts));

  const tables: Table[] = [];
  const headline: number[] = [];
  for (const [group, casesOf, sizes] of wanted) {
    for (const size of sizes) {
      const rows = measureAll({ xp, peer, data, rounds }, casesOf(size));
      const table = await tabulate(`${group} at ${size}`, 'ms', peers, rows);
      tables.push(table);
      const isHeadline = group === 'programs' || (group === 'operations' && size >= 1e6);
      if (isHeadline) headline.push(...table.rows.flatMap(({ ratio }) => ratio ?? []));
    }
  }
  peer.close();
  if (isHost && groups.includes('memory') && isInstalled('scipy')) {
    const rows = peakMemory(chosen(programs(programSizes[0])), programSizes[0], data);
    tables.push(await tabulate('peak memory', 'MiB', ['numpy'], rows));
  }
  if (isHost && groups.includes('kernel')) {
    if (isInstalled('ipykernel')) tables.push(await tabulate('kernel', 'ms', ['ipykernel'], kernelRows()));
    else console.log('\nkernel: skipped, because ipykernel is not installed');
  }
  if (isHost && groups.includes('plain'))
    tables.push(await tabulate('plain code', 'ms', ['node'], plainRows(new RegExp(options.only), rounds, clock)));
  const mean = geometricMean(headline);
  if (headline.length > 0) {
    const lowest = Math.min(...headline).toFixed(2);
    console.log(`\nPrograms, and operations from a million up: geometric mean ${mean.toFixed(2)}, lowest ${lowest}`);
  }
  const report = { hardware, against, tables, geometricMean: mean };
  if (!isHost || !groups.includes('everyday')) return report;
  return { ...report, everyday: await everyday({ only: new RegExp(options.only), rivals, rounds, clock }) };
}

const reports = [];
if (places.includes('gpu')) {
  if (cp.cuda.is_available()) reports.push(await compare(cp, cp.cuda.runtime.getDeviceProperties(0).name));
  else console.log('GPU: not measured, because there is none');
}
if (places.includes('cpu')) {
  // What only `cp` has, such as sparse matrices, runs on a virtual device in the CPU's rows.
  const spare = cp.cuda.runtime.getDeviceCount();
  cp.cuda.ensure_devices(spare + 1);
  const hardware = `${cpus()[0].model}, ${availableParallelism()} cores`;
  reports.push(await cp.cuda.Device(spare).run(() => compare(np, hardware)));
}
if (options.json) writeFileSync(options.json, JSON.stringify(reports, null, 2));

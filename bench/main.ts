// Times each case in Cupola and in its peer, in turn, and prints the ratios.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type ArrayModule, type NDArray, cp, np } from 'cupola';
import { type Case, GROUPS } from './cases.ts';
import { Peer, isInstalled } from './peer.ts';

const { values: options } = parseArgs({
  options: {
    size: { type: 'string', default: '1e7' },
    rounds: { type: 'string', default: '15' },
    group: { type: 'string' },
    json: { type: 'string' },
  },
});
const WARM_UP_ROUNDS = 3;
/** OpenBLAS's threads spin for a while after a call, and would slow the other side's turn. */
const SETTLE_MILLISECONDS = 150;

interface Row {
  name: string;
  cupola: number;
  peer: number;
  ratio: number;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

async function shareInputs(xp: ArrayModule, peer: Peer): Promise<NDArray[]> {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-bench-'));
  const inputs = [];
  for (const name of ['a', 'b', 'c']) {
    const values = new Float64Array(Number(options.size)).map(() => 4 * Math.random() - 1);
    writeFileSync(join(folder, name), values);
    await peer.ask('load', name, join(folder, name));
    inputs.push(xp.array(values));
  }
  rmSync(folder, { recursive: true });
  return inputs;
}

const line = (name: string, ...cells: string[]): void =>
  console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(14)).join(''));

async function measure(
  xp: ArrayModule,
  inputs: NDArray[],
  peer: Peer,
  { name, prepare, setUp, python, tolerance = 1e-9 }: Case,
): Promise<Row[]> {
  const obstacle = await peer.ask<string | null>('prepare', setUp ?? '');
  if (obstacle) return (line(name, `skipped: ${obstacle}`), []);
  const run = prepare(xp, inputs[0], inputs[1], inputs[2]);
  const times: [number, number][] = [];
  for (let round = -WARM_UP_ROUNDS; round < Number(options.rounds); round++) {
    await sleep(SETTLE_MILLISECONDS * Number(setUp !== undefined));
    const start = performance.now();
    const result = run();
    result.device.synchronize();
    const ours = performance.now() - start;
    const total = xp.sum(xp.abs(xp === np ? cp.asnumpy(result) : result)).item();
    await sleep(SETTLE_MILLISECONDS * Number(setUp !== undefined));
    const [theirs, expected] = await peer.ask<number[]>('measure', python);
    if (!(Math.abs(total / expected - 1) < tolerance))
      throw new Error(`${name}: the results differ: ${total} and ${expected}`);
    if (round >= 0) times.push([ours, theirs]);
  }
  const [cupola, other] = [0, 1].map((side) => median(times.map((pair) => pair[side])));
  line(name, ...[cupola, other, other / cupola].map((figure) => figure.toFixed(2)));
  return [{ name, cupola, peer: other, ratio: other / cupola }];
}

async function compare(xp: ArrayModule, module: string, hardware: string): Promise<object> {
  if (!isInstalled(module)) {
    console.log(`\n${hardware}: skipped, because ${module} is not installed`);
    return { hardware, skipped: `${module} is not installed` };
  }
  const peer = new Peer(module);
  const against = `${module} ${await peer.ask<string>('version')}`;
  const inputs = await shareInputs(xp, peer);
  console.log(`\n${hardware}; vectors of ${inputs[0].size} float64; median ms of ${options.rounds}`);
  const groups = [];
  for (const [group, cases] of Object.entries(GROUPS).filter(([name]) => name === (options.group ?? name))) {
    line(`\n${group}`.padEnd(25), 'Cupola', against, 'ratio');
    const rows: Row[] = [];
    for (const each of cases) rows.push(...(await measure(xp, inputs, peer, each)));
    const geometricMean = Math.exp(rows.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / rows.length);
    line('geometric mean', '', '', geometricMean.toFixed(2));
    groups.push({ group, rows, geometricMean });
  }
  peer.close();
  return { hardware, against, size: inputs[0].size, groups };
}

if (options.group && !(options.group in GROUPS)) throw new Error(`--group is one of ${Object.keys(GROUPS).join(', ')}`);
// What only `cp` has, such as sparse matrices, runs on a virtual device in the CPU's rows.
const spare = cp.cuda.runtime.getDeviceCount();
cp.cuda.ensure_devices(spare + 1);
const report = [
  await cp.cuda.Device(spare).run(() => compare(np, 'numpy', `${cpus()[0].model}, ${availableParallelism()} cores`)),
];
if (cp.cuda.is_available()) report.push(await compare(cp, 'cupy', cp.cuda.runtime.getDeviceProperties(0).name));
else console.log('\nGPU: not measured, because there is none');
if (options.json) writeFileSync(options.json, JSON.stringify(report, null, 2));

// Times each case in Cupola and in its peer, in turn, and prints the ratios.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type ArrayModule, type NDArray, cp, np } from 'cupola';
import { CASES } from './cases.ts';
import { Peer, isInstalled } from './peer.ts';

const { values: options } = parseArgs({
  options: {
    size: { type: 'string', default: '1e7' },
    rounds: { type: 'string', default: '15' },
    json: { type: 'string' },
  },
});
const WARM_UP_ROUNDS = 3;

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

async function compare(xp: ArrayModule, module: string, hardware: string): Promise<object> {
  if (!isInstalled(module)) {
    console.log(`\n${hardware}: skipped, because ${module} is not installed`);
    return { hardware, skipped: `${module} is not installed` };
  }
  const peer = new Peer(module);
  const against = `${module} ${await peer.ask<string>('version')}`;
  const [a, b, c] = await shareInputs(xp, peer);
  console.log(
    `\n${hardware}; ${a.size} float64; median ms of ${options.rounds}\n${''.padEnd(24)}${'Cupola'.padStart(10)}${against.padStart(16)}${'ratio'.padStart(8)}`,
  );
  const rows: Row[] = [];
  for (const { name, run, python } of CASES) {
    const times: [number, number][] = [];
    for (let round = -WARM_UP_ROUNDS; round < Number(options.rounds); round++) {
      const start = performance.now();
      const result = run(xp, a, b, c);
      result.device.synchronize();
      const ours = performance.now() - start;
      const total = result.sum().item();
      const [theirs, expected] = await peer.ask<number[]>('measure', python);
      if (!(Math.abs(total / expected - 1) < 1e-9))
        throw new Error(`${name}: the results differ: ${total} and ${expected}`);
      if (round >= 0) times.push([ours, theirs]);
    }
    const [cupola, other] = [0, 1].map((side) => median(times.map((pair) => pair[side])));
    rows.push({ name, cupola, peer: other, ratio: other / cupola });
    console.log(
      `${name.padEnd(24)}${cupola.toFixed(2).padStart(10)}${other.toFixed(2).padStart(16)}${(other / cupola).toFixed(2).padStart(8)}`,
    );
  }
  peer.close();
  const geometricMean = Math.exp(rows.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / rows.length);
  console.log(`${'geometric mean'.padEnd(50)}${geometricMean.toFixed(2).padStart(8)}`);
  return { hardware, against, size: a.size, rows, geometricMean };
}

const report = [await compare(np, 'numpy', `${cpus()[0].model}, ${availableParallelism()} cores`)];
if (cp.cuda.is_available()) report.push(await compare(cp, 'cupy', cp.cuda.runtime.getDeviceProperties(0).name));
else console.log('\nGPU: not measured, because there is none');
if (options.json) writeFileSync(options.json, JSON.stringify(report, null, 2));

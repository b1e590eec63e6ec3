// Times one case on both sides, in turn.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ArrayModule, type NDArray, cp, np } from 'cupola';
import type { Case } from './case.ts';
import { drawFrom } from './data.ts';
import type { Peer } from './peer.ts';
import { type Row, median } from './report.ts';

export interface Setting {
  xp: ArrayModule;
  peer: Peer;
  data: string;
  rounds: number;
}

/** A round repeats a quick case for about this long. */
const ROUND_MILLISECONDS = 10;
const WARM_UP_MILLISECONDS = 150;
/** OpenBLAS's threads spin for a while after a call, and would slow the other side's turn. */
const SETTLE_MILLISECONDS = 150;
const USES_BLAS = /^(mlp|kalman|matmul|solve|svd|sparse\.linalg)/;

/** Magnitudes weighted by position, so that the order counts too. */
function checksum(result: NDArray): number {
  const values = np.abs(cp.asnumpy(result).ravel()).astype('float64');
  return np.sum(values * (1 + (np.arange(values.size) % 7))).item() as number;
}

function time(run: () => NDArray, repeats: number): number {
  const start = performance.now();
  for (let i = 1; i < repeats; i++) run();
  run().device.synchronize();
  return (performance.now() - start) / repeats;
}

export async function measure({ xp, peer, data, rounds }: Setting, each: Case): Promise<Row> {
  const { name, setUp, python, numexpr = null, tolerance = 1e-9 } = each;
  const [forms, obstacle] = await peer.ask<[string[], string | null]>('prepare', data, setUp, python, numexpr);
  if (forms.length === 0) return { name, skipped: obstacle! };
  const run = each.prepare(xp, drawFrom(data, xp));
  const ours = checksum(run());
  for (const form of forms) {
    const theirs = await peer.ask<number>('checksum', form);
    if (!(Math.abs(ours - theirs) <= tolerance * theirs)) throw new Error(`${name}: ${ours} differs from ${theirs}`);
  }

  let repeats = 1;
  for (const end = performance.now() + WARM_UP_MILLISECONDS; performance.now() < end;) {
    repeats = Math.ceil(ROUND_MILLISECONDS / time(run, repeats));
  }
  const sides = [
    async () => time(run, repeats),
    ...forms.map((form) => () => peer.ask<number>('measure', form, repeats)),
  ];
  const times: number[][] = sides.map(() => []);
  for (let round = -1; round < rounds; round++) {
    for (const [i, side] of sides.entries()) {
      if (xp === np && USES_BLAS.test(name)) await sleep(SETTLE_MILLISECONDS);
      const milliseconds = await side();
      if (round >= 0) times[i].push(milliseconds);
    }
  }
  const [cupola, plain, fused] = times.map(median);
  return { name, cupola, peer: plain, fusedPeer: fused, ...(obstacle && { skipped: `fused: ${obstacle}` }) };
}

// The group `plain`: what cell syntax costs code that touches no array, beside bare Node.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { type Row, median } from '../report.ts';
import { PROGRAMS } from './programs.ts';

const SIDE = fileURLToPath(new URL('side.js', import.meta.url));

/** Each run is the first in its process, as a cell's usually is. */
function runOnce(side: string, clock: string, text: string): [time: number, value: number] {
  const env = { ...process.env, CUPOLA_USE_GPU: '0' };
  return JSON.parse(execFileSync(process.execPath, [SIDE, side, clock, text], { encoding: 'utf8', env }));
}

export async function* plainRows(only: RegExp, rounds: number, clock: string): AsyncIterable<Row> {
  for (const [name, text] of Object.entries(PROGRAMS).filter(([name]) => only.test(name))) {
    const times = Array.from({ length: rounds }, () => {
      const [[cupola, ours], [peer, theirs]] = ['cupola', 'node'].map((side) => runOnce(side, clock, text));
      if (typeof ours !== 'number' || ours !== theirs) throw new Error(`${name} gives ${ours}, and in Node ${theirs}`);
      return { cupola, peer };
    });
    yield { name, cupola: median(times.map(({ cupola }) => cupola)), peer: median(times.map(({ peer }) => peer)) };
  }
}

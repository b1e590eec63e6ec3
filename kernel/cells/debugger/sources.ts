/** Names cells as JupyterLab does, which hashes their text to find the cell that a path stands for. */
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const NAMING = {
  hashMethod: 'Murmur2',
  hashSeed: 0xc70f6907,
  // Nothing is written there: the `source` request gives a cell's text. JupyterLab shows `Cell [3]` in place of a
  // path only if that has `ipykernel_` in it.
  tmpFilePrefix: join(tmpdir(), `cupola_like_ipykernel_${process.pid}`, '/'),
  tmpFileSuffix: '.ts',
};

const MULTIPLIER = 0x5bd1e995;

/** MurmurHash2, in 32 bits. */
function murmur2(bytes: Buffer, seed: number): number {
  const whole = bytes.length & ~3;
  let hash = seed ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (whole < bytes.length) hash = Math.imul(hash ^ bytes.readUIntLE(whole, bytes.length - whole), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** The text of each cell that has been named, by its path. */
export const cellTexts = new Map<string, string>();

export function pathOfCell(text: string): string {
  const path = NAMING.tmpFilePrefix + murmur2(Buffer.from(text), NAMING.hashSeed) + NAMING.tmpFileSuffix;
  cellTexts.set(path, text);
  return path;
}

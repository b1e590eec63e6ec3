// Each case is the same program in Cupola and in Python, over the random vectors a, b and c.
import type { ArrayModule, NDArray } from 'cupola';

export interface Case {
  name: string;
  run(xp: ArrayModule, a: NDArray, b: NDArray, c: NDArray): NDArray;
  python: string;
}

export const CASES: Case[] = [
  { name: 'a + b', run: (_xp, a, b) => a + b, python: 'a + b' },
  { name: '2*a + 3*b - a*c', run: (_xp, a, b, c) => 2 * a + 3 * b - a * c, python: '2 * a + 3 * b - a * c' },
  { name: 'log1p(exp(-abs(a)))', run: (xp, a) => xp.log1p(xp.exp(-xp.abs(a))), python: 'xp.log1p(xp.exp(-xp.abs(a)))' },
  { name: 'sum((a - b)**2)', run: (xp, a, b) => xp.sum((a - b) ** 2), python: 'xp.sum((a - b) ** 2)' },
];

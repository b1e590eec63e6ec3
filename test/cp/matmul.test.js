import { test } from 'node:test';
import { DTYPES, check, sample, thinned } from '../support/parity.js';

const CLOSE = { ulps: 8, scale: 400 };

test('dtypes', () => {
  for (const dtype of thinned(DTYPES, [...DTYPES, 'float16', 'float64', 'complex64'])) {
    check(dtype, (xp) => xp.matmul(sample(xp, dtype, [3, 5]), sample(xp, dtype, [5, 4], { seed: 2 })), CLOSE);
  }
});

test('vectors, stacks, and empty and unaligned shapes', () => {
  const pairs = [
    [[5], [5]],
    [[5], [5, 3]],
    [[3, 5], [5]],
    [
      [4, 1],
      [1, 3],
    ],
    [
      [2, 3, 5],
      [5, 4],
    ],
    [[5], [2, 5, 4]],
    [
      [2, 1, 3, 5],
      [3, 5, 2],
    ],
    [
      [900, 3, 3],
      [900, 3, 3],
    ],
    [
      [3, 0],
      [0, 2],
    ],
    [
      [0, 3],
      [3, 2],
    ],
    [
      [2, 3],
      [2, 3],
    ],
    [[], [3]],
  ];
  for (const [a, b] of pairs)
    check(`[${a}] by [${b}]`, (xp) => sample(xp, 'float64', a).matmul(sample(xp, 'float64', b, { seed: 2 })), CLOSE);
});

test('transposed, strided and reversed operands', () => {
  const forms = [(a) => a.T.getitem(':6, :6'), (a) => a.getitem('::2, :6'), (a) => a.getitem('5::-1, ::2')];
  for (const [i, left] of forms.entries()) {
    for (const [j, right] of forms.entries()) {
      check(
        `forms ${i} and ${j}`,
        (xp) => {
          const [a, b] = [left(sample(xp, 'float32', [12, 12])), right(sample(xp, 'float32', [12, 12], { seed: 2 }))];
          return [xp.matmul(a, b), xp.matmul(a, b.getitem(':, 0')), xp.matmul(a.getitem(0), b)];
        },
        CLOSE,
      );
    }
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp } from 'cupola';
import { checkAll, counting } from '../support/cases.js';
import { check, sample, thinned } from '../support/parity.js';

const MODES = [
  { mode: 'constant' },
  {
    mode: 'constant',
    constant_values: [
      [1, 2],
      [3, 4],
    ],
  },
  { mode: 'edge' },
  { mode: 'wrap' },
  { mode: 'linear_ramp' },
  { mode: 'linear_ramp', end_values: [5, 2] },
  ...['reflect', 'symmetric'].flatMap((mode) => [{ mode }, { mode, reflect_type: 'odd' }]),
  ...['maximum', 'minimum', 'mean', 'median'].flatMap((mode) => [{ mode }, { mode, stat_length: [2, 9] }]),
];

const LONG = [
  [4, 3],
  [
    [9, 2],
    [1, 14],
  ],
];
const LAYOUTS = thinned(
  [
    LONG,
    [[1, 5], 3],
    [
      [2, 2],
      [0, 7],
    ],
    [
      [3, 0],
      [[2], [0]],
    ],
  ],
  [LONG],
);

for (const options of MODES) {
  test(`pad with ${JSON.stringify(options)}`, () => {
    for (const dtype of thinned(['int64', 'uint8', 'float32', 'float64', 'complex128'], ['int64'])) {
      for (const [shape, widths] of LAYOUTS) {
        const label = `${dtype} (${shape}) by ${widths}`;
        check(label, (xp) => xp.pad(sample(xp, dtype, shape), widths, options), { ulps: 8, scale: 30 });
      }
    }
  });
}

test('pad keeps shapes and orders, and refuses what NumPy does', () => {
  checkAll([
    (xp) => xp.pad(counting(xp, 2, 1, 2), 1, { constant_values: xp.array([7, 8]) }),
    (xp) => xp.pad(counting(xp, 2, 3), xp.array([1, 2]), 'empty').shape,
    (xp) => xp.pad(counting(xp, 2, 3).T, 1).flags.f_contiguous,
    (xp) => xp.pad(counting(xp, 0, 2), 1),
    (xp) => xp.pad(xp.array(4), 1),
    (xp) => xp.pad(counting(xp, 0, 2), 1, 'edge'),
    (xp) => xp.pad(counting(xp, 3), -1),
    (xp) => xp.pad(counting(xp, 3), 1.5),
    (xp) => xp.pad(counting(xp, 3), [1, 2, 3]),
    (xp) => xp.pad(counting(xp, 3), 1, 'mirror'),
    (xp) => xp.pad(counting(xp, 3), 1, { mode: 'edge', constant_values: 1 }),
    (xp) => xp.pad(counting(xp, 3), 1, { mode: 'maximum', stat_length: 0 }),
  ]);
  assert.throws(() => cp.pad(cp.arange(3), 1, { constant_values: 0.5 }), /astype/);
});

test('pad calls a function for each vector of each axis', () => {
  const kept = [];
  const mark = (vector, [before], axis) => {
    vector[`:${before}`] = axis + 7;
    kept.push(cp.sum(vector));
  };
  assert.deepEqual(cp.pad([[1]], 1, mark).tolist(), [
    [8, 7, 7],
    [8, 1, 0],
    [8, 0, 0],
  ]);
  assert.deepEqual(kept.map(Number), [7, 8, 7, 22, 9, 8]);
});

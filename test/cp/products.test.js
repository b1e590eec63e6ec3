import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp } from 'cupola';
import { checkAll, counting } from '../support/cases.js';
import { ALL_DTYPES, check, sample, thinned } from '../support/parity.js';

const SHAPES = {
  dot: [
    [5, 5],
    [[2, 3], 3],
    [3, [2, 3, 4]],
    [
      [2, 3, 4],
      [5, 4, 2],
    ],
    [[], [2, 2]],
    [
      [2, 0],
      [0, 3],
    ],
    [
      [2, 3],
      [2, 3],
    ],
  ],
  inner: [
    [
      [2, 3],
      [4, 2, 3],
    ],
    [3, []],
    [3, 4],
  ],
  vdot: [
    [
      [2, 3],
      [3, 2],
    ],
    [0, 0],
    [2, 3],
  ],
  outer: [
    [[2, 2], 3],
    [0, 2],
  ],
  tensordot: [
    [
      [2, 3, 4],
      [3, 4, 5],
    ],
    [
      [2, 3],
      [2, 3],
    ],
    [
      [2, 3],
      [3, 2],
    ],
  ],
  kron: [
    [
      [2, 3],
      [3, 2],
    ],
    [2, [2, 1, 3]],
    [[], 3],
    [
      [0, 2],
      [2, 2],
    ],
  ],
  cross: [
    [[4, 3], 3],
    [
      [2, 1, 2],
      [4, 3],
    ],
    [3, 2],
    [[4, 2], 2],
    [4, 4],
  ],
};

for (const [name, pairs] of Object.entries(SHAPES)) {
  test(name, () => {
    for (const dtype of thinned(ALL_DTYPES, ['complex64'])) {
      for (const [a, b] of thinned(pairs, pairs.slice(0, 2))) {
        const body = (xp) => xp[name](sample(xp, dtype, a), sample(xp, dtype, b, { seed: 2 }));
        check(`${dtype} (${a}) by (${b})`, body, { ulps: 4, scale: 200 });
      }
    }
  });
}

test('the keywords of products', () => {
  checkAll([
    (xp) => xp.dot(counting(xp, 2, 3), xp.ones(3), xp.empty(2)),
    (xp) => xp.dot(counting(xp, 2, 3), xp.ones(3), xp.empty(2, 'float32')),
    (xp) => xp.dot(xp.ones(2, 'float32'), 2),
    (xp) => xp.outer([1, 2], [3, 4], xp.empty([2, 2])),
    (xp) =>
      [
        0,
        1,
        [0, 1],
        [
          [1, 0],
          [0, -1],
        ],
      ].map((axes) => xp.tensordot(counting(xp, 2, 3), counting(xp, 3, 2), axes)),
    (xp) => xp.tensordot(counting(xp, 2, 3), counting(xp, 3, 2), [[0, 1], [1]]),
    (xp) => xp.cross(counting(xp, 3, 2), counting(xp, 2, 3), { axisa: 0, axisc: 0 }),
    (xp) => xp.cross(counting(xp, 3, 2), xp.square(counting(xp, 3, 2)), { axis: 0 }),
    (xp) => xp.cross(1, [1, 2, 3]),
  ]);
  assert.throws(() => cp.dot(cp.ones([2, 3]), cp.ones([2, 3])), /dot: shapes \(2, 3\) and \(2, 3\) do not align/);
});

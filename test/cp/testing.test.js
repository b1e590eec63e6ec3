import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { check } from '../support/parity.js';

const next = 1 + 2 ** -52;
const PAIRS = [
  [
    [1.5, 2],
    [1.5, 2],
  ],
  [
    [1, 2],
    [1, 3],
  ],
  [
    [0.5, 2],
    [1, 3],
  ],
  [
    [1, 0.5],
    [next, 0.5],
  ],
  [
    [1, 0.5],
    [1 + 2 ** -50, 0.5],
  ],
  [
    [1, 0.5],
    [1.000001, 0.5],
  ],
  [
    [1, 0.5],
    [1.00001, 0.5],
  ],
  [
    [NaN, 1],
    [NaN, 1],
  ],
  [
    [NaN, 1],
    [NaN, 2],
  ],
  [
    [NaN, 1],
    [0, 1],
  ],
  [[Infinity], [Infinity]],
  [[-Infinity], [Infinity]],
  [[-5e-324], [5e-324]],
  [[], []],
];

function agree(name, x, y, options = {}, dtype = 'float64') {
  check(`${name}(${x}; ${y}; ${JSON.stringify(options)}) in ${dtype}`, (xp) => {
    xp.testing[name](xp.array(x, dtype), xp.array(y, dtype), options);
    return true;
  });
}

test('each assertion passes and fails where NumPy does', () => {
  const shaped = ['assert_allclose', 'assert_array_equal', 'assert_array_almost_equal', 'assert_array_less'];
  for (const name of [...shaped, 'assert_array_almost_equal_nulp', 'assert_array_max_ulp'])
    for (const [x, y] of PAIRS) agree(name, x, y);
  for (const name of shaped) {
    agree(name, [2, 2], 2);
    agree(name, [2, 2], [[2, 2]]);
    agree(name, [3, 4], [3, 5], {}, 'uint8');
    agree(name, [true], [true], {}, 'bool');
  }
  agree('assert_allclose', [1], [1.05], { rtol: 0.1 });
  agree('assert_allclose', [0], [0.05], { atol: 0.1 });
  agree('assert_allclose', [NaN], [NaN], { equal_nan: false });
  agree('assert_allclose', [cp.complex(1, 1)], [cp.complex(1, 1.1)], {}, 'complex64');
  agree('assert_array_almost_equal', [1], [1.014], { decimal: 2 });
  for (const nulp of [1, 2]) agree('assert_array_almost_equal_nulp', [1], [1 + 2 ** -22], { nulp }, 'float32');
  check('counts', (xp) => xp.testing.assert_array_max_ulp(xp.array([1, -5e-324]), xp.array([next, 5e-324]), 2).ravel());
});

test('strict, lists, and operands on two sides', () => {
  const { assert_array_equal, assert_array_list_equal } = cp.testing;
  assert_array_equal(cp.array([1, 2]), np.array([1, 2], 'int8'));
  assert.throws(() => assert_array_equal([1], np.array([1], 'int8'), { strict: true }), /dtypes int64, int8 mismatch/);
  assert.throws(() => assert_array_equal([1], 1, { strict: true }), /shapes \(1,\), \(\) mismatch/);
  assert_array_list_equal([cp.array([1]), [2]], [[1], np.array([2])]);
  assert.throws(() => assert_array_list_equal([[1], [2]], [[1], [3]]), /Item 1 is not equal/);
  assert.throws(() => assert_array_list_equal([[1]], []), /1 and 0 items/);
});

test('a failure says where and by how much', () => {
  assert.throws(
    () =>
      cp.testing.assert_allclose(
        cp.array([
          [1, 2],
          [3, 4],
        ]),
        [
          [1, 2],
          [4, 4],
        ],
        { err_msg: 'step 7' },
      ),
    (error) =>
      error instanceof assert.AssertionError &&
      /step 7\n.*1 \/ 4 \(25%\)\n.*\[1, 0\]\n.*absolute.*: 1\n.*relative.*: 0.25\n ACTUAL: array/.test(error.message),
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { checkAll, counting } from '../support/cases.js';
import { run } from '../support/cells.js';
import { python } from '../support/oracle.js';
import { ALL_DTYPES, check, modules, sample, thinned } from '../support/parity.js';

const matrix = (xp) => counting(xp, 3, 4);
const cube = (xp) => counting(xp, 2, 3, 4);
const OFFSETS = [-5, -1, 0, 2, 4];

test('diagonals and triangles', () => {
  for (const dtype of thinned(ALL_DTYPES, ['float32'])) {
    for (const name of ['tril', 'triu', 'trace', 'diagflat', 'vander']) {
      const shape = name === 'vander' ? 4 : [3, 4];
      check(`${name} of ${dtype}`, (xp) => xp[name](sample(xp, dtype, shape)), { ulps: 4, scale: 9 });
    }
  }
  checkAll([
    (xp) => OFFSETS.map((k) => [xp.diag(matrix(xp), k), xp.diag([1, 2], k), xp.diagonal(cube(xp), k, 2, 0)]),
    (xp) => OFFSETS.map((k) => [xp.tri(3, 4, k), xp.tril(cube(xp), k), xp.triu([1, 2, 3], k)]),
    (xp) => [xp.trace(cube(xp), 1, 1, 2), xp.trace(matrix(xp), 9), xp.trace(matrix(xp), { dtype: 'float64' })],
    (xp) => xp.diag(cube(xp)),
    (xp) => xp.diagonal([1, 2]),
    (xp) => xp.diagonal(matrix(xp), 0, 1, -1),
    (xp) => xp.diagonal(matrix(xp)).setitem([0], 1),
    (xp) => xp.tril(3),
    (xp) => [xp.tri(0), xp.tri(2, { dtype: 'bool' })],
    (xp) => [xp.vander([0, 3, -7], 25, true), xp.vander([1, 2], 0)],
    (xp) => xp.vander(matrix(xp)),
  ]);
});

test('index arrays', () => {
  checkAll([
    (xp) => [xp.diag_indices(3), xp.diag_indices(2, 3), xp.diag_indices_from(xp.empty([2, 2, 2]))],
    (xp) => xp.diag_indices_from(matrix(xp)),
    (xp) => OFFSETS.map((k) => [xp.tril_indices(3, k, 4), xp.triu_indices(3, k)]),
    (xp) => [xp.tril_indices_from(matrix(xp), 1), xp.triu_indices_from(matrix(xp)), xp.mask_indices(3, xp.triu, 1)],
    (xp) => xp.tril_indices_from(cube(xp)),
    (xp) => xp.ix_([0, 2], [true, false, true], []),
    (xp) => xp.ix_(matrix(xp)),
    (xp) => ['C', 'F'].map((order) => xp.unravel_index(matrix(xp), [2, 3, 2], order)),
    (xp) => xp.unravel_index(2 ** 40 + 5, [2 ** 21, 2 ** 20]),
    (xp) => xp.unravel_index([6], [2, 3]),
    (xp) => xp.unravel_index([-1], [2, 3]),
    (xp) => xp.unravel_index([0.5], [2, 3]),
    (xp) =>
      ['C', 'F'].map((order) =>
        xp.ravel_multi_index(
          [
            [0, 1],
            [2, 0],
          ],
          [2, 3],
          { order },
        ),
      ),
    (xp) => xp.ravel_multi_index([[-1, 5], 4], [2, 3], ['wrap', 'clip']),
    (xp) =>
      xp.ravel_multi_index(
        [
          [0, 2],
          [2, 0],
        ],
        [2, 3],
      ),
    (xp) => xp.ravel_multi_index([[0]], [2, 3]),
    (xp) => xp.ravel_multi_index([[0], [0]], [2, 0], 'wrap'),
  ]);
  assert.deepEqual(
    matrix(cp)
      .getitem(cp.ix_([0, 2], [1, 3]))
      .tolist(),
    [
      [1, 3],
      [9, 11],
    ],
  );
  for (const shape of [[2, 3], [[2, 1, 2]], [], [2, 0]]) {
    assert.deepEqual([...cp.ndindex(...shape)], python('builtins').list(python('numpy').ndindex(...shape)));
  }
  assert.deepEqual([...new cp.ndindex(2)], [[0], [1]]);
  assert.ok(cp.ndindex(2) instanceof cp.ndindex);
  assert.equal(new cp.broadcast([1, 2], [[1], [2], [3]]).size, 6);
});

test('grids', () => {
  const axes = (xp) => [xp.arange(3), xp.array([0.5, 1.5]), counting(xp, 2, 2)];
  checkAll([
    (xp) => [xp.meshgrid(), xp.meshgrid([1, 2]), xp.meshgrid(...axes(xp))],
    (xp) => xp.meshgrid(...axes(xp), { indexing: 'ij', copy: false }),
    (xp) => xp.meshgrid(...axes(xp), { sparse: true }),
    (xp) => xp.meshgrid([1], { indexing: 'yx' }),
    (xp) => [xp.indices([2, 3]), xp.indices([]), xp.indices([2, 0]), xp.indices([2, 3], 'float32', true)],
    (xp) => xp.indices([-1]),
    (xp) => xp.fromfunction(xp.subtract, [2, 3]),
  ]);
  checkAll(
    [
      (xp) => [xp.logspace(0, 3, 4), xp.logspace(0, 1, 4, false, 2, 'float32'), xp.logspace(0, 1, 0)],
      (xp) => xp.logspace([0, 1], 2, 3, { axis: -1 }),
      (xp) => xp.logspace(0, 2, 3, { base: [2, 3], axis: 1 }),
    ],
    { ulps: 4 },
  );
});

test('mgrid, ogrid, r_ and c_', async () => {
  const inPython = (text) => python('builtins').eval(text, { np: python('numpy') }, null);
  const CASES = [
    ["mgrid['0:3, 1:7:2']"],
    ["mgrid['-1:1:5j', ':2']", 'mgrid[-1:1:5j, :2]'],
    ["mgrid['0.3:2:0.1']"],
    ["mgrid['0.3:2:0.1, 0:1:50j, 2:3:1j']"],
    ["mgrid['0.0:2, 3:0:-1']"],
    ['mgrid[np.slice(1, 4), np.slice(2)]', 'mgrid[1:4, :2]'],
    ["ogrid['0:3,0:1:3j']"],
    ["ogrid['0:4']"],
    ["r_['1:4, 0, 4']"],
    ["r_['0:1:3j', [7, 8], 9]", 'r_[0:1:3j, [7, 8], 9]'],
    ['r_[1.0, 2]'],
    ['r_[[1.0, 2.0]]'],
    ['r_[5]'],
    ["r_[np.ones(2, 'float32'), 0.5]", "r_[np.ones(2, 'float32'), 0.5]"],
    ["r_['-1', np.eye(2), np.eye(2)]", "r_['-1', np.eye(2), np.eye(2)]"],
    ["r_['0,2', [1, 2], [3, 4]]", "r_['0,2', [1, 2], [3, 4]]"],
    ["r_['0,3,1', [1, 2], [3, 4]]", "r_['0,3,1', [1, 2], [3, 4]]"],
    ['c_[np.arange(2), np.eye(2)]'],
    ['c_[[[1, 2]], 0, 0]'],
    ["c_['0:3, 3:6']"],
  ];
  for (const [ours, theirs = ours.replaceAll("'", '')] of CASES) {
    const results = new Map();
    for (const xp of Object.values(modules)) {
      results.set(xp, await run(`np.${ours}`.replaceAll('np.', xp === cp ? 'cp.' : 'np.')));
    }
    check(ours, (xp) => results.get(xp), { reference: () => inPython(`np.${theirs}`) });
  }
  assert.deepEqual(cp.r_.getitem('0:2', [5, 6], np.arange(1)).tolist(), [0, 1, 5, 6, 0]);
  assert.deepEqual(np.mgrid['0:1, 0:2'].tolist(), [[[0, 0]], [[0, 1]]]);
  assert.throws(() => cp.r_[[1, 2]], /use getitem/);
  assert.throws(() => cp.c_[cp.arange(2)], /use getitem/);
  assert.throws(() => cp.mgrid['0:n'], /mgrid: cannot read 'n'/);
  assert.throws(() => cp.mgrid['2:'], /write start:stop/);
  assert.throws(() => cp.ogrid[3], /must be a range/);
  assert.throws(() => cp.r_.getitem('r', [1]), /cannot read the directive 'r'/);
});

test('parentheses around the items in brackets change nothing', async () => {
  assert.deepEqual(await run('cp.r_[(1, [2, 3])].tolist()'), [1, 2, 3]);
  assert.equal(await run('cp.arange(6).reshape(2, 3)[(1, 2)].item()'), 5);
  assert.equal(await run('[7, 8, 9][(1, 2)]'), 9);
});

test('windows', () => {
  for (const M of thinned([-1, 0, 1, 2, 9, 64], [9])) {
    for (const name of ['bartlett', 'blackman', 'hamming', 'hanning']) {
      check(`${name}(${M})`, (xp) => xp[name](M), { ulps: 4, scale: 1 });
    }
    check(`kaiser(${M})`, (xp) => xp.kaiser(M, 8.6), { ulps: 16, scale: 1 });
  }
});

test('arrays that meet requirements', () => {
  const described = (a) => [a, a.flags.c_contiguous, a.flags.f_contiguous, a.flags.writeable];
  checkAll([
    (xp) => described(xp.ascontiguousarray(matrix(xp).T)),
    (xp) => described(xp.asfortranarray(matrix(xp), 'float64')),
    (xp) => [xp.ascontiguousarray(3), xp.asfortranarray(3), xp.asanyarray([1, 2])],
    (xp) => [null, 'F', ['C_CONTIGUOUS', 'a'], 'OW'].map((flags) => described(xp.require(matrix(xp).T, null, flags))),
    (xp) => described(xp.require(xp.broadcast_to(matrix(xp), [3, 4]), null, ['W'])),
    (xp) => xp.require(matrix(xp), null, ['C', 'F']),
    (xp) => xp.asarray_chkfinite([1.5, 2]),
    (xp) => xp.asarray_chkfinite([1.5, -Infinity]),
  ]);
  const a = cp.eye(2);
  assert.equal(cp.ascontiguousarray(a), a);
  assert.equal(cp.require(a, 'float64', ['C', 'O', 'W']), a);
  assert.throws(() => cp.require(a, null, 'X'), /'X' is not a requirement/);
});

test('arrays from bytes and from iterables', () => {
  const bytes = Uint8Array.from({ length: 16 }, (_, i) => i);
  checkAll([
    (xp) => [xp.frombuffer(bytes), xp.frombuffer(bytes, 'complex64'), xp.frombuffer(bytes, 'int16', 3, 1)],
    (xp) => xp.frombuffer(bytes, 'int16', -1, 16),
    (xp) => xp.frombuffer(bytes, 'int16', -1, 1),
    (xp) => xp.frombuffer(bytes, 'int16', 9),
    (xp) => xp.frombuffer(bytes, 'int16', 0, 17),
    (xp) => [-1, 0, 2].map((count) => xp.fromiter([3, 1, 2], 'float32', count)),
    (xp) => xp.fromiter([3, 1, 2], 'int8', 4),
    (xp) => xp.fromiter([[1, 2]], 'int8'),
  ]);
  np.frombuffer(bytes.buffer, 'uint8', 2, 4).fill(99);
  assert.deepEqual([...bytes.subarray(3, 7)], [3, 99, 99, 6]);
  function* squares() {
    for (let i = 0; ; i++) yield i * i;
  }
  assert.deepEqual(cp.fromiter(squares(), 'int32', 4).tolist(), [0, 1, 4, 9]);
});

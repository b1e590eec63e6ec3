import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { checkAll, counting } from '../support/cases.js';
import { ALL_DTYPES, check, modules, sample, thinned } from '../support/parity.js';
import { seeded } from '../support/random.js';

const vector = (xp) => counting(xp, 6);
const matrix = (xp) => counting(xp, 3, 4);
const cube = (xp) => counting(xp, 2, 3, 4);
const hollow = (xp) => counting(xp, 0, 4);
const TYPES = thinned(ALL_DTYPES, ['float32']);

test('joining', () => {
  for (const dtype of TYPES) {
    check(dtype, (xp) => xp.concatenate([sample(xp, dtype, [3, 4]), sample(xp, dtype, [5, 3]).T], 1));
  }
  checkAll([
    (xp) => xp.concat([matrix(xp), hollow(xp), matrix(xp)]),
    (xp) => xp.concatenate([matrix(xp), 7, vector(xp)], { axis: null }),
    (xp) => xp.concatenate(cube(xp), -1),
    (xp) => xp.concatenate([vector(xp), [0.5]]),
    (xp) => xp.concatenate([vector(xp), [0.5]], { dtype: 'int64', casting: 'unsafe' }),
    (xp) => xp.concatenate([vector(xp), [0.5]], { dtype: 'int64' }),
    (xp) => xp.concatenate([vector(xp), [1]], { out: xp.zeros(7) }),
    (xp) => xp.concatenate([vector(xp), [1]], { out: xp.zeros(8) }),
    (xp) => xp.concatenate([vector(xp)], { out: xp.zeros(6), dtype: 'float64' }),
    (xp) => xp.concatenate([]),
    (xp) => xp.concatenate([1, 2]),
    (xp) => xp.concatenate([matrix(xp), vector(xp)], 1),
    (xp) => xp.concatenate([matrix(xp), matrix(xp).T]),
    (xp) => xp.concatenate([matrix(xp)], 2),
    (xp) => [0, 1, -1].map((axis) => xp.stack([matrix(xp), matrix(xp)], axis)),
    (xp) => xp.stack([1, 2]),
    (xp) => xp.stack([vector(xp), [1]]),
    (xp) => xp.stack([vector(xp)], 2),
    (xp) => [xp.vstack([[1, 2, 3, 4], matrix(xp)]), xp.vstack([1, 2], { dtype: 'float64' })],
    (xp) => [xp.hstack([1, vector(xp)]), xp.hstack([cube(xp), cube(xp)])],
    (xp) => [xp.dstack([vector(xp), vector(xp)]), xp.dstack([matrix(xp), counting(xp, 3, 4, 2)])],
    (xp) => xp.column_stack([[7, 8, 9], matrix(xp)]),
    (xp) => [xp.append(matrix(xp), 5), xp.append(matrix(xp), matrix(xp), 1)],
    (xp) => xp.append(matrix(xp), [1, 2, 3, 4], 0),
  ]);
});

test('concatenate into one of its own inputs reads them first', () => {
  const a = cp.arange(6);
  assert.equal(cp.concatenate([a['4:'], a[':4']], { out: a }), a);
  assert.deepEqual(a.tolist(), [4, 5, 0, 1, 2, 3]);
});

test('splitting', () => {
  checkAll([
    (xp) => xp.split(vector(xp), 3),
    (xp) => xp.split(vector(xp), [2, -1, 1, 9]),
    (xp) => xp.split(matrix(xp), xp.array([1]), 1),
    (xp) => xp.split(vector(xp), []),
    (xp) => xp.split(vector(xp), 4),
    (xp) => [4, 8].map((sections) => xp.array_split(vector(xp), sections)),
    (xp) => xp.array_split(vector(xp), 0),
    (xp) => [xp.hsplit(vector(xp), 2), xp.hsplit(matrix(xp), 2), xp.vsplit(matrix(xp), 3), xp.dsplit(cube(xp), [1])],
    (xp) => xp.vsplit(vector(xp), 2),
    (xp) => xp.dsplit(matrix(xp), 2),
  ]);
});

test('rearranging', () => {
  checkAll([
    (xp) => [xp.flip(cube(xp)), xp.flip(cube(xp), [0, -1]), xp.flipud(matrix(xp)), xp.fliplr(hollow(xp))],
    (xp) => xp.fliplr(vector(xp)),
    (xp) => xp.flip(vector(xp), 1),
    (xp) => [-1, 0, 1, 2, 7].map((k) => xp.rot90(matrix(xp), k)),
    (xp) => xp.rot90(cube(xp), 1, [2, 0]),
    (xp) => xp.rot90(cube(xp), 1, [0, -3]),
    (xp) => [0, 2, -2, 13, [1, 2]].map((shift) => xp.roll(matrix(xp).T, shift)),
    (xp) => [xp.roll(cube(xp), [1, -6], [1, 2]), xp.roll(matrix(xp), 1, [0, 1, 1]), xp.roll(hollow(xp), 1, 0)],
    (xp) => xp.roll(cube(xp), [1, 2], [0, 1, 2]),
    (xp) => xp.roll(xp.array(3), 1),
    (xp) => [-3, -1, 0, 1, 2, 3].map((start) => xp.rollaxis(cube(xp), 1, start).shape),
    (xp) => xp.rollaxis(cube(xp), 1, 4),
    (xp) => [xp.permute_dims(cube(xp), [1, 2, 0]), xp.matrix_transpose(cube(xp))],
    (xp) => xp.matrix_transpose(vector(xp)),
  ]);
});

test('tiling and repeating', () => {
  for (const dtype of TYPES) check(dtype, (xp) => xp.repeat(xp.tile(sample(xp, dtype, [2, 3]), 2), [2, 1], 0));
  checkAll([
    (xp) => [1, 2, 0, [], [2, 1, 2]].map((reps) => xp.tile(matrix(xp), reps)),
    (xp) => xp.tile(5, 3),
    (xp) => xp.tile(vector(xp), -1),
    (xp) => [2, [2], 0].map((count) => xp.repeat(matrix(xp).T, count)),
    (xp) => [xp.repeat(matrix(xp), 3, 0), xp.repeat(4, 2), xp.repeat(hollow(xp), 2, 1)],
    (xp) => xp.repeat(matrix(xp), xp.array([0, 3, 0, 1]), -1),
    (xp) => xp.repeat(matrix(xp), [0, 0, 0], 0),
    (xp) => xp.repeat(xp.arange(70001), xp.remainder(xp.arange(70001), 3)),
    (xp) => xp.repeat(matrix(xp), [1, 2], 0),
    (xp) => xp.repeat(matrix(xp), [1, -1, 2], 0),
    (xp) => xp.repeat(matrix(xp), xp.ones(3), 0),
    (xp) => xp.repeat(matrix(xp), -1),
  ]);
});

test('removing and adding elements', () => {
  const sparse = (xp) =>
    xp.pad(xp.eye(2, { dtype: 'int64' }), [
      [1, 2],
      [3, 0],
    ]);
  checkAll([
    (xp) => [1, -1, [0, 0, 5], []].map((indices) => xp.delete(matrix(xp), indices)),
    (xp) => [xp.delete(matrix(xp), xp.slice(0, null, 2), 1), xp.delete(matrix(xp), [true, false, true], 0)],
    (xp) => xp.delete(vector(xp), 6),
    (xp) => xp.delete(vector(xp), [0.5]),
    (xp) => xp.delete(vector(xp), [true, false]),
    (xp) => [5, [5, 5], [0, 2], []].map((shape) => xp.resize(matrix(xp).T, shape)),
    (xp) => xp.resize(hollow(xp), 3),
    (xp) => xp.resize(vector(xp), [-1, 2]),
    (xp) => ['fb', 'f', 'B'].map((trim) => xp.trim_zeros(xp.array([0, 0, 1, 0, 2, 0]), trim)),
    (xp) => ['fb', 'f', 'b'].map((trim) => xp.trim_zeros(xp.zeros(3, 'int64'), trim)),
    (xp) => [xp.trim_zeros(sparse(xp)), xp.trim_zeros(sparse(xp), 'f', 1), xp.trim_zeros(xp.zeros(0))],
    (xp) => xp.trim_zeros(vector(xp), 'x'),
  ]);
  assert.deepEqual(cp.delete(cp.arange(5), '1::2').tolist(), [0, 2, 4]);
});

test('insert', () => {
  const places = [0, 3, -1, -3, [1], [], [3, 0, 0, -1], [true, false, true]];
  checkAll([
    (xp) => places.map((obj) => xp.insert(matrix(xp), xp.array(obj, obj.length === 0 ? 'int64' : null), 7, 0)),
    (xp) => [xp.insert(matrix(xp), 5, [7, 8]), xp.insert(matrix(xp), [], []), xp.insert(hollow(xp), 0, 7)],
    (xp) => xp.insert(vector(xp), [2, 0, 2, -1], [6, 7, 8, 9]),
    (xp) => [1, [1]].map((obj) => xp.insert(counting(xp, 3, 2), obj, [7, 8, 9], 1)),
    (xp) => [1, [1]].map((obj) => xp.insert(counting(xp, 3, 2), obj, [[7], [8], [9]], -1)),
    (xp) => xp.insert(cube(xp), xp.slice(null, null, -2), 7, { axis: 1 }),
    (xp) => xp.insert(matrix(xp).T, 1, 7, 0).strides,
    (xp) => xp.insert(xp.ones(2, 'float32'), 1, 0.1),
    (xp) => xp.insert(vector(xp), 99, 1),
    (xp) => xp.insert(vector(xp), [0, 99], 1),
    (xp) => xp.insert(vector(xp), [[0, 1]], 1),
    (xp) => xp.insert(vector(xp), [0, 1], [1, 2, 3]),
    (xp) => xp.insert(counting(xp, 3, 2), 1, [7, 8], 1),
    (xp) => xp.insert(vector(xp), 0, 1, 1),
  ]);
  assert.deepEqual(cp.insert(cp.arange(4), '::2', 9).tolist(), [9, 0, 1, 9, 2, 3]);
  assert.throws(() => cp.insert(cp.arange(4), 1, 0.5), /astype/);
  assert.throws(() => cp.insert(cp.arange(4), 0.5, 1), /must be integers/);
});

test('dimensions and broadcasting', () => {
  checkAll([
    (xp) => ['atleast_1d', 'atleast_2d', 'atleast_3d'].map((name) => xp[name](1, vector(xp), matrix(xp), cube(xp))),
    (xp) => xp.atleast_2d(vector(xp)),
    (xp) => [3, [[1, 2]], cube(xp)].map((a) => [xp.shape(a), xp.ndim(a), xp.size(a)]),
    (xp) => xp.size(cube(xp), -1),
    (xp) => [xp.broadcast_shapes(), xp.broadcast_shapes(3, [2, 1], [0, 1, 1])],
    (xp) => xp.broadcast_shapes([2], [3]),
    (xp) => xp.broadcast_shapes([-1]),
    (xp) => xp.broadcast_arrays(counting(xp, 2, 1), vector(xp), 4),
    (xp) => xp.broadcast_arrays(matrix(xp), vector(xp)),
    (xp) => ['shape', 'size', 'nd', 'numiter'].map((name) => xp.broadcast(counting(xp, 2, 1), vector(xp))[name]),
  ]);
});

test("ravel in order 'K' follows memory", () => {
  checkAll([
    (xp) => xp.ravel(matrix(xp).T, 'K'),
    (xp) => xp.transpose(cube(xp), [1, 2, 0]).flatten('K'),
    (xp) => xp.ravel(xp.transpose(cube(xp), [1, 2, 0]), 'K'),
    (xp) => xp.ravel(xp.transpose(cube(xp), [2, 0, 1]).getitem('::-2, :, 1:'), 'K'),
    (xp) => xp.ravel(xp.broadcast_to(matrix(xp).T.getitem(':, None'), [4, 2, 3]), 'K'),
    (xp) => xp.ravel(xp.broadcast_to(vector(xp), [2, 6]).T, 'K'),
  ]);
  const a = cube(cp);
  assert.ok(cp.shares_memory(cp.ravel(cp.transpose(a, [1, 2, 0]), 'K'), a));
});

test('copyto', () => {
  const copied = (xp, dtype, ...args) => {
    const dst = xp.ones([2, 6], dtype);
    xp.copyto(dst, ...args);
    return dst;
  };
  checkAll([
    (xp) => copied(xp, 'float64', vector(xp)),
    (xp) => copied(xp, 'int64', vector(xp), { where: xp.greater(vector(xp), 2) }),
    (xp) => copied(xp, 'uint8', 200),
    (xp) => copied(xp, 'uint8', 300),
    (xp) => copied(xp, 'int64', 2.5),
    (xp) => copied(xp, 'int64', 2.5, 'unsafe'),
    (xp) => copied(xp, 'int8', vector(xp), 'safe'),
    (xp) => copied(xp, 'int64', matrix(xp)),
    (xp) => copied(xp, 'int64', 0, { where: vector(xp) }),
    (xp) => copied(xp, 'int64', 0, { where: xp.ones([2, 2, 6], 'bool') }),
  ]);
});

test('shares_memory is exact, and may_share_memory compares bounds', () => {
  const { next } = seeded(5);
  const pick = (items) => items[Math.floor(next() * items.length)];
  const index = () => [0, 1, 2].map(() => `${pick(['', 1, 2, 4])}::${pick([1, 2, 3, 4, -2, -3])}`).join(', ');
  for (let i = 0; i < 150; i++) {
    const pair = [index(), index()];
    check(pair.join(' and '), (xp) => {
      const a = xp.empty([5, 7, 9], 'int32');
      const views = pair.map((each) => a.getitem(each));
      return [xp.shares_memory(...views), xp.may_share_memory(...views)];
    });
  }
  const z = cp.empty(4, 'complex128');
  assert.deepEqual([cp.shares_memory(z.real, z.imag), cp.shares_memory(z, z.imag)], [false, true]);
  assert.equal(cp.shares_memory(z.real, z.imag, 'MAY_SHARE_BOUNDS'), true);
  assert.equal(cp.shares_memory(z, z.get()), false);
  const a = cp.empty([8, 8]);
  assert.throws(() => cp.shares_memory(a['::2, ::3'], a['::3, ::2'], 1), /max_work 1 is too little/);
});

test('stride tricks', () => {
  const tricks = (xp) => xp.lib.stride_tricks;
  checkAll([
    (xp) => tricks(xp).as_strided(vector(xp), [3, 4], [8, 8]),
    (xp) => tricks(xp).as_strided(vector(xp).getitem('4:'), [3], [-16]),
    (xp) => tricks(xp).as_strided(vector(xp), [2, 2]),
    (xp) => tricks(xp).as_strided(vector(xp), { writeable: false }).setitem([0], 1),
    (xp) => tricks(xp).sliding_window_view(matrix(xp), [2, 3]),
    (xp) => tricks(xp).sliding_window_view(matrix(xp), [2, 2], [1, -1]),
    (xp) => tricks(xp).sliding_window_view(vector(xp), 0),
    (xp) => tricks(xp).sliding_window_view(vector(xp), 7),
    (xp) => tricks(xp).sliding_window_view(matrix(xp), 2),
    (xp) => tricks(xp).sliding_window_view(vector(xp), 2).setitem([0], 1),
  ]);
  const { as_strided } = tricks(cp);
  assert.throws(() => as_strided(vector(cp), [4, 4], [8, 8]), /bytes 0 to 56, outside the array's 48/);
  assert.throws(() => as_strided(vector(cp), [2], [-8]), /bytes -8 to 8, outside/);
  assert.throws(() => as_strided(vector(cp), [2], [1]), /multiples of the itemsize 8/);
  assert.throws(() => as_strided(vector(cp), [2, 2], [8]), /one stride for each axis/);
});

test('view, byteswap and tobytes', () => {
  for (const dtype of TYPES) check(dtype, (xp) => sample(xp, dtype, [2, 3]).byteswap().view('uint8'));
  checkAll([
    (xp) => matrix(xp).T.view('float64'),
    (xp) => matrix(xp).getitem('::2, 2:').view('complex128'),
    (xp) => xp.array(1).view('uint64'),
    (xp) => xp.array(1).view('int32'),
    (xp) => matrix(xp).T.view('int32'),
    (xp) => counting(xp, 3).view('complex128'),
    (xp) => {
      const a = vector(xp);
      a.getitem('::2').byteswap(true);
      return a;
    },
  ]);
  const a = cp.array(
    [
      [1, 2],
      [3, 4],
    ],
    'uint8',
  );
  assert.deepEqual([a.tobytes(), a.tobytes('F'), a.T.tobytes('A')].map(String), ['1,2,3,4', '1,3,2,4', '1,2,3,4']);
  assert.throws(() => cp.empty(9, 'uint8')['1:'].view('int32'), /not aligned for int32/);
});

test('functions applied to parts of an array', () => {
  const along = (label, func, axis, reference) =>
    check(label, (xp) => xp.apply_along_axis((row) => func(xp, row), axis, cube(xp)), { reference });
  along(
    'to scalars',
    (xp, row) => xp.sum(row),
    1,
    (xp) => xp.apply_along_axis(xp.sum, 1, cube(xp)),
  );
  along(
    'to matrices',
    (xp, row) => xp.diag(row),
    1,
    (xp) => xp.apply_along_axis(xp.diag, 1, cube(xp)),
  );
  checkAll([
    (xp) => xp.apply_along_axis(xp.roll, -1, matrix(xp), 1),
    (xp) => xp.apply_along_axis(xp.sum, 0, vector(xp)),
    (xp) => xp.apply_along_axis(xp.sum, 1, hollow(xp)),
    (xp) => xp.apply_over_axes(xp.sum, cube(xp), [0, -1]),
    (xp) => xp.apply_over_axes(xp.flip, cube(xp), 1),
    (xp) => xp.piecewise(vector(xp), [xp.less(vector(xp), 2), xp.less(vector(xp), 1)], [xp.negative, 9, xp.square]),
    (xp) => xp.piecewise(vector(xp), xp.less(vector(xp), 2), [7]),
    (xp) => xp.piecewise(vector(xp), [xp.less(vector(xp), 2)], [xp.add, 0], 10),
    (xp) => xp.piecewise(3, [false, true], [1, xp.negative]),
    (xp) => xp.piecewise(vector(xp), [xp.less(vector(xp), 2)], [1, 2, 3]),
  ]);
  for (const xp of Object.values(modules)) {
    const halves = xp.apply_along_axis((row) => row[0].item() / 2, 0, matrix(xp));
    assert.deepEqual(halves.tolist(), [0, 0.5, 1, 1.5]);
  }
  assert.throws(() => np.piecewise(np.arange(2), [[true, false]], [0.5]), /astype/);
});

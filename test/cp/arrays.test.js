import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { DTYPES, check, modules, sample, thinned } from '../support/parity.js';
import { seeded } from '../support/random.js';

test('arrays from a shape', () => {
  for (const dtype of DTYPES)
    check(dtype, (xp) => [xp.zeros([2, 3], dtype), xp.ones(2, { dtype }), xp.eye(3, 4, 1, dtype)]);
  check('full', (xp) => [
    xp.full([2, 2], 0.5),
    xp.full(2, 7),
    xp.full([2, 2], [1, 2]),
    xp.full_like(xp.arange(2), 4),
    xp.identity(2),
  ]);
  check('like', (xp) => [xp.zeros_like(xp.arange(2)), xp.ones_like(xp.arange(2), { shape: [1, 3] })]);
  check('order', (xp) => [xp.zeros([2, 3], { order: 'F' }).strides, xp.ones([2, 3]).T.copy('K').strides]);
  check('a negative size', (xp) => xp.zeros(-1));
  check('a size that overflows', (xp) => xp.ones([2 ** 32, 2 ** 32]));
});

test('arrays from data', () => {
  const inputs = [
    3,
    2.5,
    true,
    [],
    [[], []],
    [
      [1, 2],
      [3, 4.5],
    ],
    [true, 2],
    [1, cp.complex(0, 1)],
    [2n ** 63n],
    Int16Array.of(1, 2),
    [[1], [2, 3]],
  ];
  for (const input of inputs) check(String(input), (xp) => xp.array(input));
  check('an overflow', (xp) => xp.array([300], 'int8'));
  check('nested arrays', (xp) => xp.array([xp.arange(2), [xp.arange(3).sum(), 0.5]], { ndmin: 3 }));
  assert.throws(() => cp.array(['a']), /array: expected an array, a number or a list of them, not the string 'a'/);
});

test('ranges', () => {
  for (const args of [[5], [2, 11, 3], [5, 0, -2], [0, 1, 0.1], [3, 1], [0.5, 4]])
    check(`arange ${args}`, (xp) => xp.arange(...args));
  for (const stop of [1, -1]) check(`one step to ${stop}`, (xp) => xp.arange(0.5, stop, Infinity));
  check('arange in float32', (xp) => xp.arange(0.3, 9, 0.7, 'float32'), { ulps: 1 });
  for (const args of [
    [0, 1, 7],
    [2, -3, 4, false],
    [1, 2, 1],
    [1, 2, 0],
    [0, 1, -1],
  ])
    check(`linspace ${args}`, (xp) => xp.linspace(...args));
  check('linspace between arrays', (xp) => xp.linspace([0, 1], 9, { num: 4, axis: 1, dtype: 'int32' }));
});

test('views', () => {
  const cube = (xp) => xp.arange(24).reshape(2, 3, 4);
  check('axes', (xp) =>
    [cube(xp).T, cube(xp).transpose(1, 2, 0), xp.swapaxes(cube(xp), 0, -1), xp.moveaxis(cube(xp), [0, 1], [2, 0])].map(
      (a) => [a.shape, a.strides],
    ),
  );
  check('squeeze and expand', (xp) => [xp.squeeze(xp.ones([1, 3, 1])).shape, xp.expand_dims(cube(xp), [0, -1]).shape]);
  check('reshape', (xp) => [
    cube(xp).T.reshape(-1, 6),
    cube(xp).reshape([4, 6], { order: 'F' }),
    cube(xp).T.ravel(),
    cube(xp).flatten('F'),
  ]);
  check('reshape without a copy', (xp) => cube(xp).getitem(':, :, ::2').reshape(3, 2, 1, 2).getitem(':, :, 0').strides);
  check('a bad reshape', (xp) => cube(xp).reshape(5, -1));
  check('a write to a broadcast', (xp) => xp.broadcast_to(xp.arange(3), [2, 3]).fill(0));
  assert.equal(cube(cp).shape[-1], 4);
});

test('random basic indices, read and written', () => {
  const { below, pick } = seeded(7);
  const bound = () => pick(['', below(13) - 6]);
  const item = () =>
    pick([below(9) - 4, 'None', '...', `${bound()}:${bound()}`, `${bound()}:${bound()}:${pick([1, 2, -1, -3])}`]);
  for (let i = 0; i < thinned(400, 40); i++) {
    const index = Array.from({ length: 1 + below(4) }, item).join(', ');
    check(index, (xp) => {
      const a = sample(xp, 'int64', [4, 5, 3]);
      const before = a.getitem(index).copy();
      a.setitem([index], 100);
      return [before, a];
    });
  }
});

for (const [name, xp] of Object.entries(modules)) {
  test(`brackets without the compiler, on ${name}`, () => {
    const a = xp.arange(6).reshape(2, 3);
    a['0, 1:'] = [7, 8];
    assert.deepEqual(
      [...a].map((row) => row.tolist()),
      [
        [0, 7, 8],
        [3, 4, 5],
      ],
    );
    const element = a[-1][0];
    a[1] = 0;
    assert.equal(element.item(), 3);
    assert.throws(() => a[2], { name: 'IndexError' });
    assert.throws(() => a[0.5], { name: 'IndexError' });
    assert.throws(() => a[undefined], TypeError);
    for (const misuse of [() => a[[0, 1]], () => a[xp.less(a, 2)], () => a + a])
      assert.throws(misuse, /outside cell syntax/);
  });

  test(`nothing truncates unasked, on ${name}`, () => {
    const a = xp.arange(3);
    for (const value of [0.5, xp.ones(3), [1, 2, 2.5], cp.complex(1, 1)])
      assert.throws(() => a.setitem([':'], value), /astype.*dtype/);
    assert.throws(() => xp.full_like(a, 0.5), /astype/);
    assert.deepEqual(a.tolist(), [0, 1, 2]);
  });

  test(`reading values out, on ${name}`, () => {
    const big = xp.array([2n ** 60n + 1n]);
    assert.throws(() => big.tolist(), /bigint/);
    assert.deepEqual(big.tolist({ bigint: true }), [2n ** 60n + 1n]);
    assert.equal(JSON.stringify({ a: xp.eye(2) }), '{"a":[[1,0],[0,1]]}');
    assert.equal(xp.ones(3).mean().toFixed(2), '1.00');
    assert.equal(Number(xp.arange(4).sum()), 6);
    assert.throws(() => Number(xp.ones(1)), /not one number/);
    assert.equal(xp.arange(3).any(), true);
    assert.equal(xp.array([true, false])[1], false);
    assert.ok(xp.array(true) instanceof xp.ndarray);
  });
}

test('an output that overlaps its input', () => {
  for (const n of [2, 300]) {
    check(`x += x.T at ${n}`, (xp) => {
      const x = sample(xp, 'int64', [n, n]);
      return xp.add(x, x.T, { out: x });
    });
  }
  check('a shift', (xp) => {
    const x = xp.arange(5000);
    x.setitem(['1:'], x.getitem(':-1'));
    return x;
  });
});

test('host arrays and typed arrays share memory', () => {
  const typed = Float32Array.of(1, 2, 3);
  const shared = np.asarray(typed);
  typed[0] = 9;
  assert.equal(shared.sum().item(), 14);
  structuredClone(typed.buffer, { transfer: [typed.buffer] });
  assert.throws(() => shared.sum(), /detached/);

  const a = np.zeros(4);
  const shown = a['2:'].toTypedArray();
  shown[0] = 5;
  assert.deepEqual(a.tolist(), [0, 0, 5, 0]);
  a.dispose();
  assert.equal(shown.length, 0);
  assert.throws(() => a.sum(), /disposed/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np, value_and_grad } from 'cupola';
import { counted } from '../support/custom-kernels.js';
import { check, sample } from '../support/parity.js';

test('steps in several statements make one pass, into a reduction too', () => {
  const steps = (xp) => (a, b) => {
    const difference = xp.subtract(a, b);
    const square = xp.multiply(difference, difference);
    return xp.add(square, 1);
  };
  const total = (xp) => (a, b) => steps(xp)(a, b).sum({ axis: 1 });
  const operands = (xp) => [sample(xp, 'int32', [4, 6]), sample(xp, 'int32', [6], { seed: 2 })];
  for (const make of [steps, total]) {
    check(make.name, (xp) => cp.fuse(make(xp))(...operands(xp)), { reference: (xp) => make(xp)(...operands(xp)) });
    const args = operands(cp);
    assert.equal(
      counted('launches', () => cp.fuse(make(cp))(...args)),
      1,
    );
  }
});

test('intermediates take no memory', () => {
  const x = cp.ones(1024);
  cp.get_default_memory_pool().used_bytes();
  const taken = counted('used', () => cp.fuse(() => cp.add(cp.add(cp.add(x, 1), 1), 1))());
  assert.equal(taken, x.nbytes);
});

test('writes, views and reads see what step-by-step code would', () => {
  for (const xp of [cp, np]) {
    const x = xp.arange(3);
    const { before, after, largest } = cp.fuse(() => {
      const before = xp.multiply(x, 2);
      xp.add(x, 10, x);
      const after = xp.add(before, x);
      after['1:'].fill(0);
      return { before, after: xp.add(after, 1), largest: xp.add(x, 1).max().item() };
    })();
    assert.deepEqual([before.tolist(), after.tolist(), largest], [[0, 2, 4], [11, 1, 1], 13]);
  }
});

test('a long chain, and conditions', () => {
  const chain = cp.fuse({ kernel_name: 'chain' })((x) => {
    for (let i = 0; i < 40; i++) x = np.add(x, x);
    return np.greater(x.sum(), 0) === true ? x : null;
  });
  assert.deepEqual([chain.name, chain(np.ones(2)).tolist()], ['chain', [2 ** 40, 2 ** 40]]);
});

test('gradients pass through a fused function, and work inside one', () => {
  const square = cp.fuse((x) => cp.multiply(cp.add(x, 1), x).sum());
  const slope = (x) => value_and_grad(square)(x)[1];
  assert.deepEqual(slope(cp.array([0.5, 2])).tolist(), [2, 5]);
  assert.deepEqual(
    cp
      .fuse((x) => slope(cp.add(x, 1)))(cp.array([0.5, 2]))
      .tolist(),
    [4, 7],
  );
});

test('an escaped intermediate, an asynchronous function and a throw', () => {
  let escaped;
  cp.fuse((x) => void (escaped = cp.add(x, 1)))(cp.ones(2));
  assert.throws(() => escaped.tolist(), /intermediate of a fused function/);
  assert.throws(() => cp.fuse(async () => 1)(), /must not be asynchronous/);
  assert.throws(() => cp.fuse(3), /takes a function/);
  assert.throws(() => cp.fuse((x) => cp.add(x, cp.ones(3)))(cp.ones(2)), { name: 'ValueError' });
  const x = cp.ones(2);
  assert.equal(
    counted('launches', () => cp.add(x, 1)),
    1,
  );
});

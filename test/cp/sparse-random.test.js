import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp } from 'cupola';
import { thinned } from '../support/parity.js';
import { sparse } from '../support/sparse.js';

const { random } = sparse;
const same = (a, b) => cp.array_equal(a.toarray(), b.toarray());

test('the count of distinct positions is exact, and they are spread evenly', () => {
  const side = thinned(200, 40);
  for (const density of [0, 0.2, 0.6, 1]) {
    const a = random(side, side / 2, density, 'csr', { random_state: 3 });
    const count = Math.round((density * side * side) / 2);
    assert.deepEqual([a.format, a.nnz, cp.count_nonzero(a.toarray()).item()], ['csr', count, count]);
    if (count === 0) continue;
    // Each bound is five standard deviations.
    for (const half of [a[`:${side / 2}`], a[`:, :${side / 4}`]])
      assert.ok(Math.abs(half.nnz - count / 2) <= 2.5 * Math.sqrt(count));
    assert.ok(Math.abs(a.data.mean().item() - 0.5) <= 5 / Math.sqrt(12 * count));
  }
  assert.equal(random(1e9, 1e9, 5e-18).nnz, 5);
});

test('seeds and generators', () => {
  const draw = (random_state) => random(6, 6, 0.2, { random_state });
  assert.ok(same(draw(1), draw(1)) && !same(draw(1), draw(2)));
  const rng = cp.random.default_rng(1);
  assert.ok(same(draw(rng), draw(1)) && !same(draw(rng), draw(1)));
  const seeded = () => (cp.random.seed(5), draw(null));
  assert.ok(same(seeded(), seeded()));
});

test('values and bad input', () => {
  assert.equal(random(4, 4, 0.5, { dtype: 'complex64' }).dtype, cp.complex64);
  assert.deepEqual(random(2, 2, 0.5, { data_rvs: (count) => cp.full(count, 7) }).data.tolist(), [7, 7]);
  assert.throws(() => random(2, 2, 0.5, { data_rvs: () => cp.ones(3) }), /must return 2 values/);
  assert.throws(() => random(2, 2, 1.5), /density/);
  assert.throws(() => random(2, 2, 0.5, { dtype: 'int32' }), /data_rvs/);
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { assertCounts, assertFollows, tally, valuesOf } from '../support/goodness.js';
import { lacking, python } from '../support/oracle.js';
import { check, modules, onCuda, thinned } from '../support/parity.js';

const skip = lacking('scipy');

function philox(counter, key) {
  const low = (x) => BigInt.asUintN(32, x);
  let [a, b, c, d] = counter;
  for (let round = 0n; round < 10n; round++) {
    const [p, q] = [a * 0xd2511f53n, c * 0xcd9e8d57n];
    const [k0, k1] = [low(key[0] + round * 0x9e3779b9n), low(key[1] + round * 0xbb67ae85n)];
    [a, b, c, d] = [(q >> 32n) ^ b ^ k0, low(q), (p >> 32n) ^ d ^ k1, low(p)];
  }
  return [a, b, c, d];
}

const words = (text) => text.split(' ').map((word) => BigInt(`0x${word}`));
const KEY = words('a4093822 299f31d0');
const SEED = KEY[0] | (KEY[1] << 32n);

test('the bits are those of Philox4x32-10', () => {
  // Random123's known answers vouch for the model above.
  for (const [counter, key, result] of [
    ['0 0 0 0', '0 0', '6627e8d5 e169c58d bc57ac4c 9b00dbd8'],
    ['ffffffff ffffffff ffffffff ffffffff', 'ffffffff ffffffff', '408f276d 41c83b0e a20bc7c6 6d5451fd'],
    ['243f6a88 85a308d3 13198a2e 03707344', 'a4093822 299f31d0', 'd16cfe09 94fdcceb 5001e420 24126ea1'],
  ]) {
    assert.deepEqual(philox(words(counter), words(key)), words(result));
  }
  for (const xp of Object.values(modules)) {
    for (const first of [0n, 2n ** 32n - 300n]) {
      const rng = xp.random.default_rng(SEED);
      rng.stream.position = 4n * first;
      const blocks = Array.from({ length: 600 }, (_, i) => first + BigInt(i));
      const expected = blocks.flatMap((block) => philox([block % 2n ** 32n, block >> 32n, 0n, 0n], KEY));
      assert.deepEqual([...new Uint32Array(rng.bytes(16 * 600).buffer)], expected.map(Number));
    }
  }
});

test('normal values are the Box-Muller transform of those bits, to rounding', () => {
  const unit = (low, high) => Number(((high >> 1n) << 22n) | (low >> 10n)) / 2 ** 53;
  const z = valuesOf(cp.random.default_rng(SEED).standard_normal(4000));
  for (let i = 0; i < 2000; i++) {
    const [a, b, c, d] = philox([BigInt(i), 0n, 0n, 4n], KEY);
    const radius = Math.sqrt(-2 * Math.log(unit(a | 0x400n, b)));
    const angle = 2 * Math.PI * (unit(c, d) - 1 / 8);
    const error = Math.hypot(z[2 * i] - radius * Math.cos(angle), z[2 * i + 1] - radius * Math.sin(angle));
    assert.ok(error <= 8 * Number.EPSILON * radius, `pair ${i} is off by ${error}`);
  }
});

const EXACT = ['random', 'standard_normal', 'standard_exponential'].flatMap((name) =>
  ['float32', 'float64'].map((dtype) => (rng, size) => rng[name](size, dtype)),
);
EXACT.push((rng, size) => rng.integers(-5, 1e12, size));

test('a stream is the same on the host and the device, however it is cut into calls', () => {
  for (const draw of EXACT) {
    const rng = cp.random.default_rng(9);
    const pieces = [1, 2, 0, 1031, 3, 70_000].flatMap((size) => [...valuesOf(draw(rng, size))]);
    assert.deepEqual(Float64Array.from(pieces), valuesOf(draw(np.random.default_rng(9), pieces.length)));
  }
});

test('threads and instruction sets do not change a stream', { skip: onCuda && 'it is about the CPU' }, () => {
  const program = `import { np } from 'cupola'; import { hash } from 'node:crypto';
    const rng = np.random.default_rng(2), n = 200001;
    const draws = [rng.random(n), rng.standard_normal(n), rng.standard_normal(n, 'float32'), rng.gamma(0.5, 1, n)];
    console.log(draws.map((a) => hash('sha1', a.toTypedArray())).join());`;
  const digest = (CUPOLA_NUM_THREADS, CUPOLA_SIMD) =>
    execFileSync(process.execPath, ['--input-type=module', '-e', program], {
      env: { ...process.env, CUPOLA_NUM_THREADS, CUPOLA_SIMD },
      encoding: 'utf8',
    });
  const expected = digest('1', 'baseline');
  assert.match(expected, /^\w{40},/);
  assert.equal(digest('3', 'avx2'), expected);
  assert.equal(digest('7', 'avx512'), expected);
});

test('seeds', () => {
  const first = (seed) => cp.random.default_rng(seed).random().item();
  for (const same of [7n, [7], np.array(7), Uint8Array.of(7), { seed: 7 }]) assert.equal(first(same), first(7));
  assert.equal(first([1, 2]), first(cp.array([1, 2])));
  const children = cp.random
    .default_rng(0)
    .spawn(2)
    .map((child) => child.random().item());
  const distinct = [0, 1, 2 ** 32, 2n ** 64n, [0, 1], [1, 0], null, undefined].map(first).concat(children);
  assert.equal(new Set(distinct).size, distinct.length);
  assert.throws(() => first(-1), { name: 'ValueError' });
  for (const seed of [1.5, 'x', { sed: 1 }]) assert.throws(() => first(seed), TypeError);
});

test('the module draws from a RandomState of its own', () => {
  const { seed, rand, RandomState, Generator, default_rng } = cp.random;
  seed(3);
  np.random.seed(3);
  const expected = new RandomState(3).random_sample([2, 3]).tolist();
  assert.deepEqual(rand(2, 3).tolist(), expected);
  assert.deepEqual(np.random.ranf([2, 3]).tolist(), expected);
  const state = RandomState({ seed: 3 });
  cp.random.set_random_state(state);
  assert.equal(cp.random.get_random_state(), state);
  assert.deepEqual(cp.random.sample({ size: [2, 3] }).tolist(), expected);
  assert.throws(() => np.random.set_random_state(state), /expected a np.random.RandomState/);

  const rng = default_rng(3);
  assert.ok(state instanceof RandomState && rng instanceof Generator && !(rng instanceof RandomState));
  assert.equal(default_rng(rng), rng);
  assert.throws(() => Generator(), /use random.default_rng/);
  assert.throws(() => rng.random.call(undefined), /call it on its generator/);
  assert.ok(rng.random(2) instanceof cp.ndarray && np.random.RandomState(1).randn(2) instanceof np.ndarray);
  assert.deepEqual(
    [rand().ndim, cp.random.randn(2, { dtype: 'float32' }).dtype, cp.random.bytes(5).length],
    [0, cp.float32, 5],
  );
});

test('a draw goes to the current device, and leaves no temporaries', () => {
  cp.cuda.ensure_devices(2);
  const rng = cp.random.default_rng(1);
  assert.equal(cp.cuda.Device(1).run(() => rng.random(2)).device.id, 1);
  const pool = cp.get_default_memory_pool();
  const before = pool.used_bytes();
  rng.gamma([1, 2], 3, [1000, 2]).dispose();
  assert.equal(pool.used_bytes(), before);
});

test('out receives the values', () => {
  const out = cp.zeros([3, 2], 'float32').T;
  assert.equal(cp.random.default_rng(1).standard_normal({ out }), out);
  assert.deepEqual(out.tolist(), cp.random.default_rng(1).standard_normal([2, 3], 'float32').tolist());
  assert.throws(() => cp.random.random(3, { out }), /size must match the shape of out/);
  assert.throws(() => cp.random.random({ out, dtype: 'float64' }), /dtype must match/);
});

test('integers cover the whole of 64 bits', { skip }, () => {
  const rng = cp.random.default_rng(1);
  const law = (low, width) => python('scipy.stats').uniform(low, width);
  assertFollows('int64', rng.integers(-(2n ** 63n), 2n ** 63n, 20_000), law(-(2 ** 63), 2 ** 64));
  assertFollows('uint64', rng.integers(0, 3n * 2n ** 62n, 20_000, 'uint64'), law(0, 3 * 2 ** 62));
});

const REPEATS = thinned(3000, 150);
const repeated = (draw) => Array.from({ length: REPEATS }, () => draw().tolist());

function assertUniform(label, rows, classes) {
  const counts = [...tally(rows).values()];
  assert.equal(counts.length, classes, label);
  assertCounts(
    label,
    counts,
    counts.map(() => 1 / classes),
  );
}

test('every order of a shuffle is equally likely', { skip }, () => {
  const rng = cp.random.default_rng(11);
  assertUniform(
    'permutation',
    repeated(() => rng.permutation(3)),
    6,
  );
  assertUniform(
    'choice',
    repeated(() => rng.choice(3, 2, false)),
    6,
  );
  assertUniform('permuted', rng.permuted(cp.broadcast_to(cp.arange(4), [2400, 4]), 1).tolist(), 24);
});

test('shuffles move whole items, and lose none', () => {
  const a = cp.arange(60).reshape(20, 3);
  const order = cp.random.default_rng(1).permutation(20).tolist();
  const expected = order.map((i) => [3 * i, 3 * i + 1, 3 * i + 2]);
  assert.deepEqual(
    order.toSorted((i, j) => i - j),
    cp.arange(20).tolist(),
  );
  assert.deepEqual(np.random.default_rng(1).permutation(20).tolist(), order);
  assert.deepEqual(cp.random.default_rng(1).permutation(a).tolist(), expected);
  for (const target of [a.get(), a.copy()]) {
    assert.equal(cp.random.default_rng(1).shuffle(target.T, { axis: 1 }), undefined);
    assert.deepEqual(target.tolist(), expected);
  }
  assert.deepEqual(
    cp.random.default_rng(1).permuted(a).ravel().tolist(),
    cp.random.default_rng(1).permutation(60).tolist(),
  );
  assert.throws(() => cp.random.shuffle([1, 2]), /x must be an array/);
  assert.throws(() => np.random.shuffle(a), /not downloaded implicitly/);
});

test('choice follows p, with and without replacement', { skip }, () => {
  const rng = cp.random.default_rng(12);
  const p = [0, 0.1, 0.6, 0, 0.3, 0];
  const counts = tally(rng.choice([10, 11, 12, 13, 14, 15], 50_000, { p }).tolist());
  assert.equal(counts.size, 3);
  assertCounts(
    'replaced',
    ['11', '12', '14'].map((item) => counts.get(item)),
    [0.1, 0.6, 0.3],
  );

  const pairs = tally(repeated(() => rng.choice(6, 2, false, p)));
  const chances = [...pairs.keys()].map((pair) => pair.split(',')).map(([i, j]) => (p[i] * p[j]) / (1 - p[i]));
  assert.equal(pairs.size, 6);
  assertCounts('not replaced', [...pairs.values()], chances);
});

test('a small distinct sample does not list its population', { skip }, () => {
  for (const population of [120_000, 1e15]) {
    const chosen = cp.random.default_rng(13).choice(population, 10_000, false);
    assert.equal(new Set(chosen.tolist()).size, 10_000);
    assertFollows('the items', chosen, python('scipy.stats').randint(0, population));
    assertFollows('the first items', chosen.getitem(':5000'), python('scipy.stats').randint(0, population));
  }
});

test("choice and the shuffles have NumPy's shapes and errors", () => {
  const p = [0, 1, 0];
  const matrix = [
    [1.5, 2, 3],
    [4, 5, 6],
  ];
  // prettier-ignore
  for (const [name, ...args] of [
    ['choice', 3, { p }], ['choice', [7, 8, 9], [2, 2], { p }], ['choice', matrix, [4, 1], { p, axis: 1 }],
    ['choice', matrix, { p: [0, 1] }], ['choice', 0, 0], ['choice', [], 0], ['choice', 3, 0, false], ['choice', 3, 0, { p }],
    ['choice', 0], ['choice', -1], ['choice', [], 1], ['choice', 3, 4, false], ['choice', 3, 2, false, p], ['choice', 2, { p }],
    ['choice', 2, { p: [0.5, 0.6] }], ['choice', 2, { p: [-0.5, 1.5] }], ['choice', 2, { p: [NaN, 1] }],
    ['permutation', 0], ['permutation', [[1, 2]]], ['permutation', matrix, 2], ['permuted', []],
  ]) {
    check(`${name}(${JSON.stringify(args)})`, (xp) => xp.asarray(xp.random.default_rng(1)[name](...args)));
  }
  assert.throws(() => cp.random.choice(matrix, { axis: 2 }), { name: 'AxisError' });
});

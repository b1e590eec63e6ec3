import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, detach, jit, np, requires_grad, value_and_grad } from 'cupola';
import { counter, run } from '../support/cells.js';
import { assertClose } from '../support/gradients.js';

await run("import { value_and_grad, detach, jit } from 'cupola'");

const slope = (f, ...args) => value_and_grad(f)(...args)[1];

test('operators and indexing, against a closed form, with no read from the device', async () => {
  await run('const x = cp.array([0.5, -1.0, 2.0]); const f = (x) => cp.sum(x ** 3 - 2 * x) + x[0] / x[-1]');
  const before = counter('downloads');
  const [value, grad] = await run('value_and_grad(f)(x)');
  assert.equal(counter('downloads'), before);
  assert.ok(value instanceof cp.ndarray && grad instanceof cp.ndarray);
  assertClose(value, 4.375);
  assertClose(grad, [0.75 - 2 + 0.5, 3 - 2, 12 - 2 - 0.125]);
});

test('a qubit rotated by a plain number', async () => {
  const [value, grad] = await run(`value_and_grad((t) => {
    const c = cp.cos(t / 2), s = cp.sin(t / 2);
    const psi = cp.matmul(cp.array([[c, -s], [s, c]]), cp.array([1, 0])) * cp.complex(c, s);
    return cp.real(psi[0] * psi[0]);
  })(0.7)`);
  assertClose(value, Math.cos(0.35) ** 2 * Math.cos(0.7));
  assertClose(grad, (-Math.sin(0.7) * Math.cos(0.7)) / 2 - Math.cos(0.35) ** 2 * Math.sin(0.7));
});

test('arguments of each kind', () => {
  const squares = (x) => cp.sum(cp.square(x));
  for (const x of [[1, 2], new Float64Array([1, 2]), cp.array([1, 2]), np.array([1, 2])]) {
    assertClose(slope(squares, x), [2, 4]);
    assert.equal(slope(squares, x).dtype, cp.float64);
  }
  assert.ok(slope(squares, np.ones(2)) instanceof np.ndarray);
  assertClose(slope(squares, cp.zeros([0, 2])), np.zeros([0, 2]));
  const { w, layers } = slope((p) => cp.multiply(cp.sum(p.layers[1]), p.w), { w: 3, layers: [cp.ones(1), cp.ones(2)] });
  assert.deepEqual([w.item(), layers[0].tolist(), layers[1].tolist()], [2, [0], [3, 3]]);
  assertClose(
    slope((z) => cp.square(cp.abs(z)), cp.complex(3, 4)),
    np.complex(6, 8),
  );
});

test('a number promotes as it does outside', async () => {
  const [value, [gx, ga]] = await run(
    "value_and_grad((x, a) => cp.sum(x * (1 - a / 2)), [0, 1])(cp.ones(2, 'float32'), 0.5)",
  );
  assert.deepEqual([value.dtype, gx.dtype, gx.tolist(), ga.item()], [cp.float32, cp.float32, [0.75, 0.75], -1]);
});

test('float16 keeps its dtype, through repeated indices too', () => {
  const grad = slope((x) => x['1:'].getitem([1, 1, 0]).sum(), np.ones(3, 'float16'));
  assert.deepEqual([grad.dtype, grad.tolist()], [cp.float16, [0, 1, 2]]);
});

test('a typed array counts with the values that it had when it was used', () => {
  const scratch = new Float64Array(1);
  const f = (x) => [2, 3].map((factor) => np.dot(x, scratch.fill(factor))).reduce((a, b) => np.add(a, b));
  assertClose(slope(f, np.ones(1)), [5]);
  assert.throws(() => jit(f)(np.ones(1)), /change to a typed array/);
});

test('argnums', () => {
  const f = (a, label, b) => cp.multiply(cp.multiply(a, b), label.length);
  assert.equal(value_and_grad(f, 2)(5, 'ab', 7)[1].item(), 10);
  assert.deepEqual(value_and_grad(f, { argnums: [2, 0] })(5, 'ab', 7)[1].map(Number), [10, 14]);
  const x = cp.array(3.5);
  assert.equal(slope((a, b) => cp.multiply(cp.multiply(a, b), x), x, x).item(), 12.25);
  assert.throws(() => value_and_grad(f, 1)(5, 'ab', 7), /arrays and numbers, not the string/);
  assert.throws(() => value_and_grad(f, 3)(5, 'ab', 7), /names argument 3/);
  assert.throws(() => value_and_grad(f, [0, 0]), /repeated/);
  assert.throws(() => value_and_grad(f, { argnum: 0 }), /did you mean 'argnums'/);
});

test('has_aux passes on what else the function returns', () => {
  const f = (a, b) => [cp.multiply(a, b), { twice: cp.multiply(a, 2), label: 'same' }];
  const both = value_and_grad(f, [0, 1], true);
  const fast = jit(both);
  for (const g of [both, fast, fast]) {
    const [[value, { twice, label }], gradients] = g(3, 5);
    assert.deepEqual([value.item(), twice.item(), label, gradients.map(Number)], [15, 6, 'same', [5, 3]]);
  }
  assert.equal(value_and_grad(f, { has_aux: true })(3, 5)[1].item(), 5);
  assert.throws(() => value_and_grad(f)(3, 5), /one real value.*has_aux/);
  assert.throws(() => value_and_grad((x) => x, { has_aux: true })(3), /must return \[value, extra\]/);
});

test('detach stops a gradient, and lets a value be read', () => {
  assert.equal(slope((x) => cp.multiply(x, detach(x)), 3).item(), 3);
  assert.equal(slope((x) => cp.multiply(requires_grad(x), requires_grad(x, false).item()), 3).item(), 3);
  assert.equal(slope((x) => slope((y) => cp.multiply(y, detach(x)), 1), 3).item(), 0);
});

test('branches, ties and kinks', async () => {
  assert.deepEqual(
    (await run('[2, -2].map((t) => value_and_grad((x) => (x > 0 ? x * x : -x))(t)[1])')).map(Number),
    [4, -1],
  );
  assertClose(
    slope((x) => cp.max(x), [1, 3, 3]),
    [0, 0.5, 0.5],
  );
  assertClose(
    slope((x) => cp.add(cp.abs(x), cp.maximum(x, 0)), 0),
    0.5,
  );
});

test('nested gradients keep their variables apart', () => {
  assertClose(
    slope((x) => slope((y) => cp.sin(y), x), 0.3),
    -Math.sin(0.3),
  );
  assertClose(
    slope(
      (x) =>
        cp.multiply(
          x,
          slope((y) => cp.add(x, y), x),
        ),
      2,
    ),
    1,
  );
  assertClose(
    slope((x) => slope((y) => slope((z) => cp.power(z, 4), y), x), 2),
    48,
  );
});

test('a gradient crosses devices', () => {
  cp.cuda.ensure_devices(2);
  const grad = slope((x) => np.sum(cp.square(x.to_device(1)).get()), cp.array([1.5, 2]));
  assert.deepEqual([grad.device.id, grad.tolist()], [0, [3, 4]]);
});

test('a gradient is never lost silently', async () => {
  const NUMBER = /turning a traced value into a number.*cp\.cos\(theta\).*detach/;
  const WRITE = /write in place.*y = y \+ v/;
  await run('const given = cp.array([1.0, 2.0]), weights = cp.ones(2)');
  for (const [body, message] of [
    ['return cp.array(Math.cos(x[0]))', NUMBER],
    ['return cp.sum(cp.array(x.tolist()))', NUMBER],
    ['return x.sum().item()', NUMBER],
    ['return cp.sum(cp.array(x.get().toTypedArray()))', /into a typed array/],
    ["return cp.sum(x.view('int64').view('float64'))", /view as int64/],
    ['x[0] = 1; return x.sum()', WRITE],
    ['const y = x * 2; y += 1; return y.sum()', WRITE],
    ['const y = cp.exp(x); y[[0]] = 0; return y.sum()', WRITE],
    ['const y = cp.zeros(2); y[0] = x[0]; return y.sum()', WRITE],
    ['const y = x * weights; weights.fill(5); return y.sum()', WRITE],
    ['return cp.linalg.qr(cp.diag(x))[1].sum()', /qr: value_and_grad has no gradient rule for the QR.*detach/],
    ['return cp.random.gamma(x).sum()', /no gradient rule for this distribution/],
    ['return x', /must return a scalar, not shape \(2,\)/],
    ['return cp.complex(x[0], x[1])', /cp\.real/],
    ['return Promise.resolve(x.sum())', /synchronous/],
  ]) {
    await assert.rejects(run(`value_and_grad((x) => { ${body} })(given)`), message, body);
  }
  assert.deepEqual(await run('given[0] = 7; [given.tolist(), weights.tolist()]'), [
    [7, 2],
    [1, 1],
  ]);
});

test('what a tape held is freed', () => {
  const pool = cp.get_default_memory_pool();
  const x = cp.ones(2 ** 14);
  const before = pool.used_bytes();
  (() => void slope((y) => cp.sum(cp.square(y)), x))();
  assert.equal(pool.used_bytes(), before);
});

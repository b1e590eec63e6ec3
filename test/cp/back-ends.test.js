import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { inspect } from 'node:util';
import {
  GPUBackend,
  cp,
  get_backend,
  gpu,
  np,
  register_backend,
  set_backend,
  use_backend,
  value_and_grad,
} from 'cupola';
import { counter, run } from '../support/cells.js';
import { assertClose } from '../support/gradients.js';
import { check, hostSample, onCuda } from '../support/parity.js';

const backendOf = (xp) => get_backend(xp === np ? 'numpy' : 'gpu');

test('names', () => {
  assert.ok(get_backend().ones(1) instanceof cp.ndarray);
  for (const name of ['cupy', 'cupynumeric', 'cuda', 'gpu']) assert.equal(get_backend(name), get_backend());
  for (const name of ['numpy', 'cpu']) assert.ok(get_backend(name).ones(1) instanceof np.ndarray);
  const unknown = { name: 'ValueError', message: /'torch'.*numpy, cpu, cupy, cupynumeric, cuda, gpu/ };
  for (const choose of [get_backend, set_backend, use_backend]) assert.throws(() => choose('torch'), unknown);
  assert.throws(() => set_backend(cp), /ArrayBackend with a name/);
});

test('set_backend holds for good, and use_backend for a block or a callback', async () => {
  assert.equal(set_backend('cpu'), get_backend());
  assert.ok(value_and_grad((x) => np.sin(x))(0)[1] instanceof np.ndarray);
  set_backend(get_backend('gpu'));
  await run("import { get_backend, use_backend } from 'cupola'");
  assert.equal(
    await run("let inside; { using _ = use_backend('numpy'); inside = get_backend().name } inside"),
    'numpy',
  );
  await assert.rejects(run("{ using _ = use_backend('numpy'); throw new Error('thrown') }"), /thrown/);
  assert.throws(() => use_backend('numpy', () => assert.fail('thrown')), /thrown/);
  assert.equal(await use_backend('numpy', async (backend) => (await tick(), backend === get_backend())), true);
  assert.equal(get_backend().name, 'cupy');
  assert.equal(await run('get_backend().array([1.0, 2.0]).dtype'), cp.float64);
});

test('the handle of a using block is the back end too', async () => {
  const cell = `let made; { using xp = use_backend('numpy'); made = [xp.name, xp.array([1.0]), get_backend().name] } made`;
  const [name, array, current] = await run("import { get_backend, use_backend } from 'cupola'", cell);
  assert.deepEqual([name, array.dtype, array instanceof np.ndarray, current], ['numpy', np.float64, true, 'numpy']);
  const own = "class Own { #size = 2; name = 'own'; ones() { return np.ones(this.#size) } }";
  assert.deepEqual(await run(own, 'using xp = use_backend(new Own()); xp.ones().tolist()'), [1, 1]);
  assert.equal(get_backend().name, 'cupy');
});

test("a user's own back end sees float literals", async () => {
  const cell = "use_backend({ ...get_backend('numpy'), name: 'mine' }, (xp) => xp.array([1.0, 2.0]).dtype)";
  assert.equal(await run("import { get_backend, use_backend } from 'cupola'", cell), np.float64);
});

test('a back end and an accelerator print briefly', () => {
  assert.deepEqual([`${get_backend('cpu')}`, inspect(gpu)], ["<ArrayBackend 'numpy'>", 'GPUBackend()']);
});

test("a user's own back end", () => {
  let made = 0;
  register_backend(
    'single',
    () => (made++, { ...get_backend('numpy'), name: 'single', ones: (n) => np.ones(n, 'float32') }),
  );
  assert.equal(made, 0);
  assert.equal(
    use_backend('single', () => get_backend().ones(2).dtype),
    cp.float32,
  );
  assert.deepEqual([get_backend('single').name, made], ['single', 1]);
  assert.throws(() => get_backend('other'), /gpu, single/);
  assert.throws(() => register_backend('numpy', get_backend()), /built in/);
  assert.throws(() => set_backend({ ...get_backend(), available: false }), /not available/);
});

test('the interface gives what NumPy does', () => {
  const body = (b, svd) => {
    const a = b.reshape(b.array([1.5, 2, 3, 4, 5, 6]), [2, 3]);
    const grid = b.kron(b.eye(2), b.diag(b.asarray([1.5, 2])));
    return [
      b.einsum('ij,kj', a, b.ones_like(a)),
      b.matmul(b.moveaxis(a, 0, 1), a),
      b.mean(b.log2(grid.sum(0))),
      svd(a)[1],
    ];
  };
  check('members', (xp) => body(backendOf(xp), (a) => backendOf(xp).svd(a, false)), {
    reference: (xp) => body(xp, (a) => [0, xp.linalg.svdvals(a)]),
    ulps: 64,
  });
  for (const b of [get_backend('numpy'), get_backend()]) {
    assert.deepEqual(b.svd(b.ones([3, 2]), { full_matrices: true })[0].shape, [3, 3]);
    const draw = b.normal(b.rng(3), [2, 2], 'float32');
    assert.deepEqual(b.to_numpy(draw).tolist(), np.random.default_rng(3).standard_normal([2, 2], 'float32').tolist());
    const counts = b.bincount(b.choice(b.rng(3), 3, 50, [0, 0, 1]));
    assert.deepEqual([counts.tolist(), b.nonzero(counts)[0].tolist()], [[0, 0, 50], [2]]);
    assert.deepEqual([b.eye(2, 'complex64').dtype, b.eye(2, cp.int8).dtype], [cp.complex64, cp.int8]);
    assert.deepEqual(b.eye(1, 2).tolist(), [[1, 0]]);
    assert.deepEqual(
      [b.bincount([1], 3).tolist(), b.bincount([1], [0.5]).tolist()],
      [
        [0, 1, 0],
        [0, 0.5],
      ],
    );
    assert.throws(() => b.normal([2]), /normal: the first argument must be a generator/);
  }
});

test('the device back end falls back with one warning, and the accelerator starts nothing until it is used', () => {
  const node = (policy, code) =>
    spawnSync(
      process.execPath,
      ['--input-type=module', '-e', `import { get_backend, gpu, GPUBackend } from 'cupola'; ${code}`],
      {
        env: { ...process.env, CUPOLA_USE_GPU: policy },
        encoding: 'utf8',
      },
    );
  const unread = node('maybe', 'new GPUBackend(); console.log("quiet"); gpu.fft([1])');
  assert.equal(unread.stdout, 'quiet\n');
  assert.match(unread.stderr, /CUPOLA_USE_GPU is 'maybe'/);
  assert.equal(node('0', 'process.stdout.write(`${gpu.gpu_available}`)').stdout, 'false');
  const { stdout, stderr } = node(
    '1',
    "get_backend('cuda').ones(1); get_backend('gpu').ones(1); process.stdout.write(`${gpu.gpu_available}`)",
  );
  assert.equal(stderr.match(/virtual device/g)?.length ?? 0, stdout === 'true' ? 0 : 1);
});

test('the accelerator gives host arrays, as NumPy would', () => {
  const x = [1, 2.5, 3, 4, 7, 6];
  const calls = (f, g, mode) => [
    f.fft(x, { n: 8, norm: 'ortho' }),
    f.ifft([x, x], { axis: 0 }),
    f.irfft(f.rfft(x), 6),
    g.convolve(x, [1, 2], 'same'),
    g.correlate(x, [1, 2], ...mode),
    g.histogram(x, { bins: 3, range: [0, 9], density: true }),
    g.dot(x, x),
    g.matmul([x, x], x),
  ];
  for (const accelerator of [gpu, new GPUBackend({ force_cpu: true })]) {
    const results = calls(accelerator, accelerator, []);
    assert.ok(results.flat().every((a) => a instanceof np.ndarray));
    check('accelerated', (xp) => results.flat().map((a) => xp.asarray(a)), {
      reference: (xp) => calls(xp.fft, xp, ['full']).flatMap((a, i) => (i === 5 ? [a[0], a[1]] : [a])),
      ulps: 16,
      scale: 1,
    });
  }
  assert.equal(gpu.rfft(new Float32Array(4)).dtype, cp.complex64);
  assert.deepEqual([gpu.gpu_available, GPUBackend({ force_cpu: true }).gpu_available], [onCuda, false]);
  assert.ok(gpu instanceof GPUBackend);
  assert.throws(() => GPUBackend({ forceCpu: true }), /did you mean 'force_cpu'/);
  assert.throws(() => gpu.fft(cp.ones(2)), /cp\.asnumpy/);
});

test('only work that repays a transfer goes to a GPU, and it finishes on the CPU if memory runs out', (t) => {
  const a = hostSample('float64', [128, 128]);
  const expected = np.matmul(a, a);
  const uploadsOf = (body) => {
    const before = counter('uploads');
    body();
    return counter('uploads') - before;
  };
  assert.equal(
    uploadsOf(() => [gpu.fft([1, 2]), gpu.dot(np.ones(2 ** 20), np.ones(2 ** 20)), GPUBackend(true).dot(a, a)]),
    0,
  );
  assert.equal(
    uploadsOf(() => assertClose(gpu.matmul(a, a), expected, 1e-10)),
    onCuda ? 2 : 0,
  );

  const pool = cp.get_default_memory_pool();
  const warn = t.mock.method(console, 'warn', () => {});
  t.after(() => pool.set_limit(0));
  pool.free_all_blocks();
  pool.set_limit(1024);
  const big = np.ones([700, 700]);
  assert.equal(gpu.matmul(big, big).max().item(), 700);
  assert.deepEqual(
    warn.mock.calls.map(({ arguments: [text] }) => /matmul finishes on the CPU/.test(text)),
    onCuda ? [true] : [],
  );
});

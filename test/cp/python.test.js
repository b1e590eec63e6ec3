// What crosses to %%python and back, on every back end. On CUDA that is through IPC with a second process.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { cp, np } from 'cupola';
import { prepare } from '../../dist/cells/evaluate.js';
import { runWithMagics } from '../../dist/cells/magics/run.js';
import { sharedPool } from '../../dist/cp/backend/memory/shared.js';
import { readBytes } from '../../dist/cp/core/array/read.js';
import { endPython } from '../../dist/python/session.js';
import { run, text } from '../support/cells.js';
import { ALL_DTYPES, hostSample, modules, onCuda } from '../support/parity.js';

process.env.CUPOLA_PYTHON = 'python3';
process.env.PYTHONDONTWRITEBYTECODE = '1';
process.env.PYTHONPATH = [fileURLToPath(new URL('../support', import.meta.url)), process.env.PYTHONPATH ?? []].join(
  ':',
);

after(endPython);

let complaints = '';
const output = { stream: (_name, text) => (complaints += text) };
const context = { name: 'In[1]', output, signal: new AbortController().signal, prepare, declare() {} };

/** Runs a cell with `inputs` as variables. Its options name more of them, or the ones that come back. */
async function python(options, body, inputs = {}) {
  Object.assign(globalThis, inputs);
  const named = Object.keys(inputs).map((name) => `-i ${name}`);
  await runWithMagics(`%%python ${named.join(' ')} ${options}\nimport numpy as np\n${body}`, context);
  assert.doesNotMatch(complaints, /stand-in:|Error/);
}

const evaluated = async (expression, inputs) => (await python('-o out', `out = ${expression}`, inputs), globalThis.out);
const summary = (a) => [String(a.dtype), [...a.shape], Buffer.from(readBytes(a)).toString('hex')];
const SUMMARY = '[a.dtype.name, list(a.shape), np.asarray(a).tobytes().hex()]';
const gpuOnly = { skip: !onCuda && 'there is no CUDA device' };

/** The bytes that the arrays on their way hold. */
function crossing() {
  const onDevice = cp.get_default_memory_pool().used_bytes();
  return sharedPool().used + (onCuda ? onDevice : 0);
}

for (const [where, xp] of Object.entries(modules)) {
  test(`every dtype arrives and returns bit for bit, 0-d and empty too: ${where}`, async () => {
    const shapesOf = (dtype) => (onCuda && dtype !== 'int64' ? [[2, 3]] : [[], [0, 2], [2, 3]]);
    const hosts = ALL_DTYPES.flatMap((dtype) => shapesOf(dtype).map((shape) => hostSample(dtype, shape)));
    await python('-o seen,sent', `seen = [${SUMMARY} for a in sent]`, { sent: hosts.map((a) => xp.asarray(a)) });
    assert.deepEqual(globalThis.seen, hosts.map(summary));
    assert.deepEqual(globalThis.sent.map(summary), hosts.map(summary));
    for (const a of globalThis.sent) assert.ok(a instanceof (onCuda ? cp : np).ndarray);
  });

  test(`views arrive with their values, and a reduction's result as a NumPy scalar: ${where}`, async () => {
    const a = xp.asarray(np.arange(12).reshape(3, 4));
    const views = [a.T, a.getitem('::-1, 1::2'), xp.broadcast_to(a.getitem(1), [2, 4])];
    await python(
      '',
      `a = np.arange(12).reshape(3, 4)
for got, want in zip(views, [a.T, a[::-1, 1::2], np.broadcast_to(a[1], (2, 4))], strict=True):
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)
assert type(total) is np.int64 and total == 66`,
      { views, total: a.sum() },
    );
  });

  test(`neither side sees the other's later writes: ${where}`, async () => {
    const a = xp.asarray(np.arange(3));
    const write = onCuda ? 'from gpu_framework import *\nt = Taken(a); t.write(np.array([7])); t.delete()' : 'a[0] = 7';
    await python('-o b', `${write}\nb = a`, { a });
    assert.deepEqual(a.tolist(), [0, 1, 2]);
    assert.deepEqual(globalThis.b.tolist(), [7, 1, 2]);
    a.dispose();
    globalThis.b.fill(5);
    assert.deepEqual(await evaluated('np.asarray(a).tolist()'), [7, 1, 2]);
  });

  test(`memory does not grow over repeated cells, nor over failing ones: ${where}`, async () => {
    const a = xp.asarray(np.ones(2 ** 15));
    const turn = async () => {
      await python('-o b', 'b = a', { a });
      await assert.rejects(python('-o b,missing', '', { a }), { name: 'NameError' });
      await assert.rejects(python('', '1 / 0', { a }), { name: 'ZeroDivisionError' });
      return crossing();
    };
    const first = await turn();
    for (let i = 0; i < 3; i++) assert.equal(await turn(), first);
    await python('', 'del a, b');
    assert.equal(crossing(), first - 2 * a.nbytes);
  });
}

test('NumPy arrays of any byte order and layout come back as host arrays', async () => {
  await python('', 'm = np.arange(6).reshape(2, 3)');
  const got = await evaluated(
    "[m.astype('>f4'), np.asfortranarray(m), m[::-1, ::2], np.frombuffer(b'_\\1\\0', '<u2', offset=1), np.float32(1.5)]",
  );
  assert.deepEqual(
    got.map((a) => `${a.constructor.name} ${a.dtype} ${JSON.stringify(a)}`),
    ['float32 [[0,1,2],[3,4,5]]', 'int64 [[0,1,2],[3,4,5]]', 'int64 [[3,5],[0,2]]', 'uint16 [1]', 'float32 1.5'].map(
      (rest) => `np.ndarray ${rest}`,
    ),
  );
});

test('numbers keep their kind both ways, within lists and objects too', async () => {
  await run('const whole = 2, real = 2.0, both = { list: [3, 3.0], scale: 4.0, ...JSON.parse(\'{"n": 5}\') }');
  await python('-i whole,real,both -o shown', 'shown = repr([whole, real, both])');
  assert.equal(globalThis.shown, "[2, 2.0, {'list': [3, 3.0], 'scale': 4.0, 'n': 5}]");
  await python('-o i,f,d', "i, f, d = 2, 2.0, {'list': [3, 3.0], 'scale': 4.0, 'n': 4}");
  const dtypes =
    '[np.array(i), np.array(f), np.array(d.list[0]), np.array(d.list[1]), np.array(d.scale), np.array(d.n)]';
  assert.equal(await text(`${dtypes}.map((a) => a.dtype)`), 'int64,float64,int64,float64,float64,int64');
});

test('plain values cross unchanged', async () => {
  const values = () => [
    [null, true, 'é😀\ud800\n"\\', -0, NaN, -Infinity, 1e300, -7, 2n ** 64n, -(2n ** 70n)],
    [cp.complex(1.5, -2), Buffer.from([0, 255]), new Map([[1, 'one']]), JSON.parse('{"__proto__": {}}'), []],
  ];
  await python('-o values,types', 'types = [type(x).__name__ for row in values for x in row]', { values: values() });
  assert.deepEqual(globalThis.values, values());
  assert.equal(
    globalThis.types.join(' '),
    'NoneType bool str float float float float int int int complex bytes dict dict list',
  );
  const inputs = { shape: np.zeros([2, 3]).shape, typed: new Float32Array([1]) };
  assert.equal(await evaluated('repr((shape, typed))', inputs), '((2, 3), array([1.], dtype=float32))');
});

test('what cannot cross is named, and no variable changes', async () => {
  const loop = [];
  loop.push(loop);
  await assert.rejects(python('', '', { bad: { steps: [() => 1] } }), /bad\['steps'\]\[0\] cannot go .* a function/);
  await assert.rejects(python('', '', { loop }), /loop\[0\] cannot go to Python: it contains itself/);
  globalThis.kept = 'before';
  for (const [value, pattern] of [
    ["{'x': [np.array([None])]}", /bad\['x'\]\[0\] cannot leave Python: its dtype is object/],
    ["np.array(['text'])", /its dtype is <U4/],
    ['np.ma.masked_equal([1, 2], 2)', /lose its mask/],
    ['{1}', /of type set/],
    ['{(1, 2): 3}', /its key \(1, 2\)/],
    ['[]; bad.append(bad)', /contains itself/],
  ])
    await assert.rejects(python('-o kept,bad', `kept = 1; bad = ${value}`), pattern);
  assert.equal(globalThis.kept, 'before');
});

test("a tensor with PyTorch's interface loses its gradient, and bfloat16 becomes float32", async () => {
  await python(
    '',
    `class Tensor:
    def __init__(self, dtype, requires_grad): self.dtype, self.requires_grad = dtype, requires_grad
    def detach(self): return Tensor(self.dtype, False)
    def float(self): return Tensor('torch.float32', self.requires_grad)
    def resolve_conj(self): return self
    resolve_neg = resolve_conj
    def __array__(self, dtype=None, copy=None):
        assert not self.requires_grad and self.dtype == 'torch.float32'
        return np.float32([1.5])`,
  );
  assert.deepEqual((await evaluated("Tensor('torch.bfloat16', True)")).tolist(), [1.5]);
});

test('a forked child keeps an array that its parent has dropped', async () => {
  await python(
    '',
    `import os, multiprocessing
def total(): return float(a.sum())
pool = multiprocessing.get_context('fork').Pool(1)`,
    { a: np.ones(2 ** 12) },
  );
  for (let i = 0; i < 2; i++) await python('', '', { a: np.zeros(2 ** 12) });
  const before = crossing();
  assert.equal(await evaluated('pool.apply(total); pool.terminate(); pool.join()'), 2 ** 12);
  assert.ok(crossing() <= before - 2 ** 15);
});

test('a consumer gets a CUDA tensor, whose memory is kept until it calls the deleter', gpuOnly, async () => {
  const last = cp.cuda.runtime.getDeviceCount() - 1;
  const a = cp.cuda.Device(last).run(() => cp.asarray(np.ones([2, 256], 'float32')));
  const used = () => cp.cuda.Device(last).run(() => cp.get_default_memory_pool().used_bytes());
  await python('', 'a = b = sent = views = None');
  const before = used();
  const fields = '[*a.__dlpack_device__(), d.device_type, d.device_id, d.code, d.bits, *d.shape[: d.ndim]]';
  await python('-o seen', `from gpu_framework import *\nt = Taken(a); d = t.tensor; seen = ${fields}; del a`, { a });
  assert.deepEqual(globalThis.seen, [2, last, 2, last, 2, 32, 2, 256]);
  assert.equal(used(), before + a.nbytes);
  // The write is still queued when the tensor is let go, and faults if the memory is closed first.
  await python('', 't.write(np.float32([3])); t.delete()');
  assert.equal(used(), before);
  assert.deepEqual((await evaluated('a', { a })).device, a.device);
});

test("a framework's own tensors come back to their GPU, after the work that it has queued", gpuOnly, async () => {
  const views = ['m', 'm.T', 'm[::-1, 1::2]', 'm[1:]'];
  await python('', "from gpu_framework import *\nm = np.arange(12, dtype='int32').reshape(3, 4)");
  const got = await evaluated(`[Own(0, m, view) for view in [${views}]]`);
  assert.deepEqual(
    got.map((a) => [a.device.id, a.data.mem.size, a.tolist()]),
    await evaluated(`[[0, view.nbytes, view.tolist()] for view in [${views}]]`),
  );
});

test('a copy waits for the stream that fills its source', gpuOnly, async () => {
  const stream = cp.cuda.Stream({ non_blocking: true });
  const a = stream.run(() => cp.asarray(np.arange(4)).copy());
  const seen = stream.run(() => evaluated('np.asarray(a).tolist()', { a }));
  assert.deepEqual(await seen, [0, 1, 2, 3]);
});

const FRAMEWORKS = {
  cupy: ['cupy.cuda.is_available()', 'cupy.from_dlpack(a) * 2', 'cupy.from_dlpack(a).T'],
  torch: [
    'torch.cuda.is_available()',
    'torch.from_dlpack(a).requires_grad_() * 2',
    'torch.from_dlpack(a).T.to(torch.bfloat16)',
  ],
  jax: [
    "jax.default_backend() == 'gpu'",
    'jax.numpy.from_dlpack(a) * 2',
    "jax.numpy.from_dlpack(a).T.astype('bfloat16')",
  ],
  tensorflow: [
    "bool(tensorflow.config.list_physical_devices('GPU'))",
    'tensorflow.experimental.dlpack.from_dlpack(a.__dlpack__()) * 2',
    'tensorflow.transpose(tensorflow.experimental.dlpack.from_dlpack(a.__dlpack__()))',
  ],
};

for (const [name, [hasGpu, doubled, transposed]] of Object.entries(FRAMEWORKS)) {
  test(`${name} takes an array, and its tensors come back`, async (t) => {
    if (onCuda && /stand-in/.test(cp.cuda.runtime.getDeviceProperties(0).name))
      return t.skip('no framework runs on the stand-in');
    if (!(await evaluated(`__import__('importlib.util').util.find_spec('${name}') is not None`)))
      return t.skip(`${name} is not installed`);
    await python('', `import os; os.environ['XLA_PYTHON_CLIENT_PREALLOCATE'] = 'false'\nimport ${name}`);
    if (onCuda ? !(await evaluated(hasGpu)) : name === 'cupy') return t.skip(`${name} has no GPU`);
    const a = cp.arange(6, { dtype: 'float32' }).reshape(2, 3);
    const got = await evaluated(`[${doubled}, ${transposed}]`, { a });
    assert.deepEqual(
      got.map((b) => `${b.dtype} ${JSON.stringify(b)}`),
      ['float32 [[0,2,4],[6,8,10]]', 'float32 [[0,3],[1,4],[2,5]]'],
    );
    // Older releases of TensorFlow offer their tensors only to NumPy.
    if (name !== 'tensorflow') assert.ok(got[0] instanceof (onCuda ? cp : np).ndarray);
  });
}

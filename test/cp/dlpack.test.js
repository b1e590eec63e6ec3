import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { cp, np, value_and_grad } from 'cupola';
import { ALL_DTYPES, check, hostSample, modules, onCuda, sample } from '../support/parity.js';
import { scratchFolder } from '../support/scratch.js';

const pathTo = (name) => fileURLToPath(new URL(name, import.meta.url));
const headers = pathTo('../../node_modules/node-api-headers/include');
const withPeer = {
  skip:
    (!existsSync(headers) || !!spawnSync('cc', ['--version']).error) && 'there is no C compiler or no Node-API headers',
};

function compilePeer() {
  const addon = scratchFolder()('peer.node');
  execFileSync('cc', ['-shared', '-fPIC', '-pthread', `-I${headers}`, pathTo('../support/dlpack-peer.c'), '-o', addon]);
  return createRequire(import.meta.url)(addon);
}

const peer = withPeer.skip ? undefined : compilePeer();
const produce = ({ major = 0, flags = 0, device = 1, code = 0, offset = 4 } = {}) =>
  peer.produce(major, flags, device, code, offset);
/** It also collects what is unreachable. */
const used = () => cp.get_default_memory_pool().used_bytes();
const ints = (xp, length) => xp.asarray(np.arange(length, { dtype: 'int32' }));
const MATRIX = [
  [1, 2, 3],
  [4, 5, 6],
];

test('every dtype and layout comes back from a capsule, and from the array itself', () => {
  for (const dtype of ALL_DTYPES)
    for (const shape of [[], [0, 2], [2, 3]]) check(dtype, (xp) => xp.from_dlpack(sample(xp, dtype, shape)));
  for (const index of ['::-1, 1::2', '1, ...', ':, None, ::-1']) {
    const view = (xp) => sample(xp, 'float32', [3, 4]).getitem(index);
    check(index, (xp) => xp.fromDlpack(view(xp).toDlpack()), { reference: (numpy) => numpy.array(view(np).copy()) });
  }
});

test('memory is shared, unless a copy is asked for', () => {
  for (const xp of Object.values(modules)) {
    const a = ints(xp, 3);
    const capsule = a.toDlpack();
    const others = [
      xp.from_dlpack(capsule),
      xp.from_dlpack(a, { copy: true }),
      xp.from_dlpack(a.toDlpack({ copy: true })),
    ];
    a.setitem(0, 9);
    assert.deepEqual(
      others.map((b) => [b.tolist()[0], b.device]),
      [9, 0, 0].map((first) => [first, a.device]),
    );
    assert.throws(() => xp.from_dlpack(capsule), /already consumed/);
    a.dispose();
    assert.deepEqual(others[0].tolist(), [9, 1, 2]);
    assert.throws(() => a.toDlpack(), /disposed/);
  }
});

test('transfers follow the rules of cp and np, and a refused capsule stays usable', () => {
  const [onDevice, onHost] = [cp, np].map((xp) => ints(xp, 2).toDlpack());
  assert.throws(() => np.from_dlpack(onDevice), { name: 'BufferError', message: /copy: true/ });
  assert.throws(() => cp.from_dlpack(onHost, { copy: false }), /on the host/);
  const [down, up] = [np.from_dlpack(onDevice, { copy: true }), cp.from_dlpack(onHost)];
  assert.ok(down instanceof np.ndarray && up instanceof cp.ndarray);
  assert.deepEqual([...down.tolist(), ...up.tolist()], [0, 1, 0, 1]);
  cp.cuda.ensure_devices(2);
  assert.equal(cp.from_dlpack(up.to_device(1).toDlpack()).device.id, 1);
  for (const wrong of [null, 3, [1], new Float32Array(1)]) assert.throws(() => cp.from_dlpack(wrong), TypeError);
});

test('a read-only array needs the versioned layout, and stays read-only', () => {
  const a = np.broadcast_to(np.arange(2), [2, 2]);
  assert.throws(() => a.toDlpack(), /read-only.*max_version/);
  assert.equal(np.from_dlpack(a).flags.writeable, false);
});

test('a gradient is not lost in a capsule', () => {
  assert.throws(() => value_and_grad((x) => cp.from_dlpack(x).sum())(cp.ones(2)), /DLPack capsule/);
});

test("the consumer's stream follows the producer's", () => {
  const [producer, consumer] = [0, 1].map(() => new cp.cuda.Stream({ non_blocking: true }));
  for (const stream of [consumer, consumer.ptr, null]) {
    const a = ints(cp, 4);
    a.device.synchronize();
    const capsule = producer.run(() => (a.fill(7), a.toDlpack({ stream })));
    assert.deepEqual(
      consumer.run(() => cp.from_dlpack(capsule).tolist()),
      [7, 7, 7, 7],
    );
  }
});

test('capsules that nobody consumes are freed, in a synchronous loop too', () => {
  const before = used();
  const pool = cp.get_default_memory_pool();
  pool.free_all_blocks();
  pool.set_limit({ size: pool.total_bytes() + 2 ** 25 });
  try {
    Array.from({ length: 40 }, () => void cp.empty(2 ** 22, 'uint8').toDlpack());
  } finally {
    pool.set_limit({ size: 0 });
  }
  assert.ok(used() <= before);
});

test('a C consumer sees the layout', withPeer, () => {
  const types = { bool: [6, 8], int16: [0, 16], uint64: [1, 64], float16: [2, 16], complex128: [5, 128] };
  for (const [dtype, type] of Object.entries(types)) {
    const a = cp.asarray(hostSample(dtype, [3, 4])).getitem('::-1, 1::2');
    assert.deepEqual(peer.consume(a.toDlpack()), [a.data.ptr, onCuda ? 2 : 1, 0, ...type, 1, 0, 0]);
    assert.deepEqual([...peer.shape(), ...peer.strides()], [3, 2, -4, 2]);
    peer.releaseOnThread();
  }
  assert.deepEqual(peer.consume(np.broadcast_to(1, [2]).__dlpack__({ max_version: [1, 2] })).slice(-2), [1, 1]);
  peer.releaseOnThread();
});

test('a C consumer reads and writes, and consumes a capsule once', withPeer, () => {
  const a = ints(np, 6);
  const capsule = a.getitem('::-2').toDlpack();
  peer.consume(capsule);
  assert.deepEqual(peer.values(), [5, 3, 1]);
  peer.store(1, 30);
  assert.deepEqual(a.tolist(), [0, 1, 2, 30, 4, 5]);
  peer.releaseOnThread();
  assert.throws(() => peer.consume(capsule), /used_dltensor/);
  assert.throws(() => np.from_dlpack(capsule), /already consumed/);
});

test('memory outlives dispose and collection until the deleter runs, on another thread', withPeer, () => {
  const bytes = 2 ** 20;
  for (const drop of [(a) => a.dispose(), () => {}]) {
    const before = used();
    ((a) => (peer.consume(a.toDlpack()), drop(a)))(ints(cp, bytes / 4));
    assert.equal(used(), before + bytes);
    peer.releaseOnThread();
    assert.equal(used(), before);
  }
  const owner = ints(np, 3);
  peer.consume(np.asarray(owner.toTypedArray()).toDlpack());
  owner.dispose();
  used();
  for (let i = 0; i < 8; i++) np.full(3, -1, 'int32');
  assert.deepEqual(peer.values(), [0, 1, 2]);
  peer.releaseOnThread();
});

test("a C producer's deleter runs once: at dispose, at collection, or after an upload", withPeer, () => {
  for (const major of [0, 1]) {
    const before = peer.deleted();
    const a = np.from_dlpack(produce({ major }));
    used();
    assert.deepEqual([a.tolist(), a.dtype, peer.deleted()], [MATRIX, np.int32, before]);
    a.dispose();
    a.dispose();
    assert.equal(peer.deleted(), before + 1);

    const views = (() => [np.from_dlpack(produce({ major })).getitem(1).toTypedArray()])();
    used();
    assert.deepEqual([[...views[0]], peer.deleted()], [MATRIX[1], before + 1]);
    views.length = 0;
    used();
    assert.equal(peer.deleted(), before + 2);

    assert.deepEqual(cp.from_dlpack({ toDlpack: () => produce({ major }) }).tolist(), MATRIX);
    used();
    assert.equal(peer.deleted(), before + 3);
  }
});

test("a C producer's tensor that cannot be an array is left to it", withPeer, () => {
  const before = peer.deleted();
  for (const [settings, message] of [
    [{ major: 2 }, /DLPack 2/],
    [{ device: 4 }, /device type 4/],
    [{ code: 4 }, /bfloat/],
    [{ offset: 2 }, /no multiple of 4/],
  ]) {
    const capsule = produce(settings);
    for (let i = 0; i < 2; i++) assert.throws(() => np.from_dlpack(capsule), { name: 'BufferError', message });
  }
  assert.equal(peer.deleted(), before);
  assert.throws(() => np.from_dlpack(produce({ major: 1, flags: 1 })).fill(0), /read-only/);
});

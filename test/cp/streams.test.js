import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, cupyx, np } from 'cupola';
import { run } from '../support/cells.js';
import { onCuda } from '../support/parity.js';

cp.cuda.ensure_devices(2);
const { Device, Event, Stream, get_current_stream, get_elapsed_time, nvtx, runtime } = cp.cuda;
const apart = () => new Stream({ non_blocking: true });

test('scopes set and restore the current stream, for each device', async () => {
  const [s, t] = [Stream(), new Stream(false, true)];
  assert.deepEqual([s instanceof Stream, s.is_non_blocking, t.is_non_blocking, s.device_id], [true, false, true, 0]);
  assert.deepEqual([Stream.null.ptr, Stream({ null: true }) === Stream.null, s.ptr !== t.ptr], [0, true, true]);
  const seen = await s.run(async () => {
    await s.done();
    return [get_current_stream(), t.run(get_current_stream), get_current_stream(1), get_current_stream()];
  });
  [s, t, Stream.null, s].forEach((stream, i) => assert.equal(seen[i], stream));
  assert.equal(get_current_stream(), Stream.null);
  assert.equal(await run('using held = cp.cuda.Stream().use()', 'cp.cuda.get_current_stream().ptr'), 0);
  s.use();
  assert.equal(get_current_stream(), s);
  Stream.null.use();
  assert.equal(get_current_stream(), Stream.null);
});

test('misuse is named', () => {
  const other = Device(1).run(Stream);
  assert.throws(() => other.use(), /belongs to (virtual )?device 1, not (virtual )?device 0/);
  assert.throws(() => cp.ones(1).get({ stream: other }), /belongs to/);
  assert.throws(() => cp.ones(1).get({ stream: 3 }), /must be a cp\.cuda\.Stream/);
  assert.throws(() => Stream({ nonblocking: true }), /did you mean 'non_blocking'/);
  assert.throws(() => Stream({ non_blocking: 1 }), /true or false/);
  assert.throws(() => Stream().wait_event(Stream()), /expected a cp\.cuda\.Event/);
  assert.throws(() => Event({ interprocess: true }), /between processes/);
  assert.throws(() => get_elapsed_time(Event(), Stream.null.record()), /not been recorded/);
  const untimed = Stream.null.record(Event({ disable_timing: true }));
  assert.throws(() => get_elapsed_time(untimed, untimed), /disable_timing/);
  assert.throws(() => get_elapsed_time(other.record(), Stream.null.record()), /two devices/);
});

test('an event orders two streams', () => {
  const [producer, consumer] = [apart(), apart()];
  const x = cp.zeros(4);
  Device().synchronize();
  producer.run(() => cp.add(x, 3, { out: x }));
  const written = producer.record();
  consumer.wait_event(written);
  assert.deepEqual(
    consumer.run(() => cp.multiply(x, 2).tolist()),
    [6, 6, 6, 6],
  );
  assert.deepEqual([written.done, consumer.query(), Event().done], [true, true, true]);
});

test('the time between events is that between their records', () => {
  const [start, end] = [Event(), Event({ block: true })];
  start.record();
  cp.ones(4);
  end.record({ stream: Stream.null });
  assert.ok(get_elapsed_time(start, end) > 0);
  assert.equal(get_elapsed_time(start, start), 0);
});

test('library calls follow the current stream', () => {
  const results = apart().run(() => {
    const a = cp.multiply(cp.array([2, 0, 0, 4], 'float64'), 2).reshape(2, 2);
    const b = cp.array([4, 16], 'float64');
    return [cp.matmul(a, a), cp.linalg.solve(a, b), cp.fft.fft(b).real, cupyx.scipy.sparse.csr_matrix(a).dot(b)].map(
      (result) => result.ravel().tolist(),
    );
  });
  assert.deepEqual(results, [
    [16, 0, 0, 64],
    [1, 2],
    [20, -12],
    [16, 128],
  ]);
});

test('pinned arrays are host arrays from their own pool', () => {
  const pool = cp.get_default_pinned_memory_pool();
  const used = pool.used_bytes();
  const a = cupyx.zeros_pinned([2, 64], { dtype: 'int32', order: 'F' });
  assert.deepEqual([a instanceof np.ndarray, a.strides.join(), a.sum().item()], [true, '4,8', 0]);
  assert.equal(pool.used_bytes() - used, 512);
  for (const model of [a, cp.asarray(a)]) {
    const like = cupyx.zeros_like_pinned(model);
    assert.deepEqual([like.device.id, like.dtype, like.strides.join()], [-1, cp.int32, '4,8']);
  }
  assert.equal(cupyx.empty_like_pinned(a, { shape: 0 }).size, 0);
  const withIt = pool.used_bytes();
  a.dispose();
  assert.equal(withIt - pool.used_bytes(), 512);
});

test('copies through pinned memory are queued, and the host waits before it touches that memory', () => {
  const s = apart();
  const [up, down] = [cupyx.zeros_pinned(4), cupyx.zeros_pinned(4)];
  const x = cp.empty(4);
  up.fill(5);
  x.set(up, s);
  up.fill(9);
  s.run(() => cp.add(x, 1, { out: x }));
  assert.equal(x.get({ stream: s, out: down, blocking: false }), down);
  assert.deepEqual(down.tolist(), [6, 6, 6, 6]);
  assert.deepEqual([...x.get({ stream: s, blocking: false }).toTypedArray()], [6, 6, 6, 6]);
  assert.deepEqual(cp.asnumpy(x, s).tolist(), [6, 6, 6, 6]);
});

test('raw pinned memory shows as an array, and is guarded too', () => {
  const memory = cp.cuda.alloc_pinned_memory(32);
  const a = np.frombuffer(memory, np.float64);
  assert.deepEqual([memory.size(), a.data.ptr], [32, memory.ptr]);
  a.fill(2);
  const x = cp.asarray(a);
  a.fill(3);
  assert.deepEqual(x.tolist(), [2, 2, 2, 2]);
  const y = cp.asarray(a, { blocking: true });
  memory.fill(0);
  assert.deepEqual(y.tolist(), [3, 3, 3, 3]);
});

test('get and set take every layout', async () => {
  const expected = np.arange(6).reshape(2, 3);
  const layouts = (xp) => [xp.zeros([2, 3], 'int64'), xp.zeros([3, 2], 'int64').T, xp.zeros([2, 6], 'int64')[':, ::2']];
  for (const a of layouts(cp)) {
    a.set(expected, { stream: Stream() });
    for (const out of [...layouts(np), cupyx.zeros_pinned([2, 3], 'int64', 'F')]) {
      assert.deepEqual(a.get({ out, blocking: false }).tolist(), expected.tolist());
      out.fill(0);
      assert.equal(await a.getAsync({ out }), out);
      assert.deepEqual(out.tolist(), expected.tolist());
    }
    assert.ok((await a.getAsync({ order: 'F' })).flags.f_contiguous);
  }
  assert.throws(() => cp.ones(2).get({ out: np.ones(3) }), /out has shape \(3,\)/);
  assert.throws(() => cp.ones(2).get({ out: np.ones(2, 'int8') }), /float64 to int8/);
});

test('getAsync gives the values at its call, after a turn of the event loop', async () => {
  const x = cp.ones(3);
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  const promise = x.getAsync();
  x.fill(7);
  x.dispose();
  const a = await promise;
  assert.deepEqual([a instanceof np.ndarray, a.tolist(), hasTurned], [true, [1, 1, 1], true]);
  assert.equal(String(await run('await (cp.arange(3) * 2).getAsync()')), '[0 2 4]');
  assert.equal((await cp.empty(0).getAsync()).size, 0);
  await assert.rejects(np.ones(1).getAsync(), /already on the host/);
});

test('a peer copy follows the streams of both devices', () => {
  const [here, there] = [apart(), Device(1).run(apart)];
  const values = here.run(() => {
    const x = cp.zeros(3);
    cp.add(x, 4, { out: x });
    return Device(1).run(() =>
      there.run(() => {
        const copy = cp.asarray(x);
        x.fill(0);
        here.synchronize();
        return copy.tolist();
      }),
    );
  });
  assert.deepEqual(values, [4, 4, 4]);
});

test('pointers copy and set bytes within their blocks', () => {
  const block = cp.cuda.alloc(32);
  block.copy_from_host(new Float64Array([1, 2, 3, 4]), 32);
  const x = Device(1).run(() => cp.zeros(3));
  x.data.copy_from_device(cp.cuda.MemoryPointer(block.mem, 8), 24);
  x.data.memset(0, 8);
  const out = new Float64Array(3);
  x.data.copy_to_host(out, 24);
  assert.deepEqual([...out], [0, 3, 4]);
  assert.ok(x.data instanceof cp.cuda.MemoryPointer);
  assert.throws(() => block.memset(0, 33), /only 32 bytes/);
  assert.throws(() => block.copy_to_host(out, 32), /only 24 bytes/);
  assert.throws(() => block.copy_to_host(block.ptr, 8), /typed array/);
  assert.throws(() => cp.cuda.MemoryPointer(block.mem, 33), /outside the block/);
});

test('a new pool has its own books and limit', () => {
  const pool = cp.cuda.MemoryPool();
  const held = [pool.malloc(1024)];
  assert.deepEqual([pool.used_bytes(), pool.total_bytes(), held[0].mem.size], [1024, 1024, 1024]);
  pool.set_limit(2048);
  assert.throws(() => pool.malloc(2048), /asked for 2,048 bytes, with 1,024 used, 1,024 reserved and 2,048 allowed/);
  assert.equal(cp.get_default_memory_pool().get_limit(), 0);
  held.pop();
  pool.free_all_blocks();
  assert.equal(pool.total_bytes(), 0);
});

test('the runtime describes a GPU, and invents nothing for a virtual device', () => {
  const { multiProcessorCount } = runtime.getDeviceProperties(0);
  assert.equal(runtime.deviceGetAttribute(runtime.cudaDevAttrMultiProcessorCount, 0), multiProcessorCount);
  assert.equal(runtime.deviceGetAttribute(runtime.cudaDevAttrWarpSize, 0), onCuda ? 32 : null);
  assert.match(String(runtime.deviceGetPCIBusId(0)), onCuda ? /^\w+:\w\w:\w\w\.\d$/ : /^null$/);
  assert.equal(runtime.runtimeGetVersion() >= 12000, onCuda);
  assert.equal(runtime.deviceCanAccessPeer(0, 0), 0);
  assert.throws(() => runtime.deviceEnablePeerAccess(0), /not possible/);
});

test('peer access is enabled once', { skip: !runtime.deviceCanAccessPeer(1, 0) && 'the devices are not peers' }, () => {
  Device(1).run(() => {
    runtime.deviceEnablePeerAccess(0);
    assert.throws(() => runtime.deviceEnablePeerAccess(0), /already enabled/);
  });
});

test('show_config names each device', (t) => {
  const log = t.mock.method(console, 'log', () => {});
  cp.show_config();
  const [text] = log.mock.calls[0].arguments;
  assert.ok(text.includes(runtime.getDeviceProperties(1).name));
  assert.match(text, onCuda ? /CUDA Driver Version +: \d/ : /CUDA +: not in use/);
});

test('benchmark gives the times of the host and of each device', () => {
  const calls = [];
  const step = (a, { by }) => calls.push(cp.add(a, by));
  const result = cupyx.profiler.benchmark(step, [cp.ones(4)], { by: 1 }, 3, { n_warmup: 2, devices: [0, 1] });
  assert.deepEqual([calls.length, result.cpu_times.shape.join(), result.gpu_times.shape.join()], [5, '3', '2,3']);
  assert.ok(result.cpu_times.min() > 0 && result.gpu_times[0].min() > 0);
  assert.match(`${result}`, new RegExp(`^step +: +CPU: .* us +${onCuda ? 'GPU' : 'virtual'}-0: `));
  assert.equal(cupyx.profiler.benchmark(() => {}, { max_duration: 0 }).cpu_times.size, 1);
  assert.throws(() => cupyx.profiler.benchmark(async () => {}), /asynchronous/);
  assert.throws(() => cupyx.profiler.benchmark(step, [], { repeat: 1 }), /did you mean 'n_repeat'/);
});

test('using takes a stream, a device or a range without use()', async () => {
  const cell = `const seen = [];
    { using device = cp.cuda.Device(1), stream = cp.cuda.Stream(), range = cupyx.profiler.time_range('inside');
      seen.push(cp.ones(1).device.id, cp.cuda.get_current_stream() === stream); }
    [...seen, cp.ones(1).device.id, cp.cuda.get_current_stream(1) === cp.cuda.Stream.null]`;
  assert.deepEqual(await run(cell), [1, true, 0, true]);
});

test('ranges pass results and errors through', async () => {
  const { time_range } = cupyx.profiler;
  assert.equal(time_range({ sync: true })((a, b) => a + b)(1, 2), 3);
  assert.equal(await time_range('wait', 1).run(async () => 4), 4);
  assert.throws(() => time_range('fail').run(() => assert.fail('thrown')), /thrown/);
  assert.throws(() => time_range('x', 1, 2), /not both/);
  assert.throws(() => nvtx.Mark(1), /must be a string/);
});

import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { cp } from 'cupola';
import { ALL_DTYPES, check, modules, onCuda, sample, thinned } from '../support/parity.js';

/** The rounding error of a transform follows the size of the whole spectrum, not of each bin. */
const CLOSE = { ulps: 16, scale: 100 };
const FROM_REAL = ['rfft', 'ihfft', 'rfft2', 'rfftn'];
const ONE_AXIS = ['fft', 'ifft', 'rfft', 'irfft', 'hfft', 'ihfft'];
const MANY_AXES = ['fftn', 'ifftn', 'rfftn', 'irfftn'];

const inputOf = (xp, name, shape) => sample(xp, FROM_REAL.includes(name) ? 'float64' : 'complex128', shape);

/** Every 37th element, to keep the comparison short. */
const spotted = (xp, a) => xp.take(a, xp.arange(0, a.size, 37));

function checkTransform(name, shape, options = {}) {
  const label = `${name} of [${shape}] with ${JSON.stringify(options)}`;
  check(label, (xp) => xp.fft[name](inputOf(xp, name, shape), options), CLOSE);
}

test('every length, primes included', () => {
  for (const name of ONE_AXIS) for (const n of [1, 2, 3, 4, 7, 12, 49, 64, 127]) checkTransform(name, [n]);
});

test('n, axis and norm', () => {
  for (const name of ONE_AXIS) {
    for (const n of [1, 2, 5, 6, 9]) for (const axis of [0, 1, -1]) checkTransform(name, [3, 6, 5], { n, axis });
    for (const norm of [null, 'backward', 'ortho', 'forward']) checkTransform(name, [2, 6], { norm });
  }
});

test('s and axes', () => {
  for (const name of MANY_AXES) {
    for (const axes of [null, [0], [0, 1], [1, 2], [2, 0], [1, 0, 2], [1, 1], [0, 2, 0]]) {
      checkTransform(name, [3, 4, 5], { axes, norm: 'ortho' });
    }
    for (const s of [
      [2, 7],
      [6, 4],
      [-1, -1],
      [1, 3],
      [3, 1],
      [1, 1],
    ])
      checkTransform(name, [3, 4, 5], { s, axes: [0, 2] });
    checkTransform(name, [2, 3, 2, 3, 4]);
    checkTransform(name, [1, 4, 1, 3]);
  }
  for (const name of ['fft2', 'ifft2', 'rfft2', 'irfft2']) {
    checkTransform(name, [2, 4, 5]);
    checkTransform(name, [4, 5], { s: [5, 3], norm: 'forward' });
  }
  check('s alone means the last axes', (xp) => xp.fft.fftn(sample(xp, 'float64', [2, 3, 4]), [4, 2]), {
    ...CLOSE,
    reference: (np) => np.fft.fftn(sample(np, 'float64', [2, 3, 4]), [4, 2], [1, 2]),
  });
});

test('dtypes follow NumPy 2, so float32 stays single', () => {
  for (const dtype of thinned(ALL_DTYPES, ['int32', 'float32', 'complex64'])) {
    for (const name of [...ONE_AXIS, ...MANY_AXES]) {
      // NumPy rounds the scale factor of float16 input to float16, so it is a power of two here.
      check(
        `${name} of ${dtype}`,
        (xp) => xp.fft[name](sample(xp, dtype, [4, name.match(/irfft|^hfft/) ? 5 : 8])),
        CLOSE,
      );
    }
  }
});

test('transforms that are long enough for threads', () => {
  for (const name of MANY_AXES) {
    for (const shape of thinned([[200, 180], [2 ** 17 + 2 ** 14], [40009]], [[30, 36]])) {
      check(
        `${name} of [${shape}]`,
        (xp) => spotted(xp, xp.fft[name](inputOf(xp, name, shape), { norm: 'ortho' })),
        CLOSE,
      );
    }
  }
});

test('views of any layout, which are never overwritten', () => {
  const views = {
    whole: (xp, a) => a,
    transposed: (xp, a) => xp.transpose(a),
    reversed: (xp, a) => xp.flip(a),
    broadcast: (xp, a) => xp.broadcast_to(a, [2, 4, 6]),
    'starting at an odd element': (xp, a) => xp.split(xp.ravel(a), [1])[1],
  };
  for (const name of [...MANY_AXES, 'irfft']) {
    for (const [label, view] of Object.entries(views)) {
      const body = (xp) => {
        const a = inputOf(xp, name, [4, 6]);
        return [xp.fft[name](view(xp, a)), a];
      };
      check(`${name}, ${label}`, body, CLOSE);
    }
  }
});

test('empty arrays and bad arguments', () => {
  for (const name of ONE_AXIS) {
    checkTransform(name, [0, 4]);
    for (const options of [{ n: 0 }, { n: -2 }, { n: 2.5 }, { norm: 'both' }]) checkTransform(name, [4], options);
    checkTransform(name, [0]);
  }
  checkTransform('fft', [0], { n: 3 });
  checkTransform('fftn', [3, 4], { s: [3], axes: [0, 1] });
  checkTransform('fftn', [3, 4], { axes: [] });
  assert.throws(() => cp.fft.fft(cp.ones(3), { axis: 1 }), { name: 'AxisError' });
  assert.throws(() => cp.fft.fft2(cp.ones(3)), { name: 'AxisError' });
  assert.throws(() => cp.fft.rfft(cp.ones(3, 'complex64')), /rfft: the input must be real/);
});

test('frequencies and shifts', () => {
  for (const name of ['fftfreq', 'rfftfreq']) {
    for (const n of [1, 2, 7, 8]) check(`${name} ${n}`, (xp) => [xp.fft[name](n), xp.fft[name](n, 0.3)]);
    assert.throws(() => cp.fft[name](0), /at least 1/);
    assert.throws(() => cp.fft[name](4, 0), /must not be zero/);
  }
  for (const name of ['fftshift', 'ifftshift']) {
    for (const axes of [null, 0, [-1]])
      check(`${name} ${axes}`, (xp) => xp.fft[name](sample(xp, 'int32', [4, 5]), axes));
  }
});

test('a transform keeps nothing from the pool but its result', () => {
  const pool = cp.get_default_memory_pool();
  const a = sample(cp, 'complex128', [16, 6, 9]);
  const before = pool.used_bytes();
  const result = cp.fft.irfftn(a, { axes: [2, 0], s: [8, 16] });
  assert.equal(pool.used_bytes() - before, result.nbytes);
  const after = pool.used_bytes();
  (() => void cp.fft.fft(cp.ones(777, 'complex128')))();
  assert.equal(pool.used_bytes(), after, 'a cached plan holds an array');
  [a, result].forEach((array) => array.dispose());
});

test('the plan cache is bounded in plans and in bytes', { skip: !onCuda && 'only cuFFT has plans to cache' }, () => {
  const cache = cp.fft.config.get_plan_cache();
  const [size, memsize] = [cache.get_size(), cache.get_memsize()];
  // A prime length needs a work area.
  const run = (n) => assert.ok(Math.abs(cp.fft.fft(cp.ones(n, 'complex128'))[0].item().real - n) < 1e-6);
  try {
    cache.clear();
    cache.set_size(2);
    [8, 16, 8, 32, 8].forEach(run);
    assert.equal(cache.get_curr_size(), 2);
    assert.match(`${cache}`, /hits: 2, misses: 3\n.*\(8,\).*\n.*\(32,\).*$/);

    cache.clear();
    run(4099);
    const bytes = cache.get_curr_memsize();
    assert.ok(bytes > 0);
    cache.set_memsize(bytes - 1);
    assert.equal(cache.get_curr_size(), 0);
    [8, 4099].forEach(run);
    assert.match(`${cache}`, /plans: 1 of 2[^]*\(8,\)/);

    cache.set_size(0);
    run(8);
    assert.equal(cache.get_curr_size(), 0);
  } finally {
    cache.set_size(size);
    cache.set_memsize(memsize);
  }
});

test('each device has a cache and can transform', () => {
  cp.cuda.ensure_devices(2);
  cp.cuda.Device(1).run(() => {
    cp.fft.config.get_plan_cache().set_size(-1);
    assert.equal(cp.fft.config.get_plan_cache().get_size(), -1);
    for (const xp of Object.values(modules)) assert.deepEqual(xp.fft.irfft([4, 0, 0]).tolist(), [1, 1, 1, 1]);
  });
  assert.equal(cp.fft.config.get_plan_cache().get_size(), 16);
  assert.throws(() => cp.fft.config.get_plan_cache().set_memsize(-2), /-1 for no limit/);
  const log = mock.method(console, 'log', () => {});
  cp.fft.config.show_plan_cache_info();
  log.mock.restore();
  assert.match(log.mock.calls[1].arguments[0], /device 1\nplans: \d+ of unlimited/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, jit, np, value_and_grad } from 'cupola';
import { on } from '../../../dist/cp/core/array/placement.js';
import { directForm, runRecurrence } from '../../../dist/cp/cupyx/scipy/signal/recurrence.js';
import { hostSample, onCuda, thinned } from '../../support/parity.js';
import { checkScipy } from '../../support/scipy.js';
import {
  CLOSE,
  REAL_TYPES,
  SIGNAL_TYPES,
  checkCall,
  composed,
  data,
  few,
  fromScipy,
  signal,
  skip,
} from '../../support/signal.js';

const LOOSE = { ulps: 4096, scale: 10 };
const cast = (array, dtype) => (xp) => array(xp).astype(dtype === 'int32' ? 'float64' : dtype);
const lowPass = (order) => fromScipy((signal) => signal.butter(order, 0.3));
const sections = (order, cutoff = 0.3) => fromScipy((signal) => signal.butter(order, cutoff, { output: 'sos' }));

test('initial states', { skip }, () => {
  const pairs = [lowPass(3), [[1, 2, 3], [2]], [[1], [2, -1, 0.25]], [data(3, 'complex128'), data(4)], [[1], [1, -1]]];
  for (const pair of few(pairs)) checkCall('lfilter_zi', pair, LOOSE);
  for (const sos of few([sections(5), cast(sections(2), 'float32'), [[1, 2, 1, 4, 1, 1]], [1, 2, 1, 1, 0, 0]]))
    checkCall('sosfilt_zi', [sos]);
  const pasts = [[data(5), data(2)], [data(1)], [[], data(9)], [data(3, 'complex128')]];
  for (const past of few(pasts)) checkCall('lfiltic', [[1, 2, 3, 4], [2, 0.5, 0.25], ...past]);
  checkCall('lfiltic', [[1], [0, 1], [1]]);
});

test('filtfilt and sosfiltfilt with padding', { skip }, () => {
  const [[b, a], sos] = [lowPass(4), sections(5)];
  for (const dtype of SIGNAL_TYPES) {
    checkCall('filtfilt', [cast(b, dtype), cast(a, dtype), data(100, dtype)], LOOSE);
    checkCall('sosfiltfilt', [cast(sos, dtype), data(100, dtype)]);
  }
  const options = [
    { axis: 1 },
    { axis: 0, padlen: 2 },
    { padtype: 'even' },
    { padtype: 'constant' },
    { padtype: null },
    { padlen: 0 },
    { padlen: 29 },
    { padlen: 30 },
    { padtype: 'zero' },
  ];
  for (const option of few(options)) {
    const x = data([3, 40, 30]);
    checkCall('filtfilt', [b, a, x, option], LOOSE);
    checkCall('filtfilt', [data(5, 'float64', { low: 0, high: 0.5 }), [2], x, option], LOOSE);
    checkCall('sosfiltfilt', [sos, x, option]);
  }
  checkCall('sosfiltfilt', [sos, data(18)]);
  for (const x of few([(xp) => data([60, 4])(xp).T.getitem('::2, ::-1'), data(19), data(50, 'float32'), data([0, 50])]))
    checkCall('sosfiltfilt', [sos, x]);
});

test("filtfilt by Gustafsson's method", { skip }, () => {
  const cases = [
    [data([2, 90]), { irlen: 30 }],
    [data(60), {}],
    [data([50, 3], 'complex128'), { axis: 0, irlen: 25 }],
    [data(40, 'float32'), {}],
  ];
  for (const [x, options] of few(cases))
    checkCall('filtfilt', [...lowPass(3), x, { method: 'gust', ...options }], { ulps: 2 ** 16, scale: 10 });
  checkCall('filtfilt', [[3], [2], data(9), { method: 'gust' }]);
  checkCall('filtfilt', [[3], [2], data(9), { method: 'other' }]);
});

test('long lines, which a GPU cuts into blocks, with a filter that forgets and one that does not', { skip }, () => {
  const spoilt = (xp) => {
    const x = hostSample('float64', [2, 4500]);
    x.setitem([1, 700], NaN);
    return xp.array(x);
  };
  for (const sos of [sections(4), sections(2, 0.001)]) {
    checkCall('sosfilt', [sos, spoilt, { zi: (xp) => xp.ones([sos(np).length, 2, 2]) }]);
    checkCall('sosfiltfilt', [sos, data([4096, 2]), { axis: 0 }], { ulps: 2 ** 22, scale: 10 });
  }
  checkCall('lfilter', [...lowPass(3), spoilt, { zi: data([2, 3]) }]);
  checkCall('lfilter', [[1], [1, -1], data(4500)]);
  checkCall('sosfilt', [sections(2, 0.01), data(66000)], LOOSE);
});

test(
  'a GPU finishes the finite lines of a filter that forgets in blocks',
  { skip: !onCuda && 'the CPU takes whole lines' },
  () => {
    const x = hostSample('float64', [2, 4500]);
    x.setitem([1, 700], NaN);
    const passes = [];
    const filter = directForm(cp.array([0.5, 0.5]), cp.array([1, -0.5]));
    const run = (...args) => (passes.push(args[3].tolist()), filter.run(...args));
    const lines = cp.asarray(x).reshape(2, -1, 1);
    on(lines.backend, () => runRecurrence({ ...filter, run }, lines, cp.empty_like(lines), cp.zeros([1, 2, 1, 1])));
    assert.deepEqual(passes.at(-1), [[true], [false]]);
  },
);

test('deconvolve', { skip }, () => {
  const cases = [
    [data(9), [4, 1, -1]],
    [
      [2, 5, 3, 1],
      [2, 1],
    ],
    [
      [1, 2],
      [1, 2, 3],
    ],
    [data(5, 'complex128'), 2],
    [data([2, 3]), [1]],
    [
      [1, 2],
      [0, 1],
    ],
  ];
  for (const args of few(cases)) checkCall('deconvolve', args);
});

test('detrend', composed, () => {
  for (const dtype of few([...SIGNAL_TYPES, 'bool'])) {
    for (const type of ['linear', 'constant']) checkCall('detrend', [data([3, 20], dtype), { type }]);
  }
  const options = [{ axis: 1, bp: [7, 3, 8] }, { axis: 0 }, { bp: 2 }, { bp: 5 }, { type: 'c' }, { type: 'cubic' }];
  for (const option of few(options)) checkCall('detrend', [data([3, 20, 4]), option]);
});

test('Savitzky-Golay filters', { skip }, () => {
  const fits = [
    [7, 3],
    [6, 2],
    [9, 4, 2, 0.5],
    [5, 2, 3],
    [1, 0],
    [8, 3, 1, 1, 2, 'dot'],
    [5, 2, 1, 1, 4],
    [5, 5],
    [5, 2, 0, 1, 5],
  ];
  for (const args of few(fits)) checkCall('savgol_coeffs', args, LOOSE);
  for (const mode of few(['interp', 'mirror', 'nearest', 'constant', 'wrap', 'reflect'], 2)) {
    for (const fit of few([
      [7, 3, 1, 0.5],
      [6, 2],
      [1, 0],
      [25, 2],
    ]))
      checkCall('savgol_filter', [data([2, 11, 3]), ...fit, { axis: 1, mode, cval: 1.5 }], LOOSE);
  }
  for (const dtype of REAL_TYPES) checkCall('savgol_filter', [data(300, dtype), 11, 2], LOOSE);
});

test('a Savitzky-Golay filter of high degree keeps a polynomial of that degree', () => {
  const x = np.power(np.linspace(-1, 1, 301), 12);
  np.testing.assert_allclose(signal.savgol_filter(x, 201, 12).get(), x, { atol: 1e-13 });
});

test('hilbert and hilbert2', { skip }, () => {
  for (const dtype of SIGNAL_TYPES) checkCall('hilbert', [data([3, 16], dtype)]);
  for (const args of few([[9, 0], [15], [32], [1], [2], [0]])) checkCall('hilbert', [data([5, 16]), ...args]);
  for (const args of few([[[5, 8]], [], [7], [null, [2, 0]], [[1, 2, 3]], [0]]))
    checkCall('hilbert2', [data([2, 6, 9]), ...args]);
  for (const x of few([data(8), data([4, 4], 'float32'), data([4, 4], 'complex64')], 0)) checkCall('hilbert2', [x]);
});

test('correlate2d and correlation_lags', { skip }, () => {
  for (const mode of few(['same', 'full', 'valid'])) {
    for (const boundary of few(['symm', 'fill', 'wrap'])) {
      for (const [shape, dtype] of few([
        [[2, 3], 'float64'],
        [[4, 4], 'complex128'],
        [[3, 2], 'int32'],
        [[8, 9], 'float64'],
      ]))
        checkCall('correlate2d', [data([6, 7], dtype), data(shape, dtype, { seed: 2 }), mode, boundary, 2], {
          ulps: 64,
          scale: 500,
        });
    }
    for (const n of few([4, 5])) for (const m of few([2, 3, 6, 7])) checkCall('correlation_lags', [n, m, mode]);
  }
});

test('choose_conv_method', () => {
  const [long, short] = [cp.ones(5000), cp.ones(3)];
  assert.equal(signal.choose_conv_method(long, long), 'fft');
  assert.equal(signal.choose_conv_method(long, short), 'direct');
  assert.equal(signal.choose_conv_method(np.ones(5000, 'int64'), np.ones(5000, 'int64')), 'direct');
  const [method, seconds] = signal.choose_conv_method(short, short, { measure: true });
  assert.equal(seconds[method], Math.min(seconds.fft, seconds.direct));
  assert.ok(seconds[method] > 0);
});

test('filters with mirrored ends', composed, () => {
  for (const dtype of SIGNAL_TYPES) {
    checkCall('symiirorder1', [data([2, 60], dtype), 0.5, -0.3]);
    if (!dtype.startsWith('complex')) checkCall('symiirorder2', [data([2, 60], dtype), 0.5, 0.8]);
    checkCall('sepfir2d', [data([7, 9], dtype), cast(data(3), dtype), cast(data(5), dtype)], { ulps: 64, scale: 2000 });
  }
  for (const args of few(
    [
      [1, 0.2, 1e-3],
      [1, 0.9],
      [1, 1.5],
    ],
    0,
  ))
    checkCall('symiirorder1', [data(30), ...args]);
  for (const args of few(
    [
      [0.3, 0],
      [0.3, 2, 1e-4],
      [0.95, 1],
      [1, 1],
    ],
    0,
  ))
    checkCall('symiirorder2', [data(30), ...args]);
  checkCall('sepfir2d', [data([4, 4]), [1, 1], [1]]);
});

test('B-splines', composed, () => {
  for (const name of few(['cspline', 'qspline'])) {
    for (const x of few([data(200), data(5), data(2), data(1), data(9, 'float32'), data(9, 'int32')]))
      checkCall(`${name}1d`, [x]);
    checkCall(`${name}1d`, [data(40), 2]);
    for (const args of few([[], [3], [0, 1e-2]])) checkCall(`${name}2d`, [data([30, 34]), ...args], LOOSE);
    for (const x of few([data([9, 9], 'float32'), data([5, 30])], 0)) checkCall(`${name}2d`, [x], LOOSE);
    for (const at of few([data([3, 20], 'float64', { low: -20, high: 30 }), [1, 1.5, 5.5], []]))
      checkCall(`${name}1d_eval`, [data(10), at, 0.5, 1]);
  }
  for (const dtype of few(['float64', 'float32', 'int32'])) checkCall('spline_filter', [data([40, 36], dtype)], LOOSE);
  for (const dtype of REAL_TYPES) checkCall('gauss_spline', [data(9, dtype), 3]);
});

test('medfilt, order_filter and wiener', composed, () => {
  for (const dtype of few(['float64', 'uint8', 'float32', 'int64', 'bool', 'complex64'])) {
    checkCall('medfilt', [data(300, dtype), 5]);
    checkCall('medfilt2d', [data([9, 11], dtype)]);
    checkCall('order_filter', [data([9, 11], dtype), (xp) => xp.eye(3), 1]);
  }
  for (const size of few([[3, 1, 5], null, 7, 4], 0)) checkCall('medfilt', [data([4, 5, 6]), size]);
  checkCall('medfilt2d', [data(9)]);
  checkCall('order_filter', [data(9), [1, 1], 0]);
  for (const args of few([[], [[4, 3]], [5, 20]])) checkCall('wiener', [data([9, 11]), ...args], LOOSE);
  for (const dtype of few(['int32', 'complex128'], 0)) checkCall('wiener', [data(30, dtype)], LOOSE);
});

test('jit replays zero-phase filters, and gradients pass through finite ones', { skip }, () => {
  const sos = sections(3)(cp);
  const smooth = jit((x) => signal.sosfiltfilt(sos, x, { padlen: 9 }));
  for (const seed of thinned([1, 2, 3], [1, 2])) {
    const x = data(50, 'float64', { seed });
    checkScipy('signal', 'jit', (_, xp) => smooth(cp.asarray(x(xp))), {
      ...CLOSE,
      reference: (scipy, numpy) => scipy.sosfiltfilt(sections(3)(numpy), x(numpy), { padlen: 9 }),
    });
  }
  // A smoothing filter keeps a constant, so the weights in its sum add up to the number of samples.
  const [, gradient] = value_and_grad((x) => signal.savgol_filter(x, 5, 2).sum())(cp.ones(12));
  assert.ok(Math.abs(Number(cp.sum(gradient)) - 12) < 1e-12);
});

test('stereo sound that is filtered across its channels is pointed to the axis', () => {
  assert.throws(() => signal.filtfilt([0.5, 0.5], [1], cp.zeros([100, 2])), /has 2 samples.*give \{ axis: 0 \}/);
});

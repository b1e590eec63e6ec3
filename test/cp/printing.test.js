import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { reprOf } from '../../dist/cp/routines/printing/layout.js';
import { python } from '../support/oracle.js';
import { ALL_DTYPES, check, hostSample } from '../support/parity.js';
import { counter } from '../support/cells.js';

const { str, repr } = python('builtins');
const [major, minor] = python('numpy').__version__.split('.').map(Number);
const skip = 100 * major + minor < 203 && 'Cupola prints as NumPy 2.3 and later do';

function printsAlike(host) {
  const device = cp.asarray(host);
  assert.equal(`${device}`, str(host));
  assert.equal(reprOf(device), repr(host));
}

test('every dtype in several shapes', { skip }, () => {
  for (const dtype of ALL_DTYPES)
    for (const shape of [[], [0], [2, 0], [5], [40], [3, 14], [2, 2, 3]]) printsAlike(hostSample(dtype, shape));
});

test('large arrays', { skip }, () => {
  for (const shape of [[1001], [300, 4], [11, 12, 13]]) printsAlike(hostSample('float32', shape));
});

test('the choice of notation and digits', { skip }, () => {
  const lists = [
    [1e-5, 1],
    [1e8, 1],
    [1e-4],
    [1, 1001],
    [0.1, 0.25],
    [NaN, 1.5, -Infinity],
    [NaN, Infinity],
    [-0, 0],
    [2 ** -9],
    [1e-300, 1.2345e10],
    [123456.789],
    [1e7],
    [0.999999999],
    [1 / 3, 1e-7],
  ];
  for (const dtype of ['float16', 'float32', 'float64', 'complex64', 'complex128']) {
    for (const list of lists) {
      printsAlike(np.array(list, dtype));
      printsAlike(np.array(list[0], dtype));
    }
  }
});

test('only the corners of a large array are downloaded', () => {
  const a = cp.zeros([1000, 1000]);
  const before = counter('downloadedBytes');
  String(a);
  assert.equal(counter('downloadedBytes') - before, 36 * 8);
});

test('array2string with each option', { skip }, () => {
  const arrays = [
    [0.1, 2.25, 1 / 3],
    [-1.5, NaN, 10],
    [Infinity],
    [1e-7, 1.25],
    [3, 40],
    [-3, 40],
    [true, false],
    0.5,
  ].map((list) => np.array(list));
  arrays.push(hostSample('complex64', [3]), hostSample('float32', [3, 9]), hostSample('float16', [4]));
  const choices = [
    ...['fixed', 'unique', 'maxprec', 'maxprec_equal'].flatMap((floatmode) =>
      [0, 3, 12].map((precision) => ({ floatmode, precision })),
    ),
    { sign: '+' },
    { sign: ' ' },
    { suppress_small: true, precision: 4 },
    { threshold: 2, edgeitems: 1 },
    { max_line_width: 30, separator: ', ', prefix: 'x = ', suffix: ';;' },
  ];
  for (const a of arrays)
    for (const options of choices)
      check(`${a} ${JSON.stringify(options)}`, (xp) => xp.array2string(xp.array(a), options));
  for (const name of ['array_repr', 'array_str']) check(name, (xp) => xp[name](xp.array(arrays[9]), 40, 2, true));
});

test('print options last, or end with their scope', () => {
  const a = cp.array([1 / 3, NaN]);
  const initial = cp.get_printoptions();
  assert.equal(
    cp.printoptions({ precision: 2, nanstr: '-' }).run(() => `${a}`),
    '[0.33    -]',
  );
  for (const scope of [cp.printoptions({ precision: 1 }), cp.printoptions({ precision: 1 }).use()].reverse()) {
    const close = scope[Symbol.dispose];
    assert.equal(`${a}`, '[0.3 nan]');
    close();
    assert.deepEqual(cp.get_printoptions(), initial);
  }
  cp.set_printoptions({ formatter: { all: () => '?', float_kind: (x) => x.toFixed(1) } });
  assert.equal(`${a} ${np.array([1])}`, '[0.3 NaN] [?]');
  cp.set_printoptions(initial);
  assert.equal(`${a}`, '[0.33333333        nan]');
  assert.throws(() => cp.set_printoptions({ precision: -1 }), /must not be negative/);
  assert.throws(() => cp.set_printoptions({ formatter: { flaot: String } }), /did you mean 'float'/);
  assert.throws(() => cp.printoptions({ legacy: '1.13' }), /older NumPy/);
});

test('single floats', () => {
  const values = [
    0,
    -0,
    1,
    0.1,
    0.1004,
    0.1996,
    0.00001,
    0.0006,
    2.5,
    -1234.5678,
    1e23,
    1e-300,
    99.9999,
    NaN,
    Infinity,
  ];
  const common = [
    {},
    { precision: 0 },
    { precision: 3 },
    { precision: 30, unique: false },
    { min_digits: 20 },
    { precision: 5, min_digits: 2 },
    { sign: true, pad_left: 6 },
    { precision: -1 },
    ...['.', '0', '-'].flatMap((trim) => [
      { trim, precision: 3 },
      { trim, precision: 3, unique: false },
    ]),
  ];
  const own = {
    format_float_positional: [
      { pad_right: 5 },
      { pad_right: 5, trim: '-' },
      { fractional: false, precision: 3 },
      { fractional: false, precision: 6, unique: false },
      { fractional: false, min_digits: 6 },
    ],
    format_float_scientific: [{ exp_digits: 4 }, { exp_digits: 1 }],
  };
  for (const [name, choices] of Object.entries(own)) {
    for (const options of [...common, ...choices])
      for (const x of values) check(`${name}(${x}, ${JSON.stringify(options)})`, (xp) => xp[name](x, options));
    for (const dtype of ['float16', 'float32']) check(dtype, (xp) => xp[name](xp.array([0.1], dtype).getitem(0)));
  }
});

test('integers in other bases', () => {
  for (const n of [0, 1, -1, 5, -5, -8, 255, -128, -129, 2n ** 70n]) {
    for (const width of [null, 1, 4, 8]) check(`${n} in ${width} bits`, (xp) => xp.binary_repr(n, width));
    for (const base of [1, 2, 16, 36])
      for (const padding of [0, 2]) check(`${n} in base ${base}`, (xp) => xp.base_repr(n, base, padding));
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { reprOf } from '../../dist/cp/routines/printing/layout.js';
import { python } from '../support/oracle.js';
import { ALL_DTYPES, hostSample } from '../support/parity.js';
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

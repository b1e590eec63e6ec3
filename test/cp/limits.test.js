// The limits of docs/limits.md, and calls that once crashed, hung or failed obscurely.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { cp, cupyx, np } from 'cupola';
import { interruptFlag } from '../../dist/cp/ir/interrupt.js';
import { kernelOf } from '../support/custom-kernels.js';
import { check } from '../support/parity.js';
import { scratchFolder } from '../support/scratch.js';

const file = scratchFolder();
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 1);

function refuses(name, message, ...calls) {
  for (const call of calls) assert.throws(call, { name, message }, String(call));
}

test('lists nest 32 deep', () => {
  assert.equal(cp.array(nested(32)).ndim, 32);
  const cyclic = [];
  cyclic.push(cyclic, cyclic);
  for (const list of [nested(33), nested(1e5), cyclic]) {
    refuses(
      'ValueError',
      /at most 32/,
      () => cp.sin(list),
      () => np.array(list),
      () => cp.zeros(2).setitem([0], list),
    );
  }
});

test('an array has 32 dimensions', () => {
  const most = cp.ones(Array(32).fill(1));
  assert.equal(most.ndim, 32);
  refuses(
    'ValueError',
    /at most 32/,
    () => cp.ones(Array(33).fill(1)),
    () => most.reshape(Array(33).fill(1)),
    () => cp.stack([most]),
    () => cp.expand_dims(most, 0),
    () => cp.histogramdd(cp.zeros([0, 2 ** 40])),
  );
});

test('a shape describes 2^53 - 1 bytes', () => {
  assert.equal(cp.broadcast_to(cp.ones(1, 'uint8'), [2 ** 53 - 1]).nbytes, 2 ** 53 - 1);
  refuses(
    'ValueError',
    /too big.* 2\^53 - 1 bytes/,
    () => cp.broadcast_to(cp.ones(1), [2 ** 50]),
    () => cp.empty([2 ** 26, 2 ** 27], 'uint8'),
  );
});

test('a matrix to factorise and a sparse matrix have 32-bit sizes', () => {
  const { sparse } = cupyx.scipy;
  const tall = cp.broadcast_to(cp.ones(1), [2 ** 31, 1]);
  refuses(
    'ValueError',
    /beyond LAPACK's 32-bit sizes/,
    () => cp.linalg.qr(tall),
    () => cp.linalg.svd(tall),
  );
  assert.deepEqual([...sparse.csr_matrix([1, 2 ** 31 - 1]).shape], [1, 2 ** 31 - 1]);
  refuses(
    'ValueError',
    /2\^31 - 1/,
    () => sparse.csr_matrix([1, 2 ** 31]),
    () => sparse.random(2 ** 16, 2 ** 15, 1),
  );
});

test('there are 64 devices', () => refuses('ValueError', /64/, () => cp.cuda.ensure_devices(65)));

test('Stop ends the search of shares_memory', () => {
  const a = cp.ones(8);
  const views = [a['::2'], a['::3']];
  interruptFlag[0] = 1;
  assert.throws(() => cp.shares_memory(...views), { name: 'KeyboardInterrupt' });
});

test("lists that JavaScript's heap cannot hold are refused", () => {
  refuses(
    'OutOfMemoryError',
    /too many for JavaScript's heap/,
    () => cp.broadcast_to(cp.ones(1), [2 ** 31]).tolist(),
    () => cp.zeros([2 ** 40, 0]).tolist(),
    () => cp.array_split(cp.ones(3), 2 ** 31),
    () => cupyx.scipy.sparse.diags(cp.zeros([2 ** 40, 0]), [0]),
    () => cp.stack(cp.zeros([2 ** 40, 0])),
    () => cp.choose(cp.array([0]), cp.zeros([2 ** 40, 0])),
    () => cp.select(cp.zeros([2 ** 40, 0]), [1]),
    () => cp.histogram2d(cp.ones(3), cp.ones(3), cp.zeros([2 ** 40, 0])),
    () => cp.apply_along_axis(() => 1, 1, cp.zeros([2 ** 40, 0])),
  );
});

test('a typed array that has lost its memory is not taken for an empty one', () => {
  const data = new Int32Array(4);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  refuses(
    'ValueError',
    /detached/,
    () => cp.sum(data),
    () => cp.zeros(data),
    () => kernelOf('int4 v', '')([1], [1], [data]),
  );
});

test('a gap in a list is refused', () => {
  const { sparse } = cupyx.scipy;
  const gapped = Object.assign(Array(2), { 1: [1] });
  refuses(
    'TypeError',
    /not undefined/,
    () => sparse.hstack(gapped),
    () => sparse.diags(gapped, [0, 1]),
    () => cp.choose([0], gapped),
    () => cupyx.profiler.benchmark(() => 0, { devices: Array(1) }),
    () => kernelOf('int2 v', '')([1], [1], [gapped]),
  );
});

test('a list is not spelled out in place of text', () => {
  refuses('ValueError', /a list is not a requirement/, () => cp.require([1], null, nested(1e5)));
  refuses(
    'TypeError',
    /must be a string, not a list/,
    () => cp.testing.assert_array_equal([1], [2], nested(1e5)),
    () => cupyx.profiler.benchmark(() => 0, { name: nested(1e5) }),
    () => np.genfromtxt(['x'], { missing_values: nested(1e5) }),
  );
});

test('the pointer of an empty slice stays within its block', () => {
  const empty = cp.zeros([0, 7, 4]);
  for (const { data } of [empty[':, ::-1'], empty[':, 5'], empty[':, ::-1'][':, 3:']]) {
    assert.equal(data.ptr, data.mem.ptr);
    refuses('ValueError', /only 0 bytes/, () => data.memset(0, 8));
    kernelOf('const double* x', '')([1], [1], [data]);
  }
});

test('a target that overlaps itself is read before it is written', () => {
  for (const strides of [
    [8, 8],
    [0, 8],
    [16, 8],
    [8, 24],
  ]) {
    check(`strides ${strides}`, (xp) => {
      const base = xp.arange(9, { dtype: 'float64' });
      const windows = xp.lib.stride_tricks.as_strided(base, [3, 3], strides);
      xp.add(windows, 1, { out: windows });
      return base;
    });
  }
});

test('endless empty coefficients take no time', () => {
  assert.deepEqual([...cp.polyval(cp.zeros([2 ** 40, 0]), cp.ones([3, 1])).shape], [3, 0]);
});

test('an empty array needs no memory behind it', () => {
  const data = new Float64Array(0);
  const a = np.asarray(data);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  assert.equal(a.toTypedArray().length, 0);
});

test('a boolean vector serves as a list of arrays', () => {
  check('hstack', (xp) => xp.hstack(xp.array([true, false])));
});

test('a field of text has a greatest width', () => {
  assert.equal(np.binary_repr(1, 1e6).length, 1e6);
  refuses(
    'ValueError',
    /at most 1000000 characters/,
    () => np.savetxt(file('wide.txt'), [1], '%2147483648d'),
    () => np.format_float_positional(1, { pad_left: 2 ** 31 }),
    () => np.binary_repr(1, 2 ** 40),
    () => np.binary_repr(1, 1e6 + 1),
    () => np.format_float_positional(1, { precision: 1e6 + 1, unique: false }),
  );
});

test('einsum takes 1,000 operands', () => {
  const product = (count) => np.einsum(`${Array(count).fill('i')}->i`, ...Array(count).fill(np.array([2, -1.0, 0.5])));
  assert.deepEqual(product(101).tolist(), [2 ** 101, -1, 2 ** -101]);
  assert.deepEqual(product(1000).tolist(), [2 ** 1000, 1, 2 ** -1000]);
  refuses('ValueError', /at most 1000 operands/, () => product(1001));
});

test("a .npy header's length is checked before it is read", () => {
  const withHeader = (length) => {
    const header = "{'descr': '|u1', 'fortran_order': False, 'shape': (), }".padEnd(length);
    return Buffer.concat([
      Buffer.from('\x93NUMPY\x02\x00', 'latin1'),
      Buffer.from(Uint32Array.of(length).buffer),
      Buffer.from(`${header}\x07`),
    ]);
  };
  assert.equal(np.load(withHeader(2 ** 20)).item(), 7);
  refuses('ValueError', /limit is 1048576/, () => np.load(withHeader(2 ** 20 + 1)));
  refuses('ValueError', /limit is 1048576/, () => np.load(Buffer.from('\x93NUMPY\x02\x00\x00\x00\x00\x40', 'latin1')));
});

test("an array's size is checked against its file before memory is taken", () => {
  const header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000,), }";
  const bytes = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}1234`, 'latin1');
  refuses('ValueError', /needs 8000000000000 bytes, and 4 remain/, () => np.load(bytes));
});

test('the members of an .npz file cannot share their bytes', () => {
  np.savez(file('two.npz'), { x: np.zeros(1000), y: np.zeros(1) });
  const bytes = readFileSync(file('two.npz'));
  const [x, y] = ['x.npy', 'y.npy'].map((name) => bytes.lastIndexOf(name) + 9);
  // Both sizes and the offset.
  bytes.copy(bytes, y, x, x + 24);
  refuses('ValueError', /together larger than it is/, () => np.load(bytes));
});

test('a member of an .npz file expands to its stated size and no further', () => {
  np.savez_compressed(file('zeros.npz'), { x: np.zeros(1e5) });
  const claiming = (size) => {
    const bytes = readFileSync(file('zeros.npz'));
    bytes.writeBigUInt64LE(size, bytes.lastIndexOf('x.npy') + 9);
    return bytes;
  };
  assert.equal(np.load(claiming(800_128n)).x.size, 1e5);
  refuses('ValueError', /claims 1099511627776 bytes/, () => np.load(claiming(2n ** 40n)));
  refuses('ValueError', /beyond its stated 200 bytes/, () => np.load(claiming(200n)));
});

test('compressed text is read as far as it is needed, and checked', () => {
  const rows = gzipSync('1 2\r\n'.repeat(1 << 20));
  const huge = Buffer.concat(Array(2000).fill(rows));
  assert.deepEqual(np.loadtxt(huge, { max_rows: 1 }).tolist(), [1, 2]);
  const parts = Buffer.concat([gzipSync('1\r'), gzipSync(''), gzipSync('\n2\n')]);
  for (const padding of [0, 1, 512])
    assert.deepEqual(np.loadtxt(Buffer.concat([parts, Buffer.alloc(padding)])).tolist(), [1, 2]);
  const flipped = (at) => parts.with(at, parts.at(at) ^ 1);
  for (const damaged of [flipped(-6), flipped(gzipSync('1\r').length - 6), parts.subarray(0, -9)])
    refuses('ValueError', /damaged/, () => np.loadtxt(damaged));
});

test('long fields and lines of text', () => {
  const endless = Buffer.concat(Array(101).fill(gzipSync('1'.repeat(1e6))));
  refuses('ValueError', /line 1 is longer than 100000000 characters/, () => np.loadtxt(endless));
  refuses('ValueError', /longer than 1048576 characters/, () => np.fromfile(endless, { sep: ',' }));
  const unclosed = Buffer.concat([gzipSync('"'), ...Array(101).fill(gzipSync(`${'1'.repeat(1e6)}\n`))]);
  refuses('ValueError', /longer than 100000000 characters/, () => np.loadtxt(unclosed));
  const seven = (length) => np.fromstring(`1,${'7'.padStart(length, '0')},2`, { sep: ',' });
  assert.deepEqual(seven(2 ** 20).tolist(), [1, 7, 2]);
  refuses('ValueError', /longer than 1048576 characters/, () => seven(2 ** 20 + 1));
  refuses('ValueError', /cannot read/, () => np.loadtxt([`${'1'.repeat(1e6)}x`], 'complex128'));
  assert.deepEqual(np.loadtxt([`"${'x""'.repeat(1e6)}" 5`], { usecols: 1 }).tolist(), 5);
  assert.equal(np.fromstring('12 ,\n'.repeat(300_000), { sep: ',' }).sum().item(), 3_600_000);
});

// The limits of docs/limits.md, and calls that once crashed, hung or failed obscurely.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { cp, cupyx, np } from 'cupola';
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

test("lists that JavaScript's heap cannot hold are refused", () => {
  refuses(
    'OutOfMemoryError',
    /too many for JavaScript's heap/,
    () => cp.broadcast_to(cp.ones(1), [2 ** 31]).tolist(),
    () => cp.zeros([2 ** 40, 0]).tolist(),
    () => cp.array_split(cp.ones(3), 2 ** 31),
    () => cupyx.scipy.sparse.diags(cp.zeros([2 ** 40, 0]), [0]),
    () => cp.stack(cp.zeros([2 ** 40, 0])),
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
  );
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
  refuses(
    'ValueError',
    /at most 1000000 characters/,
    () => np.savetxt(file('wide.txt'), [1], '%2147483648d'),
    () => np.format_float_positional(1, { pad_left: 2 ** 31 }),
    () => np.binary_repr(1, 2 ** 40),
  );
});

test('einsum takes 1,000 operands', () => {
  const product = (count) => np.einsum(`${Array(count).fill('i')}->i`, ...Array(count).fill(np.array([2, -1.0, 0.5])));
  assert.deepEqual(product(101).tolist(), [2 ** 101, -1, 2 ** -101]);
  refuses('ValueError', /at most 1000 operands/, () => product(1001));
});

test("a .npy header's length is checked before it is read", () => {
  refuses('ValueError', /limit is 1048576/, () => np.load(Buffer.from('\x93NUMPY\x02\x00\x00\x00\x00\x40', 'latin1')));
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
  refuses('ValueError', /cannot read/, () => np.loadtxt([`${'1'.repeat(1e6)}x`], 'complex128'));
  assert.deepEqual(np.loadtxt([`"${'x""'.repeat(1e6)}" 5`], { usecols: 1 }).tolist(), 5);
  assert.equal(np.fromstring('12 ,\n'.repeat(300_000), { sep: ',' }).sum().item(), 3_600_000);
});

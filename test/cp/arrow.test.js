import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { ALL_DTYPES, check, modules, sample } from '../support/parity.js';

const arrow = await import('apache-arrow').catch((error) => {
  if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
});
const withArrow = { skip: !arrow && 'apache-arrow is not installed' };
const REAL = ALL_DTYPES.filter((dtype) => !dtype.startsWith('complex'));
const throughIpc = (table) => arrow.tableFromIPC(arrow.tableToIPC(table));
const pairs = () => new arrow.FixedSizeList(2, new arrow.Field('item', new arrow.Int16(), true));

test("every real dtype has Arrow's type and values, and survives Arrow's file format", withArrow, () => {
  for (const dtype of REAL) {
    for (const xp of Object.values(modules)) {
      const a = sample(xp, dtype, [11]);
      const column = xp.to_arrow(a, { arrow });
      assert.equal(String(column.type).toLowerCase(), dtype);
      assert.deepEqual([...column].map(Number), a.tolist().map(Number));
    }
    for (const shape of [[0], [11], [3, 2, 5]]) {
      const back = (xp) => xp.from_arrow(throughIpc(xp.to_arrow({ a: sample(xp, dtype, shape) }, { arrow }))).a;
      check(`${dtype} [${shape}]`, back, { reference: (numpy) => sample(numpy, dtype, shape) });
    }
  }
});

test('the host shares memory both ways, unless a copy is asked for', withArrow, () => {
  const values = Float32Array.of(1, 2, 3, 4);
  const column = arrow.makeVector(values).slice(1, 3);
  const [shared, copied] = [false, true].map((copy) => np.from_arrow(column, { copy }));
  const [lent, kept] = [false, true].map((copy) => np.to_arrow(np.asarray(values).getitem('1:3'), { copy }));
  values[1] = 20;
  assert.deepEqual([...shared.tolist(), ...lent], [20, 3, 20, 3]);
  assert.deepEqual([...copied.tolist(), ...kept], [2, 3, 2, 3]);
  assert.deepEqual([...np.to_arrow(np.arange(6).getitem('::-2'))], [5n, 3n, 1n]);
  assert.throws(() => cp.from_arrow(column, { copy: false }), /goes to a device/);
  assert.throws(() => np.from_arrow(column.concat(column), { copy: false }), /2 chunks/);
  assert.throws(() => cp.to_arrow(cp.asarray(values), { copy: false }), /must be copied/);
});

test('slices, chunks and nulls', withArrow, () => {
  const numbers = Array.from({ length: 20 }, (_, i) => (i % 7 === 2 ? null : i));
  const cases = [
    [numbers, new arrow.Int32(), -1],
    [numbers, new arrow.Int32(), NaN],
    [numbers, new arrow.Float16(), NaN],
    [numbers.map((n) => (n === null ? n : n % 3 === 0)), new arrow.Bool(), true],
  ];
  for (const xp of Object.values(modules)) {
    for (const [items, type, fill_value] of cases) {
      const whole = arrow.vectorFromArray(items, type);
      assert.deepEqual(xp.from_arrow(whole.slice(10, 15)).tolist(), items.slice(10, 15));
      const column = whole.slice(3, 18).concat(whole.slice(0, 0), whole.slice(1, 12).slice(1));
      assert.throws(() => xp.from_arrow(column), /has nulls.*fill_value/);
      const expected = [...items.slice(3, 18), ...items.slice(2, 12)].map((item) => item ?? fill_value);
      assert.deepEqual(xp.from_arrow(column, { fill_value }).tolist(), expected);
    }
  }
  const lists = arrow.vectorFromArray([[1, 2], [3, null], null, [7, 8]], pairs());
  assert.deepEqual(np.from_arrow(lists.slice(1), { fill_value: 0 }).tolist().flat(), [3, 0, 0, 0, 7, 8]);
  assert.deepEqual(np.from_arrow(lists.slice(3)).tolist(), [[7, 8]]);
  assert.throws(() => np.from_arrow(arrow.vectorFromArray([1, null], new arrow.Uint8()), { fill_value: -1 }), /uint8/);
});

test('tables, and what has no counterpart', withArrow, () => {
  const table = arrow.tableFromArrays({ x: Int8Array.of(1, 2), city: ['Oslo', 'Lima'] });
  assert.throws(() => cp.from_arrow(table), /the column 'city' holds Dictionary.*columns/);
  assert.deepEqual(cp.from_arrow(table.concat(table), { columns: ['x'] }).x.tolist(), [1, 2, 1, 2]);
  assert.deepEqual(np.from_arrow(table.batches[0], { columns: ['x'] }).x.tolist(), [1, 2]);
  assert.throws(() => cp.from_arrow(table, { columns: ['xs'] }), /did you mean 'x'/);
  assert.throws(() => cp.from_arrow([1, 2]), /expected an Arrow Vector/);
  assert.throws(() => np.to_arrow(np.zeros(2, 'complex64')), /real and imag/);
  assert.throws(() => np.to_arrow(np.array(1)), /0-d/);
  assert.throws(() => np.to_arrow({ a: [1], b: [1, 2] }), /'a' has 1 rows and 'b' has 2/);
  const a = np.ones(2);
  const column = np.to_arrow(a);
  a.dispose();
  assert.throws(() => np.from_arrow(column), /disposed|detached/);
});

test(
  'the results are instances of the classes that the program imports',
  { skip: withArrow.skip || (!process.features.require_module && 'this Node cannot require an ES module') },
  () => {
    assert.ok(np.to_arrow([1]) instanceof arrow.Vector);
    assert.ok(np.to_arrow({ a: [1] }) instanceof arrow.Table);
  },
);

test('a column that is given where an array belongs is refused, with the remedy', () => {
  for (const given of [cp.to_arrow(cp.ones(2)), cp.to_arrow({ x: cp.ones(2) })])
    assert.throws(() => cp.asarray(given), { name: 'TypeError', message: /from_arrow/ });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { cp, cupyx, np } from 'cupola';
import { assertSame, inPython } from '../support/file-peers.js';
import { scratchFolder } from '../support/scratch.js';

const { read_table, write_table } = cupyx.io;
const at = scratchFolder();

/** An array is shown as its dtype and then its values. */
const shown = (table) =>
  Object.fromEntries(
    Object.entries(table).map(([name, a]) => [name, Array.isArray(a) ? a : [String(a.dtype), ...a.tolist()]]),
  );
const read = (text, options = {}) => shown(read_table(Buffer.from(text), options));

const CLEAN = 'n,site,level\n1,Köln,1234.5\n2,"a, b",\n3,NA,-0.25\n';
const TABLE = { n: ['int64', 1, 2, 3], site: ['Köln', 'a, b', 'NA'], level: ['float64', 1234.5, NaN, -0.25] };

test('a table reads the same however it was saved', () => {
  for (const text of [
    CLEAN,
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    CLEAN.replaceAll('\n', '\r'),
    Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
    gzipSync(CLEAN),
    CLEAN.replace('\n', '\n-,-,-\n'),
    `Levels, by site\n\n${CLEAN}`,
    `Levels,,\nDate:,2024-01-02,\n,,\n${CLEAN},,\n,,\n`,
    `# made by a logger, version 2, today\n# ${CLEAN}# end\n`,
    'sep=;\nn;site;level\n1;Köln;1234.5\n2;a, b;#N/A\n3;NA;-0.25',
    ...['#NV', '#WERT!', '#¡VALOR!', '#NOM?'].map((gap) => `n;site;level\n1;Köln;1234,5\n2;a, b;${gap}\n3;NA;-0,25`),
    'n;site;level\n1;Köln;1.234,5\n\n2;a, b;-\n3;NA;−0,25\n',
    'n\tsite\tlevel\t\n1\tKöln\t1\u00a0234,5\t\n2\ta, b\t\t\n3\tNA\t-0,25\t\n',
    'n, site, level\n1, "Köln", 1234.5,\n2,"a, b",n/a,\n3, NA ,-2.5e-1,\n',
    ',n,site,level\n,1,Köln,"1,234.5"\n,2,"a, b",\n,3,NA,-0.25\n',
    '  n  site    level\n  1  Köln   1234.5\n  2  "a, b"    nan\n  3  NA      -0.25\n',
  ])
    assert.deepEqual(read(text), TABLE, String(text));
  assert.deepEqual(read(Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }), TABLE);
});

test('text stays text, and no column is lost', () => {
  assert.deepEqual(read('zip,id,ok,day\n01234,99999999999999999999,TRUE,1.2.2024\n98765,1,false,2.2.2024\n'), {
    zip: ['01234', '98765'],
    id: ['99999999999999999999', '1'],
    ok: ['bool', true, false],
    day: ['1.2.2024', '2.2.2024'],
  });
  assert.deepEqual(read('name\nAda Lovelace\nAlan Turing\n'), { name: ['Ada Lovelace', 'Alan Turing'] });
  assert.deepEqual(read('day\n5 Jan\n6 Jan\n'), { day: ['5 Jan', '6 Jan'] });
  assert.deepEqual(read('id,tags\n1,a;b\n2,c;d\n').tags, ['a;b', 'c;d']);
  assert.deepEqual(read('a,b,\nx,y,z\nu,v,w\n').column_2, ['z', 'w']);
  assert.deepEqual(Object.keys(read(',a,a,a.1,__proto__\n0,1,2,3,4\n')), ['column_0', 'a', 'a.2', 'a.1', '__proto__']);
  assert.deepEqual(read('land,2020,2021\nx,1,2\n')[2021], ['int64', 2]);
  assert.deepEqual(read('Levels\n\nx\n1\n2\n'), { x: ['int64', 1, 2] });
  assert.deepEqual(read('a,b\n'), { a: ['float64'], b: ['float64'] });
  assert.deepEqual(read('a;b\n1;2\n#¡VALOR!;3\n'), { a: ['float64', 1, NaN], b: ['int64', 2, 3] });
  assert.deepEqual(read('a;b\n1.234;0,5\n').a, ['int64', 1234]);
});

test('an ambiguous file is refused, and the option that the error names reads it', () => {
  for (const [text, message, options, x] of [
    ['x;y\n1,234;2\n', /line 2, column 'x'.*ambiguous.*decimal: ',' for 1.234/, { decimal: ',' }, ['float64', 1.234]],
    ['x;y\n1.234;2\n', /ambiguous.*decimal: ',' for 1234/, { decimal: ',' }, ['int64', 1234]],
    ['x\n1,5\n2,5\n', /decimal: ',' if this is one column/, { decimal: ',' }, ['float64', 1.5, 2.5]],
    ['1,2\n3,4\n', /line 1 has numbers.*header: false/, { header: false, names: ['x', 'y'] }, ['int64', 1, 3]],
    ['# x,y\na,b\n', /comment or the header; pass header: true/, { header: true }, ['a']],
    ['x,450\nb,4\n', /header: true/, { header: true }, ['b']],
    ['x,y\n1,"a\nb"\n2,c\nerr,d\n', /line 5.*na_values: \['err'\]/, { na_values: ['err'] }, ['float64', 1, 2, NaN]],
    ['x,y\n1,2\n2b,3\n', /dtype: { 'x': 'str' }/, { dtype: { x: 'str' } }, ['1', '2b']],
    ['x,y\ns,V\n1,2\n3,4\n', /skiprows: \[1\]/, { skiprows: [1] }, ['int64', 1, 3]],
    ['by,me\nx,y\n1,2\n3,4\n', /skiprows: 1 if/, { skiprows: 1 }, ['int64', 1, 3]],
    ['y,x\na,1\nb,3\nTotal,4\n', /line 4 totals.*skipfooter: 1/, { skipfooter: 1 }, ['int64', 1, 3]],
    ['x,y\n1,2\n3,4\nthe end\n\n', /line 4 has 1 cell.*skipfooter/, { skipfooter: 1 }, ['int64', 1, 3]],
    [Buffer.from('x\né', 'latin1'), /line 2.*encoding: 'windows-1252'/, { encoding: 'windows-1252' }, ['é']],
  ]) {
    assert.throws(() => read(text), { name: 'ValueError', message });
    assert.deepEqual(read(text, options).x, x, String(text));
  }
  assert.throws(() => read('x,y\n1,"a\n2,b\n'), /line 2: a quote is not closed/);
  assert.throws(() => read('PK\x03\x04'), /Excel workbook.*convert it to CSV/);
  assert.throws(() => read(CLEAN, { usecols: ['levl'] }), /did you mean 'level'/);
  assert.throws(() => read(CLEAN, { dtype: { level: 'int32' } }), /cannot read '1234.5' as int32/);
  assert.deepEqual(read(CLEAN, { usecols: [-1], dtype: 'float32' }), { level: ['float32', 1234.5, NaN, -0.25] });
  assert.throws(() => np.loadtxt(Buffer.from(CLEAN)), /cupyx\.io\.read_table/);
});

test("a written table reads back exactly, here and in Python's csv", () => {
  const x = np.array([0.1, 1 / 3, -1e300, NaN, Infinity, 2]);
  const table = {
    x,
    n: cp.arange(6),
    ok: np.arange(6).astype('bool'),
    'a "b"': ['a,b', 'c"d', 'e\nf', '', 'é', 'g;h'],
  };
  for (const [name, options] of [['a.csv'], ['b.tsv'], ['c.csv.gz'], ['d.csv', { decimal: ',' }]]) {
    write_table(at(name), table, options);
    assert.deepEqual(shown(read_table(at(name))), shown(table), name);
  }
  const peer = inPython(
    at(),
    `
import csv
rows = list(csv.DictReader(open('a.csv', newline='', encoding='utf-8')))
assert [row['a "b"'] for row in rows] == ['a,b', 'c"d', 'e\\nf', '', 'é', 'g;h']
out['x'] = [float(row['x']) for row in rows]`,
  );
  assertSame(peer.x, x);
  write_table(at('e.csv'), { x: np.array([0.1, 2], 'float32') });
  assert.throws(() => write_table(at('e.csv'), { x, y: [1] }), /'y' has 1 rows, and 'x' has 6/);
  assert.equal(readFileSync(at('e.csv'), 'utf8'), 'x\n0.1\n2.0\n');
  write_table(at('f.csv'), { s: ['a', '', 'b'] });
  assert.deepEqual(read_table(at('f.csv')).s, ['a', '', 'b']);
});

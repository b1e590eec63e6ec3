import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { python } from '../support/oracle.js';
import { ALL_DTYPES, check, hostSample, sample } from '../support/parity.js';
import { scratchFolder } from '../support/scratch.js';

const at = scratchFolder();
const numpy = python('numpy');

function readsAlike(reader, text, options = {}) {
  writeFileSync(at('table.txt'), text);
  check(`${reader} of ${JSON.stringify([text, options])}`, (xp) => xp[reader](at('table.txt'), options));
}

function writesAlike(a, options = {}) {
  numpy.savetxt(at('theirs'), a, options);
  cp.savetxt(at('ours'), cp.asarray(a), options);
  assert.equal(readFileSync(at('ours'), 'utf8'), readFileSync(at('theirs'), 'utf8'), JSON.stringify(options));
}

test('savetxt writes what NumPy writes, and loadtxt reads it back', () => {
  for (const dtype of ALL_DTYPES) {
    for (const shape of [[0], [2, 0], [3], [2, 3]]) writesAlike(hostSample(dtype, shape));
    writesAlike(hostSample(dtype, [2, 3]), { fmt: /int|bool/.test(dtype) ? '%d' : '%.18e' });
    check(dtype, (xp) => xp.loadtxt(at('ours'), dtype));
  }
  const a = hostSample('float64', [2, 2]);
  writesAlike(a, { header: 'x,y\nm,s', footer: 'end', delimiter: ',', newline: '\r\n', comments: '% ' });
  writesAlike(a, { fmt: ['%d', '%.2f'] });
  writesAlike(a, { fmt: 'x=%5.1f y=%s' });
  assert.throws(() => cp.savetxt(at('ours'), a, '%d %d %d'), /3 fields for 2 values/);
  for (const name of ['delimiter', 'newline'])
    assert.throws(() => cp.savetxt(at('ours'), a, { [name]: null }), new RegExp(`${name} must be a string`));
  cp.savetxt(at('ours'), [1], { fmt: '%d', header: 'n', comments: null, footer: null });
  assert.equal(readFileSync(at('ours'), 'utf8'), 'n\n1\n');
  check('three dimensions', (xp) => xp.savetxt(at('ours'), xp.zeros([1, 1, 1])));
  cp.savetxt(at('ours.gz'), a, { header: 'h' });
  check('gzip', (xp) => xp.loadtxt(at('ours.gz')));
  check('gzip values', (xp) => xp.loadtxt(at('ours.gz')), { reference: (xp) => sample(xp, 'float64', [2, 2]) });
});

test("Python's formats", () => {
  const finite = [0, -0, 0.5, 1.5, 2.5, -0.125, 1e-5, 0.0001, 99999.95, 999999.5, 1e22, 1e300, 5e-324, 1 / 3];
  for (const fmt of [
    '%f',
    '%.0f',
    '%#.0f',
    '%+010.2f',
    '%-12.3e|',
    '% .0E',
    '%g',
    '%.3G',
    '%#g',
    '%.0g',
    '%.17g',
    '%12s',
  ])
    writesAlike(np.array([...finite, NaN, Infinity, -Infinity]), { fmt });
  writesAlike(np.array(finite), { fmt: '%d' });
  for (const fmt of ['%i', '%05d', '%+.4d', '%#x', '%X', '%#o', '%s', '%.3e'])
    writesAlike(np.array([0n, -255n, 2n ** 63n - 1n]), { fmt });
});

test('loadtxt as NumPy', () => {
  const table = '# note\n1 2 3\n\n 4\t5  6 # more\n7 8 9';
  for (const options of [
    {},
    { skiprows: 2 },
    { usecols: [2, 0] },
    { usecols: -1 },
    { unpack: true },
    { max_rows: 2 },
    { max_rows: 1, ndmin: 2 },
    { usecols: 1, ndmin: 2 },
    { usecols: 5 },
    { dtype: 'uint8' },
    { ndmin: 3 },
  ])
    readsAlike('loadtxt', table, options);
  for (const ndmin of [0, 1, 2]) for (const text of ['5', '5 6', '5\n6', '']) readsAlike('loadtxt', text, { ndmin });
  readsAlike('loadtxt', 'nan -inf +Infinity 1e400 .5 5. -0 1E-3');
  readsAlike('loadtxt', '9223372036854775807 -9223372036854775808', { dtype: 'int64' });
  readsAlike('loadtxt', '1+2j (3-4j) 5 -6j 1e+2+-1e-2j', { dtype: 'complex128' });
  readsAlike('loadtxt', '1;2 // a\n% b\n3;4', { delimiter: ';', comments: ['//', '%'] });
  readsAlike('loadtxt', '"a, ""#b""\nc",1\n"d","2" # e', { delimiter: ',', quotechar: '"', usecols: 1 });
  for (const text of ['1 2\n3', '0x10', '1 two', '1e', '--1']) readsAlike('loadtxt', text);
  readsAlike('loadtxt', '300', { dtype: 'uint8' });
  const converters = { [-1]: (field) => Number(field.replace('%', '')) / 100 };
  assert.deepEqual(cp.loadtxt(['1 50%', '2 25%'], { converters }).tolist(), [
    [1, 0.5],
    [2, 0.25],
  ]);
});

test('genfromtxt as NumPy', () => {
  const table = 'a,b,c\n1,,3\n4,NA,6\n,8, 9\ntotal,1,2\n';
  for (const options of [
    {},
    { filling_values: 0 },
    { filling_values: [7, 8, 9] },
    { dtype: 'int32' },
    { usecols: [1, 2], unpack: true },
    { dtype: 'complex128' },
  ])
    readsAlike('genfromtxt', table, { delimiter: ',', skip_header: 1, skip_footer: 1, ...options });
  readsAlike('genfromtxt', table, { delimiter: ',', loose: true });
  readsAlike('genfromtxt', '1 gap\n-999 4', { missing_values: 'gap,-999', filling_values: 5, loose: false });
  readsAlike('genfromtxt', '  1 22333\n  4   666', { delimiter: 3 });
  readsAlike('genfromtxt', '12345\n67890', { delimiter: [2, 3] });
  readsAlike('genfromtxt', '1 2\n3\n4 5');
  assert.deepEqual(cp.genfromtxt(['1 NA'], { filling_values: cp.array(3) }).tolist(), [1, 3]);
  readsAlike('genfromtxt', '1 2\n3\n4 5', { invalid_raise: false });
  for (const text of ['1 2\n3 4', '1.5 2.5', 'True False', '1j 2j']) readsAlike('genfromtxt', text, { dtype: null });
});

test('text as people save it', () => {
  const utf16 = Buffer.from('\ufeff1.5,2\r\n3,4000\r\n', 'utf16le');
  const forms = [
    ['\ufeff1.5,2\r\n3,4000\r\n'],
    ['1.5,2\r3,4000\r'],
    ['\n 1.5 , 2 \n  \n3,\u00a04000\n\n'],
    ['"1.5", "2"\n"3","4000"'],
    [utf16],
    [Buffer.from(utf16).swap16()],
    [Buffer.from('# größe\n1.5,2\n3,4000', 'latin1')],
    ['1,5;2\n3;4.000', { delimiter: ';', decimal: ',', thousands: '.' }],
    ['1.5,2\n3,"4,000"', { thousands: ',' }],
    ['"1.5"  "2" \n3 4000', { delimiter: null }],
  ];
  for (const reader of [cp.loadtxt, cp.genfromtxt])
    for (const [text, options] of forms)
      assert.deepEqual(
        reader(Buffer.from(text), { delimiter: ',', ...options }).tolist(),
        [
          [1.5, 2],
          [3, 4000],
        ],
        String(text),
      );
  assert.deepEqual(cp.loadtxt(['1,\u22122,', ',,', '3,4,'], { delimiter: ',' }).tolist(), [
    [1, -2],
    [3, 4],
  ]);
  assert.deepEqual(cp.genfromtxt(['#N/A,1 # note'], { delimiter: ',' }).tolist(), [NaN, 1]);
});

test('line endings and characters that straddle two pieces of a long file', () => {
  for (const shift of [0, 1, 2, 3]) {
    const text = `#${'x'.repeat(2 ** 20 - 4 - shift)}\n1\u00a0\r\n2\r\nbad`;
    assert.throws(() => np.loadtxt(Buffer.from(text)), /line 4, column 1: cannot read 'bad'/);
  }
});

test('what is ambiguous gets its line and its option', () => {
  const cases = [
    ['# note\nx,y\n1,2', { delimiter: ',' }, /line 2, column 1: .*header, pass skip(rows|_header): 2/],
    ['1;2\n3;4', {}, /line 1, .*delimiter: ';'/],
    ['1,5;2,5', { delimiter: ',' }, /line 1, .*delimiter: ';', with decimal: ','/],
    ['1;2\n1,5;2', { delimiter: ';' }, /line 2, .*decimal: ',' to read it as 1.5/],
    ['1,234', { delimiter: ';' }, /thousands: ',' to read it as 1234, or decimal: ',' to read it as 1.234/],
    [
      '1.234',
      { delimiter: ';', decimal: ',' },
      /decimal: '.' to read it as 1.234, or thousands: '.' to read it as 1234/,
    ],
    ['1.5,2.5', {}, /line 1, .*delimiter: ','/],
    ['1\t2', { delimiter: ',' }, /delimiter: '\\t'/],
    ['1.5', { dtype: 'int32' }, /dtype: 'float64'/],
    ['2024\n1 2', {}, /line 2 has 2 columns, and line 1 has 1; if line 1 is a header/],
    ['1 2\n#DIV/0! 3', {}, /line 2, column 1: cannot read '#DIV\/0!'/],
    ['1 2\n#WERT! 3', {}, /line 2, column 1: cannot read '#WERT!'/],
    ['1,2,3\n4,5,\n', { delimiter: ',', dtype: 'uint8' }, /line 2 has 2 columns|filling_values/],
    ['1 2\ntotal 3', {}, /line 2, .*(max_rows|skip_footer)/],
    ['1 2\n"3 4', {}, /line 2: a quote is never closed/],
  ];
  for (const reader of [cp.loadtxt, cp.genfromtxt])
    for (const [text, options, message] of cases)
      assert.throws(() => reader(Buffer.from(text), options), { name: 'ValueError', message });
  assert.throws(() => cp.loadtxt(['1,,3'], { delimiter: ',' }), /column 2: .*genfromtxt/);
  assert.throws(() => cp.loadtxt(['1,5'], { delimiter: ',', decimal: ',' }), /must differ/);
  assert.throws(() => cp.genfromtxt(['a b'], { names: true }), /skip_header: 1/);
  assert.throws(() => cp.genfromtxt(['1,'], { delimiter: ',', dtype: 'int8', filling_values: 0.5 }), /does not fit/);
});

test('fromstring', () => {
  for (const [text, options] of [
    ['1 2\n 3.5 ', { sep: ' ' }],
    ['1, 2 ,3,', { sep: ',', dtype: 'int16' }],
    ['1 2 x', { sep: ' ', count: 2 }],
    ['', { sep: ',' }],
  ])
    check(text, (xp) => xp.fromstring(text, options));
  assert.throws(() => cp.fromstring('1;2', { sep: ',' }), /item 1, '1;2'/);
  assert.throws(() => cp.fromstring('12'), /sep is needed/);
});

test('a number among missing_values stays a number, as in NumPy, with a warning', (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const read = (missing_values) => cp.genfromtxt(['1,-999'], { delimiter: ',', missing_values }).tolist();
  assert.deepEqual(read('gap,NaN'), [1, -999]);
  assert.equal(warn.mock.callCount(), 0);
  for (const marks of [-999, 'gap,-999', { 1: ['-999'] }]) assert.deepEqual(read(marks), [1, -999]);
  assert.deepEqual(
    warn.mock.calls.map((call) => /a == -999/.test(call.arguments[0])),
    [true, true, true],
  );
});

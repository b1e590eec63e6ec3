// Point clouds, against plyfile, NumPy and files that follow PCD's specification.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { cp, cupyx, np } from 'cupola';
import { assertSame, inPython } from '../support/file-peers.js';
import { lacking } from '../support/oracle.js';
import { scratchFolder } from '../support/scratch.js';

const { read_points, write_points } = cupyx.io;
const at = scratchFolder();
const rng = np.random.default_rng(0);
const CLOUD = {
  points: rng.normal(0, 100, [9, 3]).astype('float32'),
  normals: rng.random([9, 3]),
  colors: rng.integers(0, 256, [9, 3], { dtype: 'uint8' }),
  label: rng.integers(-300, 300, 9, { dtype: 'int16' }),
};

function assertCloud(actual, expected, label) {
  assert.deepEqual(Object.keys(actual), Object.keys(expected), label);
  for (const name in expected) assertSame(actual[name], expected[name], `${label}: ${name}`);
}

const lists = (cloud) => Object.fromEntries(Object.entries(cloud).map(([name, a]) => [name, a.tolist()]));

test('PLY in each format, both ways', { skip: lacking('plyfile') }, () => {
  write_points(at('binary.ply'), { ...CLOUD, points: cp.asarray(CLOUD.points) });
  write_points(at('text.ply'), CLOUD, { text: true });
  const read = inPython(
    at(),
    `
import numpy as np
from plyfile import PlyData, PlyElement
for kind in ['binary', 'text']:
    v = PlyData.read(f'{kind}.ply')['vertex'].data
    for name, parts in dict(points='x y z', normals='nx ny nz', colors='red green blue', label='label').items():
        out[f'{kind} {name}'] = np.stack([v[part] for part in parts.split()], 1).squeeze()
faces = np.array([([0, 1, 2],), ([2, 3, 4],)], [('vertex_indices', 'i4', (3,))])
for name, options in dict(a=dict(text=True), b=dict(byte_order='<'), c=dict(byte_order='>')).items():
    elements = [PlyElement.describe(v, 'vertex'), PlyElement.describe(faces, 'face')]
    PlyData(elements, comments=['no end_header here'], **options).write(f'{name}.ply')
    PlyData(elements[::-1], **options).write(f'{name}-faces-first.ply')`,
  );
  for (const kind of ['binary', 'text'])
    for (const name in CLOUD) assertSame(read[`${kind} ${name}`], CLOUD[name], name);
  for (const name of 'abc')
    for (const end of ['.ply', '-faces-first.ply']) assertCloud(read_points(at(name + end)), CLOUD, name + end);
});

test("PLY with PCL's lists, and with Windows' NaN", { skip: lacking('plyfile') }, () => {
  inPython(
    at(),
    `
from plyfile import PlyData, PlyElement
types = [('x', 'f4'), ('y', 'f4'), ('z', 'f4'), ('_', 'u1', (4,)), ('fpfh', 'f4', (2,))]
v = numpy.array([(1, 2, 3, [0] * 4, [4, 5]), (6, 7, 8, [0] * 4, [9, 10])], types)
for name, options in dict(a=dict(text=True), b=dict(byte_order='<')).items():
    PlyData([PlyElement.describe(v, 'vertex', len_types={'_': 'u4'})], **options).write(f'list-{name}.ply')`,
  );
  const expected = {
    points: np.array(
      [
        [1, 2, 3],
        [6, 7, 8],
      ],
      'float32',
    ),
    fpfh: np.array(
      [
        [4, 5],
        [9, 10],
      ],
      'float32',
    ),
  };
  for (const name of ['list-a.ply', 'list-b.ply']) assertCloud(read_points(at(name)), expected, name);
  const ragged = readFileSync(at('list-b.ply'));
  ragged[ragged.length - 9] = 1;
  assert.throws(() => read_points(ragged), /the list 'fpfh' .* varies in length/);
  const text = readFileSync(at('list-a.ply'), 'latin1').replace('1 2 3', '-nan(ind) -1.#IND00 3');
  assert.deepEqual(read_points(Buffer.from(text)).points[0].tolist(), [NaN, NaN, 3]);
});

const pcdHeader = (data) =>
  '# .PCD v0.7\nVERSION .7\nFIELDS x y z _ rgb bins\nSIZE 4 4 4 1 4 2\nTYPE F F F U F I\nCOUNT 1 1 1 4 1 2\n' +
  `WIDTH 1\nHEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA ${data}\n`;
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

test('PCD as text, binary and compressed', () => {
  const record = '0000803f 0000803f 000000c0 00000000 03020100 0500ffff';
  const files = [
    // 0x010203 as an integer, and as the float with its bits.
    [pcdHeader('ascii'), '1 1 -2 0 0 0 0 66051 5 -1\r\n1 1 -2 0 0 0 0 9.2557e-41 5 -1\r\n'],
    [pcdHeader('ascii').replaceAll('\n', '\r'), '1 1 -2 0 0 0 0 66051 5 -1\r'.repeat(2)],
    [pcdHeader('binary'), hex(record + record)],
    // Each group is four literal bytes, and a match that repeats them.
    [
      pcdHeader('binary_compressed'),
      hex('1d000000 28000000 030000803f e00303 03000000c0 4003 0303020100 4003 030500ffff 4003'),
    ],
  ];
  const twice = (row, dtype) => np.array([row, row], dtype);
  const expected = {
    points: twice([1, 1, -2], 'float32'),
    colors: twice([1, 2, 3], 'uint8'),
    bins: twice([5, -1], 'int16'),
  };
  for (const [header, data] of files) {
    const bytes = Buffer.concat([Buffer.from(header), Buffer.from(data)]);
    assertCloud(read_points(bytes), expected, header);
    assert.throws(() => read_points(bytes.subarray(0, -6)), /damaged or incomplete/);
  }
});

test('written PCD and XYZ read in NumPy, and back', () => {
  const cloud = { ...CLOUD, bins: rng.integers(0, 2 ** 40, [9, 2]) };
  for (const text of [true, false]) {
    write_points(at('a.pcd'), cloud, { text });
    assertCloud(read_points(at('a.pcd')), cloud, 'PCD');
  }
  write_points(at('a.xyz'), CLOUD);
  const read = inPython(
    at(),
    `
import numpy as np
header, data = open('a.pcd', 'rb').read().split(b'DATA binary\\n')
h = {words[0]: words[1:] for words in map(str.split, header.decode().splitlines())}
v = np.frombuffer(data, [(f, f'<{t.lower()}{s}', (int(c),)) for f, t, s, c in zip(h['FIELDS'], h['TYPE'], h['SIZE'], h['COUNT'])])
out.update(x=v['x'][:, 0], red=(v['rgb'].view('u4')[:, 0] >> 16).astype('u1'), bins=v['bins'], xyz=np.loadtxt('a.xyz'))`,
  );
  assertSame(read.x, CLOUD.points[':, 0']);
  assertSame(read.red, CLOUD.colors[':, 0']);
  assertSame(read.bins, cloud.bins);
  assertSame(read.xyz[':, :3'].astype('float32'), CLOUD.points);
  assert.deepEqual(lists(read_points(at('a.xyz'))), { ...lists(CLOUD), points: read.xyz[':, :3'].tolist() });
  for (const name of ['none.ply', 'none.pcd', 'none.xyz']) {
    write_points(at(name), np.zeros([0, 3]));
    assertSame(read_points(at(name)).points, np.zeros([0, 3]), name);
  }
});

test('XYZ as scanners save it', () => {
  const points = [
    [1.5, 2, -3],
    [4, 5.25, 6],
  ];
  for (const text of [
    '1.5 2 -3\n4 5.25 6',
    '2\r\n  1.5\t2  -3\r\n\r\n4 5.25 6 \r\n',
    '//X,Y,Z\n1.5,2,-3\n4,5.25,6\n',
    '# scan of the north wall\n1,5 2 -3\n4 5,25 6\n',
    'z;y;x\n-3;2;1,5\n6;5,25;4\n',
  ])
    assert.deepEqual(lists(read_points(Buffer.from(text))), { points }, text);
  assert.deepEqual(lists(read_points(Buffer.from('1.5 2 -3 7\n4 5.25 6 8'))), { points, column_3: [7, 8] });
});

test('bad clouds are refused', () => {
  write_points(at('x.ply'), CLOUD);
  const bytes = readFileSync(at('x.ply'));
  assert.throws(() => read_points(bytes.subarray(0, -1)), /9 points need at least 369 bytes, and 368 remain/);
  assert.throws(() => read_points(bytes.subarray(0, 60)), /header has no end_header/);
  const claim = Buffer.from(bytes.toString('latin1').replace('vertex 9', 'vertex 99999999999'), 'latin1');
  assert.throws(() => read_points(claim), /99999999999 points need/);
  assert.throws(() => read_points(Buffer.from('1 2 3\n4 5')), /line 2 has 2 cells.*with read_table/);
  assert.throws(() => read_points(Buffer.from('1 2\n3 4\n')), /columns for x, y and z/);
  for (const [format, text] of [
    ['OFF', 'OFF\n2 0 0\n1 2 3\n4 5 6\n'],
    ['OBJ', '# a cloud\nv 1.0 2.0 -3.0\n'],
    ['STL', 'solid part\n  facet normal 0 0 1\n'],
    ['STL', `${'VCG'.padEnd(80)}\x01${'\0'.repeat(53)}`],
  ])
    assert.throws(() => read_points(Buffer.from(text)), new RegExp(`is an ${format} mesh; export it as PLY`));
  assert.throws(() => write_points(at('x.ply'), np.zeros([3, 9])), /shape \(N, 3\), not \(3, 9\)/);
  assert.throws(
    () => write_points(at('x.ply'), { ...CLOUD, label: np.zeros(8) }),
    /'label' must have the shape \(9,\)/,
  );
  assert.throws(() => write_points(at('x.ply'), { ...CLOUD, id: np.full(9, 2n ** 40n) }), /have 32 bits/);
  assert.deepEqual(readFileSync(at('x.ply')), bytes);
});

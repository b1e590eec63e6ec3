import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { PIECE_BYTES } from '../../dist/cp/routines/io/files.js';
import { lacking, python } from '../support/oracle.js';
import { ALL_DTYPES, check, modules, onCuda, sample } from '../support/parity.js';
import { scratchFolder } from '../support/scratch.js';

const at = scratchFolder();
const numpy = python('numpy');
const withPython = { skip: lacking('safetensors') };
const theirs = () => python('safetensors.numpy');
const STORED = ALL_DTYPES.filter((dtype) => dtype !== 'complex128');

/** A file from a header, as text or as an object, and data. */
function fileOf(header, data = []) {
  const text = Buffer.from(header.constructor === Object ? JSON.stringify(header) : header);
  const length = Buffer.alloc(8);
  length.writeUInt32LE(text.length);
  return Buffer.concat([length, text, Buffer.from(data)]);
}

const tensor = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] });

test(
  "every dtype and shape: the same bytes as Python's safetensors writes, and the same values back",
  withPython,
  () => {
    const shapes = [[], [0], [2, 0], [5], [2, 3, 4]];
    const all = (xp) =>
      Object.fromEntries(
        STORED.flatMap((dtype) => shapes.map((shape) => [`${dtype}${shape}`, sample(xp, dtype, shape)])),
      );
    theirs().save_file(all(numpy), at('theirs'), { metadata: { note: 'é "quoted"\n' } });
    for (const xp of Object.values(modules)) {
      xp.save_safetensors(at('ours'), all(xp), { metadata: { note: 'é "quoted"\n' } });
      assert.deepEqual(fs.readFileSync(at('ours')), fs.readFileSync(at('theirs')));
      assert.deepEqual(xp.safetensors_metadata(at('theirs')), { note: 'é "quoted"\n' });
    }
    const names = Object.keys(all(np));
    const pick = (loaded) => names.map((name) => loaded[name]);
    check('all', (xp) => pick(xp.load_safetensors(at('theirs'))), { reference: () => pick(all(numpy)) });
  },
);

test('any name, any strides, and arrays from several places', withPython, () => {
  const names = ['__proto__', 'constructor', 'then', 'metadata', '', '10', '9', 'a.b/c "d"\\', '重み🙂', '\uffff'];
  const view = (xp, i) => sample(xp, 'float32', [3, 4], { seed: i }).T.getitem('::-1');
  cp.save_safetensors(at('names'), new Map(names.map((name, i) => [name, view(i % 2 ? cp : np, i)])));
  const loaded = theirs().load_file(at('names'));
  names.forEach((name, i) => {
    check(name, (xp) => xp.load_safetensors(at('names'))[name], { reference: () => loaded.get(name) });
    assert.ok(numpy.array_equal(loaded.get(name), view(numpy, i)));
  });
  const ours = cp.load_safetensors(at('names'));
  assert.equal(Object.getPrototypeOf(ours), Object.prototype);
  cp.save_safetensors(at('again'), ours);
  assert.deepEqual(fs.readFileSync(at('again')), fs.readFileSync(at('names')));
});

test('load recognises the format, also where its length starts as a zip archive does', () => {
  const text = JSON.stringify({ a: tensor('U8', [2], 0, 2) }).padEnd(Buffer.from('PK').readUInt16LE());
  assert.deepEqual(cp.load(fileOf(text, [7, 8])).a.tolist(), [7, 8]);
});

test('metadata by keyword or by position, and chosen tensors', () => {
  for (const options of [{ metadata: { a: 'b' } }, { a: 'b' }, new Map([['a', 'b']])]) {
    cp.save_safetensors(at('few'), { x: [1, 2], y: new Float32Array([0.5]) }, options);
    assert.deepEqual(cp.safetensors_metadata(at('few')), { a: 'b' });
  }
  const { y, ...others } = cp.load_safetensors(at('few'), { names: ['y'] });
  assert.deepEqual([y.dtype, y.tolist(), others], [cp.float32, [0.5], {}]);
  assert.throws(() => cp.load_safetensors(at('few'), { names: ['xx'] }), /no tensor 'xx'; did you mean 'x'/);
  cp.save_safetensors(at('none'), {});
  assert.deepEqual([cp.load_safetensors(at('none')), cp.safetensors_metadata(at('none'))], [{}, {}]);
});

test('BF16 is read as float32 on request, and other types can be left out', () => {
  const bits = new Uint16Array([0x3f80, 0xc049, 0x7f80, 0x0001, 0x8000, 0x7fc0]);
  const file = fileOf({ w: tensor('BF16', [2, 3], 0, 12), q: tensor('F8_E4M3', [0], 12, 12) }, bits.buffer);
  assert.throws(() => cp.load_safetensors(file), /'w' .* holds BF16.*bfloat16: 'float32'/);
  assert.throws(() => cp.load_safetensors(file, { bfloat16: cp.float32 }), /'q' .* holds F8_E4M3.*names/);
  assert.throws(() => cp.load_safetensors(file, { bfloat16: 'float16' }), /bfloat16 must be one of 'float32'/);
  const { w } = cp.load_safetensors(file, { names: ['w'], bfloat16: 'float32' });
  assert.equal(w.dtype, cp.float32);
  assert.deepEqual(w.tolist(), [
    [1, -3.140625, Infinity],
    [2 ** -133, -0, NaN],
  ]);
});

test('a tensor of several pieces', withPython, () => {
  const length = PIECE_BYTES / 4 + 5;
  cp.save_safetensors(at('pieces'), { a: cp.asarray(np.arange(length, { dtype: 'int32' })), z: [true] });
  assert.ok(numpy.array_equal(theirs().load_file(at('pieces')).get('a'), numpy.arange(length)));
  assert.ok(np.array_equal(cp.load_safetensors(at('pieces')).a.get(), np.arange(length)));
});

test('tensors that lie beyond 4 GiB', { skip: onCuda && 'it does not depend on the device' }, () => {
  const far = 2 ** 32 + 8;
  const header = fileOf({ big: tensor('U8', [far], 0, far), last: tensor('I16', [], far, far + 2) });
  fs.writeFileSync(at('sparse'), header);
  fs.truncateSync(at('sparse'), header.length + far);
  fs.appendFileSync(at('sparse'), Buffer.from([0xfe, 0xff]));
  assert.equal(np.load_safetensors(at('sparse'), { names: ['last'] }).last.item(), -2);
});

test('a refused save leaves the old file', () => {
  cp.save_safetensors(at('kept'), { a: [1] });
  const before = fs.readFileSync(at('kept'));
  const gone = cp.ones(2, 'int8');
  gone.dispose();
  for (const [args, message] of [
    [[{ z: cp.asarray(np.zeros(1, 'complex128')) }], /'z' is complex128.*complex64/],
    [[{ __metadata__: [1] }], /format's own/],
    [[{ '\ud800': [1] }], /surrogate/],
    [[{ label: 'cat' }], /the tensor 'label': expected an array/],
    [[np.ones(2)], /must be an object or a Map/],
    [[{}, { metadata: { step: 3 } }], /the metadata 'step' must be a string/],
    [[{}, { metdata: { a: 'b' } }], /did you mean 'metadata'/],
    [[{}, { metadata: { a: 'x'.repeat(1e8) } }], /the limit is 100000000/],
    [[{ a: [1], gone }], /disposed/],
  ]) {
    assert.throws(() => cp.save_safetensors(at('kept'), ...args), message);
    assert.deepEqual(fs.readFileSync(at('kept')), before);
  }
  assert.deepEqual(
    fs.readdirSync(at()).filter((name) => name.endsWith('.tmp')),
    [],
  );
});

test('damaged files are refused with the cause', () => {
  const byte = (start) => tensor('U8', [1], start, start + 1);
  const whole = fileOf({ a: byte(0), b: byte(1) }, [1, 2]);
  for (let length = 0; length < whole.length; length++)
    assert.throws(() => cp.load_safetensors(whole.subarray(0, length)), { name: 'ValueError' });
  for (const [file, message] of [
    [fileOf({ a: byte(0) }, [1, 2]), /lists 1 bytes of data, and it has 2/],
    [fileOf({ a: byte(0), b: byte(0) }, [1]), /'b' overlaps another/],
    [fileOf({ a: byte(1) }, [1, 2]), /'a' follows a gap/],
    [fileOf({ a: tensor('F32', [2], 0, 4) }, [0, 0, 0, 0]), /needs 8 bytes and has 4/],
    [fileOf({ a: tensor('U8', [-1], 0, 0) }), /no valid shape/],
    [fileOf({ a: tensor('U8', [1], 1, 0) }), /no valid data_offsets/],
    [fileOf({ a: null }), /no valid dtype/],
    [fileOf({ a: tensor('constructor', [0], 0, 0) }), /holds constructor/],
    [fileOf({ __metadata__: { a: 1 } }), /metadata is not an object of strings/],
    [fileOf('{"a":'), /not valid JSON/],
    [fileOf(Buffer.from([0x7b, 0xff, 0x7d])), /not UTF-8/],
    [fileOf('{}'.padEnd(1e8 + 1)), /the limit is 100000000/],
    [Buffer.from('version https://git-lfs.github.com/spec/v1\n'), /git lfs pull/],
    [Buffer.from('PK\x03\x04\x14\0\0\0\0\0'), /zip archive/],
  ])
    assert.throws(() => cp.load_safetensors(file), message);
});

// Images and sound, both ways against Pillow, PyPNG and SciPy.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { crc32 } from 'node:zlib';
import { cp, cupyx, np } from 'cupola';
import { assertSame, inPython } from '../support/file-peers.js';
import { lacking } from '../support/oracle.js';
import { scratchFolder } from '../support/scratch.js';

const { read_image, write_image, read_wav, write_wav } = cupyx.io;
const at = scratchFolder();
const PRELUDE = `
import numpy as np, png, struct, wave
from PIL import Image, ImageOps
from scipy.io import wavfile
rng = np.random.default_rng(0)
rgba = rng.integers(0, 256, (13, 21, 4), 'u1')
deep = rng.integers(0, 65536, (13, 21, 4), 'u2')
photo = Image.fromarray(rgba[..., :3])
`;
const skip = lacking('PIL') || lacking('png') || lacking('scipy');
const run = (code) => inPython(at(), PRELUDE + code);

describe('images', { skip }, () => {
  test('PNG of every colour type and depth', () => {
    const expected = run(`
for mode in ['L', 'LA', 'RGB', 'RGBA', '1']:
    Image.fromarray(rgba).convert(mode).save(f'{mode}.png')
    out[f'{mode}.png'] = Image.open(f'{mode}.png').convert('L' if mode == '1' else mode)
for bits in [1, 2, 4, 8]:
    photo.quantize(2 ** bits).save(f'p{bits}.png', bits=bits)
    photo.quantize(2 ** bits).save(f'pa{bits}.png', bits=bits, transparency=1)
    png.from_array(rgba[..., 0] >> (8 - bits), f'L;{bits}').save(f'g{bits}.png')
    for name, mode in [('p', 'RGB'), ('pa', 'RGBA'), ('g', 'L')]:
        out[f'{name}{bits}.png'] = Image.open(f'{name}{bits}.png').convert(mode)
for a in [rgba, deep]:
    for c in [1, 2, 3, 4]:
        for interlace in [False, True]:
            name = f'{a.dtype}-{c}-{interlace}.png'
            writer = png.Writer(21, 13, greyscale=c < 3, alpha=c % 2 == 0, bitdepth=8 * a.itemsize, interlace=interlace)
            with open(name, 'wb') as file: writer.write(file, a[..., :c].reshape(13, -1).tolist())
            out[name] = a[..., :c].squeeze()
`);
    assert.equal(Object.keys(expected).length, 33);
    for (const [name, pixels] of Object.entries(expected)) assertSame(read_image(at(name)), pixels, name);
  });

  test("JPEG has Pillow's pixels, turned as EXIF says", () => {
    const expected = run(`
for name, options in dict(a={}, b=dict(subsampling=0), c=dict(subsampling=1), d=dict(progressive=True)).items():
    photo.save(f'{name}.jpg', **options)
photo.convert('L').save('grey.jpg')
photo.save('misnamed.png', 'JPEG')
photo.convert('CMYK').save('cmyk.jpg')
for name in ['a.jpg', 'b.jpg', 'c.jpg', 'd.jpg', 'grey.jpg', 'misnamed.png']: out[name] = Image.open(name)
for turn in range(1, 9):
    for endian, code in [('<', 'l'), ('>', 'b')]:
        exif = Image.Exif(); exif.endian = endian; exif[274] = turn
        photo.save(f'{code}{turn}.jpg', exif=exif)
        out[f'{code}{turn}.jpg'] = ImageOps.exif_transpose(Image.open(f'{code}{turn}.jpg'))
`);
    for (const [name, pixels] of Object.entries(expected)) assertSame(read_image(at(name)), pixels, name);
    assertSame(read_image(at('l6.jpg'), { upright: false }), expected['a.jpg']);
    assert.throws(() => read_image(at('cmyk.jpg')), /CMYK.*save it as RGB/);
    assert.ok(!('ImageData' in globalThis));
  });

  test('what is written reads back in Python', () => {
    const { rgba, deep, smooth } = run(`
y, x = np.mgrid[:40, :56]
out.update(rgba=rgba, deep=deep, smooth=np.dstack([4 * x, 6 * y, 255 - 2 * x - y]).astype('u1'))`);
    const images = { grey: rgba['..., 0'], two: rgba['..., :2'], rgb: rgba['::-1, :, :3'], rgba, deep };
    for (const [name, image] of Object.entries(images)) write_image(at(`w-${name}.png`), cp.asarray(image));
    write_image(at('w-float.png'), np.divide(rgba, 255).astype('float32'));
    write_image(at('w-mask.png'), np.greater(images.grey, 99));
    write_image(at('w.JPG'), smooth);
    write_image(at('w-grey.jpeg'), smooth['..., 0'], { quality: 95 });
    const read = run(`
for name in ['grey', 'two', 'rgb', 'rgba', 'float', 'mask']: out[name] = Image.open(f'w-{name}.png')
out['deep'] = np.array(list(png.Reader('w-deep.png').read()[2]), 'u2').reshape(deep.shape)
out['where'] = np.where(rgba[..., 0] > 99, 255, 0).astype('u1')
out.update(jpeg=Image.open('w.JPG'), grey_jpeg=Image.open('w-grey.jpeg'))`);
    for (const [name, image] of Object.entries({ ...images, float: rgba, mask: read.where }))
      assertSame(read[name], image, name);
    np.testing.assert_allclose(read.jpeg.astype('int32'), smooth, { atol: 8 });
    np.testing.assert_allclose(read.grey_jpeg.astype('int32'), smooth['..., 0'], { atol: 2 });
  });
});

describe('sound', { skip }, () => {
  test("WAV has SciPy's shapes, dtypes and values", () => {
    const expected = run(`
def riff(name, order, code, width, channels, extra=b'', size=None):
    body = (rng.random(7 * channels).astype(order + 'f4').tobytes() if code == 3 else rng.bytes(7 * channels * width))
    fmt = struct.pack(order + 'HHIIHH', 0xfffe if extra else code, channels, 8000, 8000 * width * channels, width * channels, 8 * width) + extra
    chunk = lambda tag, data: tag + struct.pack(order + 'I', len(data)) + data + bytes(len(data) % 2)
    rest = b'WAVE' + chunk(b'JUNK', b'odd') + chunk(b'fmt ', fmt) + chunk(b'data', body) + chunk(b'LIST', b'INFO')
    open(name, 'wb').write(chunk(b'RIFF' if order == '<' else b'RIFX', rest))
    samples = wavfile.read(name)[1]
    out[name] = samples.astype(samples.dtype.newbyteorder('='))
for order in '<>':
    for code, width in [(1, 1), (1, 2), (1, 3), (1, 4), (3, 4)]:
        for channels in [1, 3]: riff(f'{ord(order)}-{code}-{width}-{channels}.wav', order, code, width, channels)
for code, width in [(1, 3), (3, 4)]:
    riff(f'extensible{code}.wav', '<', code, width, 2, struct.pack('<HHII', 22, 8 * width, 3, code) + bytes.fromhex('00001000800000aa00389b71'))
# RF64 has its sizes in a ds64 chunk. The chunk after the samples is not among them.
plain = open('60-1-2-3.wav', 'rb').read()
rest = plain[12:].replace(b'data' + struct.pack('<I', 42), b'data' + bytes([255] * 4))
open('rf64.wav', 'wb').write(b'RF64' + bytes([255] * 4) + b'WAVEds64' + struct.pack('<IQQQI', 28, 40 + len(rest), 42, 7, 0) + rest)
out['rf64.wav'] = wavfile.read('rf64.wav')[1]
`);
    assert.deepEqual([...expected['rf64.wav'].shape], [7, 3]);
    for (const [name, samples] of Object.entries(expected)) {
      const [rate, read] = read_wav(at(name));
      assert.equal(rate, 8000);
      assertSame(read, samples, name);
    }
  });

  test('a written file has the bytes that SciPy writes', () => {
    const expected = run(`
for dtype in ['u1', 'i2', 'i4', 'i8', 'f4', 'f8']:
    for shape in [(6,), (5, 2), (0,)]:
        name = f'{dtype}-{shape[0]}.wav'
        out[name] = (rng.random(shape) * 200).astype(dtype)
        wavfile.write(name, 44100, out[name])`);
    for (const [name, samples] of Object.entries(expected)) {
      write_wav(at('ours.wav'), 44100, cp.asarray(samples));
      assert.deepEqual(readFileSync(at('ours.wav')), readFileSync(at(name)), name);
      assertSame(read_wav(at(name))[1], samples, name);
    }
  });
});

test('a cut, damaged, huge or mislabelled file is refused', () => {
  const image = np.random.default_rng(0).integers(0, 256, [16, 16, 3], { dtype: 'uint8' });
  write_image(at('x.png'), image);
  write_image(at('x.jpg'), image);
  write_wav(at('x.wav'), 8000, np.arange(100).astype('int16'));
  const [png, jpeg, wav] = ['x.png', 'x.jpg', 'x.wav'].map((name) => readFileSync(at(name)));
  const readers = new Map([png, jpeg].map((bytes) => [bytes, read_image])).set(wav, read_wav);
  for (const [bytes, read] of readers)
    for (const length of [20, 43, bytes.length >> 1, bytes.length - 14])
      assert.throws(() => read(bytes.subarray(0, length)), { name: 'ValueError', message: /damaged or incomplete/ });
  assert.throws(() => read_image(Buffer.from(png).fill(7, 100, 104)), /damaged/);
  const huge = Buffer.from(png).fill(1, 17, 18).fill(1, 21, 22);
  huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);
  assert.throws(() => read_image(huge), /65552 by 65552 pixels, past the limit/);
  assert.throws(() => read_image(wav), /is a WAV recording; read it with read_wav/);
  assert.throws(() => read_image(Buffer.from('GIF89a')), /a GIF image; convert it to PNG or JPEG/);
  assert.throws(() => read_wav(Buffer.from(wav).fill(7, 20, 21)), /compressed, as µ-law/);
  assert.throws(() => read_wav(new Uint8Array(0)), /is empty/);
  assertSame(read_wav(Buffer.from(wav).fill(255, 40, 44))[1], np.arange(100).astype('int16'));
});

test('a refused write leaves the old file', () => {
  const names = ['old.png', 'old.jpg', 'old.wav'].map((name) => at(name));
  for (const name of names) writeFileSync(name, 'old');
  const [png, jpeg, wav] = names;
  assert.throws(() => write_image(png, np.full([2, 2], 200.5)), /holds 200.5, and float64 must be from 0 to 1/);
  assert.throws(() => write_image(png, np.full([2, 2], NaN)), /holds NaN/);
  assert.throws(() => write_image(png, np.zeros([3, 8, 8])), /move the channels last/);
  assert.throws(() => write_image(jpeg, np.zeros([2, 2, 4])), /neither 16-bit samples nor alpha/);
  assert.throws(() => write_image(at('a.gif'), np.zeros([2, 2])), /end it with .png, .jpg/);
  assert.throws(() => write_wav(wav, 8000, np.zeros([2, 500])), /pass samples.T/);
  assert.throws(() => write_wav(wav, np.zeros(4), 8000), /rate comes before the samples/);
  assert.throws(() => write_wav(wav, 8000, np.zeros(4, 'int8')), /cannot hold int8/);
  for (const name of names) assert.equal(readFileSync(name, 'utf8'), 'old');
});

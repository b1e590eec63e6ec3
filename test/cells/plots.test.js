// What plots and array views hold: checked by the real Vega-Lite, and in their images' pixels.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cp, np, plot, progress } from 'cupola';
import { filesIn } from '../../scripts/dev/files.js';
import { bundleOf } from '../../dist/display/bundle.js';
import { describeProgress } from '../../dist/display/progress-bar.js';
import { run } from '../support/cells.js';
import { drawnByVega, pixelsOf } from '../support/plots.js';
import { scratchFolder } from '../support/scratch.js';

const folder = scratchFolder()();

const rowsOf = ({ spec }) => spec.data.values;
const triples = (chart) => rowsOf(chart).map(({ x, y, series }) => [x, y, series]);

const pictureOf = ({ spec }) => pixelsOf((spec.layer?.[0] ?? spec).data.values[0].url);
const [BLUE, YELLOW, PURPLE] = ['76,139,208,255', '253,231,37,255', '68,1,84,255'];

const ODD = [1, NaN, Infinity, -Infinity, 0, -2, 5];
const VECTORS = {
  plain: [3, 1, 2],
  empty: [],
  one: [4],
  flat: [0, 0, 0],
  odd: ODD,
  nothing: [NaN, NaN],
  booleans: cp.array([true, false]),
  int64: cp.array([2n ** 62n, -5n, 7n]),
  half: cp.array([0.5, 2], { dtype: 'float16' }),
  tiny: [1e-300, 3e-300],
  close: [1e15, 1e15 + 2],
  typed: new Uint8Array([1, 2]),
  long: cp.full(9000, NaN),
};

for (const kind of ['line', 'scatter', 'hist', 'bar', 'heatmap', 'image']) {
  test(`${kind}: any real data compiles, draws and has an image, on linear and log scales`, async () => {
    const isGrid = kind === 'heatmap' || kind === 'image';
    const logs = isGrid ? { log: true } : kind === 'bar' ? { logy: true } : { logx: true, logy: true };
    for (const [name, vector] of Object.entries(VECTORS)) {
      for (const options of [{}, logs]) {
        const chart = plot[kind](isGrid ? cp.asarray(vector).reshape(1, vector.length) : vector, options);
        await drawnByVega(chart.spec).catch((error) =>
          assert.fail(`${name} ${JSON.stringify(options)}: ${error.message}`),
        );
        if (name === 'odd') assert.match(bundleOf(chart)['image/png'], /^iVBOR/);
      }
    }
    assert.throws(() => plot[kind](cp.ones([2, 2], 'complex64')), new RegExp(`^ValueError: plot.${kind}: .*cp.abs`));
    assert.throws(() => plot[kind]([[1]], { titel: 'a' }), /did you mean 'title'/);
  });
}

test('series are given by name, as lists, or as columns', () => {
  const expected = [
    [0, 1, 'a'],
    [1, 2, 'a'],
    [0, 3, 'b'],
    [1, 4, 'b'],
  ];
  const [a, b] = [np.array([1, 2]), cp.array([3, 4])];
  const labels = ['a', 'b'];
  for (const args of [
    [{ a, b }],
    [[0, 1], { a, b }],
    [[0, 1], { a, b }, { title: 'both' }],
    [[a, b], { labels }],
    [[0, 1], [a, b], { legend: labels }],
    [cp.stack([a, b], 1), { labels }],
    [
      { b: [0, 1], a: [0, 1] },
      { a, b },
    ],
  ])
    assert.deepEqual(triples(plot.line(...args)), expected);
  assert.deepEqual(triples(plot.line([7], { size: [1], height: [2] })), [
    [7, 1, 'size'],
    [7, 2, 'height'],
  ]);
  assert.deepEqual(triples(plot.line([cp.array(2), cp.array(3)])), [
    [0, 2, ''],
    [1, 3, ''],
  ]);
  assert.deepEqual(triples(plot.line([7], { range: [1] })), [[7, 1, 'range']]);
  assert.deepEqual(triples(plot.scatter(cp.array([[5, 6]]))), [[5, 6, '']]);
  assert.deepEqual(triples(plot.bar({ up: 2, down: -1 })), [
    ['up', 2, ''],
    ['down', -1, ''],
  ]);
  assert.equal(new Set(rowsOf(plot.bar(['same', 'same'], [1, 2])).map(({ x }) => x)).size, 2);
});

test('what cannot be drawn is left out and counted', () => {
  const chart = plot.line(ODD, { logy: true });
  assert.deepEqual(
    rowsOf(chart).map(({ y }) => y),
    [1, null, null, null, null, null, 5],
  );
  assert.match(chart.spec.title.subtitle, /^5 points left out/);
});

test('the note is drawn, with a title or without', async () => {
  for (const options of [{}, { title: '' }, { title: 'T' }])
    for (const kind of ['line', 'scatter', 'hist', 'bar'])
      assert.match(await drawnByVega(plot[kind]([1, NaN, 3], options).spec), />1 \w+ left out: not finite</);
});

const heightRange = (chart) => chart.spec.encoding.y.scale.domain;

test('the y axis follows what lies within xlim, at any size and in any order', () => {
  const near = (chart, low, high) => {
    // The axis has a margin of 3% at each end.
    const wanted = [low - 0.03 * (high - low), high + 0.03 * (high - low)];
    heightRange(chart).forEach((end, i) => assert.ok(Math.abs(end - wanted[i]) < 1e-9, `${end} for ${wanted[i]}`));
  };
  for (const count of [1000, 1e5]) {
    const rising = cp.arange(count, { dtype: 'float64' });
    for (const x of [rising, cp.flip(rising)]) {
      near(plot.line(x, cp.multiply(x, 2), { xlim: [10, 20] }), 20, 40);
      near(plot.line(x, cp.multiply(x, 2), { xlim: [20.5, 10.5] }), 21, 41);
      near(plot.line(x, cp.multiply(x, 2), { xlim: [null, 20] }), 0, 40);
    }
    const shuffled = cp.random.default_rng(1).permutation(rising);
    near(plot.scatter(shuffled, cp.multiply(shuffled, 2), { xlim: [9.5, 20.5] }), 20, 40);
    const [there, back] = [rising, cp.flip(rising)];
    near(plot.line(cp.concatenate([there, back]), cp.concatenate([there, back]), { xlim: [10, 20] }), 10, 20);
  }
  near(plot.line([0, 10], [0, 100], { xlim: [2, 3] }), 20, 30);
  assert.deepEqual(heightRange(plot.hist([...new Array(500).fill(0), 5], { xlim: [3, 6] })), [0, 1.03]);
});

test('null takes an option back in an update', () => {
  const y = [1, 2];
  const chart = plot.scatter(y, y, { ylim: [0, 9], title: 'T', color: y, cmap: 'magma', xlabel: 'kept' });
  chart.update(y, y, { ylim: null });
  assert.deepEqual([heightRange(chart), chart.spec.title], [heightRange(plot.scatter(y, y)), 'T']);
  chart.update(y, { title: null });
  chart.update(y, y, { color: null, cmap: null });
  assert.deepEqual(chart.spec, plot.scatter(y, y, { xlabel: 'kept' }).spec);
  assert.throws(() => chart.update(y, { titel: null }), /did you mean 'title'/);
  assert.throws(() => chart.update({ ylim: null }), /options and no data/);
});

test('3-D points are refused, with remedies that work', async () => {
  await run('const p = cp.arange(15).reshape(5, 3)');
  const { message } = await run('plot.scatter(p)').catch((error) => error);
  assert.match(message, /shape \(5, 3\) looks like 3-D points/);
  const [cloud, series] = message.match(/plot\.scatter(3d)?\(.*?\)(?=\. |$)/g);
  assert.ok((await run(cloud)).spec.layer.some(({ mark }) => mark.type === 'image'));
  assert.equal(rowsOf(await run(series)).length, 15);
});

test('histograms take edges, a range and a density, and give integers a bin each', () => {
  const heights = (...args) => rowsOf(plot.hist(...args)).map(({ y }) => y);
  assert.deepEqual(heights([1, 1, 3]), [2, 0, 1]);
  assert.deepEqual(heights([0.5, 1.5, 2, 9], { bins: [0, 1, 3] }), [1, 2]);
  assert.deepEqual(heights([0.5, 1.5, 2, 9], { bins: 2, range: [0, 4] }), [2, 1]);
  assert.deepEqual(heights([0.5, 1.5, 2, 2.5], { bins: [0, 1, 3], density: true }), [0.25, 0.375]);
  assert.deepEqual(heights([1, 5, 50, 70, 1000], { bins: 3, logx: true }), [2, 2, 1]);
});

test('bad input is refused with its cause', () => {
  for (const [call, message] of [
    [() => plot.line([1, 2], [1]), /2 x values and 1 y values/],
    [() => plot.line(), /takes x, y/],
    [() => plot.line(['a']), /plot.line: expected an array/],
    [() => plot.line(cp.ones([2, 2, 2])), /must be a vector/],
    [() => plot.line(cp.ones([2, 200])), /200 series are too many/],
    [() => plot.line([1], { logy: true, ylim: [0, 1] }), /ylim must be positive/],
    [() => plot.line([1], { labels: ['a', 'b'] }), /1 series and 2 names/],
    [() => plot.line([-1e308, 1e308]), /span more than/],
    [() => plot.scatter([1], [1], { cmap: 'magma' }), /cmap needs color/],
    [() => plot.bar([1], { logx: true }), /labels take no log axis/],
    [() => plot.hist([1], { bins: 1e9 }), /too many/],
    [() => plot.hist([1], { bins: [2, 1] }), /rising/],
    [() => plot.heatmap([1, 2]), /must be a matrix/],
    [() => plot.heatmap([[1]], { cmap: 'jet' }), /one of 'viridis'/],
    [() => plot.image(cp.ones([3, 8, 8])), /transpose\(1, 2, 0\)/],
    [() => plot.spec('bar'), /as an object/],
    [() => bundleOf(plot.spec({ nonsense: 1 })), /Vega-Lite cannot draw this/],
    [() => plot.line([1]).save('a.gif'), /\.png, \.svg or \.json/],
    [() => progress({}), /an iterable, an async iterable or a count/],
    [() => progress(-1), /must not be negative/],
    [() => progress(3, { lable: 'a' }), /did you mean 'label'/],
  ])
    assert.throws(call, message);
});

test('images have the pixels that they were given', () => {
  assert.deepEqual(
    pictureOf(
      plot.image(
        cp.array(
          [
            [
              [255, 0, 0],
              [0, 128, 255],
            ],
          ],
          'uint8',
        ),
      ),
    ),
    ['255,0,0,255', '0,128,255,255'],
  );
  assert.deepEqual(pictureOf(plot.image(cp.array([[[0, 1, 0.2, 1]], [[1, 1, 1, 0]]]))), [
    '0,255,51,255',
    '255,255,255,0',
  ]);
  const grey = cp.array([[2.5], [NaN], [7.5]]);
  assert.deepEqual(pictureOf(plot.image(grey)), ['0,0,0,255', '0,0,0,0', '255,255,255,255']);
  assert.deepEqual(pictureOf(plot.image(grey, { origin: 'lower' })), ['255,255,255,255', '0,0,0,0', '0,0,0,255']);
  const stripes = cp.tile(cp.array([[[200, 0, 0]], [[0, 0, 100]]], 'uint8'), [16, 32, 1]);
  assert.deepEqual(new Set(pictureOf(plot.image(stripes, { width: 16 }))), new Set(['100,0,50,255']));
});

test('one hot and one cold cell of a large heat map reach both its pictures', () => {
  const a = cp.zeros([2000, 2000]);
  a.setitem([1999, 3], 1);
  a.setitem([700, 1200], -1);
  const chart = plot.heatmap(a, { colorbar: false });
  for (const pixels of [pictureOf(chart), pixelsOf(bundleOf(chart)['image/png'])])
    assert.ok(pixels.includes(YELLOW) && pixels.includes(PURPLE));
});

test("the static image shows the bars' heights", () => {
  const area = (heights) =>
    pixelsOf(bundleOf(plot.bar(heights, { ylim: [0, 4] }))['image/png']).filter((pixel) => pixel === BLUE).length;
  // Bars fill 0.8 of the 480 by 260 pixels across.
  for (const [heights, share] of [
    [[4, 4], 1],
    [[1, 3], 0.5],
  ])
    assert.ok(Math.abs(area(heights) / (0.8 * 480 * 260) - share) < 0.01);
});

test('a scale multiplies the size of a saved image, whose cells stay sharp', () => {
  const chart = plot.image(cp.eye(2), { cmap: 'viridis' });
  const saved = (name, scale) => (chart.save(join(folder, name), { scale }), readFileSync(join(folder, name)));
  const [one, two] = [1, 2].map((scale) => saved('scaled.png', scale));
  for (const at of [16, 20]) assert.equal(two.readUInt32BE(at), 2 * one.readUInt32BE(at));
  assert.equal(Number(/width="(\d+)"/.exec(saved('scaled.svg', 2))[1]), two.readUInt32BE(16));
  const yellow = pixelsOf(two.toString('base64')).filter((pixel) => pixel === YELLOW).length;
  assert.ok(Math.abs(yellow / (600 * 600) - 0.5) < 0.01);
  assert.throws(() => saved('scaled.png', 0), /scale must be from 0.1 to 10/);
  assert.throws(() => saved('scaled.json', 2), /scale is for .png and .svg/);
  assert.throws(() => chart.save('scaled.png', { dpi: 300 }), /dpi/);
});

test('the worst data adds under a megabyte to a notebook', () => {
  const noise = (...shape) => cp.random.default_rng(1).random(shape);
  const many = Object.fromEntries(
    Array.from({ length: 40 }, (_, i) => [`a series with a long name ${i}`, noise(6000)]),
  );
  for (const chart of [
    plot.line(noise(5000), noise(5000)),
    plot.line(noise(1e5), noise(1e5)),
    plot.line(many),
    plot.hist(many, 70),
    plot.bar(many),
    plot.scatter(noise(1e6), noise(1e6).T),
    plot.scatter(noise(3750), noise(3750), { color: noise(3750) }),
    plot.heatmap(noise(260, 480), { aspect: 'auto' }),
    plot.heatmap(noise(32, 32)),
    plot.image(noise(202, 323, 4)),
    plot.image(noise(1000, 1600, 3)),
  ]) {
    const notebook = { cells: [{ outputs: [{ data: bundleOf(chart) }] }] };
    const { length } = JSON.stringify(notebook, null, 1);
    assert.ok(length < 1e6, `${length} bytes for ${JSON.stringify(chart.spec.mark)}`);
  }
});

const HOSTILE = `</text><img src=x onerror="a()"> & \\"'\${b} \\`;

test("users' text stays text in Vega and in the static image", async () => {
  const texts = { title: `t${HOSTILE}`, xlabel: `x${HOSTILE}`, ylabel: `y${HOSTILE}` };
  const name = '<b>"a.b[0]\\';
  for (const chart of [
    plot.line([1], { [name]: [1] }, texts),
    plot.bar([name], { [name]: [1], b: [2] }, texts),
    plot.hist({ [name]: [1] }, texts),
    plot.scatter([1], [1], { ...texts, color: [1], colorbar: name }),
    plot.heatmap([[1]], { ...texts, colorbar: name }),
  ]) {
    chart.save(join(folder, 'text.svg'));
    const svg = readFileSync(join(folder, 'text.svg'), 'utf8');
    for (const text of [...Object.values(texts), name])
      assert.ok(
        svg.includes(`>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}<`),
        text,
      );
  }
  assert.match(bundleOf(plot.line([1], { title: 'a\0\x1b\ud800' }))['image/png'], /^iVBOR/);
});

test('plot.spec passes a specification on, with its arrays as lists, and has an image', (t) => {
  const spec = { mark: { type: 'bar', color: 'red' }, encoding: { x: { field: 'data', type: 'quantitative' } } };
  const bundle = bundleOf(plot.spec({ ...spec, data: { values: cp.array([1, 2]) } }));
  assert.deepEqual(bundle['application/vnd.vegalite.v5+json'], { ...spec, data: { values: [1, 2] } });
  assert.ok(pixelsOf(bundle['image/png']).includes('255,0,0,255'));

  const url = join(folder, 'data.json');
  const warn = t.mock.method(console, 'warn', () => {});
  assert.equal(bundleOf(plot.spec({ ...spec, data: { url } }))['image/png'], undefined);
  assert.match(warn.mock.calls[0].arguments[0], /cannot read .*data\.json/);
  writeFileSync(url, '[1, 2]');
  assert.equal(bundleOf(plot.spec({ ...spec, data: { url } }))['image/png'], bundle['image/png']);
});

const cellsOf = (html) => [...html.matchAll(/<td[^>]*>([^<]*)</g)].map(([, text]) => text.trim());

test("an array's view has its facts, its corners and a picture", () => {
  const { 'text/html': html, 'text/plain': text } = bundleOf(cp.arange(600, { dtype: 'int32' }).reshape(20, 30));
  assert.match(text, /^array\(\[\[/);
  assert.match(html, /cp\.ndarray.*shape \(20, 30\) · int32 · on virtual device 0 · 600 elements, 2\.344 KiB/);
  assert.deepEqual(cellsOf(html).slice(0, 9), ['0', '1', '2', '3', '…', '26', '27', '28', '29']);
  assert.deepEqual(cellsOf(html).slice(-9), ['570', '571', '572', '573', '…', '596', '597', '598', '599']);
  const pixels = pixelsOf(/src="([^"]*)" alt="heat map"/.exec(html)[1]);
  assert.deepEqual([pixels[0], pixels.at(-1)], [PURPLE, YELLOW]);
  assert.match(html, />0 to 599</);

  const view = (a) => bundleOf(a)['text/html'];
  assert.match(view(np.array(ODD)), /on the host.*alt="histogram".*-2 to 5<br>3 not finite/);
  assert.match(view(cp.array([cp.complex(3, 4)])), /magnitude 5 to 5/);
  assert.deepEqual(cellsOf(view(cp.array([2n ** 62n + 1n]))), ['4611686018427387905']);
  assert.deepEqual(cellsOf(view(cp.array([true, false]))), ['True', 'False']);
  assert.deepEqual(cellsOf(view(cp.arange(8).reshape(2, 2, 2)['::-1'])), ['4', '5', '6', '7']);
  assert.match(view(cp.zeros([0, 3])), /0 elements, 0 B/);
  assert.match(view(cp.array(2.5)), />2\.5<.*shape \(\)/);
  assert.doesNotMatch(view(cp.full(3, NaN)), /<img/);
});

test("a formatter's strings stay text in the table", async () => {
  const html = await run("cp.printoptions({ formatter: { all: () => '<i>' } })").then((options) =>
    options.run(() => bundleOf(cp.ones(1))['text/html']),
  );
  assert.deepEqual(cellsOf(html), ['&lt;i&gt;']);
});

test("a bar's rate and time left", () => {
  assert.equal(describeProgress(25, 100, 10), '25% · 25/100 · 00:10 elapsed · 00:30 left · 2.5 it/s');
  assert.equal(describeProgress(1, 3, 3600), '33% · 1/3 · 1:00:00 elapsed · 2:00:00 left · 3600 s/it');
  assert.equal(describeProgress(6, undefined, 2), '6 · 00:02 elapsed · 3 it/s');
});

test('the examples in the manual and in the help run', async () => {
  const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, code]) => code);
  const sources = filesIn('kernel/display/plot', /\.ts$/).map((file) => readFileSync(file, 'utf8'));
  const examples = [
    ...matches(readFileSync('docs/plots.md', 'utf8'), /```ts\n([^]*?)```/g),
    ...matches(sources.join(), /@example (.*)/g),
  ];
  assert.ok(examples.length > 10);
  process.chdir(folder);
  for (const example of examples) {
    const value = await run(example);
    if (value?.spec) await drawnByVega(value.spec);
  }
});

// Overlays, grids, styles, contours, arrows, bands and error bars: where Vega puts their marks, against closed forms.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np, plot } from 'cupola';
import { remedyFor } from '../../dist/cells/remedies.js';
import { bundleOf } from '../../dist/display/bundle.js';
import { pixelsOf, sceneOf } from '../support/plots.js';

const [BLUE, ORANGE] = ['#4c8bd0', '#f58518'];
/** A unit is 10 pixels, and y = 10 is at the top. */
const TEN = { xlim: [0, 10], ylim: [0, 10], width: 100, height: 100 };

const drawn = ({ spec }) => sceneOf(spec);
const pluck = (items, ...keys) =>
  items.map((item) =>
    keys.map((key) => (typeof item[key] === 'number' ? Math.round(item[key] * 1e6) / 1e6 + 0 : item[key])),
  );
const textsOf = (scene, kind) => scene.all(kind).map(({ text }) => text);
const near = (actual, expected, slack) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not ${expected}`);

function domainOf(spec, axis) {
  return spec.encoding?.[axis]?.scale.domain ?? spec.layer?.map((layer) => domainOf(layer, axis)).find(Boolean);
}

const shapesOf = ({ spec }) => JSON.parse(spec.layer[0].data.values);
const notesOf = ({ spec }) => spec.title?.subtitle;

test('each series has its colour, dash and marker, given alone, in order or by name', async () => {
  const series = { a: [1, 2], b: [2, 3], c: [3, 4] };
  const scene = await drawn(
    plot.line(series, { color: ['r', null, '#123456'], linestyle: { b: '--' }, marker: 's', linewidth: 3 }),
  );
  const starts = scene.all('line').filter(({ datum }) => datum.x === 0);
  assert.deepEqual(pluck(starts, 'stroke', 'strokeWidth'), [
    ['red', 3],
    [BLUE, 3],
    ['#123456', 3],
  ]);
  assert.deepEqual(
    starts.map(({ strokeDash }) => strokeDash[1] > 0),
    [false, true, false],
  );
  assert.deepEqual(pluck(scene.all('symbol'), 'shape').flat(), new Array(6).fill('square'));
  assert.deepEqual(pluck(scene.all('legend-symbol'), 'fill').flat(), ['red', BLUE, '#123456']);
  const bars = await drawn(plot.bar([1], { color: 'C1', alpha: 0.5 }));
  assert.deepEqual(pluck(bars.all('rect'), 'fill', 'fillOpacity'), [[ORANGE, 0.5]]);
});

test("series may have options' names", () => {
  for (const name of ['color', 'alpha', 'marker', 'scale', 'levels'])
    assert.deepEqual(plot.line([7], { [name]: [1] }).spec.data.values, [{ x: 7, y: 1, series: name }]);
  assert.equal(plot.line([1], { color: ['red'] }).spec.encoding.color.value, 'red');
});

test('reference lines cross the plot with their labels, and the axes reach them', async () => {
  const label = '<b>"datum.value\\';
  const scene = await drawn(
    plot.line([1], [1], { ...TEN, hlines: [2, { at: 7, label, color: 'g' }, 50], vlines: cp.array([3]) }),
  );
  assert.deepEqual(pluck(scene.all('rule'), 'x', 'x2', 'y', 'y2', 'stroke'), [
    [100, 0, 80, undefined, '#888'],
    [100, 0, 30, undefined, 'green'],
    [30, undefined, 0, 100, '#888'],
  ]);
  assert.deepEqual(pluck(scene.all('text'), 'text', 'y'), [[label, 30]]);
  assert.deepEqual(domainOf(plot.line([0, 1], { hlines: 100 }).spec, 'y'), [-3, 103]);
});

test('an overlay has one legend, gives a band the colour of its line, and spans all its plots', async () => {
  const x = [0, 100];
  const chart = plot.overlay([
    plot.band(x, [0, 0], [1, 1], { label: 'fit' }),
    plot.scatter([50], [100], { label: 'data', title: 'first' }),
    plot.line(x, [0, 1], { label: 'fit', title: 'second' }),
  ]);
  const scene = await drawn(chart);
  assert.deepEqual([scene.all('legend').length, textsOf(scene, 'legend-label')], [1, ['fit', 'data']]);
  assert.deepEqual(
    [scene.all('symbol')[0].fill, scene.all('line')[0].stroke, scene.all('area')[0].fill],
    [BLUE, ORANGE, ORANGE],
  );
  assert.deepEqual(
    [chart.spec.title, domainOf(chart.spec, 'x'), domainOf(chart.spec, 'y')],
    ['first', [-3, 103], [-3, 103]],
  );
  chart.update([plot.line([1, -1, 10]), plot.line([1, 2, 3])], { logy: true });
  assert.match(notesOf(chart), /^1 point left out/);
  assert.equal((await drawn(chart)).all('symbol').length, 5);
});

test('a point lies on its pixel of an image, whichever way the axes run', async () => {
  const a = np.zeros([4, 8, 3]);
  a['1, 6, 1'] = 1;
  for (const [own, shared] of [
    [{}, {}],
    [{ origin: 'lower' }, {}],
    [{}, { xlim: [7.5, -0.5], ylim: [-0.5, 3.5] }],
  ]) {
    const chart = plot.overlay([plot.image(a, { width: 80, ...own }), plot.scatter([6], [1], { alpha: 0 })], shared);
    const [{ pageX, pageY }] = (await drawn(chart)).all('symbol');
    const png = bundleOf(chart)['image/png'];
    const width = Buffer.from(png, 'base64').readUInt32BE(16);
    assert.equal(pixelsOf(png)[Math.round(pageY) * width + Math.round(pageX)], '0,255,0,255');
  }
});

test('error bars stand on bars, whose labels stay text', async () => {
  const labels = ['datum.label"]', '\u2028é\\'];
  const scene = await drawn(plot.overlay([plot.bar(labels, [4, 6]), plot.errorbar([0, 1], [4, 6], 1)], { width: 100 }));
  assert.deepEqual(
    scene.all('rect').map(({ x, width }) => Math.round(x + width / 2)),
    [25, 75],
  );
  assert.deepEqual(pluck(scene.all('rule'), 'x').flat(), [25, 75]);
  assert.deepEqual(textsOf(scene, 'axis-label').slice(0, 2), labels);
});

test('a grid shares axes by column, by row or throughout', () => {
  const ramp = (top) => plot.line([0, top], [0, top]);
  const rows = [
    [ramp(100), ramp(200)],
    [ramp(300), ramp(400)],
  ];
  const tops = (options, axis) => plot.grid(rows, options).spec.concat.map((spec) => domainOf(spec, axis)[1]);
  assert.deepEqual(tops({}, 'x'), [103, 206, 309, 412]);
  assert.deepEqual(tops({ sharex: true }, 'x'), [412, 412, 412, 412]);
  assert.deepEqual(tops({ sharex: true }, 'y'), [103, 206, 309, 412]);
  assert.deepEqual(tops({ sharex: 'col' }, 'x'), [309, 412, 309, 412]);
  assert.deepEqual(tops({ sharey: 'row' }, 'y'), [206, 206, 412, 412]);
  const { concat } = plot.grid(rows, { sharex: true, xlabel: 's', width: 90 }).spec;
  assert.deepEqual(
    concat.map(({ width, encoding: { x } }) => [width, x.title, x.axis.labels ?? true]),
    [
      [90, null, false],
      [90, null, false],
      [90, 's', true],
      [90, 's', true],
    ],
  );
});

test('a colour bar stays beside its own panel, among gaps, ragged rows and other charts', async () => {
  const map = (top) => plot.heatmap(np.multiply(np.eye(40), top), { colorbar: `to ${top}`, width: 100 });
  const own = plot.spec({ data: { values: [1] }, mark: 'tick' });
  for (const rows of [
    [
      [map(1), null, map(2)],
      [null, map(3), own],
    ],
    [[map(1), map(2)], [plot.grid([map(3), own])]],
  ]) {
    const scene = await drawn(plot.grid(rows, { title: 'All' }));
    assert.deepEqual(textsOf(scene, 'legend-title'), ['to 1', 'to 2', 'to 3']);
    assert.deepEqual(textsOf(scene, 'title-text'), ['All']);
    scene.all('image').forEach((image, i) => {
      const bar = scene.all('legend')[i];
      near(bar.pageX, image.pageX + 118, 2);
      near(bar.pageY, image.pageY, 2);
    });
  }
});

test("a cone's contours are circles, on vectors, on either kind of mesh, and on a polar one", async () => {
  const g = np.linspace(0, 10, 41);
  const cone = (x, y) => np.hypot(np.subtract(x, 4), np.subtract(y, 6));
  const [X, Y] = np.meshgrid(g, np.linspace(0, 10, 51));
  const [R, T] = np.meshgrid(np.linspace(0, 4, 7), np.linspace(0, 2 * Math.PI, 90));
  const polar = [np.add(np.multiply(R, np.cos(T)), 4), np.add(np.multiply(R, np.sin(T)), 6), R];
  for (const args of [[g, Y[':, 0'], cone(X, Y)], [X, Y, cone(X, Y)], [X.T, Y.T, cone(X, Y).T], polar]) {
    const shapes = shapesOf(plot.contour(...args, [1.1, 3.1], TEN));
    assert.deepEqual(
      shapes.map(({ level, coordinates }) => [level, coordinates.length]),
      [
        ['1.1', 1],
        ['3.1', 1],
      ],
    );
    for (const { level, coordinates } of shapes)
      for (const [x, y] of coordinates[0]) near(Math.hypot(x - 40, y - 40), 10 * level, 0.2);
  }
  const filled = plot.contour(X, Y, cone(X, Y), {
    ...TEN,
    levels: [2, 3],
    filled: true,
    cmap: 'gray',
    colorbar: false,
  });
  const grey = pixelsOf(bundleOf(filled)['image/png']).filter((pixel) => pixel === '128,128,128,255');
  near(grey.length, Math.PI * (30 ** 2 - 20 ** 2), 150);
});

test('contour lines follow neither the frame nor a hole, and default levels are round', () => {
  const z = np.tile(np.arange(11, { dtype: 'float64' }), [11, 1]);
  z['4:7, 3:8'] = NaN;
  const chart = plot.contour(z, [4.5, 8.5], TEN);
  const spans = shapesOf(chart).map(({ coordinates }) =>
    coordinates.map((line) => [...new Set(line.map(([x]) => x)), line.length]),
  );
  assert.deepEqual(spans, [
    [
      [45, 4],
      [45, 4],
    ],
    [[85, 11]],
  ]);
  assert.match(notesOf(chart), /^15 points left out/);
  const levels = (data, options) => shapesOf(plot.contour(data, options)).map(({ level }) => level);
  assert.deepEqual(levels(z, { levels: 5 }), ['2', '4', '6', '8']);
  assert.deepEqual(
    levels(
      [
        [0.5, 3.5],
        [0.5, 3.5],
      ],
      { levels: 3, filled: true },
    ),
    ['0 to 1', '1 to 2', '2 to 3', '3 to 4'],
  );
  assert.deepEqual(
    levels(
      [
        [2, 5e3],
        [2, 5e3],
      ],
      { levels: 4, log: true },
    ),
    ['10', '100', '1000'],
  );
  assert.deepEqual(
    levels(
      [
        [1, 1],
        [1, 1],
      ],
      { levels: [0, 1], filled: true },
    ),
    ['0 to 1'],
  );
  assert.equal(notesOf(plot.contour(np.ones([3, 3]))), 'the data crosses no level');
});

test('arrows point along the field, also where y runs down, and scale gives their length', async () => {
  const field = plot.quiver([1, 5], [1, 5], [6, 0], [0, 8], { scale: 2 });
  const up = await drawn(plot.overlay([field], TEN));
  // A head is 7 pixels long, and placed by its middle.
  assert.deepEqual(pluck(up.all('symbol'), 'x', 'y', 'angle'), [
    [36.5, 90, 90],
    [50, 13.5, 0],
  ]);
  const down = await drawn(plot.overlay([field], { ...TEN, ylim: [10, 0] }));
  assert.deepEqual(
    down.all('symbol').map(({ y, angle }) => [Math.round(2 * y) / 2, Math.abs(angle)]),
    [
      [10, 90],
      [86.5, 180],
    ],
  );
  const even = await drawn(plot.quiver(np.full([11, 11], 1e6), np.zeros([11, 11]), TEN));
  for (const { x, x2 } of even.all('rule')) near(x2 - x, 0.8 * 9, 1e-6);
  const hued = await drawn(plot.quiver([[1, 1]], [[0, 0]], [[0, 1]], { cmap: 'gray' }));
  assert.deepEqual(pluck(hued.all('rule'), 'stroke').flat(), ['rgb(0, 0, 0)', 'rgb(255, 255, 255)']);
  assert.equal(hued.all('legend-gradient').length, 1);
});

test('bands and error bars span their intervals', async () => {
  const band = await drawn(plot.band([0, 2, 4, 6], 1, [3, 5, NaN, 2], TEN));
  assert.deepEqual(
    band.all('area').map(({ x, y, y2, defined }) => defined && [x, y, y2].map(Math.round)),
    [[0, 90, 70], [20, 90, 50], false, [60, 90, 80]],
  );
  const errors = await drawn(
    plot.errorbar(
      [2, 5, 8],
      [4, 5, 6],
      [
        [1, 2, NaN],
        [3, 4, 1],
      ],
      0.5,
      TEN,
    ),
  );
  assert.deepEqual(
    pluck(errors.all('rule'), 'x', 'x2', 'y', 'y2').map((ends) => ends.filter((end) => end !== undefined)),
    [
      [20, 70, 30],
      [50, 70, 10],
      [15, 25, 60],
      [45, 55, 50],
      [75, 85, 40],
    ],
  );
  const toFoot = await drawn(plot.errorbar([1], [10], 90, { ...TEN, ylim: [1, 100], logy: true }));
  assert.deepEqual(pluck(toFoot.all('rule'), 'y', 'y2'), [[100, 0]]);
});

test('empty, constant and undrawable data gives a picture', async () => {
  for (const vector of [[], [4, 4], [NaN, NaN], [1, NaN, Infinity, 0, -2, 5], [1e-300, 3e-300], [1e300, 1e-300]]) {
    const y = np.array(vector, 'float64');
    const [x, z] = [np.arange(y.size), np.stack([y, y])];
    const plots = [false, true].flatMap((log) => [
      plot.band(x, y, { logx: log, logy: log }),
      plot.errorbar(x, y, 1, { logx: log, logy: log }),
      plot.contour(z, { log, filled: !log }),
    ]);
    const chart = plot.grid([...plots, plot.overlay([plot.heatmap(z), plot.contour(z), plot.quiver(z, z, z)])]);
    const scene = await drawn(chart).catch((error) => assert.fail(`${vector}: ${error.message}`));
    assert.equal(scene.all('axis-domain').length, 14);
  }
});

test('the worst fields add under a megabyte to a notebook', () => {
  const noise = (...shape) => np.random.default_rng(1).random(shape);
  const [many, few] = [noise(3600), noise(2050)];
  for (const chart of [
    plot.contour(noise(300, 300), { filled: true }),
    plot.quiver(noise(40, 40), noise(40, 40), noise(40, 40)),
    plot.band(np.sort(many), many, np.negative(many)),
    plot.errorbar(few, few['::-1'], np.divide(few, 99), np.divide(few, 77), { capsize: 0 }),
  ]) {
    const { length } = JSON.stringify({ cells: [{ outputs: [{ data: bundleOf(chart) }] }] }, null, 1);
    assert.ok(length < 1e6, `${length} bytes`);
  }
});

test('data that is undefined is refused, and is not taken for a shorter form', () => {
  const [x, z] = [[1, 2], np.eye(2)];
  for (const [call, message] of [
    [() => plot.line(undefined), /plot.line: y is undefined/],
    [() => plot.line(x, undefined, undefined), /y is undefined; check its spelling$/],
    [() => plot.line(undefined, x, { title: 'a' }), /x is undefined/],
    [() => plot.line(x, { volts: undefined }), /the series 'volts' is undefined/],
    [() => plot.line(x, { amps: x, volts: undefined }), /the series 'volts' is undefined/],
    [() => plot.bar(x, undefined, {}), /heights is undefined/],
    [() => plot.band(x, x, undefined, { label: 'a' }), /y2 is undefined/],
    [() => plot.contour(undefined, x, z), /x is undefined/],
    [() => plot.quiver(z, z, undefined, undefined, undefined), /u is undefined/],
    [() => plot.surface(z, undefined, undefined), /y is undefined/],
  ])
    assert.throws(call, message);
  assert.deepEqual(plot.line(x, undefined).spec, plot.line(x).spec);
  assert.deepEqual(plot.line(x, x, undefined).spec, plot.line(x, x).spec);
  assert.deepEqual(plot.line(x, { title: undefined }).spec, plot.line(x).spec);
  assert.deepEqual(plot.hist(x, undefined, undefined).spec, plot.hist(x).spec);
  assert.deepEqual(plot.errorbar(x, x, undefined, 1).spec, plot.errorbar(x, x, { xerr: 1 }).spec);
});

test("an equal aspect is of the extent's units, and an image otherwise has square pixels", () => {
  const [z, frame] = [np.eye(4), { extent: [0, 20, 0, 5], width: 200 }];
  const heightOf = ({ spec }) => spec.height;
  for (const picture of [plot.heatmap, plot.image]) {
    assert.equal(heightOf(picture(z, { ...frame, aspect: 'equal' })), 50);
    assert.equal(heightOf(plot.overlay([picture(z, frame), plot.line([1, 2])], { aspect: 'equal' })), 50);
    assert.equal(heightOf(picture(z, frame)), 200);
  }
  const spectrogram = { extent: [0, 2, 0, 4000], width: 200 };
  assert.equal(heightOf(plot.heatmap(z, spectrogram)), heightOf(plot.heatmap(z, { ...spectrogram, aspect: 'auto' })));
  assert.equal(heightOf(plot.image(np.ones([2, 8]), { width: 200, height: 200 })), 50);
});

test('numbers along a scale differ, and have one notation', async () => {
  const labelsOf = async (chart, kind) => textsOf(await drawn(chart), kind);
  const levels = [1e6, 1000000.25, 1000000.5];
  for (const filled of [true, false]) {
    const texts = await labelsOf(plot.contour(np.add(np.eye(2), 1e6), { levels, filled }), 'legend-label');
    assert.deepEqual(texts.filter(Boolean), ['1000000', '1000000.25', '1000000.5']);
  }
  const ticks = await labelsOf(plot.line([1], { ...TEN, xlim: [1e6, 1e6 + 10], ylim: [0, 1e6] }), 'axis-label');
  assert.deepEqual(ticks, ['1000000', '1000005', '1000010', '0', '5e5', '1e6']);
  const days = await labelsOf(plot.bar(np.array([20261229, 20261231], 'float64'), [1, 2]), 'axis-label');
  assert.deepEqual(days.slice(0, 2), ['20261229', '20261231']);
});

test('long names are written in full, and titles break at a newline', async () => {
  const name = 'Temperature of the second holder, corrected [K]';
  for (const chart of [plot.line([1], { label: name }), plot.bar([name], [1]), plot.heatmap([[1]], { colorbar: name })])
    assert.ok((await drawn(chart)).svg.includes(`>${name}<`));
  const panel = plot.heatmap([[1]], { title: 'a\nb', xlabel: 'c\nd', colorbar: 'e\nf' });
  const { svg } = await drawn(plot.grid([panel], { title: 'g\nh' }));
  for (const line of 'abcdefgh') assert.ok(svg.includes(`>${line}</tspan>`), line);
});

test('a colour map with _r runs backwards', async () => {
  const fillsOf = async (row, cmap) => pluck((await drawn(plot.heatmap([row], { cmap }))).all('rect'), 'fill').flat();
  assert.deepEqual(await fillsOf([0, 1], 'gray_r'), ['rgb(255, 255, 255)', 'rgb(0, 0, 0)']);
});

test("matplotlib's habits are answered with what to write", () => {
  const x = np.arange(3);
  for (const [call, message] of [
    [() => plot.line(x, { lw: 2, title: 'a' }), /'lw'; in its place, give linewidth/],
    [() => plot.line(x, { yscale: 'log' }), /give logy: true/],
    [() => plot.heatmap([[1]], { yscale: 'log' }), /'yscale'.* It takes title/],
    [() => plot.line(x, x, 'r--'), /no format string/],
    [() => plot.scatter(x, x, { size: x, title: 'a' }), /an array of shape \(3,\) is not one number/],
    [
      () =>
        plot.line(
          x,
          x,
          new (class {
            title = 'a';
          })(),
        ),
      /write \{ \.\.\.options \}/,
    ],
    [() => plot.line(x).save('a.png', { dpi: 300 }), /in place of dpi, give scale/],
  ])
    assert.throws(call, message);
  assert.equal(remedyFor('TypeError: plot.fill_between is not a function', ''), 'use plot.band');
  assert.equal(remedyFor('TypeError: model.plot is not a function', ''), undefined);
});

test('what cannot be combined or drawn is refused with its cause', () => {
  const [line, z, long] = [plot.line([1, 2]), np.eye(3), np.arange(9000)];
  const spec = plot.spec({ mark: 'tick', config: {} });
  for (const [call, message] of [
    [() => plot.line([1], { color: 'redd' }), /color must be a colour such as/],
    [() => plot.line([1], { color: ['r', 'g'] }), /1 series and 2 values of color/],
    [() => plot.line({ a: [1] }, { marker: { b: 'o' } }), /marker is given for 'b', and the series are 'a'/],
    [() => plot.line([1], { linestyle: '~' }), /linestyle must be one of '-'/],
    [() => plot.line([1], { hlines: { at: 1, lable: 'a' } }), /did you mean 'label'/],
    [() => plot.line([1], { hlines: 0, logy: true }), /hlines must be positive/],
    [() => plot.scatter([1], { color: 'red', cmap: 'magma' }), /cmap needs color/],
    [() => plot.band([1, 2], [1, 2, 3]), /2 points, so y1 must be one number or of shape \(2,\), not \(3,\)/],
    [() => plot.band([1, 2]), /takes x, y1, y2/],
    [() => plot.errorbar([1], [1]), /yerr, xerr or both/],
    [() => plot.errorbar([1], [1], -1), /cannot be negative/],
    [() => plot.errorbar([1], [1], 1, { yerr: 2 }), /'yerr' is given twice/],
    [() => plot.contour([1, 2]), /z must be a matrix/],
    [() => plot.contour([1, 2], [1, 2, 3], z), /x must have that shape, or 3 values, one for each column/],
    [() => plot.contour(z, [2, 1]), /finite and rising/],
    [() => plot.contour(z, { logx: true }), /positive on a log axis/],
    [() => plot.contour(z, { filled: true, color: 'k' }), /color is for contour lines/],
    [() => plot.quiver(z, np.eye(2)), /of one shape, not \(3, 3\) and \(2, 2\)/],
    [() => plot.quiver([1], [1]), /give x and y/],
    [() => plot.quiver(z, z, { scale: 0 }), /scale must be positive/],
    [() => plot.overlay(line, line), /takes a list of plots/],
    [() => plot.overlay([]), /1 to 100 plots/],
    [() => plot.overlay([line, z]), /expected a plot/],
    [() => plot.overlay([line, spec]), /put those in plot.grid/],
    [
      () => plot.overlay([plot.image(z), line], { logy: true }),
      /an image or a heat map cannot lie on an axis with logy/,
    ],
    [() => plot.overlay([plot.line(long)], { logx: true }), /give logx to that plot too/],
    [() => plot.overlay([plot.line(long, { xlim: [0, 1] })], { xlim: [0, 9] }), /reduced for another xlim/],
    [() => plot.overlay([plot.bar([2020], [1]), plot.line([2020], [1])]), /bars stand at x = 0 to 0/],
    [() => plot.grid([[line], line]), /put a lone plot in a row/],
    [() => plot.grid([line], { sharex: 'column' }), /'all', 'col', 'row'/],
    [() => plot.grid([line, spec]), /cannot have 'config'/],
    [() => plot.grid([line, plot.grid([line])], { sharex: true }), /sharex cannot reach into a grid/],
  ])
    assert.throws(call, message);
  assert.match(notesOf(plot.overlay([plot.line(long)], { xlim: [0, 9] })), /give it to each plot for full detail/);
});

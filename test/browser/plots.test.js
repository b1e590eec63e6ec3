// Each kind of plot, the array view and a progress bar in JupyterLab. The steps share one notebook, and run in order.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startLab } from '../support/lab.js';

const HOSTILE = '<img src=x onerror="window.injected=1">$a$';
const [BLUE, ORANGE, YELLOW, RED] = ['76,139,208', '245,133,24', '253,231,37', '255,0,0'];

/** Each plot's cell, and colours that its canvas must have. */
const PLOTS = {
  line: [
    `cp.random.seed(1); const t = cp.linspace(0, 10, 1e6), wave = cp.sin(t); wave['400000:450000'] = NaN; wave[700000] = 2;
     plot.line(t, { wave, '${HOSTILE}': cp.exp(-t) }, { title: '${HOSTILE}', xlabel: 'seconds', ylabel: 'volts' })`,
    BLUE,
    ORANGE,
  ],
  note: ['plot.line([1, NaN, 3])', BLUE],
  log: ['plot.line([1, 10, 100, 1000], [1e-3, 0.1, 20, 1e4], { logx: true, logy: true })', BLUE],
  scatter: ['plot.scatter(cp.random.randn(1e5), cp.random.randn(1e5), { aspect: "equal" })', BLUE],
  colours: ['plot.scatter(t * cp.cos(t), t * cp.sin(t), { color: t, colorbar: "seconds" })', YELLOW],
  hist: ['plot.hist(cp.random.randn(1e5), { logy: true })', BLUE],
  bar: [`plot.bar(['${HOSTILE}', 'sort'], { host: [12, 90], device: [-3, 20] }, { ylabel: 'ms' })`, BLUE, ORANGE],
  cells: ['plot.heatmap(cp.arange(35).reshape(5, 7), { colorbar: false })', YELLOW],
  heatmap: ['plot.heatmap(cp.outer(cp.hanning(900), cp.hanning(900)), { cmap: "gray", vmax: 0.5 })', '128,128,128'],
  image: [
    'const rgb = cp.zeros([40, 60, 3]); rgb["..., 0"] = 1; rgb["20:, :, 2"] = 1; plot.image(rgb)',
    RED,
    '255,0,255',
  ],
  spec: [
    'plot.spec({ data: { values: [1, 2] }, mark: { type: "arc", color: "red" }, encoding: { theta: { field: "data", type: "quantitative" } } })',
    RED,
  ],
  styles: [
    `plot.line(t, { wave, decay: cp.exp(-t) }, { color: { decay: 'red' }, linestyle: ['-', '--'], linewidth: 3,
       hlines: { at: 1.5, label: '${HOSTILE}' }, vlines: { at: 2, label: 'start', color: 'lime' } })`,
    BLUE,
    RED,
  ],
  intervals: [
    `const k = cp.arange(8);
     plot.grid([
       plot.overlay([plot.band(k, k - 1, k + 1, { label: 'spread', color: 'red', alpha: 1 }), plot.line(k, k, { label: 'mean', marker: 's' })]),
       plot.errorbar([0, 1], [3, 5], [0.5, 1], { xerr: 0.1, label: 'σ', color: 'magenta', linewidth: 3 })], { width: 220 })`,
    RED,
    BLUE,
    '255,0,255',
  ],
  fields: [
    `const [X, Y] = cp.meshgrid(cp.linspace(-2, 2, 60), cp.linspace(-1.5, 1.5, 45)), Z = X * cp.exp(-(X ** 2) - Y ** 2);
     plot.grid([
       [plot.contour(X, Y, Z, { linewidth: 3, colorbar: false }), plot.contour(X, Y, Z, [-0.5, 0, 0.5], { filled: true, cmap: 'gray', colorbar: false })],
       [plot.quiver(X, Y, -Y, X, { linewidth: 2 }), plot.contour(X, Y, Z, { filled: true, cmap: 'RdBu' })]], { width: 240, height: 150 })`,
    YELLOW,
    '191,191,191',
    BLUE,
  ],
  grid: [
    `plot.grid([[plot.overlay([plot.heatmap(Z), plot.contour(Z, { color: 'red', linewidth: 3 })]), null], [plot.line(Z[22]), plot.hist(Z)]],
       { sharex: 'col', title: '${HOSTILE}', width: 200, height: 110 })`,
    YELLOW,
    RED,
    BLUE,
  ],
  animation: [
    `const p = plot.bar([1, 2]); for (let i = 0; i < 300; i++) p.update([i, 2]);
     p.update(['a', 'b'], { last: [1, 2], frame: [2, 1] })`,
    ORANGE,
  ],
};

const OTHERS = {
  matrix: 'cp.outer(cp.hanning(2000), cp.hanning(3000)).astype("float32")',
  vector: 'cp.random.randn(1e6)',
  small: 'display(cp.arange(24).reshape(2, 3, 4)); display(np.array([1, 2, 3])); cp.ones(3).sum()',
  progress: `for (const i of progress(50, '${HOSTILE}')) cp.ones(1e5).sum();`,
};

const SOURCES = { ...Object.fromEntries(Object.entries(PLOTS).map(([name, [source]]) => [name, source])), ...OTHERS };

let lab;
const outputOf = (name) =>
  lab.page
    .locator('.jp-NotebookPanel:not(.lm-mod-hidden) .jp-CodeCell .jp-OutputArea')
    .nth(Object.keys(SOURCES).indexOf(name));

/** Writes a notebook through the server, which has not signed it, and opens it. */
async function open(path, cells) {
  const metadata = { kernelspec: { name: 'cupola', display_name: 'Cupola' } };
  await lab.page.evaluate(
    async ([name, content]) => {
      await window.jupyterapp.serviceManager.contents.save(name, { type: 'notebook', format: 'json', content });
      const panel = await window.jupyterapp.commands.execute('docmanager:open', { path: name });
      await panel.context.ready;
      await panel.sessionContext.ready;
      panel.content.notebookConfig = { ...panel.content.notebookConfig, windowingMode: 'none' };
      window.jupyterapp.shell.activateById(panel.id);
      await panel.revealed;
    },
    [path, { cells, metadata, nbformat: 4, nbformat_minor: 4 }],
  );
}

const runAll = () =>
  lab.page.evaluate(() => window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => {}));

/** The outputs side by side, as one picture. */
async function photograph(name) {
  const style = await lab.page.addStyleTag({
    content: `.jp-Cell-inputWrapper, .jp-OutputPrompt { display: none !important }
      .jp-WindowedPanel-viewport { display: grid !important; grid-template-columns: repeat(3, minmax(0, 1fr)); position: static !important }
      .jp-Cell { content-visibility: visible !important }`,
  });
  await outputOf('line').scrollIntoViewIfNeeded();
  await lab.screenshot(name);
  await style.evaluate((element) => element.remove());
}

async function hasColors(name, colors) {
  const output = await outputOf(name).elementHandle();
  await lab.page.waitForFunction(
    ([area, wanted]) => {
      const canvas = area.querySelector('.vega-embed canvas');
      if (!canvas?.width) return false;
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const isNear = (at, color) => color.every((channel, c) => Math.abs(data[at + c] - channel) <= 4);
      return wanted.every((color) => data.some((_, at) => at % 4 === 0 && isNear(at, color)));
    },
    [output, colors.map((color) => color.split(',').map(Number))],
    { polling: 200 },
  );
}

async function checkViews() {
  await outputOf('matrix').getByText('shape (2000, 3000) · float32 · on virtual device 0').waitFor();
  assert.equal(await outputOf('matrix').locator('td').count(), 49);
  for (const [name, alt] of [
    ['matrix', 'heat map'],
    ['vector', 'histogram'],
  ])
    await outputOf(name)
      .getByAltText(alt)
      .evaluate((image) => image.decode());
  await outputOf('progress').getByText('100% · 50/50').waitFor();
  assert.equal(await outputOf('progress').locator('progress').getAttribute('value'), '1');
  assert.ok((await outputOf('progress').innerText()).includes(HOSTILE));
}

before(async () => {
  lab = await startLab();
  // The first lesson opens by itself, and would take the place of a notebook opened before it.
  await lab.page.locator('.jp-NotebookPanel .jp-CodeCell').first().waitFor({ state: 'attached' });
  await lab.page.setViewportSize({ width: 2400, height: 2600 });
  const cell = { cell_type: 'code', execution_count: null, metadata: {}, outputs: [] };
  await open(
    'plots.ipynb',
    Object.values(SOURCES).map((source) => ({ ...cell, source })),
  );
  await runAll();
  await outputOf('progress').locator('progress').waitFor();
});
after(() => lab.close());

for (const [name, [, ...colors]] of Object.entries(PLOTS)) {
  test(`Vega draws: ${name}`, async () => {
    await hasColors(name, colors);
    assert.equal(await outputOf(name).locator('.jp-OutputArea-child').count(), 1);
  });
}

test('a note takes a line above a chart that has no title', async () => {
  const heightOf = (name) =>
    outputOf(name)
      .locator('canvas')
      .evaluate((canvas) => canvas.height);
  assert.ok((await heightOf('note')) >= (await heightOf('log')) + 10);
});

test('arrays and progress show', async () => {
  await checkViews();
  await photograph('plots-light');
});

test("a tooltip gives a bar's label as text", async () => {
  await outputOf('bar')
    .locator('canvas')
    .hover({ position: { x: 110, y: 230 } });
  await lab.page.locator('#vg-tooltip-element').getByText(HOSTILE).waitFor();
  await lab.page.mouse.move(0, 0);
});

test('in a narrow notebook a chart and its legend are whole, and the tooltip is for the mark under the pointer', async () => {
  await lab.page.setViewportSize({ width: 800, height: 2000 });
  const canvas = outputOf('bar').locator('canvas');
  await canvas.scrollIntoViewIfNeeded();
  const scale = await lab.page.waitForFunction(
    (node) => {
      const [own, room] = [node, node.closest('.jp-OutputArea-output')].map((each) => each.getBoundingClientRect());
      return own.width < node.width && own.right <= room.right && own.width / node.width;
    },
    await canvas.elementHandle(),
  );
  const factor = await scale.jsonValue();
  await canvas.hover({ position: { x: 350 * factor, y: 100 * factor } });
  await lab.page.locator('#vg-tooltip-element.visible').getByText('90', { exact: true }).waitFor();
  await lab.screenshot('plots-narrow');
  await lab.page.mouse.move(0, 0);
  await lab.page.setViewportSize({ width: 2400, height: 2600 });
});

test('all of it shows in the dark theme', async () => {
  await lab.command('apputils:change-theme', { theme: 'JupyterLab Dark' });
  await lab.page.locator('body[data-jp-theme-light="false"]').waitFor({ state: 'attached' });
  await lab.page.locator('#jupyterlab-splash').waitFor({ state: 'detached' });
  await runAll();
  for (const [name, [, ...colors]] of Object.entries(PLOTS)) await hasColors(name, [...colors, '51,51,51']);
  await checkViews();
  await photograph('plots-dark');
});

test('an untrusted notebook shows the static images and the views', async () => {
  const { cells } = await lab.page.evaluate(() => window.jupyterapp.shell.currentWidget.model.toJSON());
  await open(
    'untrusted.ipynb',
    cells.map(({ id: _id, ...cell }) => ({ ...cell, metadata: {} })),
  );
  for (const name of Object.keys(PLOTS))
    await outputOf(name)
      .locator('.jp-RenderedImage img')
      .evaluate((image) => image.decode());
  await checkViews();
  await photograph('plots-untrusted');
  assert.equal(await lab.page.evaluate(() => window.injected), undefined);
});

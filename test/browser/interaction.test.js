// Widgets, input, the debugger, 3-D views and audio. These steps share one JupyterLab, and run in order.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startLab } from '../support/lab.js';

let lab, page;
before(async () => {
  lab = await startLab({ hasCourse: false });
  ({ page } = lab);
  await lab.newNotebook();
});
after(() => lab.close());

const shows = (text, within = '.jp-OutputArea') => page.locator(within).getByText(text).first().waitFor();

async function dragSliderTo(end) {
  const { x, y, width, height } = await page.locator('.noUi-base').boundingBox();
  await page.locator('.noUi-handle').hover();
  await page.mouse.down();
  await page.mouse.move(end === 'right' ? x + width + 20 : x - 20, y + height / 2, { steps: 8 });
  await page.mouse.up();
}

async function saveAndReload() {
  await page.evaluate(() => window.jupyterapp.shell.currentWidget.context.save());
  const path = await page.evaluate(() => window.jupyterapp.shell.currentWidget.context.path);
  await page.goto(new URL(`/lab/tree/${path}`, lab.url).href);
}

/** The chart in the widget's area is drawn, and is the one for this `k`. */
async function chartIsFor(k) {
  await shows(`drawn for ${k}`, '.widget-output');
  await page.locator('.widget-output').locator('canvas, svg.marks').first().waitFor();
}

test('interact draws the plot again as the slider moves, also after a reload', async () => {
  await lab.runCell(`interact(({ k, f }) => {
    print('drawn for', k);
    return plot.line(f(k * cp.linspace(0, 6, 200)), { title: 'k = ' + k });
  }, { k: [1, 9], f: { sine: cp.sin, cosine: cp.cos } })`);
  await chartIsFor(5);
  await dragSliderTo('right');
  await chartIsFor(9);
  await lab.screenshot('interact');

  await saveAndReload();
  await chartIsFor(9);
  await dragSliderTo('left');
  await chartIsFor(1);
});

test('the other controls', async () => {
  await lab.runCell(`const [pick, tick, line] = [widgets.Dropdown(['a', 'b']), widgets.Checkbox(), widgets.Text()];
    const [real, send, label] = [widgets.FloatSlider(0.5), widgets.Button('Gather'), widgets.Label()];
    send.on_click(() => { label.value = [pick.value, tick.value, line.value, real.value].join(' '); print('clicked') });
    widgets.VBox([widgets.HBox([pick, tick]), line, real, send, label])`);
  await page.locator('.widget-dropdown select').last().selectOption('b');
  await page.locator('.widget-checkbox input').check();
  await page.locator('.widget-text input').fill('typed');
  await page.getByRole('button', { name: 'Gather' }).click();
  await shows('b true typed 0.5');
  await shows('clicked');
  await lab.screenshot('widgets');
  await lab.command('notebook:clear-all-cell-outputs');
});

test('a button that a cell awaits works after a reload', async () => {
  await lab.runCell(
    "const go = widgets.Button('Proceed'); display(go); await new Promise((r) => go.on_click(r)); go.description = 'Done'",
    { wait: false },
  );
  await page.getByRole('button', { name: 'Proceed' }).waitFor();
  await saveAndReload();
  await page.getByRole('button', { name: 'Proceed' }).click();
  await page.getByRole('button', { name: 'Done' }).waitFor();
});

test('an Output shows text while its code computes', async () => {
  await lab.runCell(
    "const log = widgets.Output(); display(log); log.run(() => { print('one'); print('two'); for (;;); })",
    { wait: false },
  );
  await shows(/one\s+two/, '.widget-output');
  await lab.command('notebook:interrupt-kernel');
  await shows('KeyboardInterrupt');
  await lab.command('notebook:clear-all-cell-outputs');
});

test('an interact goes on working after its cell was cut and pasted, and another cell has run', async () => {
  await lab.runCell("interact(({ k }) => { print('drawn for', k); return plot.line([0, k]) }, { k: [1, 9] })");
  await chartIsFor(5);
  await page.evaluate(async () => {
    const { commands, shell } = window.jupyterapp;
    const { content } = shell.currentWidget;
    content.activeCellIndex = content.widgets.length - 1;
    for (const step of ['cut-cell', 'paste-cell-below', 'insert-cell-below'])
      await commands.execute(`notebook:${step}`);
    content.activeCell.model.sharedModel.setSource('0');
    await commands.execute('notebook:run-cell');
  });
  await dragSliderTo('left');
  await chartIsFor(1);
  await lab.command('notebook:clear-all-cell-outputs');
});

test('a saved notebook shows the last picture of a widget that has gone, until its cell runs again', async () => {
  await lab.runCell("interact(({ k }) => { print('drawn for', k); return plot.line([0, k]) }, { k: [1, 9] })");
  await chartIsFor(5);
  await dragSliderTo('right');
  await chartIsFor(9);
  await page.evaluate(() => window.jupyterapp.shell.currentWidget.context.save());
  await page.evaluate(() => window.jupyterapp.shell.currentWidget.sessionContext.shutdown());
  await shows('last picture of a widget');
  await saveAndReload();
  for (const text of ['k: 9', 'drawn for 9', 'last picture of a widget']) await shows(text);
  await page.locator('.jp-OutputArea img').evaluate((image) => image.decode());
  await lab.screenshot('widget-still');

  await page.evaluate(async () => {
    const { content, sessionContext } = window.jupyterapp.shell.currentWidget;
    await sessionContext.ready;
    if (!sessionContext.session) await sessionContext.changeKernel({ name: 'cupola' });
    await content.widgets.at(-1).constructor.execute(content.widgets.at(-1), sessionContext);
  });
  await chartIsFor(5);
  await lab.command('notebook:clear-all-cell-outputs');
});

const HOSTILE = '<img src=x onerror="window.injected=1">$a$';
const inNotebook = (selector) => page.locator('.jp-NotebookPanel:not(.lm-mod-hidden)').locator(selector);
const spaceView = (index) => inNotebook('.cupola-space-view').nth(index);

/** A digest of a view's pixels, and how many are drawn, once a pending frame is there. */
const pictureIn = (view) =>
  view.locator('canvas').evaluate(async (canvas) => {
    await new Promise(requestAnimationFrame);
    const pixels = new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    const digest = pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0, 0);
    return { digest, drawn: pixels.reduce((count, pixel) => count + Math.sign(pixel), 0) };
  });

async function drag(view) {
  const { x, y, width, height } = await view.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 70, y + height / 2 + 20);
  await page.mouse.up();
}

test('3-D views turn, zoom and reset, by mouse and by keys', async () => {
  // A second notebook on the same kernel, whose painter is warm.
  await page.evaluate(async () => {
    const kernelId = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel.id;
    const panel = await window.jupyterapp.commands.execute('notebook:create-new', { kernelId });
    await panel.sessionContext.ready;
  });
  await lab.runCell(`const t = cp.linspace(0, 30, 500), small = { width: 160, height: 110 };
    const coil = plot.scatter3d(cp.cos(t), cp.sin(t), t / 15, { color: t, title: '${HOSTILE}', ...small });
    coil.show(); plot.surface(cp.outer(cp.hanning(9), cp.hanning(9)), { zlabel: 'gain', ...small }).show();
    plot.audio(cp.sin(cp.arange(4000).reshape(-1, 2) / 9), { rate: 8000, title: '${HOSTILE}' })`);
  const view = spaceView(0);
  await view.getByText(HOSTILE).waitFor();
  const first = await pictureIn(view);
  await drag(view);
  assert.notEqual((await pictureIn(view)).digest, first.digest);
  const pictureAfter = async (key) => (await page.keyboard.press(key), pictureIn(view));
  assert.deepEqual(await pictureAfter('0'), first);
  assert.notEqual((await pictureAfter('ArrowUp')).digest, first.digest);
  assert.deepEqual(await pictureAfter('ArrowDown'), first);
  await page.mouse.wheel(0, 300);
  while ((await pictureIn(view)).digest === first.digest);
  assert.ok((await pictureIn(view)).drawn < first.drawn);
  await inNotebook('.cupola-space-help button').first().dispatchEvent('click');
  assert.deepEqual(await pictureIn(view), first);
});

test("a 3-D view keeps its angle through an update, and takes the theme's ink", async () => {
  await drag(spaceView(0));
  const turned = await pictureIn(spaceView(0));
  await lab.runCell("coil.update(cp.cos(t), cp.sin(t), t / 15, { zlabel: 'updated' })");
  const ink = await spaceView(0)
    .getByText('updated')
    .evaluate((text) => {
      text.parentNode.style.setProperty('--jp-ui-font-color1', 'rgb(1, 2, 3)');
      return getComputedStyle(text).fill;
    });
  assert.equal(ink, 'rgb(1, 2, 3)');
  assert.deepEqual(await pictureIn(spaceView(0)), turned);
});

test('audio plays to its end', async () => {
  await shows(`${HOSTILE} (0.25 s, 8,000 Hz, 2 channels)`);
  const played = await inNotebook('audio').evaluate(async (audio) => {
    await audio.play();
    await new Promise((ended) => audio.addEventListener('ended', ended));
    return audio.currentTime;
  });
  assert.equal(played, 0.25);
  assert.equal(await page.evaluate(() => window.injected), undefined);
});

test('a surface turns after its notebook is reopened', async () => {
  await page.evaluate(async () => {
    const panel = window.jupyterapp.shell.currentWidget;
    const { path } = panel.context;
    await panel.context.save();
    panel.dispose();
    await (
      await window.jupyterapp.commands.execute('docmanager:open', { path })
    ).revealed;
  });
  await spaceView(1).getByText('gain').waitFor();
  const first = await pictureIn(spaceView(1));
  await drag(spaceView(1));
  assert.notEqual((await pictureIn(spaceView(1))).digest, first.digest);
  await page.evaluate(() => window.jupyterapp.shell.currentWidget.dispose());
  await page.waitForFunction(() => window.jupyterapp.shell.currentWidget?.context?.path === 'Untitled.ipynb');
});

test('prompt shows an input box', async () => {
  await lab.runCell("print('twice:', Number(prompt('n?')) * 2)", { wait: false });
  await shows('n?', '.jp-Stdin');
  await page.locator('.jp-Stdin-input').fill('21');
  await page.keyboard.press('Enter');
  await shows('twice: 42');
});

test('an endless flood leaves the page working, the notebook small, and Stop in reach', async () => {
  await lab.runCell('let line = 0; for (;;) console.log(line++)', { wait: false });
  await page.waitForFunction(() => {
    const { outputs } = window.jupyterapp.shell.currentWidget.content.widgets.at(-1).model.toJSON();
    return outputs.some(({ name, text }) => name === 'stderr' && text.includes('Too much output'));
  });
  await page.getByRole('button', { name: /Interrupt the kernel/ }).click();
  await lab.untilStatus('idle');
  const saved = await page.evaluate(() => window.jupyterapp.shell.currentWidget.content.model.toString());
  assert.ok(saved.includes('KeyboardInterrupt') && !saved.includes('IOPub'));
  assert.ok(saved.length < 3e6, `the notebook has ${saved.length} characters`);
  await lab.command('notebook:clear-all-cell-outputs');
  await lab.runCell("print('counted:', line > 1e5)");
  await shows('counted: true');
});

test('the debugger stops at a breakpoint in the gutter, shows the variables, steps and goes on', async () => {
  await lab.runCell(`function area(w: number) {
  const grid = cp.ones([w, 3], 'float32');
  const total = grid.sum().item();
  return total;
}`);
  await page.locator('.jp-DebuggerBugButton:not([disabled])').first().click();
  const cell = page.locator('.jp-CodeCell', { hasText: 'function area' });
  await cell.locator('div.cm-breakpoint-gutter').waitFor();
  const [gutter, line] = [
    await cell.locator('div.cm-breakpoint-gutter').boundingBox(),
    await cell.locator('.cm-line').nth(2).boundingBox(),
  ];
  await page.mouse.click(gutter.x + gutter.width / 2, line.y + line.height / 2);
  await page.locator('.jp-DebuggerBreakpoint').waitFor({ state: 'attached' });

  await lab.runCell("print('area:', area(2))", { wait: false });
  await shows('(2, 3) float32 on virtual device 0', '.jp-DebuggerVariables-body');
  assert.match(await cell.locator('.jp-DebuggerEditor-highlight').innerText(), /const total/);
  assert.deepEqual(await page.locator('.jp-DebuggerCallstackFrame-name').allInnerTexts(), ['area', '<cell>']);
  await shows('Cell [', '.jp-DebuggerCallstack-body');
  await lab.screenshot('debugger');
  await lab.command('debugger:next');
  await shows('return total', '.jp-DebuggerEditor-highlight');
  await lab.command('debugger:continue');
  await shows('area: 6');
});

test('the debugger pauses on an exception', async () => {
  await page.evaluate(() => window.jupyterapp.commands.execute('debugger:pause-on-exceptions', { filter: 'raised' }));
  await lab.runCell('const pair = cp.ones(2);\npair.reshape(3);', { wait: false });
  await shows('pair.reshape(3)', '.jp-DebuggerEditor-highlight');
  await shows('<exception>', '.jp-DebuggerVariables-body');
  await lab.command('debugger:continue');
  await shows('ValueError');
});

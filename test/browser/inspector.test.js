// These steps share one JupyterLab, and run in order.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startLab } from '../support/lab.js';

let lab;
before(async () => (lab = await startLab()));
after(() => lab.close());

const panelShows = (text, selector = '') =>
  lab.page.locator(`#cupola-inspector ${selector}`).getByText(text).first().waitFor();
const kernelStatus = () =>
  lab.page.evaluate(() => window.jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status);
const untilStatus = (status) =>
  lab.page.waitForFunction(
    (wanted) => window.jupyterapp.shell.currentWidget.sessionContext?.session?.kernel?.status === wanted,
    status,
  );
const onSession = (method, ...args) =>
  lab.page.evaluate(
    ([name, given]) => window.jupyterapp.shell.currentWidget.sessionContext[name](...given).then(() => {}),
    [method, args],
  );

async function runNewCell(source) {
  await lab.command('notebook:insert-cell-below');
  await lab.page.evaluate(
    (text) => window.jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(text),
    source,
  );
  await lab.command('notebook:run-cell');
}

test('JupyterLab opens on the course, behind its token', async () => {
  await lab.page
    .getByRole('heading', { name: /Arrays on a GPU/ })
    .first()
    .waitFor();
  assert.equal((await fetch(new URL('/api/kernels', lab.url))).status, 403);
});

test('the panel lists the device, and says why it is no GPU', async () => {
  await lab.page.locator('.lm-TabBar-tab[data-id="cupola-inspector"]').click();
  await panelShows(/^1 device on /);
  await panelShows('No GPU: CUPOLA_USE_GPU is 0.');
  await panelShows('0 B', '.cupola-figure-used');
});

test('it follows the active notebook through a lesson', async () => {
  await lab.command('docmanager:open', { path: 'tutorials/05-explicit-and-automatic-transfers.ipynb' });
  await lab.page
    .getByRole('heading', { name: /Explicit and automatic transfers/ })
    .first()
    .waitFor();
  await untilStatus('idle');
  await lab.command('notebook:run-all-cells');
  await panelShows(/MiB/, '.cupola-figure-reserved');
  const chart = lab.page.locator('.vega-embed canvas, .vega-embed svg.marks').first();
  await chart.waitFor({ state: 'attached' });
  await untilStatus('idle');
  await chart.scrollIntoViewIfNeeded();
  await lab.screenshot('lesson');
});

test('the figures move while a cell is busy, and the busy indicator stays on', async () => {
  await runNewCell(`cp.cuda.ensure_devices(2); using _ = cp.cuda.Device(1).use();
cp.get_default_memory_pool().set_limit({ fraction: 0.5 }); const kept = [];
for (;;) { if (kept.length < 200) kept.push(cp.empty(2 ** 22)); for (const end = Date.now() + 100; Date.now() < end; ); }`);
  await panelShows(/^2 devices on /);
  await panelShows('Device 1', '[aria-current="true"]');
  const used = lab.page.locator('[aria-current="true"] .cupola-figure-used');
  for (let changes = 0; changes < 3; changes++) {
    await used.filter({ hasNotText: await used.textContent() }).waitFor();
    assert.equal(await kernelStatus(), 'busy');
  }
  await lab.page.getByText('Properties').last().click();
  await lab.screenshot('busy');
  await lab.command('notebook:interrupt-kernel');
  await untilStatus('idle');
  await panelShows('Device 0', '[aria-current="true"]');
});

test('it survives a restart', async () => {
  await onSession('restartKernel');
  await panelShows(/^1 device on /);
  await runNewCell('const block = cp.empty(2 ** 20)');
  await panelShows('8.0 MiB', '.cupola-figure-used');
});

test('it explains each empty state', async () => {
  await onSession('changeKernel', { name: 'python3' });
  await panelShows(/runs another kernel/);
  await onSession('shutdown');
  await panelShows(/has no kernel/);
  await lab.page.evaluate(() => [...window.jupyterapp.shell.widgets('main')].forEach((widget) => widget.dispose()));
  await panelShows(/No notebook is open/);
});

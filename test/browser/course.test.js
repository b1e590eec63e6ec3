// A newcomer's first minutes, in an empty folder on a machine with no GPU.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startLab } from '../support/lab.js';

let lab;
before(async () => {
  lab = await startLab({ hasCourse: false, env: { CUPOLA_USE_GPU: '1', CUDA_VISIBLE_DEVICES: '' } });
});
after(() => lab.close());

const visible = (selector, options) => lab.page.locator(`${selector}:visible`, options);
const untilOpen = (path) =>
  lab.page.waitForFunction((wanted) => window.jupyterapp.shell.currentWidget?.context?.path === wanted, path);

/** Opens a lesson, and follows a link in its last cell. */
async function follow(lesson, link) {
  await lab.page.evaluate(async (path) => {
    const panel = await window.jupyterapp.commands.execute('docmanager:open', {
      path,
      kernelPreference: { shouldStart: false },
    });
    await Promise.all([panel.context.ready, panel.revealed]);
    await panel.content.scrollToItem(panel.content.widgets.length - 1);
  }, `cupola-course/${lesson}`);
  await visible('.jp-NotebookPanel a[href*="/files/"]', { hasText: link }).click();
}

const untilAtTop = (heading) =>
  lab.page.waitForFunction((id) => {
    const { node } = window.jupyterapp.shell.currentWidget;
    const top = node.querySelector(`[data-jupyter-id="${id}"]`)?.getBoundingClientRect().top;
    return Math.abs(top - node.getBoundingClientRect().top) < 50;
  }, heading);

test('the launcher card opens the first lesson, whose first cell notes calmly that there is no GPU', async () => {
  await visible('.jp-LauncherCard', { hasText: 'Cupola Course' }).click();
  await untilOpen('cupola-course/01-arrays-on-a-gpu.ipynb');
  await lab.untilStatus('idle');
  await lab.runCell('cp.ones(2).size');
  await lab.page
    .locator('.jp-OutputArea .jp-RenderedHTML', { hasText: 'virtual device on the CPU' })
    .waitFor({ state: 'attached' });
  assert.equal(await lab.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count(), 0);
});

test("the server's log is clean", async () => {
  // JupyterLab runs its own scripts with Node for this.
  await lab.page.evaluate(() => window.jupyterapp.serviceManager.builder.getStatus());
  assert.doesNotMatch(lab.log(), /yarn|Traceback|^\s+at |^\[E | 404 |Could not/m);
});

test('a lesson leads to a section of the manual, and to the worked examples', async () => {
  await follow('03-the-ndarray.ipynb', 'operators and brackets');
  await untilOpen('cupola-course/docs/cells.md');
  await untilAtTop('Operators');
  await follow('07-the-memory-pool-and-timing.ipynb', 'quantum');
  await untilOpen('cupola-course/notebooks/04-quantum.ipynb');
});

test("the manual's card opens its index, whose links open rendered pages, as the file browser does", async () => {
  const heading = (name) => visible('.jp-MarkdownViewer h1', { hasText: name }).waitFor();
  await lab.command('launcher:create');
  await visible('.jp-LauncherCard', { hasText: 'Cupola Manual' }).click();
  await untilOpen('cupola-course/docs/README.md');
  await visible('.jp-MarkdownViewer a[href*="/files/"]', { hasText: 'Sparse matrices' }).click();
  await heading('Sparse matrices');
  await lab.page.evaluate(async () => {
    await window.jupyterapp.commands.execute('filebrowser:open-path', { path: 'cupola-course/docs/fft.md' });
  });
  await heading('Fourier transforms');
});

test('a link to a section of its own page scrolls', async () => {
  await lab.page.evaluate(async () => {
    const { commands, serviceManager } = window.jupyterapp;
    const filler = 'text\n\n'.repeat(80);
    const content = `[down](#whats-below)\n\n${filler}## What's below\n\n${filler}`;
    await serviceManager.contents.save('page.md', { type: 'file', format: 'text', content });
    await commands.execute('markdownviewer:open', { path: 'page.md' });
  });
  await visible('.jp-MarkdownViewer a', { hasText: 'down' }).click();
  await untilAtTop("What's-below");
});

// Completion, help and type errors in JupyterLab's editor.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startLab } from '../support/lab.js';

let lab;
before(async () => {
  lab = await startLab();
  await lab.page
    .getByRole('heading', { name: /Arrays on a GPU/ })
    .first()
    .waitFor();
  await lab.newNotebook();
});
after(() => lab.close());

const activeCell = () => lab.page.locator('.jp-NotebookPanel:not(.lm-mod-hidden) .jp-CodeCell.jp-mod-active');

async function write(source) {
  await activeCell().locator('.cm-content').click();
  await lab.page.keyboard.insertText(source);
}

test('a type error shows under its cell', async () => {
  await write('const a = cp.ones(3); const n: number = a * 2');
  await lab.page.keyboard.press('Shift+Enter');
  await lab.page.locator('.jp-OutputArea').getByText('In[1]:1:29 - error TS2322').waitFor();
});

test('Tab completes through an operator', async () => {
  await write('(a * 2).cum');
  await lab.page.keyboard.press('Tab');
  const items = lab.page.locator('.jp-Completer-item:visible');
  await items.nth(1).waitFor();
  assert.deepEqual(await items.locator('.jp-Completer-match').allTextContents(), ['cumprod', 'cumsum']);
  assert.deepEqual(await items.locator('.jp-Completer-typeExtended').allTextContents(), ['function', 'function']);
  await lab.screenshot('completion');
  await lab.page.keyboard.press('ArrowDown');
  await lab.page.keyboard.press('Enter');
  await activeCell().getByText('(a * 2).cumsum').waitFor();
});

test('Shift+Tab shows the signature and an example', async () => {
  await lab.page.keyboard.insertText('(');
  await lab.page.keyboard.press('Shift+Tab');
  await lab.page
    .locator('.jp-Tooltip')
    .getByText(/cumsum\(axis\?[^]*Example:/)
    .waitFor();
  await lab.screenshot('help');
});

// Completion, help, type errors and the debugger in JupyterLab's editor.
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

test('the first Tab in a new kernel lists the matches', async () => {
  await write('cp.linalg.eig');
  await lab.page.keyboard.press('Tab');
  await lab.page.locator('.jp-Completer-item:visible', { hasText: 'eigvalsh' }).waitFor();
  await lab.page.keyboard.press('Escape');
  await lab.page.evaluate(() =>
    window.jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(''),
  );
});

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

test('the debugger stops at a return, lists modules, and Terminate ends the cell', async () => {
  const errors = [];
  lab.page.on('pageerror', (error) => errors.push(error.message));
  await lab.page.keyboard.press('Escape');
  await lab.page.locator('.jp-NotebookPanel:not(.lm-mod-hidden) .jp-DebuggerBugButton').click();
  await lab.page.waitForFunction(() => window.jupyterapp.commands.isEnabled('debugger:evaluate'));
  const cell = 'let reached = 1;\nfunction add(a, b) {\n  const r = a + b;\n  return r;\n}\nadd(1, 2);\nreached = 2;';
  await lab.page.evaluate(
    (text) => window.jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(text),
    cell,
  );
  await activeCell().locator('.cm-lineNumbers .cm-gutterElement', { hasText: /^4$/ }).waitFor();
  const line = await activeCell().locator('.cm-line', { hasText: 'return r' }).boundingBox();
  const gutter = await activeCell().locator('.cm-breakpoint-gutter').first().boundingBox();
  await lab.page.mouse.click(gutter.x + gutter.width / 2, line.y + line.height / 2);
  await lab.page.locator('.jp-DebuggerBreakpoint').waitFor({ state: 'attached' });
  await lab.command('notebook:run-cell');
  await lab.page.waitForFunction(() => window.jupyterapp.commands.isEnabled('debugger:terminate'));
  await lab.page.evaluate(() => window.jupyterapp.commands.execute('debugger:terminate'));
  await lab.page.locator('.jp-OutputArea').getByText('KeyboardInterrupt').waitFor();
  await lab.runCell('if (reached !== 1) throw new Error("the cell ran on")');
  assert.ok(lab.frames.some((frame) => frame.includes('"totalModules"')));
  assert.deepEqual(errors, []);
});

test('a %%python cell is highlighted as Python for as long as it is one', async () => {
  await lab.newNotebook();
  await write('%%python\n# a remark');
  const language = (name) => activeCell().locator(`.cm-content[data-language="${name}"]`).waitFor();
  await language('python');
  await lab.page.keyboard.press('Control+a');
  await lab.page.keyboard.insertText('// a remark');
  await language('typescript');
});

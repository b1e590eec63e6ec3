// Each page's examples run in turn, as the cells of a notebook, and give the outputs that they show.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Session } from '../../dist/cells/session.js';
import { checkpointSettings } from '../../dist/cp/core/devices/scoped-setting.js';
import { filesIn } from '../../scripts/dev/files.js';
import { cellsOfPage } from '../support/examples.js';
import { scratchFolder } from '../support/scratch.js';
import { wrongOutputs } from '../support/shown-outputs.js';

const pages = ['README.md', ...filesIn('docs', /\.md$/)].filter((page) => cellsOfPage(page).length > 0);
const scratch = scratchFolder();

const outputTo = (write) => ({
  isTerminal: true,
  stream: (name, text) => name === 'stdout' && write(text),
  display() {},
  clear() {},
});

// One session serves all pages, as a process for each takes most of a minute.
const session = new Session(outputTo(() => {}));
// It takes over the standard output, which carries this file's results.
delete process.stdout.write;
let count = 0;

async function runCell(code, write = () => {}) {
  const { failure } = await session.run(code, String(++count), outputTo(write));
  assert.ok(!failure, failure?.traceback.join('\n'));
}

for (const page of pages) {
  test(`the examples of ${page}`, async (t) => {
    t.after(checkpointSettings());
    process.chdir(scratch());
    await runCell('%reset');
    const faults = [];
    for (const cell of cellsOfPage(page)) faults.push(...(await wrongOutputs(cell, runCell)));
    assert.deepEqual(faults, []);
  });
}

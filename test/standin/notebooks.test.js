// Notebooks on the CUDA back end. Those with large arrays are left out, as the stand-in computes slowly.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { CLI } from '../support/kernel.js';

const PRINTED = {
  'tutorials/02-devices.ipynb': /compute capability: \d+\.\d[^]*device 0 is a GPU/,
  'tutorials/04-moving-data.ipynb': /on <CUDA Device 0>[^]*(\[1 2 3 4 5\] np\.ndarray\n){2}/,
  'tutorials/06-device-agnostic-code.ipynb': /(\[0\.01814993 .*\]) np\.ndarray\n\1 cp\.ndarray/,
};

for (const [notebook, pattern] of Object.entries(PRINTED))
  test(notebook, () =>
    assert.match(execFileSync(process.execPath, [CLI, 'run', notebook], { encoding: 'utf8' }), pattern),
  );

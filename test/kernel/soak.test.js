// The short form of `npm run soak`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../support/soak.js';

test('mixed cells and interrupts lose no variable, and leave the pool empty', async () => {
  assert.deepEqual(await soak({ cells: 200, interrupts: 25, seed: 5 }), { cells: 200, interrupts: 25 });
});

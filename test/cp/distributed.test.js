import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { launch, withMpi } from '../support/mpi.js';

test('every call of a communicator, on three ranks and two devices', withMpi, async () => {
  const job = fileURLToPath(new URL('../support/collectives.js', import.meta.url));
  const { status, stdout, stderr } = await launch(3, [job], { CUPOLA_VIRTUAL_DEVICES: '2' });
  assert.equal(status, 0, stderr);
  assert.deepEqual(stdout.trim().split('\n').sort(), ['rank 0 passed', 'rank 1 passed', 'rank 2 passed']);
});

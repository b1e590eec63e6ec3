// A worker thread shares the GPU's primary context, which outlives it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { cp } from 'cupola';

const freeBytes = () => cp.cuda.runtime.memGetInfo()[0];

test('a worker that is terminated gives its device memory back', async () => {
  const before = freeBytes();
  const worker = new Worker(
    `import('cupola').then(({ cp }) => {
      globalThis.kept = cp.empty(2 ** 24, 'uint8');
      require('node:worker_threads').parentPort.postMessage('allocated');
      setInterval(() => {}, 1000);
    })`,
    { eval: true, execArgv: [] },
  );
  await once(worker, 'message');
  assert.ok(freeBytes() <= before - 2 ** 24);
  await worker.terminate();
  assert.equal(freeBytes(), before);
});

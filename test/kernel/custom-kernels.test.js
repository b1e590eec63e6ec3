// Users' kernels on a virtual device, as a notebook sees them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KernelClient } from '../support/kernel.js';

test('printf reaches the cell, and neither a fault nor Stop costs a variable', async (t) => {
  const kernel = await KernelClient.start();
  t.after(() => kernel.close());
  const source = String.raw`__global__ void risky(double* x, int mode) {
    x[threadIdx.x] += 1;
    printf("thread %d\n", threadIdx.x);
    if (mode == 1) x[1 << 20] = 0;
    while (mode == 2) {}
  }`;
  await kernel.execute(`const x = cp.zeros(2), risky = cp.RawKernel(${JSON.stringify(source)}, 'risky')`);
  assert.equal((await kernel.execute('risky([1], [2], [x, 0])')).stdout, 'thread 0\nthread 1\n');

  const { reply } = await kernel.execute('risky([1], [2], [x, 1])');
  assert.equal(reply.ename, 'CUDARuntimeError');
  assert.match(reply.evalue, /'risky' failed: thread \(0, 0, 0\) of block \(0, 0, 0\) went out of bounds/);

  const endless = await kernel.begin("console.log('started'); risky([1], [2], [x, 2])");
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(endless)).reply.ename, 'KeyboardInterrupt');
  assert.equal((await kernel.execute('risky([1], [1], [x, 0]); x.tolist()')).text, '[ 2, 1 ]');
});

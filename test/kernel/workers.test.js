// Worker threads and forked processes that a cell starts.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { KernelClient } from '../support/kernel.js';

const FILES = {
  'worker.ts': `
    import { np } from 'cupola';
    import { parentPort, workerData } from 'node:worker_threads';
    const m = np.asarray(workerData as Float64Array).reshape(2, 2);
    m[0, 1] = 7;
    console.log('in a worker', m * 2.0, process.argv.slice(2));
    parentPort!.postMessage(cp.asnumpy(m + 1).toTypedArray());`,
  'child.ts': `
    import { cp } from 'cupola';
    process.once('message', (list: number[][]) => {
      console.log('in a child', cp.array(list)[1, 0], process.argv.slice(2));
      process.send!(cp.array(list) * 0.5, () => process.disconnect());
    });`,
  'busy.mjs': `
    import { np } from 'cupola';
    import { parentPort } from 'node:worker_threads';
    const a = np.full([300, 300], 0.5);
    for (let turn = 0; ; turn++) {
      const total = Number(np.sort(np.matmul(a, a)).sum());
      if (turn === 2 || total !== 300 ** 3 / 4) parentPort.postMessage(total);
    }`,
  'fails.cjs': 'throw new Error(`main: ${require.main === module}`);',
};

let kernel;
before(async () => {
  kernel = await KernelClient.start({ env: { CUPOLA_NUM_THREADS: '2' } });
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(kernel.folder, name), text);
  await run('%typecheck off');
  await run(
    "import { Worker } from 'node:worker_threads'; import { fork } from 'node:child_process'; import { once } from 'node:events'",
  );
});
after(() => kernel.close());

async function run(code) {
  const result = await kernel.execute(code);
  assert.equal(result.reply.status, 'ok', result.reply.traceback?.join('\n'));
  return result;
}

test('a worker has cell syntax, prints in its cell, and can share memory', async () => {
  const { stdout, text } = await run(`
    const shared = new Float64Array(new SharedArrayBuffer(32));
    const worker = new Worker('./worker.ts', { workerData: shared, argv: ['x'] });
    const [[reply]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    [...shared, ...reply].join()`);
  assert.equal(stdout, "in a worker [[ 0. 14.]\n [ 0.  0.]] [ 'x' ]\n");
  assert.match(text, /0,7,0,0,1,8,1,1/);
});

test('a forked process has cell syntax, prints in its cell, and gets an array as a list', async () => {
  const { stdout, text } = await run(`
    const child = fork('child.ts', ['y']);
    child.send(cp.array([[1.5, 2], [3.5, 4]]));
    const [[list]] = await Promise.all([once(child, 'message'), once(child, 'exit')]);
    JSON.stringify(list)`);
  assert.equal(stdout, "in a child 3.5 [ 'y' ]\n");
  assert.match(text, /\[\[0.75,1\],\[1.75,2\]\]/);
});

test('workers compute beside the kernel, and Stop terminates them in the middle of it', async () => {
  const id = await kernel.begin(`
    const busy = [0, 1].map(() => new Worker('./busy.mjs'));
    const exits = Promise.all(busy.map((each) => once(each, 'exit')));
    const totals = (await Promise.all(busy.map((each) => once(each, 'message')))).flat();
    const half = np.full([300, 300], 0.5);
    console.log([...totals, Number(np.matmul(half, half).sum())].join());
    await exits`);
  kernel.process.kill('SIGINT');
  const { reply, stdout } = await kernel.finish(id);
  assert.deepEqual([reply.ename, stdout], ['KeyboardInterrupt', '6750000,6750000,6750000\n']);
  assert.equal((await run('await exits; Number(np.matmul(half, half).sum())')).text, '6750000');
});

test("a worker's error reaches the cell, and an array cannot be posted by mistake", async () => {
  const failed = await kernel.execute("await once(new Worker('./fails.cjs'), 'message')");
  assert.equal(failed.reply.evalue, 'main: true');
  const posted = await kernel.execute("new Worker('./worker.ts', { workerData: { a: cp.ones(2) } })");
  assert.match(posted.reply.evalue, /Cupola array.*post a\.tolist\(\)/);
});

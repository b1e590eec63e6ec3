// A kernel's memory stays level, however many cells it runs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { KernelClient } from '../support/kernel.js';

const MIB = 2 ** 20;

let kernel;
before(async () => {
  kernel = await KernelClient.start();
  await kernel.execute('%typecheck off');
});
after(() => kernel.close());

const numberOf = async (code) => Number((await kernel.execute(code)).text);
const resident = () => 1024 * /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${kernel.process.pid}/status`, 'utf8'))[1];

test('a cell leaves little more behind than its text, and its traces still have their lines', async (t) => {
  // Machine code is left out. These cells get none, and V8 adds a megabyte for the compiler at a time of its own.
  const heap = () =>
    numberOf(`cp.get_default_memory_pool().used_bytes();
      process.memoryUsage().heapUsed - require('node:v8').getHeapCodeStatistics().code_and_metadata_size`);
  const runCells = async (count) => {
    for (let i = 0; i < count; i++) {
      const { reply } = await kernel.execute(
        i % 2 ? `const a = cp.arange(${i}) * 2` : `function f(x: number) { return x + ${i} }; f(1)`,
      );
      assert.equal(reply.status, 'ok');
      kernel.messages.length = 0;
    }
  };
  await kernel.execute('function fail(): never {\n  throw new Error()\n}');
  await runCells(200);
  const start = await heap();
  await runCells(300);
  const growth = ((await heap()) - start) / 300;
  t.diagnostic(`${Math.round(growth)} bytes a cell`);
  assert.ok(growth < 10_000, `${growth} bytes a cell`);
  assert.match((await kernel.execute('fail()')).reply.traceback.join('\n'), /In\[2\]:2:9\)\n +2 \| throw/);
});

test("cells' garbage is collected before the heap has grown by much", async () => {
  const oldBytes = () =>
    numberOf(`require('node:v8').getHeapSpaceStatistics().filter((space) => !space.space_name.startsWith('new_'))
      .reduce((sum, space) => sum + space.space_used_size, 0)`);
  await kernel.execute('cp.get_default_memory_pool().used_bytes()');
  const start = await oldBytes();
  let most = 0;
  for (let i = 0; i < 20; i++) {
    // A list that outlives its cell reaches the old generation.
    await kernel.execute('const litter = new Array(1e6).fill(0.5)');
    most = Math.max(most, await oldBytes());
  }
  await kernel.execute('const litter = null');
  assert.ok(most - start < 48 * MIB, `${(most - start) / MIB} MiB`);
});

test('the collection between cells also drops the code of finished ones', async () => {
  // A template's list of strings lasts as long as its script.
  await kernel.execute('const probe = new WeakRef(((strings) => strings)`text`)');
  await kernel.execute('const litter = new Array(1e7).fill(0.5)');
  await kernel.execute('const litter = null');
  assert.equal((await kernel.execute('probe.deref() === undefined')).text, 'true');
});

test('%reset gives the system back the memory of arrays at once', async () => {
  const start = resident();
  await kernel.execute('const y = np.ones(2e7), z = cp.ones(2e7); y += 1; y.dispose()');
  assert.ok(resident() - start > 140 * MIB);
  await kernel.execute('%reset');
  assert.ok(resident() - start < 24 * MIB);
});

test('an idle kernel gives back dropped arrays, and the rest of a block that a small array holds', async () => {
  const start = resident();
  await kernel.execute('let y = np.ones(2e7); np.ones(2e7).dispose(); const small = np.full(2e5, 3); y = null');
  for (let waits = 0; resident() - start > 24 * MIB; waits++) {
    assert.ok(waits < 300, `${resident() - start} bytes stay resident`);
    await sleep(100);
  }
  assert.equal(await numberOf('small.sum().item() + np.ones(2e7).sum().item()'), 6e5 + 2e7);
});

test('the type checker lets go of a cell whose names have been declared again', async () => {
  const load = (name) => import(`../../dist/cells/language/${name}.js`);
  await load('internals');
  const [{ Project }, { Scope }, { problemsIn }] = await Promise.all(['project', 'scope', 'problems'].map(load));
  const project = new Project();
  const scope = new Scope(project);
  const check = (text) => {
    const file = scope.cell(text, kernel.folder);
    scope.declare(file);
    assert.deepEqual(problemsIn(project.analyse(file), file), []);
    scope.release(file);
    return new WeakRef(file);
  };
  const versions = [1, 2, 3, 4].map((n) => check(`function f(x: number) { return x + ${n} }; const y = f(1)`));
  for (const text of ['const other = y + 1', 'f(other)']) check(text);
  // A weak reference holds its target until the end of the task.
  await sleep(0);
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  assert.deepEqual(
    versions.map((file) => file.deref() !== undefined),
    [false, false, false, true],
  );
});

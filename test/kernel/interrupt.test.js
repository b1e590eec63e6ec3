import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { KernelClient } from '../support/kernel.js';

let kernel;
before(async () => {
  kernel = await KernelClient.start();
  await kernel.execute(
    'let kept = 7, turns = 0; cp.cuda.ensure_devices(2); const pause = (ms) => new Promise((r) => setTimeout(r, ms))',
  );
});
after(() => kernel.close());

const CELLS = {
  'a loop': 'for (;;) {}',
  'a loop after an await': 'await 0; for (;;) {}',
  'a loop of awaits': 'for (;;) await 0',
  'a promise that never settles': 'await new Promise(() => {})',
  'array operations': 'let x = cp.ones(1e6); while (true) x = cp.sin(x)',
  'one long array operation': 'cp.sum(cp.sin(cp.broadcast_to(cp.ones(1), [2 ** 45])))',
  "einsum's search for the best order":
    "cp.einsum(`${Array(30).fill('i')}`, ...Array(30).fill(cp.ones(2)), { optimize: 'optimal' })",
  'a loop that catches everything': 'for (;;) { try { for (;;) {} } catch {} }',
  'an inner counted loop': 'for (;;) for (let i = 0; i < 1e18; i++) {}',
  recursion: 'const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2); fib(200)',
  'code that was not compiled as a cell': "await pause(1); new Function('for (;;) {}')()",
  'such code in a timer': "await new Promise(() => setTimeout(new Function('for (;;) {}')))",
  'the report of an error': "throw Object.defineProperty(new Error(), 'name', { get: new Function('for (;;) {}') })",
  'a regular expression': "/(a+)+b/.test('a'.repeat(80))",
  'a blocking wait': 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
};

for (const [name, cell] of Object.entries(CELLS)) {
  test(`Stop ends ${name}, keeps the variables and restores the device`, async (t) => {
    const id = await kernel.begin(`using scope = cp.cuda.Device(1).use(); console.log('started'); ${cell}`);
    const start = performance.now();
    kernel.process.kill('SIGINT');
    assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
    t.diagnostic(`${Math.round(performance.now() - start)} ms`);
    assert.equal(
      (await kernel.execute('await pause(1); [kept, cp.cuda.runtime.getDevice(), cp.ones(2).sum().item()]')).text,
      '[ 7, 0, 2 ]',
    );
  });
}

test('finally runs', async () => {
  const id = await kernel.begin("try { console.log('started'); for (;;) {} } finally { console.log(cp.arange(2)) }");
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(id)).stdout, 'started\n[0 1]\n');
});

test('a stopped cell does not go on in the background, and earlier tasks do', async () => {
  await kernel.execute('let beats = 0; void (async () => { for (;;) { await pause(5); beats++ } })()');
  const id = await kernel.begin("console.log('started'); for (;;) { try { await pause(20) } catch {} turns++ }");
  kernel.process.kill('SIGINT');
  await kernel.finish(id);
  await sleep(100);
  assert.equal(
    (await kernel.execute('const before = [turns, beats]; await pause(200); [turns === before[0], beats > before[1]]'))
      .text,
    '[ true, true ]',
  );
});

test('Stop ends code after a cell has switched traces off', async () => {
  const id = await kernel.begin("Error.stackTraceLimit = 0; console.log('started'); new Function('for (;;) {}')()");
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
  assert.equal((await kernel.execute('Error.stackTraceLimit += 40')).text, '40');
});

test('Stop ends a reply that is slow to send, and the kernel goes on', async () => {
  // Code that polls nothing stands in for a large message, and begins once the cell has ended.
  const id = await kernel.begin(`const { stringify } = JSON;
    JSON.stringify = (value, ...rest) => {
      if (value?.payload) { JSON.stringify = stringify; console.log('sending'); new Function('for (;;) {}')() }
      return stringify(value, ...rest);
    }`);
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
  assert.equal((await kernel.execute('kept')).text, '7');
});

test('Stop ends a promise that a cell left behind, however far the end of the cell has got', async () => {
  for (let hops = 1; hops < 20; hops += 3) {
    const id = await kernel.begin(`const block = new Function('for (;;) {}');
      void (async () => { for (let i = 0; i < ${hops}; i++) await 0; console.log('started'); block() })()`);
    kernel.process.kill('SIGINT');
    await kernel.finish(id);
    assert.equal((await kernel.execute('kept')).text, '7');
  }
});

test('Stop ends help that is slow, and the kernel goes on', async () => {
  await kernel.execute(`const { lastIndexOf } = String.prototype;
    String.prototype.lastIndexOf = function (...args) {
      if (this === 'slow') { String.prototype.lastIndexOf = lastIndexOf; console.log('helping'); new Function('for (;;) {}')() }
      return lastIndexOf.apply(this, args);
    }`);
  const id = kernel.send('shell', 'is_complete_request', { code: 'slow' });
  await kernel.next(({ content }) => content.text === 'helping\n');
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(id)).reply.evalue, 'stopped by the user');
  assert.equal((await kernel.execute('kept')).text, '7');
});

test('Stop while idle harms nothing', async () => {
  kernel.process.kill('SIGINT');
  await sleep(100);
  assert.equal((await kernel.execute('for (let i = 0; i < 3; i++) kept++; kept')).text, '10');
});

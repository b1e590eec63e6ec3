// What the kernel rests on in Node's and V8's internals, in one short run.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { debugClient } from '../support/debugger.js';
import { KernelClient } from '../support/kernel.js';

let kernel;
before(async () => {
  // An emulator is some twenty times slower.
  kernel = await KernelClient.start({ patience: 600_000 });
  await kernel.execute('%typecheck off');
});
after(() => kernel.close());

async function valueOf(code) {
  const { reply, text } = await kernel.execute(code);
  assert.equal(reply.status, 'ok', reply.evalue);
  return text;
}

test('cells run array syntax, and share their variables', async () => {
  await valueOf('const x = cp.arange(4); let kept = 7');
  assert.equal(await valueOf('await 0; x[x > 1] * 2.0'), 'array([4., 6.])');
  assert.equal((await kernel.execute('require("node:fs").writeSync(1, "native\\n")')).stdout, 'native\n');
});

test('an imported file has array syntax, and a trace has its line', async () => {
  writeFileSync(join(kernel.folder, 'corner.ts'), 'export const corner = (m: NDArray) =>\n  m[1, 0] + 1;\n');
  assert.equal(await valueOf("import { corner } from './corner.ts'; corner(x.reshape(2, 2)).item()"), '3');
  assert.match((await kernel.execute('corner(x)')).reply.traceback.join('\n'), /IndexError[^]*corner\.ts:2/);
});

test('a hot loop over elements gives the closed form', async () => {
  const loop = 'const t = cp.zeros(50000); for (let i = 1; i < 50000; i++) t[i] = t[i - 1] + i; t[-1].item()';
  assert.equal(await valueOf(loop), String((49_999 * 50_000) / 2));
});

test('unreachable arrays are freed within a loop', async () => {
  const loop = `const pool = cp.get_default_memory_pool();
let most = 0;
for (let i = 0; i < 100; i++) { [cp.empty(1e6)]; most = Math.max(most, pool.total_bytes()) }
most < 4e8`;
  assert.equal(await valueOf(loop), 'true');
});

for (const [name, cell] of Object.entries({
  'a loop': 'for (;;) {}',
  'a promise that never settles': 'await new Promise(() => {})',
  'an array operation': 'cp.sum(cp.sin(cp.broadcast_to(cp.ones(1), [2 ** 45])))',
  'code that was not compiled as a cell': "await 0; new Function('for (;;) {}')()",
})) {
  test(`Stop ends ${name}, and keeps the variables`, async () => {
    const id = await kernel.begin(`console.log('started'); ${cell}`);
    kernel.process.kill('SIGINT');
    assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
    assert.equal(await valueOf('kept'), '7');
  });
}

test('the debugger stops at a breakpoint, evaluates, steps and goes on', async () => {
  const { debug, start, step, finish } = debugClient(() => kernel);
  await debug('initialize');
  await debug('attach');
  const { id, stack } = await start(
    'function twice(v) {\n  const w = v * 2;\n  return w;\n}\ntwice(x).sum().item()',
    2,
  );
  assert.equal(stack, 'twice:2 <cell>:5');
  assert.equal(await step('next'), 'twice:3 <cell>:5');
  assert.equal((await debug('evaluate', { expression: 'w[1].item()', frameId: 1 })).result, '2');
  assert.equal((await finish(id)).text, '12');
});

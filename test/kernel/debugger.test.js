// The debugger, with this test in JupyterLab's place.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { debugClient } from '../support/debugger.js';
import { KernelClient } from '../support/kernel.js';

let kernel;
const EARLY = 'function early(v: number) {\n  const twice = v * 2;\n  return twice;\n}';

before(async () => {
  kernel = await KernelClient.start();
  await kernel.execute('%typecheck off');
  await kernel.execute(EARLY);
});
after(() => kernel.close());
// A test that fails while paused would hold up the rest.
afterEach(() => kernel.process.exitCode === null && request('continue'));

const { request, debug, breakAt, stopAfter, step, start, finish } = debugClient(() => kernel);

const byName = ({ variables }) => Object.fromEntries(variables.map((variable) => [variable.name, variable]));
const children = async ({ variablesReference }) => byName(await debug('variables', { variablesReference }));
const locals = async (frameId = 1) => children((await debug('scopes', { frameId })).scopes[0]);
const values = (variables) => Object.fromEntries(Object.values(variables).map(({ name, value }) => [name, value]));

test("a trace has none of the compiler's names", async () => {
  const { reply } = await kernel.execute('[1].map((n) => early(n).missing.more)');
  assert.match(reply.traceback[1], /^ +at In\[\d+\]:1:/);
});

test('it is announced, and does nothing until it is attached', async () => {
  const { reply } = await kernel.finish(kernel.send('shell', 'kernel_info_request'));
  assert.deepEqual([reply.debugger, reply.supported_features], [true, ['debugger']]);
  assert.equal((await debug('debugInfo')).isStarted, false);
  assert.equal((await kernel.execute('debugger; 1')).text, '1');
  assert.match((await request('stackTrace')).message, /not attached/);
  await debug('initialize');
  await debug('attach');
  assert.equal((await debug('debugInfo')).isStarted, true);
  assert.match((await request('next')).message, /not paused/);
  assert.match((await request('nonsense')).message, /not supported/);
});

test('cells are named by the hash that ipykernel shares with JupyterLab', async () => {
  const { tmpFilePrefix, tmpFileSuffix, hashSeed } = await debug('debugInfo');
  const codes = ['', 'a', 'ab', 'abc', 'abcd', 'const 한 = "😀";\n'];
  const script = `import json, sys; from ipykernel.compiler import murmur2_x86
print(json.dumps([murmur2_x86(code, ${hashSeed}) for code in json.load(sys.stdin)]))`;
  const hashes = JSON.parse(execFileSync('python3', ['-c', script], { input: JSON.stringify(codes) }));
  for (const [i, code] of codes.entries()) {
    const { sourcePath: path } = await debug('dumpCell', { code });
    assert.equal(path, tmpFilePrefix + hashes[i] + tmpFileSuffix);
    assert.equal((await debug('source', { source: { path } })).content, code);
  }
});

test('breakpoints, steps, frames and variables follow the source', async () => {
  const code = `interface Unused { a: number }
enum Kind { A, B }
function scale(x: NDArray, k: number) {
  const y = x * k + 1;
  return y[0, ':'] - k;
}
const grid = cp.ones([2, 3], 'float32');
print('before');
const row = scale(grid, 2);
for (const i of [0, 1]) {
  row[i] += i;
}
row`;
  const { id, stack } = await start(code, 9);
  assert.equal(stack, '<cell>:9');
  assert.ok(kernel.messages.some(({ parent, content }) => parent === id && content.text === 'before\n'));
  assert.deepEqual((await debug('debugInfo')).stoppedThreads, [1]);
  assert.equal(await step('stepIn'), 'scale:4 <cell>:9');
  assert.equal(await step('stepIn'), 'scale:5 <cell>:9');
  const array = '(2, 3) float32 on virtual device 0';
  assert.deepEqual(values(await locals()), { x: array, k: '2', y: array });
  assert.deepEqual(Object.keys(await locals(2)).sort(), ['Kind', 'early', 'grid', 'scale']);
  assert.match((await children((await locals()).y)).values.value, /^array\(\[\[3\., 3\., 3\.\]/);

  const evaluate = (expression, frameId = 1) => request('evaluate', { expression, frameId });
  assert.equal((await evaluate('(y * k).sum().item()')).body.result, '36');
  assert.match((await evaluate('k', 2)).message, /ReferenceError: k is not defined/);
  assert.match((await evaluate('k +')).message, /SyntaxError/);
  await evaluate('k = 1');
  const { data } = await debug('richInspectVariables', { variableName: 'x', frameId: 1 });
  assert.match(data['text/plain'], /^array\(\[\[1\./);

  const stacks = [await step('stepOut')];
  for (let i = 0; i < 6; i++) stacks.push(await step('next'));
  assert.deepEqual(
    stacks,
    [9, 10, 11, 10, 11, 10, 13].map((line) => `<cell>:${line}`),
  );
  assert.equal((await finish(id, 'next')).text, 'array([2., 3., 2.], dtype=float32)');
  assert.equal((await kernel.execute('1 + 1')).text, '2');
});

test('a breakpoint works in a cell that ran before attaching, moves to code, takes a condition and can be removed', async () => {
  const { path, breakpoints } = await breakAt(EARLY, { line: 1, condition: 'v === 2' });
  assert.equal(breakpoints[0].line, 2);
  const listed = (await debug('debugInfo')).breakpoints.find(({ source }) => source === path);
  assert.deepEqual(listed.breakpoints, [{ line: 2, condition: 'v === 2' }]);
  const { id, stack } = await start('[1, 2, 3].map((n) => early(n))');
  assert.deepEqual([stack, (await locals()).v.value], ['early:2 <anonymous>:1 <cell>:1', '2']);
  assert.equal((await finish(id)).text, '[ 2, 4, 6 ]');
  await breakAt(EARLY);
  assert.equal((await kernel.execute('early(2)')).text, '4');
});

test('a breakpoint is set although earlier runs of its cell have been collected', async () => {
  const code = 'print(1);\nprint(2);';
  for (const line of [1, 2]) {
    await kernel.execute(code);
    await kernel.execute('cp.get_default_memory_pool().free_all_blocks()');
    const { id, stack } = await start(code, line);
    assert.equal(stack, `<cell>:${line}`);
    await finish(id);
    await breakAt(code);
  }
});

test('a breakpoint holds in a hot loop, also one that was hot before attaching', async () => {
  const code = `function spin(x: NDArray) {
  for (let i = 0; i < 20000; i++) {
    x = x * 1.0 + 1;
  }
  return x;
}`;
  await debug('disconnect');
  await kernel.execute(code);
  await kernel.execute('spin(cp.zeros(2))');
  await debug('initialize');
  await breakAt(code, { line: 3, condition: 'i === 9000' });
  const { id, stack } = await start('spin(cp.zeros(2))');
  assert.equal(stack, 'spin:3 <cell>:1');
  assert.equal((await debug('evaluate', { expression: 'x', frameId: 1 })).result, '[9000. 9000.]');
  await breakAt(code);
  assert.equal((await finish(id)).text, 'array([20000., 20000.])');
  await kernel.execute('delete globalThis.spin');
});

test('steps cross an await, and a breakpoint holds each time the cell runs', async () => {
  const code =
    'let total = 1;\nawait new Promise((r) => setTimeout(r, 1));\n{ using _ = cp.cuda.Device(0).use();\n  total += 1;\n}\ntotal';
  for (let run = 0; run < 2; run++) {
    const { id } = await start(code, 1);
    assert.deepEqual(
      [await step('next'), await step('next'), await step('next')],
      ['<cell>:2', '<cell>:3', '<cell>:4'],
    );
    assert.deepEqual(Object.keys(await locals()).sort(), ['Kind', '_', 'early', 'grid', 'row', 'scale', 'total']);
    assert.equal((await finish(id)).text, '2');
  }
});

const FORMS = `function forms(a: any, b: any) {
  const r = a + b;
  let s = r;
  s = a;
  s += b;
  for (let i = 0; i < 1; i++) {
    s = s * 2;
    continue;
  }
  while (s !== null) {
    break;
  }
  switch (1) {
    case 1:
      s = -s;
  }
  try {
    throw s;
  } catch (error) {
    s = error;
  }
  nothing();
  same(s);
  return r;
}
function nothing() {
  return;
}
function same(x: unknown) {
  return x;
}
function sum(a: any, b: any) {
  const r = a + b;
  return r;
}
let low = 0, high = 1;
for (let i = 0; i < 1; i++) {
  low = high
}
forms(OPERAND, 2);
sum(OPERAND, 2);`;

test('a breakpoint stops at every form of statement, on numbers and on arrays', async () => {
  const lines = [36, 38, 40, 2, 3, 4, 5, 7, 8, 11, 15, 18, 20, 22, 27, 23, 30, 24, 41, 33, 34];
  for (const operand of ['1', 'cp.ones(2)']) {
    const { id, stack } = await start(FORMS.replaceAll('OPERAND', operand), ...lines);
    const stacks = [stack];
    while (stacks.at(-1) !== 'sum:34 <cell>:41' && stacks.length < lines.length) stacks.push(await step('continue'));
    assert.deepEqual(
      stacks.map((each) => Number(/\d+/.exec(each))),
      lines,
    );
    assert.equal((await finish(id)).reply.status, 'ok');
  }
});

test('a step leaves its line, however that was compiled', async () => {
  const code = `(function (w: number, table: any) {
  const grid = cp.ones([w, 3], 'float32');
  const total = grid.sum().item();
  let scaled = cp.abs(cp.sin(grid * 2.0)[0, ':'] - Math.max(total, w));
  scaled += cp.where(scaled > 1, scaled, -scaled).mean({ axis: 0 });
  table[w] = [scaled.max().item(), \`\${grid.T.shape}\`];
  if (scaled.any() && w > 1) scaled[0] = table[w][0];
  return total;
})(2, {})`;
  const { id } = await start(code, 2);
  const lines = [];
  for (let i = 0; i < 6; i++) lines.push(Number(/\d+/.exec(await step(i % 2 ? 'stepIn' : 'next'))));
  assert.deepEqual(lines, [3, 4, 5, 6, 7, 8]);
  assert.equal((await finish(id)).text, '6');
});

test("Locals has the user's names and no others, and Evaluate gives values", async () => {
  const { id } = await start(
    `(function (x: NDArray) {
  using env_1 = cp.cuda.Device(0).use();
  const e_1 = x * 2, result_2 = 3, _a = 4;
  return e_1 + result_2 + _a;
})(cp.arange(3))`,
    4,
  );
  assert.deepEqual(Object.keys(await locals()).sort(), ['_a', 'e_1', 'env_1', 'result_2', 'x']);
  const results = [];
  for (const expression of ['x.sum()', 'e_1', '({ top: x.max() })', 'x.sum() > 2'])
    results.push((await debug('evaluate', { expression, frameId: 1 })).result);
  assert.deepEqual(results, ['3', '[0 2 4]', '{ top: 2 }', 'true']);
  await finish(id);
});

test('a step enters an imported module', async () => {
  const path = join(realpathSync(kernel.folder), 'lib.ts');
  writeFileSync(path, 'type T = number;\n\nexport function half(x: T) {\n  return x / 2;\n}');
  await kernel.execute("import { half } from './lib.ts'");
  const { id } = await start('half(8)', 1);
  assert.equal(await step('stepIn'), 'half:4 <cell>:1');
  assert.equal((await debug('stackTrace')).stackFrames[0].source.path, path);
  assert.match((await debug('source', { source: { path } })).content, /^type T/);
  assert.deepEqual((await debug('modules')).modules, [{ id: path, name: 'lib.ts', path }]);
  assert.equal((await finish(id)).text, '4');
});

test('looking at variables runs no getter and keeps no array', async () => {
  await kernel.execute(`let reads = 0; let big: unknown = cp.empty(2 ** 22);
    const model = { get lazy() { return ++reads }, weights: new Map([['w', np.arange(3)]]) }`);
  const globals = byName(await debug('inspectVariables'));
  assert.ok(!('cp' in globals));
  const model = await children(globals.model);
  assert.equal(model.lazy.value, '[Getter]');
  assert.equal((await children(model.weights))["'w'"].value, '(3,) int64 on the host');
  assert.equal((await debug('evaluate', { expression: 'reads' })).result, '0');
  assert.equal((await kernel.execute('big = 0; cp.get_default_memory_pool().used_bytes() < 2 ** 22')).text, 'true');
});

const LOOPS = [
  'while (true) x = cp.sin(x)',
  'for (;;) {}',
  'for (;;) [1].map((v) => [v].map(() => v))',
  'for (;;) await new Promise((r) => setTimeout(r, 5))',
];

test('a running cell can be paused, and Stop ends a paused one where it stands', async () => {
  for (const loop of LOOPS) {
    const busy = await kernel.begin(`print('busy'); let x = cp.ones(9);\n${loop}`);
    assert.equal(byName(await debug('inspectVariables')).reads.value, '0');
    assert.match((await request('evaluate', { expression: '1' })).message, /pause it first/);
    assert.match(await step('pause'), /<cell>:2$/);
    kernel.process.kill('SIGINT');
    assert.equal((await kernel.finish(busy)).reply.ename, 'KeyboardInterrupt');
  }

  const { id } = await start('reads = 1;\nreads = 2;', 2);
  kernel.send('control', 'interrupt_request');
  assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
  assert.deepEqual([(await kernel.execute('reads')).text, (await debug('debugInfo')).stoppedThreads], ['1', []]);
});

test('Terminate ends a paused cell, also when the debugger detaches at once', async () => {
  const ways = [
    () => debug('terminate'),
    () => Promise.all([debug('terminate'), debug('disconnect', { terminateDebuggee: false })]),
    () => debug('disconnect', { terminateDebuggee: true }),
  ];
  for (const terminate of ways) {
    const { id } = await start('reads = 1;\nreads = 7;', 2);
    await terminate();
    assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
    await debug('initialize');
    assert.equal((await kernel.execute('reads')).text, '1');
  }
});

test('a pause holds wherever it finds the code, also right after going on', async () => {
  for (const loop of LOOPS) {
    const busy = await kernel.begin(`print('busy'); let x = cp.ones(9);\n${loop}`);
    for (let round = 0; round < 20; round++) {
      await sleep(round % 4);
      assert.match(await step('pause'), /<cell>:2$/);
      await debug('continue');
    }
    kernel.process.kill('SIGINT');
    assert.equal((await kernel.finish(busy)).reply.ename, 'KeyboardInterrupt');
  }
});

test('Stop overtakes a pause that is on its way', async () => {
  for (const loop of [...LOOPS, ...LOOPS]) {
    const busy = await kernel.begin(`print('busy'); let x = cp.ones(9);\n${loop}`);
    await debug('pause');
    kernel.send('control', 'interrupt_request');
    assert.equal((await kernel.finish(busy)).reply.ename, 'KeyboardInterrupt');
    assert.equal((await kernel.execute('x.size')).text, '9');
  }
});

test('a step passes an error that optimised code catches, whether that ran before attaching or after', async () => {
  const hot = `function check(v: number) { if (v < 0) throw new RangeError('negative') }
function isValid(list: number[]) { try { list.forEach(check); return true } catch { return false } }
function heat(turns: number) { for (let i = 0; i < turns; i++) isValid([i % 500 ? 1 : -1]) }`;
  await debug('disconnect');
  await kernel.execute(`${hot}; heat(1e6)`);
  await debug('initialize');
  for (const turns of [0, 3e3, 1e4, 1e6]) {
    if (turns > 0) await kernel.execute(`${hot}; heat(${turns})`);
    const { id } = await start('const verdict = isValid([-1]);\nverdict', 1, 2);
    assert.equal(await step('next'), '<cell>:2');
    assert.equal((await finish(id)).text, 'false');
  }
});

test('breakpoints hold around magics and in a callback, and a pause while idle waits for the next cell', async () => {
  const { id, stack } = await start('reads = 3;\n%env STEP=1\nreads = 4;', 1, 3);
  assert.deepEqual([stack, await step('continue')], ['<cell>:1', '<cell>:3']);
  await finish(id);

  const code = "comms.register_target('t', (comm) => {\n  reads = 5;\n})";
  await breakAt(code, 2);
  await kernel.execute(code);
  const open = () => kernel.send('shell', 'comm_open', { comm_id: 'c', target_name: 't', data: {} });
  assert.equal(await stopAfter(open), '<anonymous>:2');
  await debug('continue');
  assert.equal((await kernel.execute('reads')).text, '5');

  await debug('pause');
  const next = await start('\nreads + 1');
  assert.deepEqual([next.stack, (await finish(next.id)).text], ['<cell>:2', '6']);
});

test('it pauses where an error is thrown, by the cell or by the library, but not for Stop', async () => {
  assert.match((await request('setExceptionBreakpoints', { filters: ['other'] })).message, /is 'raised'/);
  await debug('setExceptionBreakpoints', { filters: ['raised'] });
  const { id, stack } = await start(`function join(x: NDArray) {
  return x + cp.ones(3);
}
try { throw 'first' } catch {}
await 0;
join(cp.arange(2));`);
  assert.deepEqual([stack, (await locals())['<exception>'].value], ['<cell>:4', "'first'"]);
  assert.equal(await step('continue'), 'join:2 <cell>:6');
  const { body } = kernel.messages.findLast(({ content }) => content.event === 'stopped').content;
  assert.equal(body.reason, 'exception');
  assert.match(body.text, /^ValueError: .*shapes/);
  assert.equal((await debug('evaluate', { expression: '(x * 3).sum().item()', frameId: 1 })).result, '3');
  assert.equal((await finish(id, 'next')).reply.ename, 'ValueError');

  const stepped = await start("try {\n  require('node:fs').statSync('absent');\n} catch {\n  reads = 6;\n}", 2);
  assert.equal(await step('next'), '<cell>:2');
  assert.match((await locals())['<exception>'].value, /ENOENT/);
  assert.match(await step('next'), /^<cell>:[34]$/);
  assert.ok(!('<exception>' in (await locals())));
  assert.equal((await finish(stepped.id)).reply.status, 'ok');

  const busy = await kernel.begin("print('busy'); for (;;) {}");
  const earlier = kernel.messages.length;
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(busy)).reply.ename, 'KeyboardInterrupt');
  await debug('setExceptionBreakpoints', { filters: [] });
  assert.equal((await kernel.execute("throw new RangeError('unseen')")).reply.ename, 'RangeError');
  assert.ok(!kernel.messages.slice(earlier).some(({ content }) => content.event === 'stopped'));
});

test('detaching lets a paused cell finish, and a paused kernel shuts down cleanly', async () => {
  const { id, stack } = await start('\ndebugger;\n5');
  assert.equal(stack, '<cell>:2');
  assert.equal((await finish(id, 'disconnect')).text, '5');
  assert.equal((await kernel.execute('half(8)')).text, '4');
  await debug('initialize');
  await start('6', 1);
  kernel.send('control', 'shutdown_request', { restart: false });
  assert.deepEqual(await kernel.exited, [0, null]);
  assert.doesNotMatch(kernel.log, /failed/);
});

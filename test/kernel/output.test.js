// Input, displays, native output and floods.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { CLI, KernelClient } from '../support/kernel.js';

let kernel;
before(async () => {
  kernel = await KernelClient.start();
  await kernel.execute('%typecheck off');
  await kernel.execute("import { execSync, spawn } from 'node:child_process'; import * as fs from 'node:fs'");
});
after(() => kernel.close());

async function question(code) {
  const id = kernel.submit(code, { allow_stdin: true });
  return { id, ...(await kernel.next(({ type, parent }) => type === 'input_request' && parent === id)) };
}

test('prompt and confirm ask the front end and return its answer', async () => {
  for (const [code, asked, value, expected] of [
    ["prompt('n?')", { prompt: 'n?', password: false }, '한😀', "'한😀'"],
    ["prompt('n?', 'five')", { prompt: 'n? [five] ', password: false }, '', "'five'"],
    ["prompt('key', { password: true })", { prompt: 'key', password: true }, '\x04', 'null'],
    ["confirm('go?')", { prompt: 'go? [y/N] ', password: false }, 'Yes', 'true'],
    ["confirm('go?')", { prompt: 'go? [y/N] ', password: false }, '', 'false'],
  ]) {
    const { id, content } = await question(code);
    assert.deepEqual(content, asked);
    kernel.send('stdin', 'input_reply', { value });
    assert.equal((await kernel.finish(id)).text, expected);
  }
});

test('Stop ends a prompt, whose late answer is not taken for the next one', async () => {
  const stopped = await question("prompt('first')");
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(stopped.id)).reply.ename, 'KeyboardInterrupt');
  const next = await question("prompt('second')");
  kernel.send('stdin', 'input_reply', { value: 'stale' }, { parent: stopped.header });
  kernel.send('stdin', 'input_reply', { value: 'fresh' }, { parent: next.header });
  assert.equal((await kernel.finish(next.id)).text, "'fresh'");
});

test('prompt says why it cannot ask', async () => {
  assert.match((await kernel.execute("prompt('n?')", { allow_stdin: false })).reply.evalue, /allow_stdin is false/);
  const id = kernel.submit("void new Promise((r) => (globalThis.wake = r)).then(() => confirm('x'))", {
    allow_stdin: true,
  });
  await kernel.execute('globalThis.wake()');
  assert.match((await kernel.finish(id)).stderr, /confirm: stdin is not available.*after its cell has ended/);
});

test('under cupola run, prompt reads standard input and interact runs once', () => {
  const file = join(kernel.folder, 'ask.ts');
  writeFileSync(
    file,
    `print(prompt('n?'), confirm('go?'), prompt());
     interact(({ n }) => n * 2, { n: [0, 10] });
     const slider = widgets.IntSlider(3);
     slider.observe((change) => widgets.Output().run(() => print('now', change.new)));
     slider.value = 4;
     display(slider);`,
  );
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'run', file], { input: 'é7\ny\n', encoding: 'utf8' });
  assert.equal(stderr, '');
  assert.match(stdout, /^n\? \ngo\? \[y\/N\] \n\né7 true null\nVBox.*\n10\nnow 4\nIntSlider\({ value: 4 }\)\n$/);
});

test('a display is updated by its id, also from a later cell, and cleared', async () => {
  const first = await kernel.execute("const shown = display('a', { display_id: true, metadata: { k: 1 } })");
  const [{ transient, metadata }] = first.ofType('display_data');
  assert.deepEqual([typeof transient.display_id, metadata], ['string', { k: 1 }]);
  const second = await kernel.execute(
    'shown.update(2); shown.update(3); display.clear({ wait: true }); [4].forEach(display)',
  );
  assert.deepEqual(
    second.published.slice(2, -1).map(({ type, content }) => [type, content]),
    [
      ['update_display_data', { data: { 'text/plain': '2' }, metadata: {}, transient }],
      ['update_display_data', { data: { 'text/plain': '3' }, metadata: {}, transient }],
      ['clear_output', { wait: true }],
      ['display_data', { data: { 'text/plain': '4' }, metadata: {}, transient: {} }],
    ],
  );
  assert.match((await kernel.execute('display(1, { displayId: 2 } as any)')).reply.evalue, /did you mean 'display_id'/);
});

test('Jupyter.display methods render in order, asynchronous ones too', async () => {
  const { ofType } = await kernel.execute(`
    const rich = (html: string, ms?: number) => ({
      [Symbol.for('Jupyter.display')]: () =>
        ms ? new Promise((r) => setTimeout(r, ms, { 'text/html': html })) : { 'text/html': html },
    });
    display(rich('a', 30)); display(rich('b')); rich('c', 1)`);
  const shown = [...ofType('display_data'), ...ofType('execute_result')].map(({ data }) => data['text/html']);
  assert.deepEqual(shown, ['a', 'b', 'c']);
  for (const method of ["async () => { throw new Error('no view') }", "() => 'no view'"]) {
    const { reply } = await kernel.execute(`display({ [Symbol.for('Jupyter.display')]: ${method} })`);
    assert.match(reply.evalue, /no view|must return a MIME bundle/);
  }
});

test('a result that JSON cannot hold is an error, and the kernel goes on', async () => {
  const { reply } = await kernel.execute("({ [Symbol.for('Jupyter.display')]: () => ({ 'application/json': 1n }) })");
  assert.match(reply.evalue, /BigInt/);
  assert.equal((await kernel.execute('1 + 1')).text, '2');
});

test('what children and native code write reaches the cell, in order', async () => {
  const { stdout, stderr } = await kernel.execute(`
    console.log('a'); execSync('echo b; echo oops >&2', { stdio: 'inherit' }); console.log('c');
    for (let i = 0; i < 200; i++) { fs.writeSync(1, 'n'); process.stdout.write('j') }
    const bytes = Buffer.from('😀'); fs.writeSync(1, bytes.subarray(0, 2)); print(); fs.writeSync(1, bytes.subarray(2));
    execSync('head -c 1500000 /dev/zero | tr "\\\\0" x', { stdio: 'inherit' });
    await new Promise((r) => spawn('echo', ['d'], { stdio: 'inherit' }).on('exit', r))`);
  assert.equal(stdout.replace('x'.repeat(1_500_000), 'X'), `a\nb\nc\n${'nj'.repeat(200)}\n😀Xd\n`);
  assert.equal(stderr, 'oops\n');
});

test("a child's late output goes to the cell that started it, while another is busy", async () => {
  const id = kernel.submit("const child = spawn('head', ['-n1'], { stdio: ['pipe', 'inherit', 'inherit'] })");
  const busy = kernel.submit("child.stdin.write('late\\n'); for (;;) {}");
  assert.equal((await kernel.next(({ type, parent }) => type === 'stream' && parent === id)).content.text, 'late\n');
  kernel.process.kill('SIGINT');
  assert.equal((await kernel.finish(busy)).stdout, '');
});

test('a long listing arrives whole, in few messages', async () => {
  const { stdout, ofType } = await kernel.execute('for (let i = 0; i < 50_000; i++) process.stdout.write(`${i}\\n`)');
  assert.equal(stdout, Array.from({ length: 50_000 }, (_, i) => `${i}\n`).join(''));
  assert.ok(ofType('stream').length < 5000);
});

test('a flood is cut, its end is shown, and the notice counts what is missing', async () => {
  const { stdout, stderr } = await kernel.execute(`
    const line = 'x'.repeat(9999);
    const before = process.memoryUsage.rss();
    for (let i = 0; i < 100_000; i++) console.log(line);
    console.log('end');
    const growth = process.memoryUsage.rss() - before`);
  const omitted = [...stderr.matchAll(/\(([\d,]+) characters\)/g)].map(([, count]) =>
    Number(count.replaceAll(',', '')),
  );
  assert.ok(stdout.length < 3e6 && stdout.endsWith('end\n'));
  assert.equal(
    omitted.reduce((sum, count) => sum + count, stdout.length),
    1e9 + 4,
  );
  assert.ok(Number((await kernel.execute('growth')).text) < 3e8);
});

test('floods of displays, of changing streams and from a child are cut too', async () => {
  for (const [code, notice] of [
    ['for (let i = 0; i < 10_000; i++) display(i)', /left out 7,\d{3} displays/],
    ['for (let i = 0; i < 10_000; i++) { console.log(i); console.error(i) }', /left out [\d,]+ lines/],
    ["execSync('yes | head -n 10000000', { stdio: 'inherit' })", /left out [\d,]+ lines/],
  ]) {
    const { published, stdout, stderr } = await kernel.execute(code);
    assert.match(stderr, notice);
    assert.ok(published.length < 2800 && stdout.length < 3e6);
  }
});

test('of a burst of updates or frames, the last always arrives', async () => {
  const updates = await kernel.execute('for (let i = 1; i <= 20_000; i++) shown.update(i)');
  assert.equal(updates.ofType('update_display_data').at(-1).data['text/plain'], '20000');
  const frames = await kernel.execute('for (let i = 1; i <= 20_000; i++) { display.clear({ wait: true }); print(i) }');
  assert.deepEqual(
    frames.published.slice(-3, -1).map(({ content }) => content.text ?? content.wait),
    [true, '20000\n'],
  );
  assert.ok(updates.published.length < 10_000 && frames.published.length < 20_000);
});

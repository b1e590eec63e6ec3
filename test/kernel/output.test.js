// Input, displays and native output.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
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

test('on a terminal, prompt hides a password, and Ctrl+C leaves the echo on', () => {
  const file = join(kernel.folder, 'terminal.ts');
  writeFileSync(
    file,
    "print(prompt('name?'), prompt('key?', { password: true })?.length, prompt('end?')); prompt('more?', { password: true })",
  );
  const dialogue = [
    ['name? ', 'Adx\x7fa\n'],
    ['key? ', 'hidden\n'],
    ['end? ', '\x04'],
    ['more? ', '\x03'],
  ];
  const driver = fileURLToPath(new URL('terminal.py', import.meta.url));
  const args = [driver, JSON.stringify(dialogue), process.execPath, CLI, 'run', file];
  const { screen, echoes, status } = JSON.parse(execFileSync('python3', args, { timeout: 120_000 }));
  assert.match(screen, /^name\? Ad.*a\r\nkey\? \r\nend\? \r\nAda \S*6\S* \S*null\S*\r\nmore\? $/);
  assert.deepEqual([echoes, status], [true, -constants.signals.SIGINT]);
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

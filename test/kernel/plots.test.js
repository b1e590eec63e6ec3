// Animation and progress as a client sees them, and under `cupola run`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, KernelClient } from '../support/kernel.js';

let kernel;
before(async () => (kernel = await KernelClient.start()));
after(() => kernel.close());

const VEGA_LITE = 'application/vnd.vegalite.v5+json';
const heightsOf = ({ data }) => data[VEGA_LITE].data.values.map(({ y }) => y);
const idOf = ({ transient }) => transient.display_id;

for (const [loop, pause] of [
  ['a synchronous', ''],
  ['an asynchronous', 'await new Promise(setImmediate);'],
]) {
  test(`${loop} loop updates one display, skips frames, and ends on its last`, async () => {
    const { ofType, reply } = await kernel.execute(`
      const y = cp.zeros(2), p = plot.line(y, { title: 'kept' });
      for (let i = 1; i <= 1500; i++) { y[1] = i; p.update(y); ${pause} }
      y[1] = -1;`);
    assert.equal(reply.status, 'ok');
    const [shown, updates] = [ofType('display_data'), ofType('update_display_data')];
    assert.equal(shown.length, 1);
    assert.ok(updates.length >= 2 && updates.length < 750, `${updates.length} updates`);
    assert.ok(updates.every((update) => idOf(update) === idOf(shown[0]) && update.data['image/png']));
    assert.deepEqual(heightsOf(updates.at(-1)), [0, 1500]);
    assert.equal(updates.at(-1).data[VEGA_LITE].title, 'kept');
    const still = await kernel.execute("plot.line([0, 1500], { title: 'kept' })");
    assert.equal(updates.at(-1).data['image/png'], still.ofType('execute_result')[0].data['image/png']);
  });
}

test("a later cell updates a cell's result and a named display, also with another kind of plot", async () => {
  const first = await kernel.execute("const q = plot.line([1]); display(q, { display_id: 'named' }); q");
  const { ofType } = await kernel.execute('q.update(plot.bar([5]))');
  assert.deepEqual(ofType('display_data'), []);
  assert.deepEqual(ofType('update_display_data').map(idOf), ['named', idOf(first.ofType('execute_result')[0])]);
  assert.deepEqual(ofType('update_display_data').map(heightsOf), [[5], [5]]);
});

test('Stop leaves the last frame of an animation, wherever in the frame it comes', async () => {
  for (const [round, pause] of ['', 'await new Promise(setImmediate);', '', '', '', ''].entries()) {
    const id = kernel.submit(`const film = plot.line([0]); for (let i = 1; ; i++) { film.update([i]); ${pause} }`);
    const sent = () => kernel.messages.filter(({ type, parent }) => type === 'update_display_data' && parent === id);
    await kernel.next(() => sent().length > 0);
    await sleep(round * 17);
    kernel.send('control', 'interrupt_request');
    assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
    const { text } = await kernel.execute('(film.spec as any).data.values[0].y');
    assert.deepEqual(heightsOf(sent().at(-1).content), [Number(text)]);
  }
});

test('a bar moves while a synchronous loop runs, and stays where Stop ends it', async () => {
  const id = kernel.submit("for (const i of progress(1e12, '<b>')) cp.ones(1);");
  await kernel.next(({ type, parent }) => type === 'update_display_data' && parent === id);
  kernel.send('control', 'interrupt_request');
  const { reply, ofType } = await kernel.finish(id);
  assert.equal(reply.ename, 'KeyboardInterrupt');
  const html = ofType('update_display_data').at(-1).data['text/html'];
  assert.match(html, /&lt;b&gt; <progress.*0% · [1-9]\d*\/1000000000000.* left · .*(it\/s|s\/it)/);
});

test('progress passes items on, from every kind of source, and nested loops share a display', async () => {
  const lastOf = async (code) => {
    const { text, ofType } = await kernel.execute(code);
    assert.equal(ofType('display_data').length, 1);
    assert.ok(ofType('update_display_data').length < 500);
    return `${text} ${ofType('update_display_data').at(-1).data['text/plain']}`;
  };
  assert.match(await lastOf('[...progress(3)]'), /^\[ 0, 1, 2 \] .*100% · 3\/3/);
  assert.match(await lastOf("[...progress(new Set('ab'))]"), /^\[ 'a', 'b' \] .*2\/2/);
  assert.match(await lastOf('[...progress(cp.ones([2, 3]))].length'), /^2 .*2\/2/);
  assert.match(await lastOf('[...progress([])]'), /^\[\] .*0\/0/);
  const source = 'let sum = 0; async function* two() { yield 1; yield 2; }';
  assert.match(await lastOf(`${source}; for await (const n of progress(two())) sum += n; sum`), /^3 2 · /);
  assert.match(await lastOf('for (const n of progress(two.name, { total: 4 })) break; 0'), /0% · 0\/4/);
  assert.match(await lastOf('for (const i of progress(2000)) for (const j of progress(5)); 0'), /2000\/2000.*\n.*5\/5/);
});

test("nbconvert's HTML holds the static image and the array view", async () => {
  const { ofType } = await kernel.execute('display(plot.hist([1, 2, 2])); display(cp.eye(2))');
  const outputs = ofType('display_data').map(({ data }) => ({ output_type: 'display_data', data, metadata: {} }));
  const cells = [{ cell_type: 'code', execution_count: 1, metadata: {}, source: '', outputs }];
  const path = join(kernel.folder, 'export.ipynb');
  writeFileSync(path, JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }));
  const { stdout } = spawnSync('jupyter', ['nbconvert', '--to=html', '--stdout', path], { encoding: 'utf8' });
  assert.ok(stdout.includes(`src="data:image/png;base64,${outputs[0].data['image/png']}"`));
  assert.match(stdout, /shape \(2, 2\)/);
});

const SCRIPT = `
  import { plot, progress, display } from 'cupola';
  for (const i of progress(3, { label: 'steps' })) console.log('item', i);
  const p = plot.line([1, 2], { title: 'rise' });
  display(p);
  p.update([2, 3]);
  p.save('rise.png');`;

test('cupola run shows progress on standard error, and saves plots', () => {
  const cwd = kernel.folder;
  writeFileSync(join(cwd, 'script.ts'), SCRIPT);
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'run', 'script.ts'], { cwd, encoding: 'utf8' });
  assert.deepEqual([status, stdout], [0, 'item 0\nitem 1\nitem 2\n<chart: rise>\n']);
  assert.match(stderr, /^steps \| {20}\| 0% .*\n(.*\n)*steps \|█{20}\| 100% · 3\/3 .* left .*\n$/);
  assert.equal(readFileSync(join(cwd, 'rise.png'), 'latin1').slice(1, 4), 'PNG');
});

test('in a terminal the bar is one line, which makes way for what is printed', () => {
  const args = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, CLI, 'run', 'script.ts'];
  const env = { ...process.env, NO_COLOR: '1' };
  const { stdout } = spawnSync('python3', args, { cwd: kernel.folder, env, encoding: 'utf8' });
  const screen = stdout.split('\r\n').map((line) => line.split('\r\x1b[K').at(-1));
  assert.match(stdout, /0\/3/);
  assert.match(screen.join('\n'), /^item 0\nitem 1\nitem 2\nsteps \|█{20}\| 100% .*\n<chart: rise>\n$/);
});

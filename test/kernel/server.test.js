// The kernel behind a real Jupyter server, driven by JupyterLab's own client library.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { KernelAPI, KernelConnection, ServerConnection } from '@jupyterlab/services';
import { freePorts } from '../support/kernel.js';

const folder = mkdtempSync(join(tmpdir(), 'cupola-server-'));
const LIMIT = { timeout: 120_000 };
let server, serverSettings, kernel;

async function startKernel() {
  const model = await KernelAPI.startNew({ name: 'cupola' }, serverSettings);
  const connection = new KernelConnection({ model, serverSettings });
  await connection.info;
  return connection;
}

before(async () => {
  const [[port], token] = [await freePorts(1), randomUUID()];
  const args = [
    'server',
    '--allow-root',
    '--ip=127.0.0.1',
    `--port=${port}`,
    '--KernelManager.transport_encryption=required',
  ];
  const env = { ...process.env, JUPYTER_TOKEN: token, JUPYTER_CONFIG_DIR: folder, JUPYTER_RUNTIME_DIR: folder };
  server = spawn('jupyter', args, { cwd: folder, env });
  let log = '';
  await new Promise((started, failed) => {
    server.stderr.on('data', (text) => (log += text).includes('is running at') && started());
    server.on('exit', () => failed(new Error(log)));
  });
  const address = `127.0.0.1:${port}`;
  serverSettings = ServerConnection.makeSettings({
    baseUrl: `http://${address}`,
    wsUrl: `ws://${address}`,
    token,
    appendToken: true,
  });
  kernel = await startKernel();
}, LIMIT);

after(async () => {
  kernel?.dispose();
  if (server.kill('SIGTERM')) await once(server, 'exit');
  rmSync(folder, { recursive: true });
});

/** `handlers` are set on the request's future. */
async function execute(code, handlers = {}) {
  const published = [];
  const future = kernel.requestExecute({ code, allow_stdin: true }, false);
  Object.assign(future, { onIOPub: ({ content }) => void published.push(content) }, handlers);
  const { content: reply } = await future.done;
  const text = published.find(({ data, execution_count }) => data && execution_count)?.data['text/plain'];
  return { reply, published, text, printed: published.map((content) => content.text ?? '').join('') };
}

async function until(condition) {
  while (!condition()) await sleep(20);
}

/** A process that nobody has reaped yet has ended too. */
function hasEnded(pid) {
  try {
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return true;
  }
}

test('the server encrypts the connection', LIMIT, () => {
  const connection = JSON.parse(readFileSync(join(folder, `kernel-${kernel.id}.json`), 'utf8'));
  assert.equal(connection.curve_secretkey.length, 40);
});

test('Stop keeps the variables', LIMIT, async () => {
  await execute('let k = 7');
  const onIOPub = ({ content }) => void (content.text && kernel.interrupt());
  assert.equal((await execute("await 0; print('go'); for (;;) {}", { onIOPub })).reply.ename, 'KeyboardInterrupt');
  assert.equal((await execute('k')).text, '7');
});

test('errors, redeclaration and completion', LIMIT, async () => {
  const { reply } = await execute("enum E {A, B}\nthrow new Error('far')");
  assert.ok(reply.traceback.includes(`    at In[${reply.execution_count}]:2:7`), reply.traceback.join('\n'));
  assert.equal((await execute("throw 'oops'")).reply.evalue, 'oops');
  for (let i = 0; i < 2; i++) assert.equal((await execute('const a = 1; class C {}; a')).text, '1');
  const { content } = await kernel.requestComplete({ code: '"한😀"; Math.ab', cursor_pos: 13 });
  assert.deepEqual([content.matches, content.cursor_start, content.cursor_end], [['abs'], 11, 13]);
});

test('late output reaches the cell that set the timer', LIMIT, async () => {
  const first = await execute('let go = () => {}; const timer = setInterval(() => go(), 1)');
  const second = await execute(
    "await new Promise<void>((r) => (go = () => { print('late'); clearInterval(timer); r() }))",
  );
  assert.deepEqual([first.published.at(-1).text, second.printed], ['late\n', '']);
});

test('input', LIMIT, async () => {
  const onStdin = ({ content, header }) => kernel.sendInputReply({ status: 'ok', value: `${content.prompt}!` }, header);
  assert.equal((await execute("prompt('n?')", { onStdin })).text, "'n?!'");
});

test('an update reaches the cell that holds the display', LIMIT, async () => {
  const { published } = await execute("const shown = display(1, { display_id: 'd' })");
  await execute('shown.update(2)');
  assert.equal(published.at(-1).data['text/plain'], '2');
});

test('comms in both directions, with buffers', LIMIT, async () => {
  const opened = new Promise((resolve) =>
    kernel.registerCommTarget('page', (comm, message) => resolve([comm, message])),
  );
  await execute(
    "const c = comms.open('page', { n: 1 }); c.on_msg(({ buffers }) => c.send({}, [buffers[0].reverse()]))",
  );
  const [comm, { content }] = await opened;
  const answer = new Promise((resolve) => (comm.onMsg = resolve));
  await comm.send({}, {}, [new Uint8Array([1, 2, 3]).buffer]).done;
  const [bytes] = (await answer).buffers;
  assert.deepEqual(
    [content.data, [...new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)]],
    [{ n: 1 }, [3, 2, 1]],
  );
});

test("a flood stays under the server's own limit, so its end arrives", LIMIT, async () => {
  const { printed } = await execute('for (let i = 0; i < 500_000; i++) process.stdout.write(`line ${i}\\n`)');
  assert.match(printed, /^line 0\n[^]*Too much output: left out[^]*line 499999\n$/);
  assert.doesNotMatch(printed, /IOPub/);
});

test('a restart, a shutdown and the death of the server each leave no process', LIMIT, async () => {
  const linger = async () => (await execute('setInterval(() => {}, 1000); process.pid')).text;
  const restarted = await linger();
  await kernel.restart();
  await until(() => hasEnded(restarted));
  assert.equal((await execute('typeof k')).text, "'undefined'");
  const shutDown = await linger();
  await kernel.shutdown();
  await until(() => hasEnded(shutDown));
  kernel = await startKernel();
  const orphan = await linger();
  assert.equal(hasEnded(orphan), false);
  kernel.dispose();
  server.kill('SIGKILL');
  await until(() => hasEnded(orphan));
});

// %%python as a front end sees it: output, errors, input, Stop, and the ends of both processes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, KernelClient } from '../support/kernel.js';
import { scratchFolder } from '../support/scratch.js';

const scratch = scratchFolder();
const kernel = await KernelClient.start({ env: { CUPOLA_PYTHON: 'python3', MPLBACKEND: undefined } });
after(() => kernel.close());

const python = (body, options = '') => kernel.execute(`%%python ${options}\n${body}`);
const errorOf = async (running) => (({ ename, evalue }) => `${ename}: ${evalue}`)((await running).reply);
const stop = () => kernel.process.kill('SIGINT');
/** Holds the interpreter's lock in C, where no handler of Python's runs. */
const STUCK = "import ctypes\nprint('stuck')\nctypes.PyDLL(None).system(b'trap \"\" INT; sleep 1000')";

/** Each output, as its stream's name and text or as its MIME types. */
const transcriptOf = ({ published }) =>
  published.flatMap(({ type, content: { name, text, data } }) =>
    type === 'stream' ? `${name}:${text}` : data ? Object.keys(data).sort().join() : [],
  );

async function until(condition) {
  const signal = AbortSignal.timeout(kernel.patience);
  while (!(await condition())) await sleep(20, undefined, { signal });
}

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

test('a missing interpreter or NumPy, and wrong options, are explained', async () => {
  await kernel.execute('%env CUPOLA_PYTHON=/no/python');
  assert.match(await errorOf(python('1')), /CUPOLA_PYTHON is '\/no\/python', which is no program/);
  const bare = scratch('bare');
  spawnSync('python3', ['-m', 'venv', '--without-pip', bare]);
  await kernel.execute(`delete process.env.CUPOLA_PYTHON\n%env VIRTUAL_ENV=${bare}`);
  assert.match(await errorOf(python('1')), /bare\/bin\/python cannot import NumPy .* -m pip install numpy/);
  await kernel.execute('%env CUPOLA_PYTHON=python3');
  for (const [options, pattern] of [
    ['-x', /cannot use '-x'/],
    ['-i', /cannot use '-i'/],
    ['-i absent', /no variable absent/],
    ['-i a.b', /'a.b' is not a variable's name/],
    ['-o new', /'new' is not a variable's name/],
    ['-o absent', /NameError: -o absent: Python has no such variable/],
  ])
    assert.match(await errorOf(python('1', options)), pattern);
  await kernel.execute('%env CUPOLA_PYTHON=python');
  assert.match(await errorOf(python('1')), /CUPOLA_PYTHON has changed .* --restart/);
  await kernel.execute('%env CUPOLA_PYTHON=python3');
});

test("output keeps its order, C's and a child's too, and the last value has its rich forms", async () => {
  const shown = await python(`import ctypes, os, sys
class Rich:
    def _repr_html_(self): return '<b>rich</b>'
    def __repr__(self): return 'Rich()'
print('é', end=' '); ctypes.CDLL(None).printf(b'C '); os.system('printf child')
print('warning', end='', file=sys.stderr)
display(Rich())
print('last', end='')
Rich()`);
  const merged = transcriptOf(shown)
    .join('|')
    .replaceAll(/(?<=^stdout:[^|]*(\|stdout:[^|]*)*)\|stdout:/g, '');
  assert.equal(merged, 'stdout:é C child|stderr:warning|text/html,text/plain|stdout:last|text/html,text/plain');
  assert.equal(shown.text, 'Rich()');
  assert.equal((await python('Rich();')).text, undefined);
  assert.equal((await python('0')).text, '0');
});

test("a traceback has the cells' own lines, and no others", async () => {
  await python('def half(x):\n    return x // 0');
  const { reply } = await python('\nhalf(4)');
  assert.equal(reply.ename, 'ZeroDivisionError');
  const trace = reply.traceback.join('\n');
  assert.match(trace, /"In\[\d+\]", line 3, in <module>\n +half\(4\)[^]*line 3, in half\n +return x \/\/ 0/);
  assert.equal(trace.match(/File /g).length, 2);
  assert.match((await python('x = (1,')).reply.traceback.join('\n'), /^ +File "In\[\d+\]", line 2\n +x = \(1,/);
  assert.equal(await errorOf(python('import sys; sys.exit(3)')), 'SystemExit: 3');
  await kernel.execute('const forgotten = 1');
  assert.match((await python('forgotten')).reply.traceback.at(-1), /add -i forgotten/);
});

test('a missing -o, a misspelt one, a magic and a missing package each get a remedy', async () => {
  const traceOf = async (running) => (await running).reply.traceback.join('\n');
  await python('weights = 3', '# none goes out');
  assert.match(await traceOf(kernel.execute('weights + 1')), /weights is not defined; .* %%python -o weights/);
  assert.doesNotMatch(await traceOf(kernel.execute('half(2)')), /-o/);
  assert.match(await errorOf(python('', '-o wieghts')), /did you mean weights\?/);
  assert.match(await traceOf(python('%matplotlib inline')), /takes no magics/);
  assert.match(await traceOf(python('import no_such_package')), /This Python is \/.*CUPOLA_PYTHON/);
});

test("named tuples keep their fields' names, both ways", async () => {
  await python("from collections import namedtuple\nline = namedtuple('L', 'slope values')(2.0, 3)", '-o line');
  await kernel.execute('%typecheck strict');
  const { stdout } = await kernel.execute('print(line.slope / 4, line.values, (cp.arange(2) * line[0]).dtype)');
  await kernel.execute('%typecheck off');
  assert.equal(stdout, '0.5 3 float64\n');
  await kernel.execute('const factors = np.linalg.slogdet(np.eye(2))');
  assert.equal((await python('line.slope, float(factors.sign)', '-i line,factors')).text, '(2.0, 1.0)');
  assert.match(await errorOf(python("span = namedtuple('S', 'start length')(0, 9)", '-o span')), /'length' .*_asdict/);
});

test("matplotlib's figures show once each, at show() or at the cell's end", async () => {
  const shown = await python(`import matplotlib.pyplot as plt
plt.figure(figsize=(1, 1)); plt.show()
print('between', end='')
plt.figure(figsize=(1, 1)).add_subplot().axis('off');`);
  const transcript = transcriptOf(shown).filter((each) => !/font cache/.test(each));
  assert.deepEqual(transcript, ['image/png,text/plain', 'stdout:between', 'image/png,text/plain']);
  assert.equal(
    Buffer.from(shown.ofType('display_data')[1].data['image/png'], 'base64').toString('latin1', 1, 4),
    'PNG',
  );
  assert.deepEqual(transcriptOf(await python('plt.figure(figsize=(1, 1))')), ['image/png,text/plain']);
});

test('input() asks the front end, or says why it cannot', async () => {
  const id = kernel.submit("%%python\ninput('Name? ').upper()", { allow_stdin: true });
  const question = await kernel.next(({ type, parent }) => type === 'input_request' && parent === id);
  assert.equal(question.content.prompt, 'Name? ');
  kernel.send('stdin', 'input_reply', { value: 'ada' });
  assert.equal((await kernel.finish(id)).text, "'ADA'");
  assert.match(await errorOf(kernel.execute('%%python\ninput()', { allow_stdin: false })), /stdin is not available/);

  const waiting = kernel.submit('%%python\ninput()', { allow_stdin: true });
  await kernel.next(({ type, parent }) => type === 'input_request' && parent === waiting);
  stop();
  assert.equal((await kernel.finish(waiting)).reply.ename, 'KeyboardInterrupt');
  assert.equal((await python('half.__name__')).text, "'half'");
});

test('Python follows %cd and %env, and imports from the folder', async () => {
  mkdirSync(scratch('project'));
  writeFileSync(join(scratch('project'), 'mine.py'), 'answer = 42');
  await kernel.execute(`%cd ${scratch('project')}\n%env COLOUR=red`);
  assert.equal((await python("import mine, os\nmine.answer, os.environ['COLOUR']")).text, "(42, 'red')");
});

test('the checker and completion know the variables that come back, and leave the body alone', async () => {
  await python("import numpy as np\nfit = {'weights': np.ones(2), 'loss': 0.5, 'root': 1j}", '-o fit');
  const complete = async (code) =>
    (await kernel.finish(kernel.send('shell', 'complete_request', { code, cursor_pos: code.length }))).reply.matches;
  assert.deepEqual(await complete('fit.weights.resha'), ['reshape']);
  assert.deepEqual(await complete('%%python -i forgotten,fi'), ['-i forgotten,fit']);
  assert.deepEqual(await complete('%%python\nfi'), []);
  await kernel.execute('%typecheck strict');
  assert.equal((await kernel.execute('print(fit.weights * fit.loss, fit.root.imag)')).stdout, '[0.5 0.5] 1\n');
  assert.match(await errorOf(kernel.execute('fit.loss.length')), /'length' does not exist on type 'number'/);
  assert.match(await errorOf(kernel.execute('fit.root.length')), /'length' does not exist on type 'Complex'/);
  await kernel.execute('%typecheck off');
});

test("Stop keeps Python's variables, and gives nothing back", async () => {
  const id = await kernel.begin("%%python -o forgotten\nforgotten = 2\nprint('looping')\nwhile True: pass");
  stop();
  assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
  assert.equal((await python('forgotten')).text, '2');
  assert.equal((await kernel.execute('forgotten')).text, '1');
});

test('Stop ends a Python that is stuck in C', async () => {
  const id = await kernel.begin(`%%python\n${STUCK}`);
  stop();
  assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt');
  const { stderr, text } = await python("'half' in dir()");
  assert.match(stderr, /did not heed Stop .* a new one, with no variables/);
  assert.equal(text, 'False');
});

test('when Python dies, the variables live on and its shared memory goes back', async () => {
  const held = async () =>
    (
      await kernel.execute(`const fs = require('node:fs'), at = (name) => '/proc/self/fd/' + name;
const isShared = (name) => fs.existsSync(at(name)) && fs.readlinkSync(at(name)).includes('cupola-arrays');
fs.statSync(at(fs.readdirSync(at('')).find(isShared))).blocks * 512 >= big.nbytes`)
    ).text;
  await kernel.execute('const big = np.ones(2 ** 20)');
  await python('', '-i big');
  assert.equal(await held(), 'true');
  const { reply, stderr } = await python('import ctypes, resource\nresource.setrlimit(4, (0, 0))\nctypes.string_at(0)');
  assert.match(reply.evalue, /Python was ended by SIGSEGV/);
  assert.match(stderr, /"In\[\d+\]", line 4/);
  // Memory goes back once the kernel has been idle for a second.
  await until(async () => (await sleep(1200), await held()) === 'false');
  assert.equal((await kernel.execute('print(fit.weights)')).stdout, '[1. 1.]\n');
  assert.match((await python('1')).stderr, /SIGSEGV, so this cell runs in a new one/);
});

test('--restart lets Python finish its files, and starts another', async () => {
  await python("log = open('log.txt', 'w'); log.write('kept')");
  const { text, stderr } = await python("'log' in dir(), open('log.txt').read()", '--restart');
  assert.deepEqual([text, stderr], ["(False, 'kept')", '']);
});

test('cupola run gives Python the terminal, and fails with its traceback', () => {
  const cells = ['const a = cp.arange(3)', '%%python -i a -o b\nb = a * int(input())', 'print(b)', '%%python\n1 / 0'];
  const path = scratch('mixed.ipynb');
  writeFileSync(path, JSON.stringify({ cells: cells.map((source) => ({ cell_type: 'code', source })) }));
  const env = { ...process.env, CUPOLA_PYTHON: 'python3', CUPOLA_USE_GPU: '0' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'run', path], { input: '5\n', env });
  assert.deepEqual([status, String(stdout)], [1, '\n[ 0  5 10]\n']);
  assert.match(String(stderr), /line 2, in <module>[^]*ZeroDivisionError/);
});

test('Python and its children end with a kernel that is killed, even when stuck', async () => {
  const { text } = await python("import os, subprocess\n[os.getpid(), subprocess.Popen(['sleep', '1000']).pid]");
  const pids = JSON.parse(text);
  await kernel.begin(`%%python\n${STUCK}`);
  assert.ok(pids.every(isRunning));
  kernel.process.kill('SIGKILL');
  await until(() => !pids.some(isRunning));
});

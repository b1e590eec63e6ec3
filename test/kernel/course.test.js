// Each lesson on a fresh kernel: its exercises unanswered, answered wrongly, and solved.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { filesBelow } from '../../dist/cli/files.js';
import { KernelClient } from '../support/kernel.js';
import { LESSONS, cellsOf, solutionIn } from '../support/notebooks.js';

const onesOn = (body) => `function onesOn(id) { ${body} }`;
const grid = (array) => `const grid = cp.cuda.Device(1).run(() => ${array})`;
const addOnHost = (sum) => `const addOnHost = (a, b) => ${sum}`;
const grow = (step) => `function grow(s, rates) { for (let i = 0; i < 10; i++) s = ${step}; return s }`;
const softplus = (value) => `function softplus(x) { const xp = cp.get_array_module(x); return ${value} }`;
const scratch = (steps) => `let scratch = cp.ones(2 ** 24); ${steps}`;

/** For each exercise of each lesson, wrong answers by the line that must report them. Every rule needs one. */
const WRONG = {
  1: [
    {
      'It was computed on the device': 'const sumOfSquares = 332833500',
      'It is a single number': 'const sumOfSquares = cp.arange(1000) ** 2',
      'It is 0² + 1² + … + 999²': 'const sumOfSquares = cp.arange(1000).sum() ** 2',
    },
  ],
  2: [
    {
      'It is a list with an entry for each device': 'const memories = [1]',
      "Each entry is that device's memory, in bytes": 'const memories = [8, 8]',
    },
    {
      'It returns three ones': onesOn('return cp.zeros(3)'),
      'They are on the device that was asked for': onesOn('return cp.ones(3)'),
      'The current device is as it was': onesOn('cp.cuda.Device(id).use(); return cp.ones(3)'),
    },
  ],
  3: [
    {
      'It is an array on device 1': 'const grid = cp.zeros([1024, 1024], cp.float32)',
      'Its shape is 1024 × 1024': grid('cp.zeros(1024 * 1024, cp.float32)'),
      'Its dtype is float32': grid('cp.zeros([1024, 1024])'),
      'It holds only zeros': grid('cp.ones([1024, 1024], cp.float32)'),
    },
  ],
  4: [
    {
      'It is an array on device 1': 'const doubled = cp.asarray(host) * 2',
      'It holds 2, 4, 6, 8 and 10': 'const doubled = host.to_device(1)',
    },
    {
      'Your code runs': addOnHost('a.get() + b.get()'),
      'It returns a host array': addOnHost('cp.asarray(a) + cp.asarray(b)'),
      'It is the sum of the two': addOnHost('cp.asnumpy(a)'),
    },
  ],
  5: [
    {
      'It returns a device array': grow('cp.asnumpy(s) * rates'),
      'It multiplies by the rates ten times': grow('s + rates'),
      'It uploads once': grow('s * cp.asarray(rates)'),
    },
  ],
  6: [
    {
      'A host array gives a host array': softplus('cp.maximum(x, 0) + logArray(x)'),
      'A device array gives a device array': softplus('np.logaddexp(0, cp.asnumpy(x))'),
      'The values are right, also for x = 1000': softplus('xp.log1p(xp.exp(x))'),
      'No data is moved': softplus('xp.asarray(np.logaddexp(0, cp.asnumpy(x)))'),
    },
  ],
  7: [
    {
      'The 128 MiB are no longer used': scratch('pool.free_all_blocks()'),
      'They are no longer reserved': scratch('scratch = null'),
    },
  ],
};

/** What the lessons' prose says that their cells print. */
const PRINTED = {
  1: [/No GPU, so: <Virtual Device 0/, /Twice the area is 3\.14159/],
  2: [/device 1 is virtual/, /inside the block: 1\nafter the block: 0/],
  3: [/cp\.ndarray np\.ndarray/, /\[1 2 3\] is on <Virtual Device 1/, /not a GPU's/],
  4: [/cp\.ndarray on <Virtual Device 1[^]*cp\.ndarray on <Virtual Device 0/, /(\[1 2 3 4 5\] np\.ndarray\n){2}/],
  5: [/\[11 22 33 44 55\] cp\.ndarray/, /not a GPU's/, /explicit: .*\nTypeError/],
  6: [/gives np: true\n.*gives cp: true/, /(\[0\.01814993 .*\]) np\.ndarray\n\1 cp\.ndarray/],
  7: [
    /allocate: 128 MiB used, 128 .*\ndrop: 0 MiB used, 128 .*\nreuse: 64 MiB used, 128 .*\n.*: 0 MiB used, 0 /,
    /OutOfMemoryError/,
    /not a GPU's/,
  ],
};

for (const lesson of LESSONS) {
  const number = parseInt(basename(lesson));
  test(lesson, async (t) => {
    const kernel = await KernelClient.start();
    t.after(() => kernel.close());
    async function run(code) {
      const { reply, stdout, text = '', ofType } = await kernel.execute(code);
      assert.equal(reply.status, 'ok', `${code}\n${reply.evalue}`);
      return stdout + text + ofType('display_data').map(({ data }) => data['text/plain']);
    }
    await run('%typecheck off');

    const cells = cellsOf(lesson);
    const exercises = [...WRONG[number]];
    let printed = '';
    for (const [i, cell] of cells.entries()) {
      if (cell.cell_type !== 'code') continue;
      const output = await run(cell.text);
      printed += output;
      if (cell.tag !== 'check') continue;
      assert.equal(cells[i - 1].tag, 'exercise');
      assert.match(output, /^Not answered yet\.\nHint: \S/);

      const verdictOn = async (answer) => (await run(answer), await run(cell.text)).split('\n');
      const wrong = exercises.shift();
      for (const [rule, answer] of Object.entries(wrong)) {
        const lines = await verdictOn(answer);
        assert.equal(lines[0], 'Not right yet.', answer);
        assert.equal(lines.at(-2).replace(/ \(.*/, ''), `✗ ${rule}`, lines.join('\n'));
        assert.match(lines.at(-1), /^Hint: \S/);
      }
      const [verdict, ...passed] = await verdictOn(solutionIn(cells[i + 1]));
      assert.equal(verdict, 'Correct!', passed.join('\n'));
      for (const line of passed) assert.ok(line.slice(2) in wrong, `no wrong answer fails ${line}`);

      // An attempt that fails leaves the right answer's variables in place.
      const solution = solutionIn(cells[i + 1]);
      for (const [broken, error] of [
        [solution.replace(/\)(?=[^)]*$)/, ''), 'SyntaxError'],
        [`cp.ones(2) + cp.ones(3);\n${solution}`, 'ValueError'],
      ]) {
        assert.equal((await kernel.execute(broken)).reply.ename, error);
        await run('1 + 1');
        for (let again = 0; again < 2; again++)
          assert.match(await run(cell.text), RegExp(`^Not right yet.\n✗ Your code runs \\(In.\\d+. ended in ${error}`));
        assert.equal((await verdictOn(solution))[0], 'Correct!');
      }
      if (/\breturn /.test(solution))
        assert.match((await verdictOn(solution.replace('return ', ''))).join(), /^Not right yet.*is a return missing/);
      if (number === 2 && exercises.length === 1)
        assert.equal((await verdictOn('const memories = new Array(2)'))[0], 'Not right yet.');
      assert.equal((await verdictOn(cells[i - 1].text))[0], 'Not answered yet.');
    }
    assert.deepEqual(exercises, []);
    let printedAgain = '';
    for (const { cell_type, text } of cells) if (cell_type === 'code') printedAgain += await run(text);
    for (const pattern of PRINTED[number]) for (const each of [printed, printedAgain]) assert.match(each, pattern);
    assert.equal(await run('`${cp.cuda.runtime.getDevice()} ${cp.config.implicit_transfers}`'), "'0 allow'");
  });
}

test('the lessons add up to an hour, and lead to the manual and to every example', () => {
  const texts = LESSONS.map((lesson) =>
    cellsOf(lesson)
      .map(({ cell_type, text }) => (cell_type === 'markdown' ? text : ''))
      .join('\n'),
  );
  assert.deepEqual(
    texts.map((text) => Number(/\*\*(\d+) minutes/.exec(text)[1])),
    [5, 10, 10, 12, 8, 7, 8],
  );
  for (const text of texts) assert.match(text, /\]\(\.\.\/docs\//);
  for (const example of filesBelow('notebooks')) assert.ok(texts.at(-1).includes(`(../notebooks/${example})`), example);
});

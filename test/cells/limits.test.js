// The limits of docs/limits.md on the code of a cell.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { installTraceMapping } from '../../dist/cells/traces.js';
import { run, text } from '../support/cells.js';

const nested = (open, inner, close) => (depth) => open.repeat(depth) + inner + close.repeat(depth);

/** Each has a form, the depth that the page promises, and the value there. */
const FORMS = {
  'parentheses on the right': [nested('(one + ', '0', ')'), 200, '[200]'],
  'parentheses on the left': [nested('(', '0', ' + one)'), 200, '[200]'],
  'calls within calls': [nested('cp.add(one, ', '0', ')'), 100, '[100]'],
  'chained calls': [nested('', 'one', '.dot(cp.eye(n) * 2.0 - 1)'), 100, '[1.]'],
  'conditions joined by &&': [nested('n && ', 'one', ''), 100, '[1]'],
  'branches of else if': [nested('if (!n) throw n; else ', 'n = 1; one', ''), 100, '[1]'],
};

const TOO_DEEP = { name: 'SyntaxError', message: /nests too deeply/ };

await run("const one = cp.ones(1, 'int64'); let n = 1");

for (const [name, [form, depth, value]] of Object.entries(FORMS)) {
  test(`a cell holds ${depth} ${name}, and a refusal of more leaves nothing behind`, async () => {
    // Types take the code through more of TypeScript.
    for (const start of ['', 'type T = 1; ']) {
      await assert.rejects(run(start + form(20_000)), TOO_DEEP);
      assert.equal(await text('((x) => x + 1)(one)'), '[2]');
      assert.equal(await text(start + form(depth)), value);
    }
  });
}

test('the cell after a refused one runs, wherever the stack ended', async () => {
  const [form] = FORMS['conditions joined by &&'];
  let refusals = 0;
  // The deepest code stops the rewriter, and less deep code gets as far as the printer or V8.
  for (let depth = 200; depth < 20_000; depth = Math.round(1.5 * depth)) {
    await run(form(depth)).catch((error) => {
      assert.match(error.message, TOO_DEEP.message);
      refusals++;
    });
    assert.equal(await run('n + 1'), 2);
  }
  assert.ok(refusals > 0);
});

test('an error in code of any depth has a trace, with no wrong line', async () => {
  installTraceMapping();
  for (let depth = 200; depth < 1000; depth += 50) {
    const error = await run(`${'n && '.repeat(depth)}missing`).catch((thrown) => thrown);
    assert.match(error.message, /^missing is not defined|nests too deeply/);
    assert.match(error.stack, /^(Reference|Syntax)Error/);
    assert.doesNotMatch(error.stack, /In\[\d+\]:(?!1:)/);
  }
});

test('a flat sum does not nest, and may have more operands than one kernel', async () => {
  assert.equal(await text(`0.0${' + one'.repeat(1100)}`), '[1100.]');
});

test('the parser forgets where a refused cell had no arrow function', async () => {
  await assert.rejects(run(`(n); ${nested('(', 'n', ')')(20_000)}`), TOO_DEEP);
  assert.equal((await run('(n) => 2 * n'))(4), 8);
});

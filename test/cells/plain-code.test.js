// Code that touches no array must behave as in Node: the same values, errors and order of evaluation.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { run } from '../support/cells.js';
import { seeded } from '../support/random.js';

const PRELUDE = `
  const log = [];
  const note = (tag, value) => (log.push(tag), value);
  const noisy = (tag, value) => ({ valueOf: () => note('valueOf ' + tag, value), toString: () => note('toString ' + tag, 'k') });
  const o = { k: 2, 0: 5, get g() { return note('get', 3) }, set g(v) { log.push('set ' + String(v)) }, sum(...a) { return note('sum ' + (this === o), a.length) }, max: 7 };
  const list = [1, 2, 3];
  const exp = (...a) => note('exp', a[0]);
  let x = 1, y = 'y', z = noisy('z', 4), n = 0;
  const fixed = 6;
  Promise.resolve().then(() => log.push('tick 1')).then(() => log.push('tick 2'));`;

const BINARY = [
  '+',
  '-',
  '*',
  '/',
  '%',
  '**',
  '&',
  '|',
  '^',
  '<<',
  '>>',
  '>>>',
  '<',
  '<=',
  '>',
  '>=',
  '==',
  '!=',
  '===',
  '!==',
  '&&',
  '||',
  '??',
  ',',
];
// TypeScript reads `a < b > (c)` as a call with a type argument.
const INNER = BINARY.slice(6, 20).filter((operator) => !['<', '<<'].includes(operator));
const ASSIGN = ['=', '+=', '-=', '*=', '**=', '|=', '>>=', '>>>=', '&&=', '||=', '??='];
const ATOMS = [
  '0',
  '2',
  '2.0',
  '.5',
  '-0',
  '3n',
  "'s'",
  "'0,1'",
  'null',
  'undefined',
  'true',
  'NaN',
  'x',
  'y',
  'z',
  'n',
  'fixed',
  'list',
  'o.g',
  '[1]',
  '({})',
  '(() => 1).name',
];

function generator({ below, pick }) {
  let tag = 0;
  const target = (d) =>
    pick([
      () => pick(['x', 'y', 'z', 'n', 'fixed', 'o.g', 'o.k']),
      () => `note(${tag++}, o)[${e(d)}]`,
      () => `list[${below(3)}]`,
      () => `o[${e(d)}, 'g']`,
      () => `note(${tag++}, o).g`,
    ])();
  const e = (depth) => {
    if (depth <= 0) return `(${pick(ATOMS)})`;
    const d = depth - 1 - below(2);
    const forms = [
      () => `${e(d)} ${pick(BINARY)} ${e(d)}`,
      () => `${e(d)} ${pick(BINARY.slice(0, 5))} ${e(d)} ${pick(INNER)} ${e(d)} ${pick(BINARY.slice(6, 20))} ${e(d)}`,
      () => `${pick(['-', '+', '~', '!', 'typeof ', 'void '])}${e(d)}`,
      () => `${target(d)} ${pick(ASSIGN)} ${e(d)}`,
      () => `${target(d)}${pick(['++', '--'])}`,
      () => `${e(d)} ? ${e(d)} : ${e(d)}`,
      () => `note(${tag++}, ${e(d)})`,
      () => `noisy(${tag++}, ${e(d)})`,
      () => `${pick(['o', 'list', 'note(0, o)', 'x'])}${pick(['', '?.'])}[${e(d)}]`,
      () =>
        `${pick(['o.sum', 'note(0, o).sum', 'exp', 'Math.max', 'o.max', 'o?.sum', "o['sum']", 'Boolean', 'Number.isNaN'])}(${[e(d), e(d)].slice(below(3))})`,
      () => `await ${e(d)}`,
      () => `new ${pick(['Array', 'o.sum', '({ sum: Number }).sum'])}(${e(d)} / 2).length`,
      () => `await (async (p = x + z, { q = -p } = {}) => p * q + ${e(d)})()`,
      () => `[x, o[y]] = [${e(d)}, ${e(d)}]`,
      () => `new (class { f = x * z; #p = 1; m(v) { return this.#p += v + this.f } })().m(${e(d)})`,
      () => `\`\${${e(d)}}\``,
    ];
    return `(${pick(forms)()})`;
  };
  const statement = () =>
    pick([
      () => `log.push(${e(4)})`,
      () => `list[${below(3)}] = ${e(2)} + ${e(2)}`,
      () => `if (${e(2)}) log.push('then'); else log.push('else')`,
      () => `for (let i = 0, s = 0; i < 2; i++) { s += ${e(2)}; if (${e(1)}) continue; log.push(s * i) }`,
      () => `switch (${e(2)}) { case ${e(1)}: log.push('case'); default: log.push('default') }`,
    ])();
  return () =>
    Array.from({ length: 6 }, () => `try { ${statement()} } catch (error) { log.push(error.name) }`).join('\n');
}

test('random programs behave as in plain Node', async () => {
  const program = generator(seeded(2024));
  for (let i = 0; i < 400; i++) {
    const source = `(async () => { ${PRELUDE}\n${program()}\nreturn [log, x, y, z, n, list, o.k] })()`;
    const expected = await new Function(`'use strict'; return ${source}`)();
    const show = (value) => inspect(value, { depth: 4, maxArrayLength: null });
    assert.equal(show(await run(`await ${source}`)), show(expected), source);
  }
});

function loopGenerator({ below, pick }) {
  const name = () => pick(['p', 'q', 'r', 'r', 'limit']);
  const value = () =>
    pick([
      () => `${name()} ${pick(['+', '-', '*', '%', '<', '&&'])} ${name()}`,
      () => `${name()} * 0.5 + i`,
      () => `Math.abs(${name()}) + (${name()} = i / 4)`,
      () =>
        `i < ${below(600)} ? ${name()} : ${pick(['true', 'peek()', 'poke(i)', '+sly', '-0', '(typeof p).length', '({ q }).q'])}`,
    ])();
  const step = (label) =>
    pick([
      () => `${name()} ${pick(['=', '=', '+=', '-=', '*=', '|=', '>>>=', '||=', '??='])} ${value()}`,
      () => `${pick(['p', 'q'])} ${pick(['=', '+='])} ${value()}`,
      () =>
        `if (i === ${below(600)}) ${pick(['break', 'continue', `break ${label}`, `continue ${label}`, 'null.x', 'p++'])}`,
      () =>
        `if (i === ${below(600)}) ${pick(['[p = 1, q] = [q, p]', 'r = () => 1, r = r.name.length', 'for (p of [i]);'])}`,
      () => `{ const p = q; log.push(p + ${name()}) }`,
      () => `if (i % 200 === 0) kept.push(() => i + p)`,
    ])();
  const loop = (label, depth) => {
    const steps = Array.from({ length: 1 + below(3) }, () => step(label));
    if (depth > 0 && below(3) === 0) steps.push(`if (i < 2) ${loop(`${label}Inner`, depth - 1)}`);
    const body = steps.join(';\n');
    return pick([
      `${label}: for (let i = 0; i < limit; i++) { ${body} }`,
      `{ let i = 0; ${label}: while (i++ < limit) { ${body} } }`,
      `{ let i = 0; ${label}: do { ${body} } while (++i < limit) }`,
      `${label}: for (const i of Array(limit).keys()) { ${body} }`,
    ]);
  };
  return () =>
    `let p = 0.25, q = 1, r = 3; const limit = 600, log = [], kept = [];
    const peek = () => p + q, poke = (v) => (p = q = v), sly = { valueOf: () => (r = 8) };
    ${[0, 1, 2].map(() => `try { ${loop('outer', 1)} } catch (error) { log.push(error.name) } log.push(p, q, r);`).join('\n')}
    const result = [log, kept.map((f) => f())];`;
}

test('random loops behave as in plain Node, at the top level and in a function', async () => {
  const program = loopGenerator(seeded(7));
  for (let i = 0; i < 150; i++) {
    const source = program();
    const expected = new Function(`'use strict'; ${source} return result`)();
    assert.deepEqual(await run(`${source} result`), expected, source);
    assert.deepEqual(await run(`(() => { ${source} return result })()`), expected, source);
  }
});

test("a loop's variables are globals to all other code, and may change their kind", async () => {
  await run('let total = 0.5, seen = []; function look() { seen.push(globalThis.total) }');
  assert.deepEqual(await run('for (let i = 0; i < 3; i++) { total += 1; if (i === 1) look() } [seen, total]'), [
    [2.5],
    3.5,
  ]);
  assert.equal(await run('for (let i = 0; i < 3; i++) total = i === 1 ? "x" : total + 1; total'), 'x1');
  await assert.rejects(run('total = 0; for (;;) if ((total += 0.5) > 1000) throw new RangeError()'), RangeError);
  assert.equal(await run('total'), 1000.5);
  assert.equal(String(await run('total = 0; for (let i = 0; i < 3; i++) total += np.ones(2); total')), '[3. 3.]');
  await assert.rejects(run('for (let i = 0; i < 2; i++) unheardOf += 1'), /unheardOf is not defined/);
});

test('recursion and generators keep their own temporaries', async () => {
  assert.equal(await run('const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2); fib(15)'), 610);
  const cell =
    'function* g(k) { return k + (yield) } const [p, q] = [g(1), g(10)]; p.next(); q.next(); [p.next(2).value, q.next(20).value]';
  assert.deepEqual(await run(cell), [3, 30]);
});

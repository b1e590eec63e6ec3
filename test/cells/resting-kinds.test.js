// Hot code stops following kinds. Whatever it then writes or moves, no number may keep another's kind.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run } from '../support/cells.js';
import { seeded } from '../support/random.js';

/** Steps on `s`, which holds a list, an object and a map. `V` stands for 2 or 2.0, and in the model for its kind. */
const STEPS = [
  's.list[i] = V',
  's.list.push(V)',
  's.list.pop(); s.list.push(V)',
  's.list.shift(); s.list.push(V)',
  's.list.push(s.list.shift())',
  's.list.unshift(V)',
  's.list.splice(i, 1, V)',
  's.list.push(...s.list.splice(i, 1))',
  's.list.fill(V)',
  's.list.fill(V, i)',
  's.list.reverse()',
  's.list.sort(() => -1)',
  's.list.copyWithin(0, 1)',
  's.list.length = 2; s.list.push(V)',
  's.list = [...s.list]',
  's.list = s.list.map((x) => x)',
  's.list = s.list.slice(1).concat(V)',
  '[s.list[0], s.list[i]] = [s.list[i], s.list[0]]',
  '[s.list[i], s.list[i + 1]] = [s.list[i + 1], s.list[i]]',
  '[s.list[1 - i], s.object.a] = [V, V].slice()',
  'for (s.object.b of s.list);',
  'for ([s.list[i]] of [[V]]);',
  'const { list } = s; [list[0], list[i]] = [list[i], V]',
  'Object.assign(s.list, [V])',
  's.list[i] = s.object.a',
  's.object.a = V',
  "s.object[i ? 'a' : 'b'] = V",
  's.object.b = s.list[i]',
  's.object = { ...s.object, a: V }',
  'Object.assign(s.object, { b: V })',
  '({ a: s.object.b, b: s.object.a } = { ...s.object })',
  'delete s.object.a; s.object.a ??= V',
  "Reflect.set(s.object, 'a', V)",
  "Object.defineProperty(s.object, 'b', { value: V })",
  'Object.defineProperties(s.object, { a: { value: V } })',
  's.list = [s.list[0], s.list.shift(), s.list[0]]',
  's.list.push(s.list[i], s.list.shift())',
  's.list[i] = [s.object.a, (s.object.a = V)][0]',
  's.list[0] = ((x) => x)(s.object.b, Object.assign(s.object, { b: V }))',
  'let k = 0; s.list.push(s.list[k], s.list[++k])',
  'for (const x of s.list) s.object.a = x',
  'for (const [k, x] of s.map) s.list[k] = x',
  'for (const k in s.object) s.object[k] = s.list[i]',
  's.list.forEach((x, k, all) => { all[k] = s.object.b; })',
  's.object.a = s.list.reduce((x, y) => (i ? x : y))',
  's.object = Object.fromEntries(Object.entries(s.object))',
  's.map = new Map(s.map)',
  's.map = structuredClone(s.map)',
  'Array.prototype.reverse.call(s.list)',
  's.list.push.apply(s.list, [V])',
  's.list?.reverse()',
  's?.list.fill(V)',
  's.map.set(i, V).set(0, V)',
  's.map.set(i, V)',
  's.map.delete(0); s.map.set(0, s.map.get(1))',
];
const START = '({ list: [V, V, V], object: { a: V, b: V }, map: new Map([[0, V], [1, V]]) })';
const READS = ['s.list[0]', 's.list[1]', 's.list.at(-1)', 's.object.a', 's.object.b', 's.map.get(0)'];

const written = (text) => text.replaceAll("'integer'", '2').replaceAll("'float'", '2.0');

test('random steps, of which some rest, give each number its own kind or an unknown one', async () => {
  const { below, pick } = seeded(141);
  const filled = (text) => text.replaceAll('V', () => pick(["'integer'", "'float'"]));
  let followed = 0;
  for (let round = 0; round < 8; round++) {
    const steps = [...STEPS, ...STEPS].map(filled);
    const hot = [...steps.keys()].filter(() => below(5) === 0);
    const trials = Array.from({ length: 40 }, () => {
      const chosen = Array.from({ length: 4 }, () => (below(2) ? pick(hot) : below(steps.length)));
      return { start: filled(START), calls: chosen.map((step) => [step, below(2)]) };
    });
    const program = (warming) => `
      const steps = [${steps.map((step) => `(s, i) => { ${step}; }`)}];
      function main(seen) {
        ${warming}
        ${trials
          .map(({ start, calls }) => {
            const made = calls.map(([step, i]) => `steps[${step}](s, ${i});`).join(' ');
            return `{ const s = ${start}; ${made} seen.push(${READS}); }`;
          })
          .join('\n')}
        return seen;
      }`;
    const kinds = new Function(`${program('')} return main([]);`)();
    const warming = `for (let i = 0; i < 2500; i++) for (const step of [${hot}]) steps[step](${filled(START)}, 1);`;
    const products = await run(
      written(`${program(warming)} main([]).map((x) => (np.ones(1, 'uint8') * x).dtype.name)`),
    );
    products.forEach((dtype, i) => {
      const { start, calls } = trials[Math.floor(i / READS.length)];
      const story = [
        start,
        ...calls.map(([step, i]) => `${hot.includes(step) ? 'hot' : 'cold'}(${i}): ${steps[step]}`),
      ];
      const own = kinds[i] === 'float' ? 'float64' : 'uint8';
      assert.ok(
        [own, 'int64'].includes(dtype),
        written(`${story.join('\n')}\n${READS[i % READS.length]} gave ${dtype}`),
      );
      followed += dtype === own;
    });
  }
  assert.ok(followed > 500, `only ${followed} kinds were followed`);
});

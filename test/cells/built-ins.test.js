// Arrays in JavaScript's built-ins. The right values are those of the same text with plain numbers in Node.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run, text } from '../support/cells.js';

await run("import assert, { ok as holds } from 'node:assert'; import strict from 'node:assert/strict'");

for (const xp of ['cp', 'np']) {
  const table = (name, rows) =>
    test(`${name}, with ${xp}`, async () => {
      const setUp = `const u8 = ${xp}.array([200, 100, 50], 'uint8'), zeros = ${xp}.zeros(3), ids = ${xp}.array([1, 1, 2])`;
      for (const [cell, expected] of rows) {
        if (expected instanceof RegExp) await assert.rejects(run(setUp, cell), expected, cell);
        else assert.equal(await text(setUp, cell), expected, cell);
      }
    });

  table('assertions', [
    ...['assert', 'assert.ok', 'strict', 'strict.ok', 'console.assert', 'require("assert").ok'].map((check) => [
      `${check}(u8 > 999)`,
      /ambiguous/,
    ]),
    ["import { ok as holds } from 'node:assert'; holds(u8 > 999)", /ambiguous/],
    ["import check from 'node:assert'; check(zeros[0], 'is zero')", /is zero/],
    ['assert(u8[0]); assert(u8); assert((u8 > 0).all()); strict.equal(u8[2], 50); 1', '1'],
    ['assert.notStrictEqual(u8[2], 50)', /AssertionError/],
    ['assert.equal(u8, u8 + 1)', /assert_array_equal/],
    ['({ ok: (x) => x }).ok(u8 > 60)', '[ True  True False]'],
  ]);

  table("Number's tests as callbacks", [
    ['[...zeros / (ids - 1)].filter(Number.isFinite).length', '1'],
    ['[...ids / (ids - 1) * 0].findIndex(Number.isNaN)', '0'],
    ['[...ids / 2].map(Number.isInteger).join()', 'false,false,true'],
    ["[1, '1', NaN].map(Number.isFinite).join()", 'true,false,false'],
  ]);

  table('a comparison of a list is no mask', [
    ["const states = ['OK', 'BAD', 'OK']; u8[states == 'OK']", /gives false, and not a mask/],
    ['const limits = [1, 5, 9]; u8[limits > 2] = 0', /not a mask/],
    ["u8[['OK', 'BAD', 'OK'].map((state) => state === 'OK')]", '[200  50]'],
    ["const table = { state: ['OK'] }; u8[table.state === 'OK']", /not a mask/],
    ['({ true: 7 })[ids.length > 2]', '7'],
  ]);

  table('deep assertions', [
    ['strict.deepEqual([u8[0], { mean: ids.sum() / 4 }], [200, { mean: 1 }]); 1', '1'],
    ['strict.deepEqual(new Map([["k", new Set([ids[2]])]]), new Map([["k", new Set([2])]])); 1', '1'],
    ['class P { x = 2 }; const p = new P(); p.x = ids[2]; strict.deepEqual(p, new P()); p.x.dtype', 'int64'],
    ['class P { x = ids[2] }; strict.deepEqual(new P(), { x: 2 })', /AssertionError/],
    ['const l = [ids[0]], m = [1]; l.push(l); m.push(m); strict.deepEqual(l, m); 1', '1'],
    ['strict.deepEqual([u8[0]], [u8[1]])', /\+ +200\n.*- +100/],
    ['strict.notDeepEqual([ids[0]], [ids[1] + 0, ...[]].map(Number))', /AssertionError/],
    ['strict.notDeepEqual({ a: u8 }, { a: u8.copy() })', /AssertionError/],
    ['strict.deepEqual([u8 + 0, u8[0]], [u8.copy(), 200]); 1', '1'],
    ['assert.deepEqual(u8, u8 + 1)', /AssertionError[^]*200,[^]*201,/],
    ['strict.deepEqual(ids.sum() * cp.complex(0, 1), cp.complex(0, 4)); 1', '1'],
    ['const o = { u8 }; strict.equal(o, o); 1', '1'],
  ]);

  table('elements as property keys', [
    [
      'const names = ["a", "b"], labels = ids - 1.0; [names[labels[0]], names?.[labels[2]], labels[2] in names]',
      'a,b,true',
    ],
    ['const n = [0, 0, 0]; for (const k of ids * 1.0) n[k]++; n[zeros[0]] += 5; n', '5,2,1'],
    ['const t = new Int32Array(2); t[zeros[0]] = 7; [t[zeros[0] + 1]] = [8]; t', '7,8'],
    ['const o = { [zeros[0]]: () => 3, 1: 4 }; delete o[zeros[0] + 1]; [o[zeros[0]](), Object.keys(o)]', '3,0'],
    ['const n = [0, 0, 0], x = ids * 1.0; for (let i = 0; i < 30000; i++) n[x[i % 3]] += 1; n', '0,20000,10000'],
    ['const o = {}; o[ids[0] + 2n ** 60n] = 1; Object.keys(o)', '1152921504606846977'],
    ['["a", "b", "c"][ids]', /shape \(3,\) cannot be a key.*tolist/],
    ['for (const i in u8);', /for \(const x of a\)/],
  ]);

  table('~ of a boolean that came from an array', [
    ['const m = ids > 1; m[2] = ~m[2]', /write !/],
    ['~(u8[0] > 0)', /write !/],
    ['((m) => ~m[0])(ids > 1)', /write !/],
    ['const o = { m: ids > 1 }; ~o.m[0]', /write !/],
    ['~u8.any()', /write !/],
    ['const b = u8[0] > 0; ~b', /write !/],
    ['((b) => ~b)(u8.any())', /write !/],
    ['const plain = true; ~plain', '-2'],
    [`~${xp}.isnan(zeros[0])`, /write !/],
    ['[~(ids > 1), ~u8[0], ~~u8.any(), ~[true][0]]', '[ True  True False],55,1,-2'],
  ]);

  table('integers beyond 2^53', [
    ['const h = ids[0] + 2n ** 60n; [BigInt(h) === 2n ** 60n + 1n, h.toString(16)]', 'true,1000000000000001'],
  ]);

  table('predicates', [
    ...['filter', 'some', 'every', 'find', 'findIndex', 'findLast', 'findLastIndex'].map((method) => [
      `[u8].${method}((x) => x > 999)`,
      /ambiguous/,
    ]),
    ['[...zeros].some((x) => x)', 'false'],
    ['[...(ids - 1)].filter(Boolean).length', '1'],
    ['const same = (x) => x, o = { all: [...(ids - 1)] }; [o.all.findIndex(same), o?.all.every(same)]', '2,false'],
    ['Int32Array.of(0, 1, 2).filter(function (i) { return this.a[i] }, { a: ids - 1 })', '2'],
    ['({ filter: (f) => f(u8) }).filter((x) => x > 60)', '[ True  True False]'],
  ]);

  table('a lone zero as a condition', [
    ['if (zeros[":1"]) {}', /shape \(1,\) that holds zero is ambiguous/],
    ['!zeros[":1"].reshape(1, 1)', /ambiguous/],
    ['[!zeros, !u8[":1"], !zeros[":0"]]', 'false,false,false'],
  ]);

  table('keys and searches', [
    ['[...u8].includes(50)', 'true'],
    ['[[50, 100].indexOf(u8[1]), [...ids].lastIndexOf(1), [...ids].indexOf(1, 1), [...ids].indexOf(3)]', '1,1,1,-1'],
    ['[[ids[2], 2].indexOf(2), Uint8Array.of(50).includes(u8[2]), [zeros[0] / 0].includes(NaN)]', '0,true,true'],
    ['[[u8].includes(u8), [u8].includes(u8.copy())]', 'true,false'],
    ['[new Set(ids).size, new Set([...ids]).size, new Set([...ids].values()).size]', '2,2,2'],
    [
      'const m = new Map(); for (const k of ids) m.set(k, (m.get(k) ?? 0) + 1); JSON.stringify([...m])',
      '[[1,2],[2,1]]',
    ],
    [
      'const s = new Set(); s.add(ids[0] + 1).add(ids[2]); [s.size, s.has(2), s.delete(ids[2]), s.size]',
      '1,true,true,0',
    ],
    ['[new Set([50]).has(u8[2]), new Map([[ids[0], 7]]).get(1), new Map([[u8, 7]]).get(u8)]', 'true,7,7'],
    ['new Set(ids + 2n ** 60n).size', '2'],
    ['({ add: (x) => x.ndim }).add(ids[0])', '0'],
    ['Array(ids[2]).length', '2'],
  ]);

  table('equality of shapes', [
    ['[u8.shape === zeros.shape, u8.shape == [3], [3] !== u8.shape, u8.shape != [3, 1]]', 'true,true,false,true'],
    ['[u8.shape === ids[":2"].shape, u8.sum().shape === [], [3] === [3]]', 'false,true,false'],
    [
      `const t = ${xp}.ones([2, 3, 4]); [t.shape.slice(1) === [3, 4], t[0].shape.slice(1) !== t.shape.slice(2)]`,
      'true,false',
    ],
    [
      `const order = t.shape.slice().reverse(); order.push(1); [order, ${xp}.array(t.shape.slice(1)).dtype]`,
      '4,3,2,1,int64',
    ],
  ]);
}

test('plain values keep their meaning, errors and order of evaluation', async () => {
  await run('cp.ones(2).sum()');
  for (const body of [
    'const log = [], o = { get m() { log.push("m"); return new Map([[log, 1]]) } }; return [o.m.get(log), log]',
    'const log = [], f = () => (log.push("f"), [1, 2]); return [f().filter((x, i, all) => log.push([x, i, all])), log]',
    'const o = {}; return [o.a?.b.has(o), o.a?.some((x) => x), o.a?.includes(o), typeof nowhere, typeof o.a]',
    'const l = [1, , NaN, "1"]; let k; return [l.includes(k), l.indexOf(k), l.includes(NaN), l.lastIndexOf(1, k)]',
    'const l = [1], f = 5; try { l.find(f) } catch (error) { return error.message }',
    'const s = "abc", k = 1; return [s.includes(k), new Set(s).size, new Map(Object.entries({ s })).size]',
    'try { new Map([1]) } catch (error) { return error.message }',
  ])
    assert.deepEqual(await run(`(() => { ${body} })()`), new Function(body)(), body);
});

test("~ refuses an array's boolean from an earlier cell, and no other", async () => {
  await run(
    'const mask = np.arange(2) > 0, declared = mask[1]',
    'let assigned = true, plain = true',
    'assigned = mask[0]',
  );
  await run('mask.any() && String([plain])');
  for (const cell of ['~declared', '~assigned', 'assigned = ~assigned'])
    await assert.rejects(run(cell), /write !/, cell);
  assert.equal(await run('~plain'), -2);
  assert.equal(await run('const declared = false; ~declared'), -1);
});

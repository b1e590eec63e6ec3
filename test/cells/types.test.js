// Correct array code draws no complaint, and wrong code draws TypeScript's usual ones.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LanguageClient } from '../../dist/cells/language/client.js';
import { codeOnly } from '../../dist/cells/magics/syntax.js';
import * as cupola from '../../dist/index.js';
import { filesIn } from '../../scripts/files.js';
import { cellsOfPage, examplesIn, SPARSE_EXAMPLE } from '../support/examples.js';
import { NOTEBOOKS, cellsOf, solutionIn } from '../support/notebooks.js';
import { scratchFolder } from '../support/scratch.js';

// The repository's own tsconfig.json is not a notebook's.
process.chdir(scratchFolder()());

const client = new LanguageClient();
client.start();

/** The problems of cells that run in turn, in a fresh session. */
async function problemsOf(...cells) {
  client.reset();
  const found = [];
  for (const cell of cells.map((source) => codeOnly(source) ?? '')) {
    const findings = await client.declare(cell, true);
    assert.ok(findings, `syntax error in ${cell}`);
    for (const { code, start, message } of findings.problems)
      found.push({ code, text: `${cell.slice(cell.lastIndexOf('\n', start) + 1).split('\n')[0]} ← ${message}` });
  }
  return found;
}

const complaints = async (...cells) => (await problemsOf(...cells)).map(({ text }) => text);

const VALUES = `
  const a = cp.ones([3, 3]), z = cp.complex(1, 2), p = cp.poly1d([1, 2]);
  const A = cupyx.scipy.sparse.csr_matrix(a);`;

test('correct code', async () => {
  const cells = [
    'const b: NDArray = -a * 2 + [1, 2, 3] - new Float64Array(3) / ~a % 2n',
    'a += 1; a **= a; (a) *= 2; a.T += 1; A *= 2; A.data /= 2',
    "a[0, 1] = 2; a[a < 0] = 0; a['1:3'] += a[[0, 2]]; a[0] = [1, 2, 3]; a[cp.nonzero(a)]; a[':', null]; a[0, 0]++",
    'const text = "1:" + 2; a[text].sum(); a[`${1}:`].sum(); a[cp.slice(0, 2), -1].sum(); a[(0, 1)].item()',
    '[a[0, 0], a[1, 1]] = [1, 2]; a.flat[a.ravel() > 0] = 1; const [x, y] = cp.mgrid["0:2", "0:2"]; (x * y).sum()',
    'const isLarge: boolean = a.sum() > 3 && a.any(); ((a > 0) & (a != 2) | (a === a)).sum()',
    'const isEmpty = (m: NDArray): boolean => m.sum() == 0; switch (a.sum()) { case 1: }',
    'let total = 0; for (const row of a) total += row.sum(); total.item()',
    'let best = Infinity; if (a.min() < best) best = a.min()',
    'const w: number = (z * z + 1).real; (z * a).sum(); (z * [1, 2]).sum(); const same: boolean = z == z',
    '(A + A).toarray(); (A * a).cumsum(); (2 * A.T).nnz; A[0, 1].item(); A[0, 1] = 2; A["1:"].nnz; cp.matmul(A, a).sum()',
    '(p * p + 1).roots; (-p)(2).item(); p[0].item(); p[3] = 1',
    'function untyped(x, i) { return (x * 2 > -x).sum() + x[i, i] } untyped(a, 0).anything',
    'const either = (x: number | NDArray) => x * 2; function generic<T extends NDArray>(x: T) { return (x + x).sum() }',
    'const list = []; list.push(a); let later; later = 1; const table = {}; table["k"] = 1',
    'Math.sqrt(a.sum()); ["x", "y"][a.argmax()].length; "sum: " + a.sum(); a == null',
    'try { require("node:os").EOL.length } catch (error) { error.message }',
    'function area(s: { kind: "a"; w: number } | { kind: "b" } | null) { return s !== null && s.kind === "a" ? s.w : 0 }',
    'const [u, s] = cp.linalg.svd(a); cp.linalg.svd(a, { compute_uv: false }).max(); cp.gradient(s).sum(); u.T',
    'cp.polyval(p, a).sum(); cp.polyadd(p, [1]).roots; cp.roots(p); cp.complex(a, 1).sum(); cp.matmul(A, A).nnz',
    'a instanceof cp.ndarray; (x?: NDArray) => x instanceof np.ndarray; a instanceof cp.ndarray ? a.get() : a.sum()',
    '{ a, z }',
    '// @ts-expect-error\nconst n: number = "text"',
  ];
  assert.deepEqual(await complaints(VALUES, ...cells), []);
});

test('wrong code', async () => {
  const cases = {
    'const n: number = "text"': [2322],
    'const n: number = a * 2': [2322],
    'const s: string = a[0, 1]': [2322],
    'let n: number = 0; n += a': [2322],
    '"text" * 2': [2362],
    '[1, 2] * 2': [2362],
    '({}) + 1': [2365],
    'true instanceof cp.ndarray': [2358],
    '1 === "one"': [2367],
    'const n = 1; n += 1': [2588],
    'a = a + 1': [2588],
    'z += 1': [2588],
    '(a * 2).summ()': [2551],
    'a[0] = "text"': [2322],
    'a[{}]': [2538],
    'a * "text"': [2362, 2363],
    'function f(x?: NDArray) { return x * 2 }': [18048],
    '[1, 2][0, 1]': [2695],
    'cp.sum(a, { axes: 0 })': [2769],
    missing: [2304],
    'import { nothing } from "node:os"': [2305],
  };
  for (const [cell, codes] of Object.entries(cases)) {
    const problems = await problemsOf(VALUES, cell);
    assert.deepEqual(
      problems.map(({ code }) => code),
      codes,
      `${cell}: ${problems.map(({ text }) => text)}`,
    );
  }
});

test("a routine's misuse is put briefly", async () => {
  const cases = {
    'cp.sum(a, { axes: 0 })': /← Unknown keyword 'axes'; did you mean 'axis'\?\n.*cp\.sum\(a: ArrayLike, axis.*$/,
    'a.sum({ keepdims: 1 })': /← Type '(1|number)' is not assignable to the keyword 'keepdims'/,
    'cp.abs(cp.linalg.solve(a, "b"))': /← The arguments \(NDArray, string\) do not fit\.\n.*solve\(a: /,
  };
  for (const [cell, message] of Object.entries(cases)) assert.match(String(await complaints(VALUES, cell)), message);
});

test('declarations carry over, and may be made again', async () => {
  const sessions = [
    ['const v = 1; class C {}', 'const v = "text"; class C { m() {} }', 'v.length; new C().m()'],
    ['const v = cp.ones(2)', 'const v = v * 2, w = [1].map(() => v)', 'const { shape: v } = v', 'v.at(0)'],
    ['interface P { x: 1 }', 'interface P { y: 1 }', 'const P = 2', 'const q: P = { y: 1 }; P.toFixed()'],
    ['export type T = number; export const t: T = 1; enum E { A }', 'const u: T = t + E.A'],
    ['import { join } from "node:path"; import type { Stats } from "node:fs"', 'join("a").length; let s: Stats'],
    ['let n: number', 'n = 1', '(() => n + 1)(); n + 1'],
    ['const plot = 1, process = "text"', 'plot.toFixed(); process.length'],
    ['declare global { interface Array<T> { last(): T } }', '[1].last().toFixed()'],
  ];
  for (const cells of sessions) assert.deepEqual(await complaints(...cells), []);
  assert.match(String(await complaints('const v = "text"', 'const v = 1', 'v.length')), /does not exist on type '1'/);
});

test('the notebooks, and the lessons with their solutions', async () => {
  const found = [];
  for (const path of NOTEBOOKS) {
    const cells = cellsOf(path).flatMap((cell, i, all) => {
      if (cell.tag === 'solution') return [solutionIn(cell), all[i - 1].text];
      return cell.cell_type === 'code' ? cell.text : [];
    });
    found.push(...(await complaints(...cells)).map((text) => `${path}: ${text}`));
  }
  assert.ok(NOTEBOOKS.length >= 7);
  assert.deepEqual(found, []);
});

test('the examples in TSDoc', async () => {
  const found = [];
  const imports = `import { ${Object.keys(cupola)} } from 'cupola'`;
  for (const example of examplesIn('kernel')) found.push(...(await complaints(imports, SPARSE_EXAMPLE, example)));
  assert.deepEqual(found, []);
});

test('the examples in the manual', async () => {
  const found = [];
  for (const path of ['README.md', ...filesIn('docs', /\.md$/)]) {
    found.push(...(await complaints(...cellsOfPage(path))).map((text) => `${path}: ${text}`));
  }
  assert.deepEqual(found, []);
});

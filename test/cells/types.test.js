// Correct array code draws no complaint, and wrong code draws TypeScript's usual ones.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LanguageClient } from '../../dist/cells/language/client.js';
import { codeOnly } from '../../dist/cells/magics/syntax.js';
import * as cupola from '../../dist/index.js';
import { filesIn } from '../../scripts/dev/files.js';
import { cellsOfPage, examplesIn, SPARSE_EXAMPLE } from '../support/examples.js';
import { NOTEBOOKS, cellsOf, solutionIn } from '../support/notebooks.js';
import { seeded } from '../support/random.js';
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

test('sparse arrays, matrices and operators', async () => {
  const cell = `const sp = cupyx.scipy.sparse, la = sp.linalg;
    const A = sp.csr_array(cp.eye(4)), M = sp.csr_matrix(cp.eye(4)), x = cp.ones(4);
    (A * x).toarray(); (M * x).cumsum(); (A * A).indptr; (A.T * x).nnz; (sp.eye(4) * x).cumsum(); (sp.eye_array(4) * 2 * x).nnz;
    (sp.diags([1, 2]) + sp.eye(2)).indptr; A[0].toarray(); A[':', 1].nnz; A[0, 1].item(); (A / A).cumsum();
    A.max(0).toarray(); A.max().item(); M.getnnz() + 1; M.getnnz(0).sum(); (sp.kron(A, A) * cp.ones(16)).nnz; (sp.hstack([M, M]) * cp.ones(8)).cumsum();
    const op = la.LinearOperator([4, 4], { matvec: (v) => 2 * v, dtype: cp.float64 });
    (op * x).sum(); (op + op).matvec(x); (2 * op)(x); cp.matmul(op, x).sum();
    const [u, info] = la.cg(op, x, { M: la.aslinearoperator(A) });
    const lu = la.splu(A); lu.solve(x, { trans: 'T' }); lu.L.toarray(); la.factorized(M)(x).sum();
    la.spsolve(A, x).sum(); la.spsolve(A, A).toarray();
    la.eigsh(A, 2, { sigma: 0, M, return_eigenvectors: false }).sum(); la.eigsh(A, { k: 2, which: 'SM' })[1].T;
    const s = la.svds(A, 2, { return_singular_vectors: false }); s.sum();
    const [w, v] = la.lobpcg(A, cp.random.rand(4, 1), { largest: false });
    const [count, labels] = sp.csgraph.connected_components(A, { directed: false }); count.toFixed(); labels.max();
    class Twice extends la.LinearOperator { constructor(n: number) { super(cp.float64, [n, n]); } _matvec(v: NDArray) { return 2 * v; } }
    void [la.gmres(new Twice(4), x)[0], lu, op];
    sp.bmat([[A, null], [null, M]]).tocsr(); sp.vstack([A, M]); sp.dia_array([cp.ones([1, 4]), [0]], { shape: [4, 4] }).offsets;
    A.setdiag(0); A.setdiag([1, 2], 1); sp.tril(A, { k: -1, format: 'csr' }).indptr; sp.kronsum(M, M, { format: 'csc' });
    const [r, c] = A.nonzero(); const [sol, istop] = la.lsqr(A, x, { damp: 0.1 }); istop.toFixed();
    const [ii, pp] = sp.safely_cast_index_arrays(A); cp.matmul(A, A).nnz; A.dot(x).sum();
    const P = la.LinearOperator([4, 4], { matvec: lu.solve }); void [P.dtype, la.lobpcg(A, cp.ones([4, 1]), { M: P })[0]];
    let B = M.tocsr(); B = B + sp.eye(4); B = B.T.tocsr(); B = 2 * B;
    let C = sp.eye(4); C = C * M; C = sp.kron(C, C); C = C.tocsr(); C = M;
    let D = sp.csr_matrix([4, 4]); D = sp.eye(4, { format: 'csr' }); D = D.multiply(D);`;
  assert.deepEqual(await complaints(cell), []);
  assert.equal((await complaints(cell, '(A * x).cumsum(); (M * x).nnz; (op * x).matvec')).length, 3);
});

test('options from a settings object', async () => {
  const cell = `const { signal, ndimage, fft, optimize } = cupyx.scipy, x = cp.ones(99);
    const design = { fs: 250, btype: 'lowpass', output: 'sos' }, frames = { window: ['kaiser', 5], scaling: 'spectrum' };
    const settings = { norm: 'ortho', side: 'left', edt: { return_indices: true }, fit: { bounds: [[0], [9]], method: 'trf' } };
    signal.butter(4, 30, design).shape; const [f, t, Z] = signal.stft(x, frames); Z[f > t[0]] = 0;
    fft.dct(x, { norm: settings.norm }).sum(); cp.searchsorted(x, 1, settings.side).item();
    const [distances, nearest] = ndimage.distance_transform_edt(x, settings.edt); nearest[0] + distances;
    const model = (t: NDArray, k: NDArray) => k * t, [popt] = optimize.curve_fit(model, x, x, settings.fit);
    model(x, ...popt).sum();
    ndimage.find_objects(x).map(([rows]) => rows.stop - rows.start + x[rows].size);`;
  assert.deepEqual(await complaints(cell), []);
  for (const wrong of [
    "fft.dct(x, { norm: 'orto' })",
    'fft.dct(x, { norm: design.fs })',
    'fft.dct(x, { norm: settings.norm }).summ()',
    "((side: 'left') => side)(settings.side)",
    'model(x, ...[x].slice())',
  ])
    assert.equal((await complaints(cell, wrong)).length, 1, wrong);
});

test('correct code', async () => {
  const cells = [
    'const b: NDArray = -a * 2 + [1, 2, 3] - new Float64Array(3) / ~a % 2n',
    `class Line { w = cp.ones(3); at(x: NDArray) { return cp.dot(this.w, x) } }
    const [, slope] = value_and_grad((line: Line) => line.at(a[0]))(new Line()); slope.w.sum();
    jit((line: Line, x: NDArray) => line.at(x))(new Line(), [1, 2, 3]).item()`,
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
    'const G = cupyx.scipy.signal.lti([1], [1, 2]).to_ss(); (2 * G * G - 1).to_discrete(0.1).A.T; (-G).step()[1].sum()',
    'const { butter } = cupyx.scipy.signal; butter(2, 0.1, { output: "sos" }).T; butter(2, 0.1, "low", false, "zpk")[2]',
    'const { find_peaks, gausspulse, CZT } = cupyx.scipy.signal; find_peaks(a[0], { height: [0, null] })[1].peak_heights.T',
    'gausspulse("cutoff", { fc: 5 }).toFixed(); new CZT(3, { m: 2 })(a).T; cupyx.scipy.signal.stft(a)[2].T',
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
    'a.tolist().map((row) => row.map(Math.abs)); const [[first]] = a.tolist(); a.sum().tolist() + first',
    'a.get().toTypedArray()[0] + 1; a.get().toTypedArray()[0] + 1n; const raw: Int32Array = a.get().toTypedArray()',
    '(a * z).sum().item().real.toFixed(); a.dtype == "float64"; let count = a.argmax(); count++',
    'const state = { loss: 0, at: null, all: [] }; state.loss += a.sum(); state.at = a; state.all.push(a)',
    'state.loss.item(); state.at.shape; state.all[0].sum()',
    'class Meter { sum = 0; add(x: NDArray, extra = 0) { extra += x.max(); this.sum += extra; return this.sum.item() } }',
    'const sums = [0, 0], more = [1]; sums[0] += a.sum(); more.push(a.sum()); sums[0].item(); more[1].item()',
    'let [low, high] = [0, 1]; [low, high] = [a.min(), a.max()]; let held = a.sum(); held = 0',
    'const floats = new Float64Array(2); floats[0] = a.sum(); floats[1] += a.max()',
    '[a, a].reduce((s, x) => s + x, 0).sum(); [1, 2].reduce((s, k) => s + k * a, 0).sum(); [...a].sort((x, y) => x - y)',
    '[...a].includes(50); isNaN(a.sum()); "x".repeat(a.argmax()); setTimeout(() => 0, a.sum())',
    'interact((k) => k * a, { k: [1, 5] }); widgets.interact({ name: "x" }, (name) => name.toUpperCase())',
    'interact((k, c) => k * a + c, { k: [1, 5], c: 2 }); interact((all) => all.k * a, { k: [1, 5] })',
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
    'cupyx.scipy.signal.butter(2, 0.1)[2]': [2493],
    'a * "text"': [2362, 2363],
    'function f(x?: NDArray) { return x * 2 }': [18048],
    '[1, 2][0, 1]': [2695],
    'cp.sum(a, { axes: 0 })': [2769],
    'class P { constructor(public m: number) {} } new P("2")': [2345],
    'plot.line(a, { titel: "x" })': [2345],
    'const state: { loss: number } = { loss: 0 }; state.loss += a.sum()': [2322],
    'const state = { name: "x" }; state.name = a': [2322],
    'const losses: number[] = []; losses.push(a); losses[0] = a': [2345, 2322],
    '((n: number) => n)(a)': [2345],
    'Math.abs(z); "x".split(a.sum())': [2345, 2769],
    'a.tolist<number[]>()[0].map': [2339],
    'interact((k) => k.toUpperCase(), { k: [1, 5] })': [2339],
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
    'cp.meshgrid(a, { indexng: "ij" })': /did you mean 'indexing'\?\n.*: NDArray\[\]$/,
    'a.sum({ keepdims: 1 })': /← Type '(1|number)' is not assignable to the keyword 'keepdims'/,
    'plot.line(a, { titel: "x" })': /← Unknown keyword 'titel'; did you mean 'title'\?\n.*plot\.line\(y: Series, .*$/,
    'widgets.IntSlider({ valu: 3 })': /← Unknown keyword 'valu'; did you mean 'value'\?\n.*$/,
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

const IMPORTS = `import { ${Object.keys(cupola)} } from 'cupola'`;

/** Each is a list of sessions, by their names. */
const EXAMPLES = {
  'the notebooks, and the lessons with their solutions': NOTEBOOKS.map((path) => [
    path,
    cellsOf(path).flatMap((cell, i, all) => {
      if (cell.tag === 'solution') return [solutionIn(cell), all[i - 1].text];
      // A cell in Python only declares the variables that it gives back.
      const given = /^%%python .*-o (\S+)/.exec(cell.text)?.[1].split(',');
      if (given) return `let ${given.map((name) => `${name}: any`)}`;
      return cell.cell_type === 'code' ? cell.text : [];
    }),
  ]),
  'the examples in TSDoc': examplesIn('kernel').map((example) => ['TSDoc', [IMPORTS, SPARSE_EXAMPLE, example]]),
  'the examples in the manual': ['README.md', ...filesIn('docs', /\.md$/)].map((path) => [path, cellsOfPage(path)]),
};

/** What to look for, and what to make of it. */
const MISTAKES = [
  [/\b\d+(\.\d+)?\b/g, (number) => `"${number}"`],
  [/'[^'\n]*'/g, () => '7'],
  [/(?<=\.)[a-z]\w+|\b[a-z]\w+(?=: )/gi, (name) => `${name}q`],
  [/(?<=\w)\(/g, () => '(null, '],
  [/(?<=\w)\([^()]*\)/g, () => '()'],
  [/(?<=\w)\([^()]*\)/g, () => ''],
  [/(?<=[\w\]])\)/g, () => ', { wrong: true })'],
  [/\b(cp|np|plot|widgets)\.\w+\(/g, (call) => `new ${call}`],
  [/\b(cp|np)\.\w+/g, () => 'new Map("x")'],
  [/ [-+*/] /g, (operator) => `${operator}{}${operator}`],
];

function withMistake(cell, { pick }) {
  const [pattern, change] = pick(MISTAKES.filter(([each]) => cell.search(each) >= 0)) ?? [];
  if (!pattern) return undefined;
  const { index, 0: found } = pick([...cell.matchAll(pattern)]);
  return { at: index, text: cell.slice(0, index) + change(found) + cell.slice(index + found.length) };
}

for (const [name, sessions] of Object.entries(EXAMPLES)) {
  test(name, async () => {
    const found = [];
    for (const [path, cells] of sessions) found.push(...(await complaints(...cells)).map((text) => `${path}: ${text}`));
    assert.ok(sessions.length >= 14);
    assert.deepEqual(found, []);
  });

  test(`${name}, with mistakes put in`, async () => {
    const random = seeded(Number(process.env.SEED ?? 1));
    let [checked, marked] = [0, 0];
    for (const [, cells] of sessions) {
      client.reset();
      for (const cell of cells.map((source) => codeOnly(source) ?? '')) {
        const wrong = cell !== SPARSE_EXAMPLE && withMistake(cell, random);
        if (wrong) {
          const answers = Promise.all([client.check(wrong.text), client.help(wrong.text, wrong.at + 1, 1)]);
          const [findings] = await answers.catch((error) => assert.fail(`${wrong.text}\n${error.message}`));
          for (const { start, length } of findings?.problems ?? []) assert.ok(start + length <= wrong.text.length);
          checked += Number(!!findings);
          marked += Number(findings?.problems.length > 0);
        }
        await client.declare(cell, false);
      }
    }
    // Some changes fall in comments and strings, or leave valid code.
    assert.ok(marked > checked / 2, `${marked} of ${checked}`);
  });
}

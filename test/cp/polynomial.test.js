import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { text } from '../support/cells.js';
import { CLOSE } from '../support/linalg.js';
import { python } from '../support/oracle.js';
import { check, sample, thinned } from '../support/parity.js';

const TYPES = thinned(['int32', 'float32', 'float64', 'complex128'], ['float64']);
const UNIT = { low: -1.4, high: 1.4, seed: 2 };

test('sums, products and values', () => {
  for (const dtype of TYPES) {
    for (const name of ['polyadd', 'polysub', 'polymul']) {
      for (const [left, right] of [
        [3, 5],
        [4, 2],
        [[], 3],
      ])
        check(`${name} ${dtype}`, (xp) => xp[name](sample(xp, dtype, left), sample(xp, dtype, right, { seed: 2 })), {
          ulps: 8,
          scale: 100,
        });
    }
    for (const terms of thinned([0, 3, 19], [9]))
      check(
        `polyval ${dtype} ${terms}`,
        (xp) => xp.polyval(sample(xp, dtype, terms), sample(xp, dtype, [2, 3], UNIT)),
        CLOSE,
      );
  }
  check('a product drops leading zeros', (xp) => xp.polymul(xp.array([0, 0, 1, 2]), xp.array([0, 3])));
  check('at one number', (xp) => xp.polyval(xp.array([3, 0, 1]), 5));
});

test('poly and roots', () => {
  for (const dtype of TYPES)
    check(`poly ${dtype}`, (xp) => xp.poly(sample(xp, dtype, 10, UNIT)), { ulps: 50, scale: 10 });
  check(
    'a matrix, with conjugate eigenvalues',
    (xp) =>
      xp.poly(
        xp.array([
          [1, -2],
          [3, 1],
        ]),
      ),
    CLOSE,
  );
  check('not square', (xp) => xp.poly(xp.ones([2, 3])));
  for (const p of [[1, -6, 11, -6], [0, 0, 2, 0, 8, 0, 0], [2, 1], [5], [3, 0], [0, 0], [[1, 2]]])
    check(`roots of ${p}`, (xp) => xp.sort(xp.roots(xp.array(p))), CLOSE);
});

test('polyfit', (t) => {
  const fit =
    (shape, degree, options = () => ({})) =>
    (xp) =>
      xp.polyfit(sample(xp, 'float64', 9, UNIT), sample(xp, 'float64', shape), degree, options(xp));
  const close = { ulps: 2000, scale: 10 };
  for (const shape of thinned([[9], [9, 2]], [[9, 2]])) {
    for (const options of [{}, { full: true }, { cov: true }, { cov: 'unscaled' }])
      check(
        `[${shape}] ${JSON.stringify(options)}`,
        fit(shape, 2, () => options),
        close,
      );
    check(
      'weights',
      fit(shape, 3, (xp) => ({ w: xp.arange(1, 10) })),
      close,
    );
  }
  check('integers', (xp) => xp.polyfit(xp.arange(5), xp.array([1, 3, 4, 8, 9]), 1), close);
  check('float32', (xp) => xp.polyfit(sample(xp, 'float32', 6), sample(xp, 'float32', 6, UNIT), 1), close);
  check('a negative degree', fit([9], -1));
  check('lengths that differ', fit([8], 1));
  check('too few points for a covariance', (xp) => xp.polyfit(xp.arange(2), xp.arange(2), 1, { cov: true }));
  const warn = t.mock.method(console, 'warn', () => {});
  cp.polyfit([1, 2], [1, 2], 3);
  assert.match(warn.mock.calls[0].arguments[0], /poorly conditioned/);
});

test('cp.polynomial', () => {
  const series = (xp) => xp.polynomial.polynomial;
  const utilities = (xp) => xp.polynomial.polyutils;
  for (const dtype of TYPES) {
    for (const name of ['polyval', 'polyvalfromroots']) {
      for (const tensor of [true, false])
        check(
          `${name} ${dtype} ${tensor}`,
          (xp) => series(xp)[name](sample(xp, dtype, 2, UNIT), sample(xp, dtype, [4, 2]), tensor),
          CLOSE,
        );
      check(`${name} ${dtype} at a number`, (xp) => series(xp)[name](0.5, sample(xp, dtype, 3)), CLOSE);
    }
    check(`polyvander ${dtype}`, (xp) => series(xp).polyvander(sample(xp, dtype, [2, 3]), 4), { ulps: 8 });
    for (const length of [1, 2, 5])
      check(`polycompanion ${dtype}`, (xp) => series(xp).polycompanion(sample(xp, dtype, length)), { ulps: 8 });
  }
  check('x with too many axes', (xp) => series(xp).polyvalfromroots(xp.ones(2), xp.ones(2), false));
  for (const c of [[1, 2, 0, 0], [0, 0], [3, 0.01, 0], []]) {
    check(`trimseq [${c}]`, (xp) => utilities(xp).trimseq(xp.array(c)));
    for (const tol of [0, 0.1, -1]) check(`trimcoef [${c}] ${tol}`, (xp) => utilities(xp).trimcoef(xp.array(c), tol));
    for (const trim of [true, false])
      check(`as_series [${c}]`, (xp) => utilities(xp).as_series([xp.array(c), xp.ones(2, 'float32')], trim));
  }
});

test('poly1d is a class of functions, on either side', () => {
  for (const xp of [cp, np]) {
    const p = new xp.poly1d([0, 1, -3, 2]);
    assert.ok(p instanceof xp.poly1d && p.coeffs instanceof xp.ndarray && p.get().coeffs instanceof np.ndarray);
    assert.deepEqual([p.order, p.length, p[2].item(), p[7].item(), [...p].map(Number)], [2, 2, 1, 0, [1, -3, 2]]);
    assert.deepEqual(p([0, 3, 5]).tolist(), [2, 2, 12]);
    assert.deepEqual(xp.round(xp.sort(p.roots), 9).tolist(), [1, 2]);
    assert.deepEqual(xp.poly1d([1, 2], { r: true }).c.tolist(), [1, -3, 2]);
    assert.deepEqual(p(xp.poly1d([1, 1])).c.tolist(), [1, -1, 0]);
    assert.deepEqual(xp.polyadd(p, [-1, 0, 0]).c.tolist(), [-3, 2]);
    p[4] = 7;
    assert.deepEqual(p.c.tolist(), [7, 0, 1, -3, 2]);
    assert.throws(() => p + p, /use cp.polyadd/);
  }
});

test('poly1d prints as in NumPy', () => {
  const numpy = python('numpy');
  for (const c of [
    [1, -3, 2],
    [0],
    [-2.5, 0],
    [1.0625, -0, 12345, 9999.5],
    [123456, 0, 1e-5, 0.12345],
    [1, ...Array(9).fill(0), 2, 0, 1],
    [cp.complex(1, -2), cp.complex(0, 3), 4],
  ])
    assert.equal(
      `${cp.poly1d(c, { variable: 'z' })}`,
      python('builtins').str(numpy.poly1d(numpy.array(c), { variable: 'z' })),
    );
});

test('poly1d takes operators in cells', async () => {
  const define = 'var p = cp.poly1d([1, 2]), q = cp.poly1d([3, 0, 1]);';
  const expected = {
    '(p + q).c': '[3 1 3]',
    '(1 - p).c': '[-1 -1]',
    '(-p * q).c': '[-3 -6 -1 -2]',
    '(2.0 * p).c': '[2. 4.]',
    '(p / 2).c': '[0.5 1. ]',
    '(p ** 3).c': '[ 1  6 12  8]',
    'p += q; p.c': '[3 1 3]',
    'p(cp.arange(3) * 2) + 1': '[3 5 7]',
    '[p == cp.poly1d([1, 2]), p == q, p != q]': 'true,false,true',
  };
  for (const [cell, result] of Object.entries(expected)) assert.equal(await text(define, cell), result, cell);
  await assert.rejects(text(define, 'p / q'), /a poly1d takes/);
});

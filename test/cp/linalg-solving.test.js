// Systems, inverses, norms and determinants, against NumPy and SciPy.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, cupyx, jit, np } from 'cupola';
import { CLOSE, FLOATS, regular } from '../support/linalg.js';
import { lacking, python } from '../support/oracle.js';
import { check, hostSample, sample, thinned } from '../support/parity.js';

const UNIT = { low: -1, high: 1, seed: 2 };
const flat = (xp) =>
  xp.array(
    np.array(
      [
        [1, 2],
        [2, 4],
      ],
      'float64',
    ),
  );

test('solve and inv', () => {
  const pairs = [
    [[4, 4], [4]],
    [
      [4, 4],
      [4, 3],
    ],
    [
      [3, 4, 4],
      [3, 4, 2],
    ],
    [[3, 4, 4], [4]],
    [
      [4, 4],
      [2, 4, 3],
    ],
    [
      [1, 4, 4],
      [2, 3, 4, 3],
    ],
    [
      [2, 1, 4, 4],
      [3, 4, 1],
    ],
    [[0, 0], [0]],
    [
      [4, 4],
      [4, 0],
    ],
    [[0, 4, 4], [4]],
    [[4, 4], [3]],
    [
      [3, 4, 4],
      [3, 4],
    ],
    [
      [2, 4, 4],
      [3, 4, 1],
    ],
  ];
  for (const dtype of ['float32', 'float64', 'complex64', 'complex128']) {
    for (const [left, right] of dtype === 'complex128' ? pairs : thinned(pairs, pairs.slice(1, 3)))
      check(
        `${dtype} [${left}] [${right}]`,
        (xp) => xp.linalg.solve(xp.array(regular(dtype, left)), sample(xp, dtype, right)),
        CLOSE,
      );
  }
  for (const shape of [
    [1, 1],
    [3, 5, 5],
    [70, 70],
    [0, 0],
  ])
    check(`inv [${shape}]`, (xp) => xp.linalg.inv(xp.array(regular('complex128', shape))), CLOSE);
  check('a strided view', (xp) => xp.linalg.inv(xp.flip(xp.array(regular('float64', [4, 4])).T, 0)), CLOSE);
  check(
    'integers count as float64',
    (xp) => xp.linalg.solve(xp.array(regular('float32', [3, 3])), xp.ones(3, 'int8')),
    CLOSE,
  );
});

test('lstsq and pinv', () => {
  const pairs = [
    [[7, 3], [7]],
    [
      [7, 3],
      [7, 2],
    ],
    [[3, 7], [3]],
    [
      [4, 4],
      [4, 1],
    ],
    [[0, 2], [0]],
    [[3, 0], [3]],
    [[7, 3], [6]],
  ];
  for (const dtype of thinned(FLOATS, ['complex128'])) {
    for (const [left, right] of pairs) {
      const label = `${dtype} [${left}] [${right}]`;
      check(label, (xp) => xp.linalg.lstsq(sample(xp, dtype, left), sample(xp, dtype, right, UNIT)), CLOSE);
      check(label, (xp) => xp.linalg.pinv(sample(xp, dtype, left)), CLOSE);
    }
  }
  check('short of full rank', (xp) => xp.linalg.lstsq(xp.ones([4, 2]), xp.arange(4)), CLOSE);
  check('rcond', (xp) => xp.linalg.lstsq(sample(xp, 'float64', [7, 3]), xp.arange(7), 0.9), CLOSE);
  check('a singular float32 matrix', (xp) => xp.linalg.pinv(flat(xp).astype('float32')), CLOSE);
  check(
    'a cutoff for each matrix',
    (xp) => xp.linalg.pinv(sample(xp, 'float64', [2, 5, 3]), xp.array([0.01, 0.9])),
    CLOSE,
  );
});

test('determinants, ranks and condition numbers', () => {
  for (const dtype of FLOATS) {
    for (const shape of thinned(
      [
        [4, 4],
        [3, 5, 5],
        [0, 0],
        [0, 2, 2],
      ],
      [[3, 5, 5]],
    )) {
      for (const name of ['det', 'slogdet'])
        check(`${name} ${dtype} [${shape}]`, (xp) => xp.linalg[name](xp.array(regular(dtype, shape))), CLOSE);
    }
  }
  check('singular', (xp) => [xp.linalg.det(flat(xp)), xp.linalg.slogdet(flat(xp)), xp.linalg.cond(flat(xp), 1)]);
  check('beyond the range of det', (xp) => xp.linalg.slogdet(xp.multiply(xp.eye(40), 1e-10)), CLOSE);
  check('rank', (xp) => xp.linalg.matrix_rank(xp.array([flat(xp), xp.eye(2), xp.zeros([2, 2])])));
  check('rank with tol', (xp) => xp.linalg.matrix_rank(xp.diag(xp.array([1, 0.1, 0.01])), 0.05));
  assert.equal(cp.linalg.matrix_rank(cp.array([0, 2])).item(), 1);
  for (const p of thinned([null, 2, -2, 1, -1, Infinity, -Infinity, 'fro', 'nuc', 3], [null, 1]))
    check(`cond ${p}`, (xp) => xp.linalg.cond(xp.array(regular('float64', [2, 4, 4])), p), CLOSE);
  check('cond of zeros', (xp) => xp.linalg.cond(xp.zeros([2, 2])));
  check('cond of nothing', (xp) => xp.linalg.cond(xp.zeros([0, 0])));
});

test('norm', () => {
  const orders = [null, 0, 1, -1, 2, -2, 2.5, Infinity, -Infinity, 'fro', 'nuc'];
  const layouts = [
    [[6], null],
    [[3, 4], null],
    [[2, 3, 4], 1],
    [
      [2, 3, 4],
      [2, 0],
    ],
    [[2, 3, 4], null],
    [[0], null],
    [[0, 3], null],
  ];
  for (const dtype of thinned(['int32', 'float32', 'complex128'], ['float32']))
    for (const ord of orders)
      for (const [shape, axis] of thinned(layouts, layouts.slice(0, 2)))
        for (const keepdims of thinned([false, true], [false]))
          check(
            `${dtype} ${ord} [${shape}] ${axis}`,
            (xp) => xp.linalg.norm(sample(xp, dtype, shape), ord, axis, keepdims),
            { ulps: 40, scale: 1 },
          );
});

test('powers, tensors and the aliases', () => {
  for (const n of [0, 1, 2, 11, -3, 1.5])
    check(
      `power ${n}`,
      (xp) =>
        xp.linalg.matrix_power(
          xp.array([
            [
              [1, 1],
              [1, 0],
            ],
          ]),
          n,
        ),
      CLOSE,
    );
  const tensor = (xp, shape) => xp.array(regular('float64', [6, 6])).reshape(shape);
  check('tensorinv', (xp) => xp.linalg.tensorinv(tensor(xp, [2, 3, 6])), CLOSE);
  check('tensorinv, ind', (xp) => xp.linalg.tensorinv(tensor(xp, [6, 2, 3]), 1), CLOSE);
  check('tensorinv, not square', (xp) => xp.linalg.tensorinv(tensor(xp, [6, 2, 3])));
  check('tensorsolve', (xp) => xp.linalg.tensorsolve(tensor(xp, [2, 3, 3, 2]), xp.arange(6).reshape([2, 3])), CLOSE);
  check('tensorsolve, axes', (xp) => xp.linalg.tensorsolve(tensor(xp, [6, 2, 3]), xp.ones([2, 3]), [0]), CLOSE);
  for (const shape of [
    [4, 3],
    [4, 2],
  ])
    check(`cross [${shape}]`, (xp) =>
      xp.linalg.cross(sample(xp, 'int32', shape), sample(xp, 'int32', shape, { seed: 2 })),
    );
  for (const shape of [[2, 3, 4], [3]])
    check(`transpose [${shape}]`, (xp) => xp.linalg.matrix_transpose(sample(xp, 'int32', shape)));
  check('matmul', (xp) => xp.linalg.matmul(flat(xp), flat(xp)));
});

const needsScipy = { skip: lacking('scipy') };

/** `body(linalg, array)` gets SciPy's or Cupola's module, and a function that brings a host array to it. */
function checkScipy(label, body, options = CLOSE) {
  const onSide = (xp) => (result) => (xp === np ? cp.asnumpy(result) : result);
  const deliver = (xp, result) => (Array.isArray(result) ? result.map(onSide(xp)) : onSide(xp)(result));
  check(label, (xp) => deliver(xp, body(cupyx.scipy.linalg, cp.array)), {
    ...options,
    reference: (numpy) => body(python('scipy.linalg'), numpy.array),
  });
}

test('solve_triangular', needsScipy, () => {
  for (const dtype of ['float32', 'float64', 'complex64', 'complex128']) {
    const every = [0, 'T', 2].flatMap((trans) =>
      [false, true].flatMap((lower) => [false, true].map((unit_diagonal) => ({ trans, lower, unit_diagonal }))),
    );
    for (const batch of [[], [3]]) {
      const a = np.add(hostSample(dtype, [...batch, 4, 4], UNIT), np.multiply(np.eye(4), 3)).astype(dtype);
      const b = hostSample(dtype, [...batch, 4, 2], UNIT);
      for (const options of dtype === 'complex128' ? every : every.slice(0, 1))
        checkScipy(`${dtype} ${JSON.stringify(options)}`, (linalg, array) =>
          linalg.solve_triangular(array(a), array(b), options),
        );
    }
  }
  checkScipy('singular', (linalg, array) =>
    linalg.solve_triangular(
      array([
        [1, 2],
        [0, 0],
      ]),
      array([1, 1]),
    ),
  );
  checkScipy('not finite', (linalg, array) =>
    linalg.solve_triangular(array([[1.5]]), array([NaN]), { check_finite: true }),
  );
});

test('lu_factor and lu_solve', needsScipy, () => {
  for (const shape of [
    [5, 5],
    [5, 3],
    [3, 5],
    [2, 4, 4],
    [2, 4, 3],
  ])
    checkScipy(`[${shape}]`, (linalg, array) => linalg.lu_factor(array(hostSample('float64', shape, UNIT))));
  for (const trans of [0, 1, 2]) {
    for (const [left, right] of [
      [[5, 5], [5]],
      [
        [2, 5, 5],
        [2, 5, 3],
      ],
    ]) {
      const [a, b] = [regular('complex128', left), hostSample('complex128', right)];
      checkScipy(`trans ${trans} [${left}]`, (linalg, array) =>
        linalg.lu_solve(linalg.lu_factor(array(a)), array(b), trans),
      );
    }
  }
  checkScipy('not finite', (linalg, array) => linalg.lu_factor(array([[NaN]])));
});

test('lu_solve refuses singular factors and wrong pivots', (t) => {
  const { lu_factor, lu_solve } = cupyx.scipy.linalg;
  const warn = t.mock.method(console, 'warn', () => {});
  assert.throws(() => lu_solve(lu_factor(flat(cp)), [1, 1]).get(), { name: 'LinAlgError' });
  assert.match(warn.mock.calls[0].arguments[0], /singular/);
  assert.throws(() => lu_solve([cp.eye(2), cp.array([0, 2])], [1, 1]), /rows below 2/);
});

test('expm and block_diag', needsScipy, () => {
  for (const dtype of FLOATS) {
    const a = hostSample(dtype, [2, 4, 4], UNIT);
    // Skew-Hermitian, so that the result has unit size at any norm.
    const skew = np.subtract(a, np.conj(np.swapaxes(a, 1, 2)));
    const stack = np.multiply(skew, np.array([[[0.01]], [[8]]], dtype));
    checkScipy(dtype, (linalg, array) => linalg.expm(array(stack)));
  }
  for (const a of [
    np.array([
      [1, 2],
      [-1, 3],
    ]),
    np.zeros([2, 2]),
    np.zeros([0, 0]),
    np.ones([2, 3]),
  ])
    checkScipy(`expm [${a.shape}]`, (linalg, array) => linalg.expm(array(a)));
  checkScipy('blocks', (linalg, array) =>
    linalg.block_diag(
      array([
        [1, 2],
        [3, 4],
      ]),
      array([0.5, 6]),
      array(np.ones([2, 0])),
      7,
    ),
  );
  checkScipy('no blocks', (linalg) => linalg.block_diag());
});

test('expm keeps small rates beside large ones', needsScipy, () => {
  const cases = [
    [
      [
        [1, 1e8],
        [0, -1],
      ],
      'float32',
    ],
    [
      [
        [1, 0],
        [1e8, -1],
      ],
      'float64',
    ],
    [
      [
        [-1e18, 0],
        [1e18, -1],
      ],
      'float64',
    ],
    [
      [
        [-1e12, 0, 0],
        [1e12, -30, 0],
        [0, 30, -1e-3],
      ],
      'float64',
    ],
    [
      [
        [cp.complex(0, 1), 1e10],
        [0, -2],
      ],
      'complex128',
    ],
    [
      [
        [0, 1e9],
        [-1e-9, 0],
      ],
      'float64',
    ],
  ];
  for (const [rows, dtype] of cases)
    checkScipy(`${rows}`, (linalg, array) => linalg.expm(array(np.array(rows, dtype))), {
      ulps: dtype === 'float32' ? 8 : 500,
    });
});

test('expm overflows to infinity, and only in the elements that a large rate reaches', needsScipy, () => {
  // prettier-ignore
  const cases = [
    [[1e4, 0], [0, 1]],
    [[1e4, -1], [0, 1]],
    [[1e4, 1], [1, 1]],
    [[1, 0, 0], [2, 1, 0], [0, 1, 1e4]],
  ];
  for (const rows of thinned(cases, [cases[1]]))
    checkScipy(`${rows}`, (linalg, array) => linalg.expm(array(np.array(rows, 'float64'))));
});

test('expm of a stiff decay chain, listed in any order, has its closed form', () => {
  // Species 1 decays at once into species 0, which decays at rate 1 into species 2.
  const rates = cp.array(
    [
      [-1, 1e18, 0],
      [0, -1e18, 0],
      [1, 0, 0],
    ],
    'float64',
  );
  const [left, gone] = [Math.exp(-1), -Math.expm1(-1)];
  const expected = [
    [left, left, 0],
    [0, 0, 0],
    [gone, gone, 1],
  ];
  cp.testing.assert_allclose(cupyx.scipy.linalg.expm(rates), expected, { rtol: 1e-13 });
});

test('single precision is factorised in double, as in NumPy', () => {
  const hilbert = np.divide(1, np.add.outer(np.arange(1, 7), np.arange(6)));
  const ONE_ARRAY = ['inv', 'det', 'cholesky', 'eigvalsh', 'svdvals', 'pinv', 'cond'];
  for (const dtype of thinned(['float32', 'complex64'], ['float32'])) {
    const a = hilbert.astype(dtype);
    const exact = { ulps: 2, signedZeros: false };
    for (const name of ONE_ARRAY) check(`${name} of ${dtype}`, (xp) => xp.linalg[name](xp.array(a)), exact);
    check('solve', (xp) => xp.linalg.solve(xp.array(a), xp.ones(6, dtype)), exact);
    check('qr', (xp) => xp.abs(xp.linalg.qr(xp.array(a))[1]), exact);
    check('eig', (xp) => xp.sort(xp.abs(xp.linalg.eig(xp.array(a))[0])), exact);
  }
  const residues = np.mod(np.mod(np.multiply(np.square(np.arange(4096)), 272), 1009), 11);
  const wide = residues.reshape(64, 64).astype('float32');
  check('svd', (xp) => xp.linalg.svd(xp.array(wide))[1], { ulps: 2, scale: 1 });
});

test('results have their names, also from a jitted function', () => {
  const NAMES = {
    eigh: ['eigenvalues', 'eigenvectors'],
    eig: ['eigenvalues', 'eigenvectors'],
    svd: ['U', 'S', 'Vh'],
    qr: ['Q', 'R'],
    slogdet: ['sign', 'logabsdet'],
  };
  const a = cp.array(regular('float64', [3, 3]));
  for (const [name, fields] of Object.entries(NAMES)) {
    const jitted = name === 'eig' ? cp.linalg.eig : jit((x) => cp.linalg[name](x));
    for (const result of [cp.linalg[name](a), jitted(a), jitted(a)]) {
      assert.equal(result.length, fields.length);
      fields.forEach((field, i) =>
        assert.ok(result[field] instanceof cp.ndarray && result[field] === result[i], field),
      );
    }
  }
});

test('rtol and hermitian', () => {
  const a = np.array([
    [1, 9, 9],
    [0.001, 1e-4, 9],
    [0, 0, 1e-9],
  ]);
  const tiny = np.diag(np.array([1, 1e-7], 'float32'));
  for (const options of [{ rtol: 1e-6 }, { rtol: null }, { hermitian: true }, { hermitian: true, rtol: 0.01 }]) {
    for (const name of ['pinv', 'matrix_rank'])
      for (const matrix of [a, tiny])
        check(`${name} ${JSON.stringify(options)}`, (xp) => xp.linalg[name](xp.array(matrix), options), {
          ulps: 1e5,
          scale: 1,
        });
  }
  for (const name of ['pinv', 'matrix_rank']) check('both', (xp) => xp.linalg[name](xp.eye(2), 0.1, { rtol: 0.1 }));
  check('svd', (xp) => xp.linalg.svd(xp.array(a), { hermitian: true })[1], CLOSE);
});

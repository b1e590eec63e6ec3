// Each rule against finite differences. The rules are the same on every device, so CUDA runs a few of each kind.
import { test } from 'node:test';
import { cupyx, jit, np, value_and_grad } from 'cupola';
import { checkGradient } from '../support/gradients.js';
import { hostSample, modules, onCuda } from '../support/parity.js';

let seed = 0;
const real = (shape, low = -2, high = 2) => hostSample('float64', shape, { seed: ++seed, low, high });
const complex = (shape, low = -2, high = 2) => hostSample('complex128', shape, { seed: ++seed, low, high });

const ALSO_ON_CUDA = new Set([
  'sin',
  'index arrays',
  'matmul, complex',
  'rfft 6',
  'singular values',
  'cumsum',
  'a stack',
]);

/** The second call of a jitted function is the replay. */
const replayed = (f) => {
  const fast = jit(f);
  return (...args) => (fast(...args.map((a) => np.multiply(a, 1.01))), fast(...args));
};

function check(label, body, ...args) {
  checkGradient(label, body, args, { on: !onCuda || ALSO_ON_CUDA.has(label) ? modules : { host: np } });
  checkGradient(`${label}, jitted`, body, args, { on: { host: np }, wrap: replayed });
}

const each = (names, body) => names.split(' ').forEach(body);
const call =
  (name) =>
  (xp, ...args) =>
    xp[name](...args);

test('functions of one argument', () => {
  const both =
    'negative absolute sign square sqrt reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin ' +
    'arccos arctan sinh cosh tanh arcsinh arctanh real imag conj angle';
  each(both, (name) => {
    check(name, call(name), real([3], 0.1, 0.9));
    check(`complex ${name}`, call(name), complex([6]));
  });
  check('arccosh', call('arccosh'), real([3], 1.2, 4));
  check('complex arccosh', call('arccosh'), complex([8]));
  each('cbrt absolute floor ceil trunc rint i0 sinc deg2rad arcsinh', (name) =>
    check(`signed ${name}`, call(name), real([6], -4, 4)),
  );
  check('frexp and modf', (xp, x) => [xp.frexp(x)[0], xp.modf(x)[0], xp.ldexp(x, 3)], real([4], -9, 9));
  each('erf erfc gamma gammaln', (name) =>
    check(name, (_, x) => cupyx.scipy.special[name](x).to_device(x.device), np.array([-2.4, -0.3, 0.4, 0.7, 3.2])),
  );
});

test('functions of two arguments, which broadcast', () => {
  each('add subtract multiply divide power', (name) =>
    check(`complex ${name}`, call(name), complex([2, 1]), complex([3])),
  );
  each(
    'add subtract multiply divide floor_divide remainder fmod hypot copysign logaddexp logaddexp2 arctan2 maximum minimum fmax fmin complex',
    (name) => check(name, call(name), real([2, 1]), real([3])),
  );
  check('power', call('power'), real([2, 1], 0.5, 2), real([3]));
  check('cube of negatives and zero', (xp, x) => [xp.power(x, 3), xp.power(x, 0)], np.array([-1.5, 0, 2]));
  check('real times complex', call('multiply'), real([3]), complex([]));
  check('where and clip', (xp, a, b) => [xp.where(xp.greater(a, 0), a, b), xp.clip(a, -1, 1)], real([6]), real([]));
  check(
    'the branch left out',
    (xp, x) => xp.where(xp.greater(x, 0), xp.multiply(x, xp.log(x)), 0),
    np.array([-1, 0.5]),
  );
});

test('reductions and scans', () => {
  const withZeros = np.array([
    [2, 0, 3, 0.5],
    [0, 0, 1.5, 2],
    [1, 2, 3, 4],
  ]);
  each('sum prod mean max min var std', (name) => {
    for (const axis of [null, 1, [0, 2]])
      check(`${name} over ${axis}`, (xp, x) => xp[name](x, { axis }), real([2, 3, 2]));
  });
  each('sum prod cumsum cumprod', (name) => {
    check(`complex ${name}`, (xp, x) => xp[name](x, { axis: 0 }), complex([5, 2]));
    check(name, (xp, x) => xp[name](x, { axis: 1 }), withZeros);
  });
  each('logaddexp hypot', (name) => check(`${name}.reduce`, (xp, x) => xp[name].reduce(x), real([3, 2])));
  check('norm', (xp, x) => xp.linalg.norm(x), complex([3]));
  check('sort and median', (xp, x) => [xp.sort(x, 0), xp.median(x)], real([5, 2]));
});

test('views, indexing and joining', () => {
  check('slices', (xp, x) => [x['::-1, 1:'], x.T['::2'], x.getitem(1, 2), x['None, 0']], real([3, 4]));
  check('parts of complex', (xp, z) => [z.real, z.imag['1:'], z.view('float64')], complex([3]));
  check(
    'rearranged',
    (xp, x) => [xp.moveaxis(x, 0, 2).reshape(-1), xp.broadcast_to(x, [2, 2, 3, 2]), xp.roll(x, 1, 1)],
    real([2, 3, 2]),
  );
  check('windows', (xp, x) => xp.lib.stride_tricks.sliding_window_view(x, 3), real([6]));
  check('index arrays', (xp, x) => x.getitem([2, 0, 2], '::-1'), real([3, 2]));
  check(
    'complex index arrays',
    (xp, x) => [x.getitem([1, 1], [0, 0]), x.getitem(xp.array([true, false]))],
    complex([2, 2]),
  );
  check(
    'joined',
    (xp, a, b) => [xp.concatenate([a, b, a]), xp.stack([a, a], 1), xp.tile(b, 2), xp.repeat(a, 2)],
    real([2]),
    complex([3]),
  );
  check('diagonals', (xp, v, m) => [xp.diag(v, 1), xp.diag(m), xp.trace(m), xp.triu(m)], real([2]), real([3, 3]));
  each('constant reflect wrap edge', (mode) => check(`pad ${mode}`, (xp, x) => xp.pad(x, 2, mode), real([3, 3])));
  check(
    'append, diff and gradient',
    (xp, x, v) => [xp.append(x, v), xp.diff(x, 2), xp.gradient(x)],
    real([5]),
    real([2]),
  );
  check('bincount', (xp, w) => xp.bincount(xp.array([0, 2, 2, 1], 'int64'), w).reshape(-1), real([4]));
  check(
    'a rotation',
    (xp, t) => {
      const [c, s] = [xp.cos(t), xp.sin(t)];
      return [
        xp.array([
          [c, xp.negative(s)],
          [s, c],
        ]),
        xp.array([
          [1, 0],
          [0, xp.complex(c, s)],
        ]),
      ];
    },
    real([]),
  );
});

test('writes to arrays of its own, in a function that jit has already traced', () => {
  const edit = jit((x, v) => {
    const y = np.sin(x);
    const squares = np.square(y);
    y.setitem([[0, 2, 0]], v);
    np.add.at(y, [1, 1, 2], v);
    np.multiply(y['1:'], y[':-1'], y['1:']);
    y[3] = 5;
    return np.add(np.square(y), squares);
  });
  checkGradient('edited', (_, x, v) => edit(x, v), [complex([5]), real([3])], { on: { host: np } });
});

test('products', () => {
  check('matmul, complex', call('matmul'), complex([2, 3]), complex([3, 2]));
  check('matmul, stacks', call('matmul'), real([2, 1, 2, 3]), complex([3, 3, 2]));
  check(
    'matmul, vectors',
    (xp, a, v) => [xp.matmul(a, v), xp.dot(v, v), xp.vdot(v, v), xp.matmul(a, a.T)],
    real([2, 3]),
    complex([3]),
  );
  check(
    'einsum',
    (xp, a, b) => [xp.einsum('ijj,jk->ki', a, b), xp.einsum('abc,bd,cd', a, b, b)],
    complex([2, 3, 3]),
    real([3, 2]),
  );
  check('kron and outer', (xp, a, b) => [xp.kron(a, b), xp.outer(a, b)], complex([2, 2]), real([2, 3]));
  each('full same valid', (mode) =>
    check(
      `convolve ${mode}`,
      (xp, a, v) => [xp.convolve(a, v, mode), xp.correlate(a, v, mode)],
      complex([7]),
      complex([3]),
    ),
  );
});

test('Fourier transforms', () => {
  for (const n of [5, 6]) {
    check(`rfft ${n}`, (xp, x) => xp.fft.rfft(x), real([n]));
    check(`irfft ${n}`, (xp, z) => [xp.fft.irfft(z, n), xp.fft.irfft2(z, [2, n])], complex([2, 3]));
    check(`fft ${n}`, (xp, z) => [xp.fft.fft(z, n, 0, 'ortho'), xp.fft.ifft2(z)], complex([3, 2]));
  }
  check('rfft2', (xp, x) => xp.fft.rfft2(x), real([3, 4]));
});

test('factorisations', () => {
  check('singular values', (xp, a) => xp.linalg.svd(a, { compute_uv: false }), real([3, 2]));
  for (const sample of [real, complex]) {
    for (const shape of [
      [4, 2],
      [2, 4],
      [2, 3, 3],
    ]) {
      // The results do not depend on the phases that the decomposition is free to choose.
      check(
        `svd of ${shape}`,
        (xp, a) => {
          const [u, s, vh] = xp.linalg.svd(a, false);
          return [s, xp.matmul(u, vh), xp.abs(u), xp.abs(vh)];
        },
        sample(shape),
      );
    }
    check(
      'null space',
      (xp, a) => {
        const rest = xp.linalg.svd(a)[0][':, 2:'];
        return xp.matmul(rest, rest.T.conj());
      },
      sample([4, 2]),
    );
    check('solve', (xp, a, b) => [xp.linalg.solve(a, b), xp.linalg.inv(a)], sample([3, 3]), sample([2, 3, 2]));
    check('det', (xp, a) => [xp.linalg.det(a), xp.linalg.slogdet(a)[1]], sample([2, 3, 3]));
    check('pinv', (xp, a) => xp.linalg.pinv(a), sample([3, 2]));
    check(
      'eigh',
      (xp, a) => [xp.abs(xp.linalg.eigh(a)[1]), xp.linalg.eigh(a, 'U')[0], xp.linalg.eigvalsh(a)],
      sample([3, 3]),
    );
    check('cholesky', (xp, a) => xp.linalg.cholesky(a), np.add(sample([3, 3]), np.multiply(np.eye(3), 9)));
  }
});

test('the determinant of singular matrices has the cofactors as its gradient', () => {
  // prettier-ignore
  const cases = {
    'a zero last pivot': [[1, 2], [2, 4]],
    'a zero first pivot': [[0, 1, 2], [0, 3, 5], [0, 7, 1]],
    'only zero pivots': np.eye(5, { k: 1 }),
    'zero pivots apart': [[2, 1, 3, 1, 2], [0, 0, 1, 4, 1], [0, 0, 3, 1, 2], [0, 0, 0, 0, 5], [0, 0, 0, 0, 1]],
    'rank one': np.ones([3, 3]),
    'one element': [[0]],
    'a stack': [[[3, 1], [6, 2]], [[3, 1], [5, 2]]],
  };
  const det = (xp, a) => xp.linalg.det(a);
  for (const [label, rows] of Object.entries(cases)) check(label, det, np.array(rows, 'float64'));
  check('complex', det, np.multiply(cases['a zero first pivot'], np.complex(1, 2)));
  check('a pivot that is rounding error', det, np.matmul(real([3, 4, 3], -1, 1), real([3, 3, 4], -1, 1)));
  // The finite differences trace this outside the tape first.
  const fast = jit((a) => np.linalg.det(a));
  checkGradient('jit within', (_, a) => fast(a), [np.ones([2, 2])], { on: { host: np } });
});

test('the cofactors stay exact however many pivots are zero', () => {
  const gradient = (a) => value_and_grad((x) => np.linalg.det(x))(a)[1];
  const n = 100;
  // Without its last row and first column, this is a triangle with ones on its diagonal.
  const nilpotent = np.add(np.eye(n, { k: 1 }), np.triu(real([n, n], -0.1, 0.1), 2));
  const cofactors = np.zeros([n, n]);
  cofactors.setitem([-1, 0], (-1) ** (n - 1));
  np.testing.assert_allclose(gradient(nilpotent), cofactors, { atol: 1e-13 });
  const twoBlocks = np.eye(n, { k: 1 });
  twoBlocks.setitem([50, 51], 0);
  for (const a of [twoBlocks, np.zeros([n, n])]) np.testing.assert_array_equal(gradient(a), np.zeros([n, n]));
});

test('gradients of gradients', () => {
  const slope = (body) => (xp, x) => value_and_grad((y) => body(xp, y))(x)[1];
  check(
    'of slices',
    slope((xp, x) => xp.sum(xp.multiply(xp.sin(x['1:']), xp.exp(x[':-1'])))),
    real([4]),
  );
  check(
    'of index arrays',
    slope((xp, x) => xp.sum(xp.power(x.getitem([0, 2, 2]), 3))),
    real([3]),
  );
  check(
    'of products with zeros',
    slope((xp, x) => xp.add(xp.prod(x), xp.cumprod(x).sum())),
    np.array([0, 1.5, 0, 2]),
  );
  check(
    'of complex matmul',
    slope((xp, z) => xp.sum(xp.abs(xp.matmul(z, z)))),
    complex([2, 2]),
  );
  check(
    'at a minimum',
    slope((xp, x) => xp.sum(xp.square(xp.sin(x)))),
    np.zeros(2),
  );
});

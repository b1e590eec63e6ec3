import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np } from 'cupola';
import { assertFollows, valuesOf } from '../support/goodness.js';
import { lacking, python } from '../support/oracle.js';
import { check, thinned } from '../support/parity.js';

const skip = lacking('scipy');
const SIZE = thinned(200_000, 20_000);

// Each case gives our arguments, and SciPy's name and arguments. Together they reach every method of a sampler.
const cases = (list, law) => list.map((args) => [args, ...law(...args)]);
// prettier-ignore
const LAWS = {
  random: [[[], 'uniform']],
  uniform: [[[-2, 5], 'uniform', -2, 7]],
  standard_normal: [[[], 'norm']],
  normal: [[[3, 0.5], 'norm', 3, 0.5]],
  lognormal: [[[1, 0.5], 'lognorm', 0.5, 0, Math.E]],
  standard_exponential: [[[], 'expon']],
  exponential: [[[3], 'expon', 0, 3]],
  standard_gamma: cases([[0.05], [0.7], [1], [4.5], [1e6]], (k) => ['gamma', k]),
  gamma: [[[2, 3], 'gamma', 2, 0, 3]],
  beta: cases([[2, 5], [0.5, 0.5], [0.05, 3], [4, 0.6]], (a, b) => ['beta', a, b]),
  chisquare: cases([[0.5], [7]], (df) => ['chi2', df]),
  noncentral_chisquare: cases([[0.5, 3], [0.5, 50], [1, 2], [4, 9]], (df, nonc) => ['ncx2', df, nonc]),
  f: [[[3, 8], 'f', 3, 8]],
  noncentral_f: [[[3, 8, 2], 'ncf', 3, 8, 2]],
  standard_t: cases([[0.8], [5], [Infinity]], (df) => ['t', df]),
  standard_cauchy: [[[], 'cauchy']],
  gumbel: [[[1, 2], 'gumbel_r', 1, 2]],
  laplace: [[[1, 2], 'laplace', 1, 2]],
  logistic: [[[1, 2], 'logistic', 1, 2]],
  pareto: [[[2.5], 'lomax', 2.5]],
  power: cases([[0.4], [3]], (a) => ['powerlaw', a]),
  rayleigh: [[[2], 'rayleigh', 0, 2]],
  weibull: [[[1.5], 'weibull_min', 1.5]],
  wald: cases([[2, 3], [50, 0.1]], (mean, scale) => ['invgauss', mean / scale, 0, scale]),
  vonmises: [[[1, 0], 'uniform', -Math.PI, 2 * Math.PI], ...cases([[0, 1e-5], [0, 0.7], [1, 40], [-2, 1e7]], (mu, kappa) => ['vonmises', kappa, mu])],
  triangular: cases([[1, 2, 5], [0, 0, 1], [0, 1, 1]], (a, b, c) => ['triang', (b - a) / (c - a), a, c - a]),
  binomial: cases([[1, 0.3], [19, 0.5], [20, 0.5], [30, 0.9], [1000, 0.7], [1e9, 3e-9], [1e13, 0.3]], (n, p) => ['binom', n, p]),
  poisson: [...cases([[0.1], [9.9], [10], [250]], (lam) => ['poisson', lam]), [[1e16], 'norm', 1e16, 1e8]],
  geometric: cases([[0.7], [1e-6]], (p) => ['geom', p]),
  negative_binomial: cases([[0.5, 0.3], [40, 0.2]], (n, p) => ['nbinom', n, p]),
  hypergeometric: cases([[1, 1, 1], [2, 90, 5], [7, 13, 5], [60, 25, 70], [5000, 9000, 800]], (good, bad, n) => ['hypergeom', good + bad, good, n]),
  logseries: cases([[0.3], [0.98]], (p) => ['logser', p]),
  zipf: cases([[2], [4.5]], (a) => ['zipf', a]),
  integers: cases([[-3, 4], [0, 3e15]], (low, high) => ['randint', low, high]),
};

for (const [name, list] of Object.entries(LAWS)) {
  test(`${name} follows its law, and the device draws what the host does`, { skip }, () => {
    list.forEach(([args, law, ...lawArgs], seed) => {
      const label = `${name}(${args})`;
      const sample = cp.random.default_rng(seed)[name](...args, SIZE);
      assertFollows(label, sample, python('scipy.stats')[law](...lawArgs));
      const numpy = python('numpy.random').default_rng(seed);
      assert.equal(sample.dtype.name, numpy[name](...args, 1).dtype.name);
      // CUDA's math functions round differently from the host's.
      const onDevice = valuesOf(sample);
      valuesOf(np.random.default_rng(seed)[name](...args, 500)).forEach((value, i) =>
        assert.ok(Math.abs(value - onDevice[i]) <= 1e-9 * Math.abs(value), `${label}: element ${i}`),
      );
    });
  });
}

test('float32 draws follow their laws', { skip }, () => {
  for (const name of ['random', 'standard_normal', 'standard_exponential', 'uniform', 'gamma']) {
    const [args, law, ...lawArgs] = LAWS[name][0];
    const sample = cp.random.default_rng(3)[name](...args, SIZE, { dtype: 'float32' });
    assert.equal(sample.dtype, cp.float32);
    assertFollows(name, sample, python('scipy.stats')[law](...lawArgs));
  }
});

test('neighbouring normal values are independent', { skip }, () => {
  for (const dtype of ['float32', 'float64']) {
    const z = cp.random.default_rng(4).standard_normal([SIZE, 4], dtype).get();
    assertFollows(`${dtype} sums`, z.sum(1), python('scipy.stats').norm(0, 2));
    assertFollows(`${dtype} squares`, np.square(z).sum(1), python('scipy.stats').chi2(4));
  }
});

test('each element follows its own parameters', { skip }, () => {
  const stats = python('scipy.stats');
  const rng = cp.random.default_rng(5);
  const [x, k, n] = [
    rng.normal([[0], [10]], [1, 3], [SIZE, 2, 2]),
    rng.hypergeometric([4, 50], 30, [[3], [20]], [SIZE, 2, 2]),
    rng.integers([[-5], [2]], [4, 90], [SIZE, 2, 2], 'int8'),
  ].map((a) => a.get());
  for (const [i, j] of [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]) {
    assertFollows('normal', x.getitem(':', i, j), stats.norm([0, 10][i], [1, 3][j]));
    assertFollows('hypergeometric', k.getitem(':', i, j), stats.hypergeom([34, 80][j], [4, 50][j], [3, 20][i]));
    assertFollows('integers', n.getitem(':', i, j), stats.randint([-5, 2][i], [4, 90][j]));
  }
});

test('dirichlet has beta marginals, also where gamma variates underflow', { skip }, () => {
  const alpha = [0.3, 2, 5];
  const x = cp.random.default_rng(6).dirichlet(alpha, SIZE).get();
  alpha.forEach((a, i) => assertFollows(`component ${i}`, x.getitem(':', i), python('scipy.stats').beta(a, 7.3 - a)));
  const sparse = cp.random.default_rng(6).dirichlet([1e-5, 0, 3e-5], SIZE).get();
  assert.ok(np.allclose(sparse.sum(1), 1));
  assert.equal(Number(sparse.getitem(':', 1).max()), 0);
  assertFollows('the winner', np.rint(sparse.getitem(':', 0)), python('scipy.stats').bernoulli(0.25));
});

test('multinomial has binomial marginals that add up', { skip }, () => {
  const p = [0.1, 0.25, 0, 0.05, 0.6];
  const counts = cp.random.default_rng(7).multinomial(50, p.with(-1, 0), SIZE).get();
  assert.deepEqual([...new Set(counts.sum(1).tolist())], [50]);
  assert.equal(Number(counts.getitem(':', 2).max()), 0);
  for (const i of [0, 1, 3, 4])
    assertFollows(`outcome ${i}`, counts.getitem(':', i), python('scipy.stats').binom(50, p[i]));
});

const draws = (list) => {
  for (const [name, ...args] of list)
    check(`${name}(${args.join('; ')})`, (xp) => xp.asarray(xp.random.default_rng(1)[name](...args)));
};

test('multivariate_normal has its mean and covariance', { skip }, () => {
  const stats = python('scipy.stats');
  const mean = [1, -2, 0.5];
  const cov = np.array([
    [4, 1, -1],
    [1, 2, 0.5],
    [-1, 0.5, 1],
  ]);
  for (const method of ['svd', 'eigh', 'cholesky']) {
    const x = cp.random.default_rng(8).multivariate_normal(mean, cov, SIZE, { method, check_valid: 'raise' }).get();
    const centred = np.subtract(x, mean);
    const distances = np.multiply(centred.matmul(np.linalg.inv(cov)), centred).sum(1);
    assertFollows(`${method}: Mahalanobis distances`, distances, stats.chi2(3));
    assertFollows(`${method}: sums`, x.sum(1), stats.norm(-0.5, Math.sqrt(8)));
  }
});

test('multivariate_normal checks the covariance as asked', (t) => {
  const rng = cp.random.default_rng(8);
  const [x, y] = rng
    .multivariate_normal(
      [0, 0],
      [
        [1, 2],
        [2, 4],
      ],
      50,
      'raise',
    )
    .get().T;
  assert.ok(np.allclose(np.multiply(x, 2), y, { atol: 1e-6 }) && x.std().item() > 0.5);

  const indefinite = [
    [1, 2],
    [2, 1],
  ];
  const warn = t.mock.method(console, 'warn', () => {});
  rng.multivariate_normal([0, 0], indefinite, { check_valid: 'ignore' });
  assert.equal(warn.mock.callCount(), 0);
  rng.multivariate_normal([0, 0], indefinite);
  assert.equal(warn.mock.callCount(), 1);
  assert.throws(() => cp.random.multivariate_normal([0, 0], indefinite), { name: 'LinAlgError', message: /'eigh'/ });
  const single = cp.random.multivariate_normal([0, 0], cp.eye(2), [4, 3], { dtype: 'float32' });
  assert.deepEqual([[...single.shape], single.dtype], [[4, 3, 2], cp.float32]);
  // prettier-ignore
  draws([
    ['multivariate_normal', [0, 0], indefinite, 1, 'raise'], ['multivariate_normal', [0, 0], [[1]]],
    ['multivariate_normal', 0, [[1]]], ['multivariate_normal', [1, 2], [[0, 0], [0, 0]]],
    ['multivariate_normal', [1], [[1]], 0], ['multivariate_normal', [1], [[1]], { method: 'qr' }],
  ]);
});

test('degenerate parameters give what NumPy gives', () => {
  // prettier-ignore
  draws([
    ['normal', [1, 2], 0], ['normal', 0, NaN, 2], ['uniform', 2, 2, 3], ['exponential', 0, 2], ['gamma', 0, 1, 2],
    ['gamma', NaN, 1, 2], ['standard_gamma', Infinity, 2], ['weibull', 0, 2], ['vonmises', 0, NaN, 2], ['beta', NaN, 1, 2],
    ['noncentral_chisquare', 0.5, NaN, 2], ['poisson', 0, 2], ['binomial', [[0], [7]], [0, 1]], ['geometric', 1, 2],
    ['negative_binomial', 3, 1, 2], ['logseries', 0, 2], ['zipf', 5000, 2], ['hypergeometric', [0, 4, 4], [5, 0, 5], [3, 3, 9]],
    ['integers', 5, 6, [2, 2]], ['integers', 5, 5, 0], ['integers', 255, 256, 2, 'uint8'], ['integers', 1, 2, 2, 'bool'],
    ['integers', 2n ** 64n - 1n, 2n ** 64n, 2, 'uint64'], ['integers', [3, 4], [3, 4], { endpoint: true }],
    ['multinomial', [3, 4], [0, 1, 0]], ['multinomial', 3, [[1, 0], [0, 1]], [3, 2]], ['multinomial', 3, [1]],
    ['dirichlet', [0, 2], [1, 2]], ['random', [2, 0]], ['poisson', []], ['normal', 4.5, 0],
  ]);
});

test('bad parameters raise what NumPy raises', () => {
  // prettier-ignore
  draws([
    ['normal', 0, -1], ['normal', 0, [1, NaN, -1]], ['normal', [1, 2], [1, 2, 3]], ['normal', [1, 2], 1, 3],
    ['normal', [[1], [2]], 1, 2], ['normal', cp.complex(1, 1)], ['random', -1], ['random', 2.5], ['random', 2, 'int32'],
    ['uniform', 0, Infinity], ['uniform', [0, NaN], 1], ['exponential', -1], ['gamma', -1], ['gamma', 1, -1], ['beta', 0, 1],
    ['chisquare', 0], ['f', 1, 0], ['noncentral_chisquare', 1, -1], ['standard_t', 0], ['pareto', 0], ['power', 0],
    ['rayleigh', -1], ['weibull', -1], ['wald', 0, 1], ['vonmises', 0, -1], ['triangular', 1, 0, 2], ['triangular', 1, 1, 1],
    ['binomial', -1, 0.5], ['binomial', 3, 1.5], ['binomial', 3, NaN], ['poisson', -1], ['poisson', NaN], ['poisson', 1e19],
    ['geometric', 0], ['logseries', 1], ['zipf', 1], ['zipf', NaN], ['negative_binomial', 0, 0.5], ['negative_binomial', 1, 0],
    ['negative_binomial', 1e18, 0.01], ['hypergeometric', 2, 2, 5], ['hypergeometric', -1, 2, 1], ['integers', 0],
    ['integers', 3, 3], ['integers', [1, 5], 5], ['integers', 0, 257, 2, 'uint8'], ['integers', -1, 5, 2, 'uint8'],
    ['integers', 0, [5, 300], 2, 'int8'], ['integers', 0, 5, 2, 'float64'], ['dirichlet', [1, -1]], ['dirichlet', [[1, 1]]],
    ['multinomial', 3, [0.7, 0.7, 0]], ['multinomial', -1, [1]], ['multinomial', 3, []],
  ]);
  assert.throws(() => cp.random.normal(0, -2), /normal: scale must be zero or positive, not -2/);
  assert.throws(() => cp.random.binomial(2.5, 0.5), /n must be a whole number/);
  assert.throws(() => cp.random.randint(2.5), /high must be a whole number/);
});

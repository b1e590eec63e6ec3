// One operation for each part of the addon, compared with NumPy and SciPy.
import { test } from 'node:test';
import '../support/integers.js';
import { ALL_DTYPES, check, sample } from '../support/parity.js';
import { checkScipy } from '../support/scipy.js';

test('arithmetic, comparisons and casts in every dtype', () => {
  for (const dtype of ALL_DTYPES) {
    const operands = (xp) => [1, 2].map((seed) => sample(xp, dtype, [7, 19], { seed }));
    check(`add ${dtype}`, (xp) => xp.add(...operands(xp)));
    check(`multiply ${dtype}`, (xp) => xp.multiply(...operands(xp)), { ulps: 2 });
    check(`less ${dtype}`, (xp) => xp.less(...operands(xp)));
    check(`cast ${dtype}`, (xp) => operands(xp)[0].astype('complex128'));
    check(`sort ${dtype}`, (xp) => xp.sort(operands(xp)[0]), { signedZeros: false });
  }
});

test('products round before they are added, as in NumPy', () =>
  check('x * y + z', (xp) => {
    const [x, y, z] = [1, 2, 3].map((seed) => sample(xp, 'float64', 1000, { seed }));
    return xp.add(xp.multiply(x, y), z);
  }));

test('transcendental functions', () => {
  for (const name of ['exp', 'sin', 'tanh', 'arctan'])
    for (const dtype of ['float32', 'float64']) check(name, (xp) => xp[name](sample(xp, dtype, 500)), { ulps: 4 });
});

test('reductions, scans, masks and sorts on several threads', () =>
  check('300,000 integers', (xp) => {
    const x = sample(xp, 'int32', 300_000, { low: -1e6, high: 1e6 });
    const parts = [xp.cumsum(x), x.getitem(xp.greater(x, 0)), xp.argsort(x, { kind: 'stable' })];
    return [x.sum(), x.argmax(), ...parts.map((part) => part.getitem('::997'))];
  }));

test('BLAS, LAPACK and the FFT', () =>
  check(
    '40 by 40',
    (xp) => {
      const a = xp.add(sample(xp, 'float64', [40, 40]), xp.multiply(xp.eye(40), 100));
      return [xp.matmul(a, a), xp.linalg.inv(a), xp.linalg.svdvals(a), xp.fft.fft2(a)];
    },
    { ulps: 256, scale: 1000 },
  ));

test("SciPy's chapters load on first use, and their loops run", () => {
  const image = (xp) => sample(xp, 'float64', [30, 40]);
  const close = { ulps: 64, scale: 1 };
  checkScipy('ndimage', 'gaussian_filter', (ndimage, xp) => ndimage.gaussian_filter(image(xp), 1.5), close);
  checkScipy('ndimage', 'label', (ndimage, xp) => ndimage.label(xp.greater(image(xp), 2))[0]);
  checkScipy('signal', 'lfilter', (signal, xp) => signal.lfilter([0.5, 0.25], [1, -0.5], image(xp)), close);
  checkScipy('special', 'gammaln', (special, xp) => special.gammaln(image(xp)), close);
});

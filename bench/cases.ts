// Each case is the same program in Cupola and in Python, over the random vectors a, b and c.
import { type ArrayModule, type NDArray, cp, cupyx } from 'cupola';

export interface Case {
  name: string;
  /** Builds the inputs, untimed, and returns what is timed. */
  prepare(xp: ArrayModule, a: NDArray, b: NDArray, c: NDArray): () => NDArray;
  /** Python statements that build the inputs. `sparse()` is SciPy's or CuPy's. */
  setUp?: string;
  python: string;
  /** How far the sums of magnitudes may differ, relatively. */
  tolerance?: number;
}

const FUSED: Case[] = [
  { name: 'a + b', prepare: (_xp, a, b) => () => a + b, python: 'a + b' },
  { name: '2*a + 3*b - a*c', prepare: (_xp, a, b, c) => () => 2 * a + 3 * b - a * c, python: '2 * a + 3 * b - a * c' },
  {
    name: 'log1p(exp(-abs(a)))',
    prepare: (xp, a) => () => xp.log1p(xp.exp(-xp.abs(a))),
    python: 'xp.log1p(xp.exp(-xp.abs(a)))',
  },
  { name: 'sum((a - b)**2)', prepare: (xp, a, b) => () => xp.sum((a - b) ** 2), python: 'xp.sum((a - b) ** 2)' },
];

/** A square matrix from the first of the vector's elements: one in `share`. */
function squareOf(a: NDArray, share: number): NDArray {
  const n = Math.floor(Math.sqrt(a.size / share));
  return a[`:${n * n}`].reshape(n, n);
}

function onSquare(name: string, share: number, run: (xp: ArrayModule, m: NDArray) => NDArray, python: string): Case {
  return {
    name,
    prepare(xp, a) {
      const m = squareOf(a, share);
      return () => run(xp, m);
    },
    setUp: `n = int((a.size / ${share}) ** 0.5); m = a[: n * n].reshape(n, n)`,
    python,
    tolerance: 1e-6,
  };
}

const LIBRARIES: Case[] = [
  onSquare('matmul', 10, (xp, m) => xp.matmul(m, m), 'm @ m'),
  onSquare('solve', 10, (xp, m) => xp.linalg.solve(m, m[0]), 'xp.linalg.solve(m, m[0])'),
  onSquare('svd', 100, (xp, m) => xp.linalg.svd(m)[1], 'xp.linalg.svd(m)[1]'),
  onSquare('fft2', 10, (xp, m) => xp.fft.fft2(m), 'xp.fft.fft2(m)'),
  onSquare(
    'convolve, 31 taps',
    10,
    (xp, m) => xp.convolve(m.ravel(), m.ravel()[':31']),
    'xp.convolve(m.ravel(), m.ravel()[:31])',
  ),
  {
    name: 'standard_normal',
    prepare: (xp, a) => () => xp.random.default_rng(1).standard_normal(a.size),
    python: 'xp.random.default_rng(1).standard_normal(a.size)',
    // The streams differ, so only their statistics agree.
    tolerance: 0.2,
  },
  {
    name: 'sparse times vector',
    prepare(_xp, a, b) {
      const n = Math.floor(a.size / 10);
      const [matrix, v] = [
        cupyx.scipy.sparse.diags([a[`:${n - 9}`], b[`:${n}`], a[`:${n - 1}`]], [-9, 0, 1]).tocsr(),
        cp.asarray(b[`:${n}`]),
      ];
      return () => matrix.dot(v);
    },
    setUp: 'n = a.size // 10; matrix = sparse().diags([a[: n - 9], b[:n], a[: n - 1]], [-9, 0, 1]).tocsr(); v = b[:n]',
    python: 'matrix @ v',
  },
];

export const GROUPS = { fused: FUSED, libraries: LIBRARIES };

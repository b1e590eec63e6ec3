// Work that both sides hand to a BLAS, LAPACK or sparse library, where the aim is parity.
import { type ArrayModule, type NDArray, cp, cupyx } from 'cupola';
import type { Case } from './case.ts';

function onSquare(name: string, n: number, run: (xp: ArrayModule, m: NDArray) => NDArray, python: string): Case {
  return {
    name: `${name}, ${n} × ${n}`,
    prepare(xp, draw) {
      const m = draw(n, n) - 0.5;
      return () => run(xp, m);
    },
    setUp: `m = draw(${n}, ${n}) - 0.5`,
    python,
    tolerance: 1e-6,
  };
}

function sparseProduct(n: number): Case {
  return {
    name: `sparse times vector, ${n} rows`,
    prepare(_xp, draw) {
      const matrix = cupyx.scipy.sparse.diags([draw(n - 9), draw(n), draw(n - 1)], [-9, 0, 1]).tocsr();
      const v = cp.asarray(draw(n));
      return () => matrix.dot(v);
    },
    setUp: `matrix = scipy('sparse').diags([draw(${n - 9}), draw(${n}), draw(${n - 1})], [-9, 0, 1]).tocsr()
v = draw(${n})`,
    python: 'matrix @ v',
  };
}

/** For matrices of about `n` elements. */
export function libraries(n: number): Case[] {
  const side = Math.floor(Math.sqrt(n));
  return [
    onSquare('matmul', side, (xp, m) => xp.matmul(m, m), 'm @ m'),
    onSquare('solve', side, (xp, m) => xp.linalg.solve(m, m[0]), 'xp.linalg.solve(m, m[0])'),
    onSquare('svd', Math.ceil(side / 3), (xp, m) => xp.linalg.svd(m)[1], 'xp.linalg.svd(m)[1]'),
    sparseProduct(n),
  ];
}

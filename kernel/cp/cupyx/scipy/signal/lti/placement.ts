/**
 * Pole placement by eigenstructure assignment, on the host. Each pole's eigenvector is free within a subspace. They are
 * chosen for the greatest |det X|, which makes the poles insensitive: one at a time as by Kautsky, Nichols and Van Dooren,
 * or two at a time as by Tits and Yang.
 */
import { type NumberLike, oneOf, toInteger, toNumber } from '../../../../core/array/arguments.js';
import { type Input, type Lazy, force } from '../../../../core/array/convert.js';
import { castTo } from '../../../../core/array/elementwise.js';
import type { NDArray } from '../../../../core/array/ndarray.js';
import { here, moveTo, on } from '../../../../core/array/placement.js';
import { routine, scoped } from '../../../../core/calls/routine.js';
import { host } from '../../../../core/devices/devices.js';
import { basicView, sliceAxis } from '../../../../core/indexing/indexing.js';
import { dtypes } from '../../../../ir/dtype.js';
import { LinAlgError, ValueError } from '../../../../ir/errors.js';
import { formatShape } from '../../../../ir/shape.js';
import { eye, ones } from '../../../../routines/creation/from-shape.js';
import { qr, singularFactors } from '../../../../routines/linalg/decompositions.js';
import { eigh, eigvals } from '../../../../routines/linalg/eigen.js';
import { det } from '../../../../routines/linalg/determinants.js';
import { matrix_rank, norm } from '../../../../routines/linalg/norms.js';
import { lstsq, solve } from '../../../../routines/linalg/solving.js';
import { adjoint, transposed } from '../../../../routines/linalg/stacks.js';
import { stack } from '../../../../routines/manipulation/joining.js';
import { divide, multiply, subtract } from '../../../../routines/math/arithmetic.js';
import { conjugate, imag, real } from '../../../../routines/math/complex.js';
import { matmul } from '../../../../routines/products/matmul.js';
import { outer } from '../../../../routines/products/products.js';
import { type Complex, complex, conjugated, distance, isReal, lexically } from '../design/host/complex.js';
import { type Vector, hostCopy, readVector, tabulate, upload, uploadReals } from '../design/host/vectors.js';

/** What `place_poles` gives. */
export interface Placement {
  /** K, for the feedback u = −K x. */
  gain_matrix: NDArray;
  /** The eigenvalues of A − B K, in the order of `requested_poles`. */
  computed_poles: NDArray;
  /** The real poles in rising order, and then the conjugate pairs. */
  requested_poles: NDArray;
  /** The eigenvectors of A − B K, as columns. */
  X: NDArray;
  /** The relative change of det X in the last sweep: 0 with one input, and NaN with as many as states. */
  rtol: number;
  /** The number of sweeps: 0 with one input, and NaN with as many as states. */
  nb_iter: number;
}

/** A real pole, or the lower of a conjugate pair. */
interface Mode {
  pole: Complex;
  /** Orthonormal columns that span the eigenvectors which feedback can give it. */
  basis: NDArray;
  vector: NDArray;
}

function inOrder({ items, dtype }: Vector): Vector {
  const [lower, upper] = [items, items.map(conjugated)].map((poles) =>
    poles.filter((pole) => pole.imag < 0).sort(lexically),
  );
  if (lower.length !== upper.length || lower.some((pole, i) => distance(pole, upper[i]) !== 0))
    throw new ValueError('complex poles must come in conjugate pairs');
  return {
    items: [...items.filter(isReal).sort(lexically), ...lower.flatMap((pole) => [pole, conjugated(pole)])],
    dtype,
  };
}

const column = (matrix: NDArray, i: number): NDArray => basicView(transposed(matrix), [i]);
const unit = (vector: NDArray): NDArray => force(divide(vector, norm(vector)));

/** Orthonormal columns that are orthogonal to the given ones. */
const complementOf = (columns: Lazy): NDArray =>
  sliceAxis(force(qr(columns, 'complete')[0]), 1, columns.node.shape[1], null);

/** A conjugate pair spans the same plane as the real and the imaginary part of one of them. */
const realColumns = (modes: Mode[], order: number): Lazy =>
  modes.length === 0
    ? ones([order, 0])
    : stack(
        modes.flatMap(({ pole, vector }) => (isReal(pole) ? [vector] : [real(vector), imag(vector)])),
        1,
      );

/** The best eigenvectors for one or two real poles, or for one conjugate pair, while the others stay. */
function bestVectors(chosen: Mode[], modes: Mode[]): NDArray[] {
  const [{ pole, basis, vector }, other] = chosen;
  const free = complementOf(
    realColumns(
      modes.filter((mode) => !chosen.includes(mode)),
      vector.size,
    ),
  );
  if (free.shape[1] === 1) {
    const projected = force(matmul(basis, matmul(column(free, 0), basis)));
    return [toNumber(norm(projected), 'the norm') > 1e-8 ? unit(projected) : vector];
  }
  // det X is a multiple of the area that the two columns span in the free plane, which is this bilinear form of them.
  const area = force(subtract(outer(column(free, 0), column(free, 1)), outer(column(free, 1), column(free, 0))));
  const form = force(matmul(matmul(adjoint(basis), area), (other ?? chosen[0]).basis));
  if (isReal(pole)) {
    const [left, , right] = singularFactors(form, form.dtype, false);
    return [force(matmul(basis, column(left, 0))), force(matmul(other.basis, basicView(right, [0])))];
  }
  const [values, vectors] = eigh(multiply(form, complex(0, 1)));
  const { items } = readVector(values, 'the eigenvalues');
  return [force(matmul(basis, column(vectors, -items[0].real > items.at(-1)!.real ? 0 : -1)))];
}

const SINGULAR = Math.sqrt(Number.EPSILON);

function improve(modes: Mode[], inPairs: boolean, rtol: number, maxiter: number): [change: number, sweeps: number] {
  const reals = modes.filter(({ pole }) => isReal(pole));
  const pairs =
    inPairs && reals.length > 1 ? reals.flatMap((mode, i) => reals.slice(i + 1).map((other) => [mode, other])) : [];
  const groups = [...pairs, ...modes.filter((mode) => pairs.length === 0 || !isReal(mode.pole)).map((mode) => [mode])];
  const volume = (): number => scoped(() => Math.abs(toNumber(det(realColumns(modes, modes[0].vector.size)), 'det X')));
  let [before, change] = [volume(), NaN];
  for (let sweeps = 1; sweeps <= maxiter; sweeps++) {
    for (const group of groups)
      scoped(() => bestVectors(group, modes)).forEach((vector, i) => (group[i].vector = vector));
    const after = Math.max(volume(), SINGULAR);
    [before, change] = [after, Math.abs(after - before) / after];
    if (change < rtol && after > SINGULAR) return [change, sweeps];
  }
  if (rtol > 0)
    console.warn(
      `place_poles: det X still changed by ${change} after ${maxiter} sweeps; raise maxiter for a more robust gain`,
    );
  return [change, maxiter];
}

/** `unreached` spans the directions that no input drives. In them, A − pole must already vanish on an eigenvector. */
function modesOf(A: NDArray, unreached: NDArray, poles: Complex[]): Mode[] {
  return poles
    .filter((pole) => pole.imag <= 0)
    .map((pole, i, all) => {
      const shifted = subtract(A, multiply(eye(A.length), isReal(pole) ? pole.real : pole));
      const basis = complementOf(adjoint(matmul(transposed(unreached), shifted)));
      // A repeated pole starts from a different vector each time.
      const repeats = all.slice(0, i).filter((other) => distance(other, pole) === 0).length;
      return {
        pole,
        basis,
        vector: unit(repeats > 0 ? column(basis, repeats) : force(matmul(basis, ones(basis.shape[1])))),
      };
    });
}

/** The real block-diagonal matrix with these eigenvalues. */
const modalMatrix = (poles: Complex[]): NDArray =>
  uploadReals(
    poles.flatMap(({ real: level, imag: turn }, row) =>
      tabulate(poles.length, (i) => (i === row ? level : i === row - Math.sign(turn) ? -turn : 0)),
    ),
    [poles.length, poles.length],
  );

type Loop = [closed: Lazy, X: Lazy, change: number, sweeps: number];

function closedLoop(A: NDArray, B: NDArray, poles: Complex[], inPairs: boolean, rtol: number, maxiter: number): Loop {
  const rank = toInteger(matrix_rank(B), 'the rank');
  if (poles.some((pole) => poles.filter((other) => distance(pole, other) === 0).length > rank))
    throw new ValueError(
      `a pole may occur at most as often as the rank of B, which is ${rank}; move repeated poles apart`,
    );
  if (rank === A.length) return [modalMatrix(poles), eye(rank), NaN, NaN];
  const modes = modesOf(
    A,
    rank === B.shape[1] ? complementOf(B) : sliceAxis(singularFactors(B, B.dtype, true)[0], 1, rank, null),
    poles,
  );
  const [change, sweeps] = rank > 1 ? improve(modes, inPairs, rtol, maxiter) : [0, 0];
  const X = force(
    castTo(
      stack(
        modes.flatMap(({ pole, vector }) => (isReal(pole) ? [vector] : [vector, conjugate(vector)])),
        1,
      ),
      dtypes.complex128,
    ),
  );
  try {
    return [
      real(transposed(solve(transposed(X), transposed(multiply(X, upload({ items: poles, dtype: X.dtype })))))),
      X,
      change,
      sweeps,
    ];
  } catch (error) {
    if (error instanceof LinAlgError)
      throw new ValueError('these poles cannot be placed; check that (A, B) is controllable');
    throw error;
  }
}

function toPlant(A: Input, B: Input): NDArray[] {
  const [a, b] = [A, B].map(hostCopy);
  if (a.ndim !== 2 || b.ndim !== 2 || a.shape[1] !== a.length || b.length !== a.length || b.size === 0)
    throw new ValueError(
      `A must be square and B a matrix with as many rows, and their shapes are ${formatShape(a.shape)} and ${formatShape(b.shape)}`,
    );
  if (a.dtype.kind === 'c' || b.dtype.kind === 'c') throw new TypeError('A and B must be real');
  return [a, b].map((matrix) => force(castTo(matrix, dtypes.float64)));
}

/**
 * The state feedback K, as `gain_matrix`, that gives A − B K the eigenvalues `poles`. With several inputs there are many,
 * and a robust one is sought until det X changes by less than `rtol`. The method `'KNV0'` takes real poles only.
 * @example cupyx.scipy.signal.place_poles([[0, 1], [0, 0]], [[0], [1]], [-1, -2]).gain_matrix
 */
export const place_poles = routine(
  ['?A', '?B', '?poles', 'method', 'rtol', 'maxiter'],
  (
    A: Input,
    B: Input,
    poles: Input,
    method: 'YT' | 'KNV0' = 'YT',
    rtol: NumberLike = 1e-3,
    maxiter: NumberLike = 30,
  ): Placement => {
    const inPairs = oneOf(method, 'method', ['YT', 'KNV0']) === 'YT';
    const [tolerance, limit, wanted] = [
      toNumber(rtol, 'rtol'),
      toInteger(maxiter, 'maxiter'),
      inOrder(readVector(poles, 'poles')),
    ];
    if (!(tolerance <= 1) || limit < 1)
      throw new ValueError(`rtol must be at most 1 and maxiter at least 1, not ${tolerance} and ${limit}`);
    if (!inPairs && !wanted.items.every(isReal)) throw new ValueError("complex poles need the method 'YT'");
    const device = here();
    return on(host, () => {
      const [a, b] = toPlant(A, B);
      if (wanted.items.length !== a.length)
        throw new ValueError(`give a pole for each of the ${a.length} states, not ${wanted.items.length}`);
      const [closed, X, change, sweeps] = closedLoop(a, b, wanted.items, inPairs, tolerance, limit);
      const gain = force(lstsq(b, subtract(a, closed))[0]);
      const computed = inOrder(readVector(eigvals(subtract(a, matmul(b, gain))), 'the poles'));
      const [gain_matrix, computed_poles, requested_poles, vectors] = [
        gain,
        upload(computed),
        upload(wanted),
        force(X),
      ].map((array) => moveTo(array, device));
      return { gain_matrix, computed_poles, requested_poles, X: vectors, rtol: change, nb_iter: sweeps };
    });
  },
);

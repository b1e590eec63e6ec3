/** The rotation that best turns one set of vectors onto another. */
import { toNumber } from '../../../../core/array/arguments.js';
import { type Lazy, force } from '../../../../core/array/convert.js';
import { reverseAxes } from '../../../../core/array/layout.js';
import type { NDArray } from '../../../../core/array/ndarray.js';
import { ValueError } from '../../../../ir/errors.js';
import { formatShape, sameShape } from '../../../../ir/shape.js';
import { failsAnywhere } from '../../../../routines/conditions.js';
import { eye, ones } from '../../../../routines/creation/from-shape.js';
import { where } from '../../../../routines/indexing/where.js';
import { svd } from '../../../../routines/linalg/decompositions.js';
import { det } from '../../../../routines/linalg/determinants.js';
import { reshape } from '../../../../routines/manipulation/shape.js';
import { absolute, add, divide, multiply, sign, sqrt, subtract } from '../../../../routines/math/arithmetic.js';
import { logical_not } from '../../../../routines/math/bits.js';
import { equal, greater_equal, isinf, less } from '../../../../routines/math/comparison.js';
import { arctan2 } from '../../../../routines/math/trigonometry.js';
import { matmul } from '../../../../routines/products/matmul.js';
import { cross } from '../../../../routines/products/products.js';
import { mean } from '../../../../routines/statistics/moments.js';
import { argmax, argmin, sum } from '../../../../routines/statistics/reductions.js';
import { asDoubles, rowsAt } from '../points.js';
import { fromMatrix } from './matrices.js';
import { rotated } from './methods.js';
import {
  column,
  ending,
  fromRotationVector,
  joined,
  normalized,
  partsOf,
  product,
  squaredLength,
} from './quaternions.js';

interface Alignment {
  q: NDArray;
  sensitivity?: NDArray;
}

/** Kabsch's solution: the rotation nearest to the weighted sum of `a b^T`. */
function bestFit(a: NDArray, b: NDArray, weights: NDArray, wantsSensitivity: boolean): Alignment {
  const moments = force(matmul(reverseAxes(force(multiply(a, column(weights)))), b));
  const [u, s, vh] = svd(moments) as unknown as NDArray[];
  const mirror = joined([1, 1, sign(det(matmul(u, vh)))]);
  const q = fromMatrix(force(matmul(multiply(u, mirror), vh)), true);
  if (!wantsSensitivity) return { q };
  const [x, y, z] = partsOf(force(multiply(s, mirror)));
  const pairs = add(add(multiply(x, y), multiply(y, z)), multiply(z, x));
  const scale = divide(mean(weights), multiply(multiply(add(x, y), add(y, z)), add(z, x)));
  return {
    q,
    sensitivity: force(multiply(add(multiply(eye(3), pairs), matmul(moments, reverseAxes(moments))), scale)),
  };
}

/** The least turn from one unit vector to another. Between opposites, any axis across them serves. */
function shortestTurn(from: NDArray, to: NDArray): NDArray {
  const normal = force(cross(from, to));
  const sine = force(sqrt(squaredLength(normal)));
  const across = cross(rowsAt(eye(3), argmin(absolute(to))), to);
  const axis = normalized(force(where(less(sine, 1e-15), across, normal)));
  return fromRotationVector(force(multiply(axis, arctan2(sine, matmul(from, to)))));
}

/** Aligns the pair `primary` exactly, and then turns about it to fit the others. */
function constrainedFit(a: NDArray, b: NDArray, weights: NDArray, primary: Lazy): Alignment {
  const [to, from] = [a, b].map((vectors) => {
    const vector = rowsAt(vectors, primary);
    if (failsAnywhere(equal(squaredLength(vector), 0)))
      throw new ValueError('a vector of length 0 has no direction to align');
    return normalized(vector);
  });
  const first = shortestTurn(from, to);
  if (a.length === 1) return { q: first };
  const moved = force(rotated(first, b));
  const sine = matmul(weights, matmul(cross(moved, a), to));
  const cosine = matmul(weights, subtract(sum(multiply(moved, a), 1), multiply(matmul(moved, to), matmul(a, to))));
  return { q: product(fromRotationVector(force(multiply(to, arctan2(sine, cosine)))), first) };
}

function toVectors(given: NDArray, name: string): NDArray {
  if (given.ndim <= 2) return force(reshape(ending(given, name, [3]), [given.size / 3, 3]));
  throw new ValueError(`${name} must have shape (3,) or (n, 3), not ${formatShape(given.shape)}`);
}

export function align(
  targets: NDArray,
  sources: NDArray,
  given: NDArray | null,
  wantsSensitivity: boolean,
): Alignment & { rssd: NDArray } {
  const [a, b] = [toVectors(targets, 'a'), toVectors(sources, 'b')];
  if (a.length !== b.length || a.length === 0)
    throw new ValueError(`a and b must hold equally many vectors, and at least one, not ${a.length} and ${b.length}`);
  const all = given ? asDoubles(given, 'weights') : force(ones(a.length));
  if (!sameShape(all.shape, [a.length]))
    throw new ValueError(
      `weights must have one value for each of the ${a.length} vectors, not ${formatShape(all.shape)}`,
    );
  if (given && failsAnywhere(logical_not(greater_equal(all, 0)))) throw new ValueError('weights must be 0 or more');
  const infinite = given ? toNumber(sum(isinf(all)), 'weights') : 0;
  if (infinite > 1) throw new ValueError('only one weight may be infinite, as only one pair can be aligned exactly');
  const isConstrained = infinite === 1 || a.length === 1;
  if (isConstrained && wantsSensitivity)
    throw new ValueError(
      'there is no sensitivity for a single pair or an infinite weight; leave out return_sensitivity',
    );
  const weights = infinite ? force(where(isinf(all), 0, all)) : all;
  const fit = isConstrained
    ? constrainedFit(a, b, weights, force(argmax(all)))
    : bestFit(a, b, weights, wantsSensitivity);
  return { ...fit, rssd: force(sqrt(matmul(weights, squaredLength(force(subtract(a, rotated(fit.q, b))))))) };
}

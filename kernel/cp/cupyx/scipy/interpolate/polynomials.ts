/** One polynomial through all the points. What follows from the nodes alone is worked out on the host. */
import { type NumberLike, isSeveral, toCount, toItems } from '../../../core/array/arguments.js';
import { type ArrayLike, type Lazy, force } from '../../../core/array/convert.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import type { Method } from '../../../core/calls/routine-types.js';
import { keep, routine, scoped } from '../../../core/calls/routine.js';
import { isUnderTape } from '../../../core/schedule/dispatch.js';
import { ValueError } from '../../../ir/errors.js';
import { checkInterrupt } from '../../../ir/interrupt.js';
import { sizeOf } from '../../../ir/shape.js';
import { eye, zeros } from '../../../routines/creation/from-shape.js';
import { take } from '../../../routines/indexing/take.js';
import { where } from '../../../routines/indexing/where.js';
import { concatenate, stack } from '../../../routines/manipulation/joining.js';
import { ravel, reshape } from '../../../routines/manipulation/shape.js';
import { add, divide, multiply, subtract } from '../../../routines/math/arithmetic.js';
import { equal } from '../../../routines/math/comparison.js';
import { matmul } from '../../../routines/products/matmul.js';
import { any, argmax, sum } from '../../../routines/statistics/reductions.js';
import { callableAs, classOf, defineMethods } from '../classes.js';
import {
  counted,
  fallingPower,
  fromFloats,
  fromIntegers,
  leading,
  ownCopy,
  placed,
  range,
  readFloats,
  rowOf,
  rowsOf,
  stepsOf,
  toReal,
  toSamples,
  toVector,
} from './columns.js';
import { toDerivativeOrder } from './domain.js';

/** A polynomial through given points. Call it for its values. */
abstract class Interpolant extends callableAs<(x: ArrayLike) => NDArray>() {
  /**
   * The values of the derivative of order `der`.
   * @example cupyx.scipy.interpolate.KroghInterpolator([0, 1, 2], [0, 1, 4]).derivative(1.5)
   */
  declare readonly derivative: Method<typeof derivative>;
  /**
   * The values of the first `der` derivatives, from order 0, along a new first axis. By default, all that can be nonzero.
   * @example cupyx.scipy.interpolate.KroghInterpolator([0, 1, 2], [0, 1, 4]).derivatives(1.5)
   */
  declare readonly derivatives: Method<typeof derivatives>;

  /** @internal */
  constructor(
    /** The nodes. */
    public xi: NDArray,
    /** @internal */
    public axis: number,
  ) {
    super();
  }

  /** @internal A row of values for each point of a vector, for each of the first `count` derivatives. */
  abstract valuesAt(at: NDArray, count: number): NDArray[];

  /** @internal */
  override summary(): string {
    return counted(this.xi.size, 'point');
  }
}

function derivativesAt(self: Interpolant, x: NDArray, orders: readonly number[]): NDArray[] {
  const values = self.valuesAt(ravel(toReal(x, 'x')), Math.min(Math.max(0, ...orders) + 1, self.xi.size));
  return orders.map((order) => placed(values[order] ?? zeros(values[0].shape, values[0].dtype), x.shape, self.axis));
}

const toOrder = (der: unknown): number => toDerivativeOrder(toCount(der, 'der'), 'der');

const derivative = routine(
  ['?self', '@x', 'der'],
  (self: Interpolant, x: NDArray, der: NumberLike = 1): NDArray => derivativesAt(self, x, [toOrder(der)])[0],
);

const derivatives = routine(
  ['?self', '@x', 'der'],
  (self: Interpolant, x: NDArray, der: NumberLike | null = null): Lazy =>
    stack(derivativesAt(self, x, range(toOrder(der ?? self.xi.size)))),
);

const evaluate = routine(['?self', '@x'], (self: Interpolant, x: NDArray): NDArray => derivativesAt(self, x, [0])[0]);

type Orders = NumberLike | readonly number[];

/** The values of one derivative, or of a list of them along a new first axis. */
function chosenDerivatives(self: Interpolant, x: NDArray, der: Orders): Lazy {
  const values = derivativesAt(self, x, toItems(der).map(toOrder));
  return isSeveral(der) ? stack(values) : values[0];
}

/** The polynomial in Newton's form. */
export class KroghInterpolator extends Interpolant {
  /** @internal */
  constructor(
    xi: NDArray,
    axis: number,
    /** @internal The divided differences. */
    readonly c: NDArray,
  ) {
    super(xi, axis);
  }

  /** @internal */
  valuesAt(at: NDArray, count: number): NDArray[] {
    const { xi, c } = this;
    const nest = (inner: NDArray[], i: number): NDArray[] => {
      const distance = leading(subtract(at, rowOf(xi, i)), c.ndim);
      return inner.map((value, order) =>
        force(add(multiply(value, distance), order === 0 ? rowOf(c, i) : multiply(inner[order - 1], order))),
      );
    };
    const start = range(count).map(() => zeros([at.size, ...c.shape.slice(1)], c.dtype));
    return range(xi.size).reduceRight((inner, i) => scoped(() => nest(inner, i)), start);
  }
}

defineMethods(KroghInterpolator, { __call__: evaluate, derivative, derivatives });

/** Where a node repeats, a difference of neighbours gives way to the derivative that `y` has there. */
function dividedDifferences(xi: NDArray, y: NDArray): NDArray {
  const nodes = readFloats(xi);
  const starts: number[] = [];
  nodes.forEach((node, i) => starts.push(node === nodes[i - 1] ? starts[i - 1] : i));
  if (new Set(nodes).size !== new Set(starts).size)
    throw new ValueError('the copies of a repeated node must be next to one another; sort xi');
  let level = force(take(y, fromIntegers(starts), 0));
  const differences = range(xi.size).map((order) => {
    const next = (): NDArray => {
      const spans = leading(subtract(rowsOf(xi, order), rowsOf(xi, 0, -order)), y.ndim);
      const given = take(y, fromIntegers(starts.slice(0, -order).map((start) => start + order)), 0);
      return force(where(equal(spans, 0), divide(given, fallingPower(order, order)), divide(stepsOf(level), spans)));
    };
    if (order > 0) level = scoped(next);
    return rowOf(level, 0);
  });
  return force(stack(differences));
}

const makeKrogh = routine(['@xi', '@yi', 'axis'], (xi: NDArray, yi: NDArray, axis: number = 0): KroghInterpolator => {
  const nodes = ownCopy(toVector(xi, 'xi'));
  const [values, along] = toSamples(yi, axis, nodes.size, 'yi');
  if (nodes.size > 30)
    console.warn(
      `KroghInterpolator: ${nodes.size} points may lose all accuracy; use BarycentricInterpolator or a spline`,
    );
  return new KroghInterpolator(nodes, along, dividedDifferences(nodes, values));
});

/**
 * The polynomial through the points. Where a node of `xi` repeats, `yi` has the successive derivatives there.
 * @example cupyx.scipy.interpolate.KroghInterpolator([0, 0, 1], [0, 2, 1])(0.5)
 */
export const KroghInterpolatorClass = classOf(KroghInterpolator, makeKrogh);

/**
 * The values at `x` of a `KroghInterpolator`, or of its derivatives of the orders `der`.
 * @example cupyx.scipy.interpolate.krogh_interpolate([0, 1, 2], [0, 1, 4], [0.5, 1.5])
 */
export const krogh_interpolate = routine(
  ['@xi', '@yi', '@x', 'der', 'axis'],
  (xi: NDArray, yi: NDArray, x: NDArray, der: Orders = 0, axis: number = 0): Lazy =>
    chosenDerivatives(makeKrogh(xi, yi, axis), x, der),
);

/** The polynomial in barycentric form, which is stable for any number of Chebyshev points. */
export class BarycentricInterpolator extends Interpolant {
  /**
   * Sets the values at the nodes, in place.
   * @example cupyx.scipy.interpolate.BarycentricInterpolator([0, 1, 2]).set_yi([0, 1, 4])
   */
  declare readonly set_yi: Method<typeof set_yi>;
  /**
   * Adds nodes, and their values if it has values, in place.
   * @example cupyx.scipy.interpolate.BarycentricInterpolator([0, 1], [0, 1]).add_xi([2], [4])
   */
  declare readonly add_xi: Method<typeof add_xi>;
  /** The values at the nodes, along the first axis. */
  yi: NDArray | null = null;

  /** @internal */
  constructor(
    xi: NDArray,
    axis: number,
    /** The barycentric weights. */
    public wi: NDArray,
  ) {
    super(xi, axis);
  }

  /** @internal */
  valuesAt(at: NDArray, count: number): NDArray[] {
    const { xi, yi, wi } = this;
    if (yi === null) throw new ValueError('it has no values yet; give them with set_yi');
    const tail = yi.shape.slice(1);
    const distances = force(subtract(leading(at, 2), xi));
    const isNode = force(equal(distances, 0));
    const weights = force(divide(wi, where(isNode, 1, distances)));
    const [total, isAtNode, node] = [sum(weights, 1), any(isNode, 1), argmax(isNode, 1)].map(force);
    // At a node the formula is 0 / 0. The value there comes from its tangent, which a gradient by `x` must see.
    const needsTangent = isUnderTape();
    const differentiation = count > 1 || needsTangent ? differentiationMatrix(xi, wi) : null;
    let y = reshape(yi, [xi.size, sizeOf(tail)]);
    return range(count).map((order) => {
      if (order > 0) y = force(matmul(differentiation!, y));
      let atNode = take(y, node, 0);
      if (needsTangent) {
        const slopes = take(matmul(differentiation!, y), node, 0);
        atNode = add(atNode, multiply(slopes, leading(subtract(at, take(xi, node)), 2)));
      }
      const values = where(leading(isAtNode, 2), atNode, divide(matmul(weights, y), leading(total, 2)));
      return reshape(values, [at.size, ...tail]);
    });
  }
}

/** Takes a polynomial's values at the nodes to its derivative's. A constant has none, so each row adds up to zero. */
function differentiationMatrix(xi: NDArray, wi: NDArray): NDArray {
  const diagonal = eye(xi.size, { dtype: 'bool' });
  const others = force(where(diagonal, 0, divide(divide(wi, leading(wi, 2)), subtract(leading(xi, 2), xi))));
  return force(where(diagonal, multiply(sum(others, 1), -1), others));
}

const RESCALE = 2 ** 500;

/** Distances are in quarters of the nodes' range, which keeps each product near 1. Its partial ones are rescaled. */
function barycentricWeights(xi: NDArray): NDArray {
  const nodes = readFloats(xi);
  if (new Set(nodes).size < nodes.length)
    throw new ValueError('the nodes must be distinct; KroghInterpolator takes derivatives at repeated ones');
  const sorted = nodes.toSorted();
  const scale = 4 / (sorted.at(-1)! - sorted[0]);
  const weightOf = (node: number, i: number): number => {
    checkInterrupt();
    let [product, exponent] = [1, 0];
    for (let j = 0; j < nodes.length; j++) {
      if (j !== i) product *= scale * (node - nodes[j]);
      const shift = Math.abs(product) > RESCALE ? 1 : Math.abs(product) < 1 / RESCALE ? -1 : 0;
      if (shift !== 0) [product, exponent] = [product / RESCALE ** shift, exponent + shift];
    }
    return 1 / (product * RESCALE ** exponent);
  };
  return fromFloats(nodes.map(weightOf));
}

const set_yi = routine(
  ['?self', '@yi', 'axis'],
  (self: BarycentricInterpolator, yi: NDArray | null = null, axis: number | null = null): void => {
    const [values, along] = yi ? toSamples(yi, axis ?? self.axis, self.xi.size, 'yi') : [null, self.axis];
    [self.yi, self.axis] = [values && keep(ownCopy(values)), along];
  },
);

const add_xi = routine(
  ['?self', '@xi', '@yi'],
  (self: BarycentricInterpolator, xi: NDArray, yi: NDArray | null = null): void => {
    if ((yi === null) !== (self.yi === null))
      throw new ValueError('give yi for the new nodes if, and only if, the others have it');
    const added = toVector(xi, 'xi', 0);
    const nodes = force(concatenate([self.xi, added]));
    const values = yi && force(concatenate([self.yi!, toSamples(yi, self.axis, added.size, 'yi')[0]]));
    [self.wi, self.xi, self.yi] = [keep(barycentricWeights(nodes)), keep(nodes), values && keep(values)];
  },
);

defineMethods(BarycentricInterpolator, { __call__: evaluate, derivative, derivatives, set_yi, add_xi });

const makeBarycentric = routine(
  ['@xi', '@yi', 'axis', '@wi', 'rng', 'random_state'],
  (
    xi: NDArray,
    yi: NDArray | null = null,
    axis: number = 0,
    wi: NDArray | null = null,
    _rng: unknown = null,
    _random_state: unknown = null,
  ): BarycentricInterpolator => {
    const nodes = ownCopy(toVector(xi, 'xi'));
    const weights = wi ? toSamples(toVector(wi, 'wi'), 0, nodes.size, 'wi')[0] : barycentricWeights(nodes);
    const [values, along] = yi ? toSamples(yi, axis, nodes.size, 'yi') : [null, axis];
    return Object.assign(new BarycentricInterpolator(nodes, along, weights), { yi: values && ownCopy(values) });
  },
);

/**
 * The polynomial through the points. `wi` gives its weights, if they are known. Its results are the same on each run,
 * whatever `rng` is.
 * @example cupyx.scipy.interpolate.BarycentricInterpolator([0, 1, 2], [0, 1, 4])([0.5, 1.5])
 */
export const BarycentricInterpolatorClass = classOf(BarycentricInterpolator, makeBarycentric);

/**
 * The values at `x` of a `BarycentricInterpolator`, or of its derivatives of the orders `der`.
 * @example cupyx.scipy.interpolate.barycentric_interpolate([0, 1, 2], [0, 1, 4], [0.5, 1.5])
 */
export const barycentric_interpolate = routine(
  ['@xi', '@yi', '@x', 'axis', 'der', 'rng'],
  (xi: NDArray, yi: NDArray, x: NDArray, axis: number = 0, der: Orders = 0, _rng: unknown = null): Lazy =>
    chosenDerivatives(makeBarycentric(xi, yi, axis), x, der),
);

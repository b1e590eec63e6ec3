/** Circular and hyperbolic functions. Angles are in radians. */
import { binary, unary } from '../../core/ufunc.js';

/**
 * The sine.
 * @example cp.sin(cp.array([0.25, 0.5]))
 */
export const sin = unary('sin');

/**
 * The cosine.
 * @example cp.cos(cp.array([0.25, 0.5]))
 */
export const cos = unary('cos');

/**
 * The tangent.
 * @example cp.tan(cp.array([0.25, 0.5]))
 */
export const tan = unary('tan');

/**
 * The inverse sine.
 * @example cp.arcsin(cp.array([0.25, 0.5]))
 */
export const arcsin = unary('arcsin');

/**
 * The inverse cosine.
 * @example cp.arccos(cp.array([0.25, 0.5]))
 */
export const arccos = unary('arccos');

/**
 * The inverse tangent.
 * @example cp.arctan(cp.array([0.25, 0.5]))
 */
export const arctan = unary('arctan');

/**
 * The angle of the point (`x2`, `x1`), from -π to π.
 * @example cp.arctan2(cp.arange(4), 2)
 */
export const arctan2 = binary('arctan2');

/**
 * The hyperbolic sine.
 * @example cp.sinh(cp.array([0.25, 0.5]))
 */
export const sinh = unary('sinh');

/**
 * The hyperbolic cosine.
 * @example cp.cosh(cp.array([0.25, 0.5]))
 */
export const cosh = unary('cosh');

/**
 * The hyperbolic tangent.
 * @example cp.tanh(cp.array([0.25, 0.5]))
 */
export const tanh = unary('tanh');

/**
 * The inverse hyperbolic sine.
 * @example cp.arcsinh(cp.array([0.25, 0.5]))
 */
export const arcsinh = unary('arcsinh');

/**
 * The inverse hyperbolic cosine.
 * @example cp.arccosh(cp.array([1, 2]))
 */
export const arccosh = unary('arccosh');

/**
 * The inverse hyperbolic tangent.
 * @example cp.arctanh(cp.array([0.25, 0.5]))
 */
export const arctanh = unary('arctanh');

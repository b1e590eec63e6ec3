/** Logic and bits. */
import { binary, unary } from '../../core/ufunc.js';

/**
 * Whether both are true.
 * @example cp.logical_and([true, false], true)
 */
export const logical_and = binary('logical_and');

/**
 * Whether either is true.
 * @example cp.logical_or([true, false], false)
 */
export const logical_or = binary('logical_or');

/**
 * Whether exactly one is true.
 * @example cp.logical_xor([true, false], true)
 */
export const logical_xor = binary('logical_xor');

/**
 * Whether each element is false.
 * @example cp.logical_not(cp.arange(2))
 */
export const logical_not = unary('logical_not');

/**
 * `x1 & x2`.
 * @example cp.bitwise_and(cp.arange(4), 2)
 */
export const bitwise_and = binary('bitwise_and');

/**
 * `x1 | x2`.
 * @example cp.bitwise_or(cp.arange(4), 2)
 */
export const bitwise_or = binary('bitwise_or');

/**
 * `x1 ^ x2`.
 * @example cp.bitwise_xor(cp.arange(4), 2)
 */
export const bitwise_xor = binary('bitwise_xor');

/**
 * `~x`.
 * @example cp.invert(cp.arange(4))
 */
export const invert = unary('invert');

/**
 * `x1 << x2`.
 * @example cp.left_shift(cp.arange(4), 2)
 */
export const left_shift = binary('left_shift');

/**
 * `x1 >> x2`.
 * @example cp.right_shift(cp.arange(4), 2)
 */
export const right_shift = binary('right_shift');

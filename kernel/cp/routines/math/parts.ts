/** Applies a real function to complex values, part by part. */
import type { Lazy } from '../../core/convert.js';
import { applyAs } from '../../core/elementwise.js';
import { realOf } from '../../ir/dtype.js';

export const partsOf = (z: Lazy): [real: Lazy, imag: Lazy] => [
  applyAs('real', z.dtype, [z]),
  applyAs('imag', z.dtype, [z]),
];

/** `change(x)` for a real array, and `change` of each part for a complex one. */
export function byParts(x: Lazy, change: (part: Lazy) => Lazy): Lazy {
  return x.dtype.kind === 'c' ? applyAs('make_complex', realOf(x.dtype), partsOf(x).map(change)) : change(x);
}

/** The decimal digits of floats, as NumPy chooses them. */
import { type DType, dtypes } from '../../ir/dtype.js';
import { fromHalfBits, toHalfBits } from '../../ir/scalar.js';

/** The magnitude `0.digits × 10^point`. Zero has no digits. */
export interface Decimal {
  digits: string;
  point: number;
}

function parse(exponential: string): Decimal {
  const [mantissa, exponent] = exponential.split('e');
  return { digits: mantissa.replace(/\D/g, '').replace(/0+$/, ''), point: Number(exponent) + 1 };
}

/** The shortest decimal that reads back as `x` in its own type. */
export function shortest(x: number, dtype: DType): number {
  if (dtype === dtypes.float64 || !Number.isFinite(x) || x === 0) return x;
  const round = dtype === dtypes.float32 ? Math.fround : (value: number): number => fromHalfBits(toHalfBits(value));
  for (let length = 1; ; length++) {
    const candidate = Math.sign(x) * toNumber(roundTo(exact(x), length));
    if (round(candidate) === x) return candidate;
  }
}

const exact = (x: number): Decimal => parse(x.toExponential(100));
const toNumber = ({ digits, point }: Decimal): number => Number(`0.${digits}e${point}`);

/** Keeps `length` digits, rounding a tie to the even one. */
function roundTo({ digits, point }: Decimal, length: number): Decimal {
  if (length >= digits.length) return { digits, point };
  if (length < 0) return { digits: '', point: 1 };
  const kept = BigInt(digits.slice(0, length));
  const rest = digits.slice(length);
  const rounded = String(rest > '5' || (rest === '5' && kept % 2n === 1n) ? kept + 1n : kept);
  return rounded === '0'
    ? { digits: '', point: 1 }
    : { digits: rounded.replace(/0+$/, ''), point: point + rounded.length - length };
}

/** The shortest digits of `x`, or its rounding to `places` after the point if those are longer. */
export function digitsOf(x: number, dtype: DType, places: number, isScientific: boolean): Decimal {
  const unique = parse(shortest(x, dtype).toExponential());
  if (unique.digits.length <= places + (isScientific ? 1 : unique.point)) return unique;
  const all = exact(x);
  return roundTo(all, places + (isScientific ? 1 : all.point));
}

/** The true digits of `x`, rounded to `length` in all. */
export const exactDigits = (x: number, length: number): Decimal => roundTo(exact(x), length);

/** The digits before and after the point. */
export function positional({ digits, point }: Decimal): [string, string] {
  if (point <= 0) return ['0', '0'.repeat(-point) + digits];
  return [digits.slice(0, point).padEnd(point, '0'), digits.slice(point)];
}

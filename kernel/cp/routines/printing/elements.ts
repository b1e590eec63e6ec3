/** Formats an array's elements to one common width. */
import { type DType, dtypes, realOf } from '../../ir/dtype.js';
import { type Complex, type Scalar, formatComplex, formatPythonFloat, isNegative } from '../../ir/scalar.js';
import { digitsOf, exactDigits, positional, shortest } from './digits.js';

export interface FloatStyle {
  precision: number;
  suppress: boolean;
}

const longest = (texts: string[]): number => texts.reduce((length, text) => Math.max(length, text.length), 0);

/** NumPy turns to exponents sooner for the types with fewer digits. */
const scientificFrom = (dtype: DType, ofDouble: number): number =>
  dtype === dtypes.float16 ? 1e3 : dtype === dtypes.float32 ? 1e6 : ofDouble;

function needsExponents(values: number[], dtype: DType, suppress: boolean): boolean {
  const sizes = values.map(Math.abs).filter((size) => size !== 0 && Number.isFinite(size));
  if (sizes.length === 0) return false;
  const largest = sizes.reduce((a, b) => Math.max(a, b));
  const smallest = sizes.reduce((a, b) => Math.min(a, b));
  return (
    largest >= scientificFrom(dtype, 1e8) ||
    (!suppress && (shortest(smallest, dtype) < 1e-4 || largest / smallest > 1000))
  );
}

function formatFloats(values: number[], dtype: DType, { precision, suppress }: FloatStyle, plus = ''): string[] {
  const isScientific = needsExponents(values, dtype, suppress);
  const signOf = (x: number): string => (isNegative(x) ? '-' : plus);
  const finite = values.filter(Number.isFinite);
  let decimals = finite.map((x) => digitsOf(x, dtype, precision, isScientific));
  if (isScientific) {
    const length = longest(decimals.map(({ digits }) => digits));
    decimals = decimals.map((decimal, i) =>
      decimal.digits.length < length ? exactDigits(finite[i], length) : decimal,
    );
  }
  const parts = decimals.map((decimal) => positional(isScientific ? { ...decimal, point: 1 } : decimal));
  const places = longest(parts.map(([, fraction]) => fraction));
  const exponents = decimals.map(({ point }) => String(Math.abs(point - 1)));
  const exponentWidth = Math.max(2, longest(exponents));
  const texts = parts.map(([whole, fraction], i) => {
    const exponent = `e${decimals[i].point < 1 ? '-' : '+'}${exponents[i].padStart(exponentWidth, '0')}`;
    return `${signOf(finite[i])}${whole}.${isScientific ? fraction.padEnd(places, '0') + exponent : fraction.padEnd(places)}`;
  });

  let next = 0;
  const all = values.map((x) => (Number.isFinite(x) ? texts[next++] : signOf(x) + (Number.isNaN(x) ? 'nan' : 'inf')));
  const width = longest(all);
  return all.map((text) => text.padStart(width));
}

export function formatElements(values: Scalar[], dtype: DType, style: FloatStyle): string[] {
  if (dtype.kind === 'b') return values.map((value) => (value ? ' True' : 'False'));
  if (dtype.kind === 'f') return formatFloats(values as number[], dtype, style);
  if (dtype.kind === 'c') {
    const real = formatFloats(
      (values as Complex[]).map((z) => z.real),
      realOf(dtype),
      style,
    );
    const imag = formatFloats(
      (values as Complex[]).map((z) => z.imag),
      realOf(dtype),
      style,
      '+',
    );
    return real.map((text, i) => text + imag[i].replace(/ *$/, 'j$&'));
  }
  const texts = values.map(String);
  const width = longest(texts);
  return texts.map((text) => text.padStart(width));
}

/** The `str` of a NumPy scalar. */
export function formatScalar(value: Scalar, dtype: DType): string {
  const part = realOf(dtype);
  const format = (x: number, point: boolean): string =>
    formatPythonFloat(shortest(x, part), point, scientificFrom(part, 1e16), x);
  if (typeof value === 'object') return formatComplex(value, (x) => format(x, false));
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return dtype.kind === 'f' ? format(value as number, true) : String(value);
}

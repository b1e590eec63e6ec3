/** Formats an array's elements to one common width. */
import { type DType, type Kind, dtypes, realOf } from '../../ir/dtype.js';
import { type Complex, type Scalar, formatComplex, formatPythonFloat, isNegative } from '../../ir/scalar.js';
import { type Decimal, digitsOf, exactDigits, exponentOf, positional, shortest } from './digits.js';
import type { Formatters, PrintOptions } from './options.js';

const longest = (texts: string[]): number => texts.reduce((length, text) => Math.max(length, text.length), 0);

function aligned(texts: string[], least = 0): string[] {
  const width = Math.max(least, longest(texts));
  return texts.map((text) => text.padStart(width));
}

/** What precedes a positive value. A space is needed only if no minus sign makes room already. */
const plusOf = (sign: PrintOptions['sign'], hasMinus: boolean): string =>
  sign === '-' || (sign === ' ' && hasMinus) ? '' : sign;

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

function formatFinite(values: number[], dtype: DType, options: PrintOptions): string[] {
  const { floatmode, suppress, sign } = options;
  const most = floatmode === 'unique' ? Infinity : options.precision;
  const isScientific = needsExponents(values, dtype, suppress);
  const counting = isScientific ? 'scientific' : 'fraction';
  const split = (decimal: Decimal): [string, string] => positional(isScientific ? { ...decimal, point: 1 } : decimal);
  const unique = values.map((x) => digitsOf(x, dtype, counting, most));
  const places = floatmode === 'fixed' ? most : longest(unique.map((decimal) => split(decimal)[1]));
  const isEven = isScientific || floatmode === 'fixed' || floatmode === 'maxprec_equal';
  const decimals = isEven
    ? values.map((x) =>
        floatmode === 'fixed' ? exactDigits(x, places, counting) : digitsOf(x, dtype, counting, places, places),
      )
    : unique;
  const exponentWidth = longest(decimals.map((decimal) => exponentOf(decimal))) - 'e+'.length;
  const plus = plusOf(sign, values.some(isNegative));
  return decimals.map((decimal, i) => {
    const [whole, fraction] = split(decimal);
    const tail = fraction.padEnd(places, isEven ? '0' : ' ') + (isScientific ? exponentOf(decimal, exponentWidth) : '');
    return `${isNegative(values[i]) ? '-' : plus}${whole}.${tail}`;
  });
}

function formatFloats(values: number[], dtype: DType, options: PrintOptions): string[] {
  const { nanstr, infstr, sign } = options;
  const finite = formatFinite(values.filter(Number.isFinite), dtype, options);
  let next = 0;
  const texts = values.map((x) =>
    Number.isFinite(x) ? finite[next++] : (x < 0 ? '-' : plusOf(sign, true)) + (Number.isNaN(x) ? nanstr : infstr),
  );
  const reserved =
    finite.length < values.length ? [nanstr, (sign !== '-' || values.includes(-Infinity) ? '-' : '') + infstr] : [];
  return aligned(texts, longest(reserved));
}

const FORMATTER_KEYS: Record<Kind, (keyof Formatters)[]> = {
  b: ['bool', 'all'],
  i: ['int', 'int_kind', 'all'],
  u: ['int', 'int_kind', 'all'],
  f: ['float', 'float_kind', 'all'],
  c: ['complexfloat', 'complex_kind', 'all'],
};

export function formatElements(values: Scalar[], dtype: DType, options: PrintOptions): string[] {
  const custom = FORMATTER_KEYS[dtype.kind].map((key) => options.formatter?.[key]).find(Boolean);
  if (custom) {
    const plain = values.map((value) =>
      typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value,
    );
    return plain.map((value) => String(custom(value as never)));
  }
  if (dtype.kind === 'b') return values.map((value) => (value ? ' True' : 'False'));
  if (dtype.kind === 'f') return formatFloats(values as number[], dtype, options);
  if (dtype.kind === 'c') {
    const part = (name: 'real' | 'imag', sign: PrintOptions['sign']): string[] =>
      formatFloats(
        (values as Complex[]).map((z) => z[name]),
        realOf(dtype),
        { ...options, sign },
      );
    const imag = part('imag', '+');
    return part('real', options.sign).map((text, i) => text + imag[i].replace(/ *$/, 'j$&'));
  }
  const plus = plusOf(
    options.sign,
    values.some((value) => Number(value) < 0),
  );
  return aligned(values.map((value) => (Number(value) < 0 ? '' : plus) + String(value)));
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

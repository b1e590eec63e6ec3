/** Python's `%` formats, for numbers. */
import type { DType } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { type Scalar, isNegative } from '../../ir/scalar.js';
import { type Decimal, exactDigits, exponentOf, positional, toWidth } from './digits.js';
import { formatScalar } from './elements.js';

const CONVERSION = /%([-+ #0]*)(\d*)(?:\.(\d*))?[hlL]?(.?)/gs;
const RADIXES: Record<string, number> = { d: 10, i: 10, u: 10, o: 8, x: 16 };

function withPlaces(decimal: Decimal, places: number, keepsPoint: boolean): string {
  const [whole, fraction] = positional(decimal);
  return `${whole}${places > 0 || fraction || keepsPoint ? '.' : ''}${fraction.padEnd(places, '0')}`;
}

function formatMagnitude(x: number, kind: string, precision: number, isAlternate: boolean): string {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? 'nan' : 'inf';
  if (kind === 'f') return withPlaces(exactDigits(x, precision, 'fraction'), precision, isAlternate);
  const places = kind === 'e' ? precision : Math.max(precision - 1, 0);
  const decimal = exactDigits(x, places, 'scientific');
  const exponent = decimal.point - 1;
  if (kind === 'g' && exponent >= -4 && exponent <= places)
    return withPlaces(decimal, isAlternate ? places - exponent : 0, isAlternate);
  return (
    withPlaces({ ...decimal, point: 1 }, kind === 'e' || isAlternate ? places : 0, isAlternate) + exponentOf(decimal)
  );
}

function converter([text, flags, digits, dotted, letter]: RegExpMatchArray, dtype: DType): (value: Scalar) => string {
  const kind = letter.toLowerCase();
  const width = toWidth(Number(digits), "a format's width");
  const precision = dotted === undefined ? undefined : toWidth(Number(dotted), "a format's precision");
  const justify = (word: string): string => (flags.includes('-') ? word.padEnd(width) : word.padStart(width));
  if (letter === 's') return (value) => justify(formatScalar(value, dtype).slice(0, precision));
  if (!/^[diuoxXeEfFgG]$/.test(letter))
    throw new ValueError(`'${text}' is not a format; use %d, %e, %f, %g, %o, %s or %x`);
  if (dtype.kind === 'c') throw new TypeError(`'${text}' cannot print a complex number; use %s`);
  const radix = RADIXES[kind];
  const plus = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';

  return (value) => {
    let lead: string;
    let body: string;
    if (radix) {
      if (!Number.isFinite(Number(value))) throw new ValueError(`'${text}' cannot print ${value}; use %g`);
      const whole = typeof value === 'bigint' ? value : BigInt(Math.trunc(Number(value)));
      lead = (whole < 0n ? '-' : plus) + (flags.includes('#') && radix !== 10 ? `0${kind}` : '');
      body = (whole < 0n ? -whole : whole).toString(radix).padStart(precision ?? 0, '0');
    } else {
      lead = isNegative(Number(value)) ? '-' : plus;
      body = formatMagnitude(Number(value), kind, precision ?? 6, flags.includes('#'));
    }
    if (flags.includes('0') && !flags.includes('-')) body = body.padStart(width - lead.length, '0');
    return justify(letter === kind ? lead + body : (lead + body).toUpperCase());
  };
}

const conversionsOf = (format: string): RegExpExecArray[] =>
  [...format.matchAll(CONVERSION)].filter(([text]) => text !== '%%');

export const countConversions = (format: string): number => conversionsOf(format).length;

/** A function that prints `count` values of a dtype. */
export function compileFormat(format: string, dtype: DType, count: number): (values: Scalar[]) => string {
  const matches = conversionsOf(format);
  if (matches.length !== count)
    throw new ValueError(
      `the format '${format}' has ${matches.length} fields for ${count} values; give one, or one for each`,
    );
  const converters = matches.map((match) => converter(match, dtype));
  const starts = [0, ...matches.map((match) => match.index + match[0].length)];
  const literals = starts.map((start, i) => format.slice(start, matches[i]?.index).replaceAll('%%', '%'));
  return (values) => converters.reduce((text, convert, i) => text + convert(values[i]) + literals[i + 1], literals[0]);
}

/** Numbers as captions show them. */

export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const countOf = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const withExponent = (value: number): string => value.toExponential().replace('e+', 'e');

/** At most `digits` significant digits, with an exponent for the very large and the very small. */
export function formatNumber(value: number, digits = 4): string {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  if (size === 0 || (size >= 1e-4 && size < 1e6)) return String(rounded);
  const short = withExponent(rounded);
  return String(rounded).length <= short.length ? String(rounded) : short;
}

/** The least and the greatest finite value. With none, the first exceeds the second. */
export function extentOf(values: Iterable<number>): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

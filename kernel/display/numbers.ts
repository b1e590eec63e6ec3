/** Numbers as captions show them. */

export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const countOf = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const withExponent = (value: number): string => value.toExponential().replace('e+', 'e');

/** At most `digits` significant digits, with an exponent for the very large and the very small. */
export function formatNumber(value: number, digits = 4): string {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  if (size === 0 || (size >= 1e-4 && size < 1e6)) return String(rounded);
  const short = withExponent(rounded);
  return String(rounded).length <= short.length ? String(rounded) : short;
}

/** The significant digits, `least` or more, at which each value is right to a hundredth of its distance from the next. */
export function digitsFor(values: readonly number[], least: number): number {
  const sorted = [...new Set(values.filter(Number.isFinite))].sort((a, b) => a - b);
  const gapAt = (i: number): number =>
    Math.min(sorted[i] - (sorted[i - 1] ?? -Infinity), (sorted[i + 1] ?? Infinity) - sorted[i]);
  for (let digits = least; digits < 17; digits++)
    if (sorted.every((value, i) => Math.abs(Number(value.toPrecision(digits)) - value) <= gapAt(i) / 100))
      return digits;
  return 17;
}

/** Texts for the numbers along a scale, which tell them apart. Either all but zero have an exponent, or none has. */
export function formatAlong(values: readonly number[], least: number): string[] {
  const digits = digitsFor(values, least);
  const rounded = values.map((value) => Number(value.toPrecision(digits)));
  const plain = rounded.map(String);
  if (!rounded.some((value) => formatNumber(value, digits).includes('e'))) return plain;
  const short = rounded.map((value) => (value === 0 ? '0' : withExponent(value)));
  const longest = (texts: string[]): number => Math.max(...texts.map(({ length }) => length));
  return longest(plain) <= longest(short) && !plain.some((text) => text.includes('e')) ? plain : short;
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

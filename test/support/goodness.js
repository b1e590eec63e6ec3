// Pearson's test of a sample against a distribution. Seeds are fixed, so a result never changes.
import assert from 'node:assert/strict';
import { cp } from 'cupola';
import { python } from './oracle.js';

const SIGNIFICANCE = 1e-4;

/** The elements as a flat list of numbers. */
export const valuesOf = (a) => cp.asnumpy(a).astype('float64').ravel().toTypedArray().slice();

/** `probabilities` are those of the classes that `counts` counts. */
export function assertCounts(label, counts, probabilities) {
  const total = counts.reduce((a, b) => a + b);
  const statistic = counts.reduce(
    (sum, count, i) => sum + (count - total * probabilities[i]) ** 2 / (total * probabilities[i]),
    0,
  );
  const p = python('scipy.stats')
    .chi2.sf(statistic, counts.length - 1)
    .item();
  assert.ok(p > SIGNIFICANCE, `${label}: chi-square ${statistic} over ${counts.length} classes has p = ${p}`);
}

const QUANTILES = [0.001, 0.005, ...Array.from({ length: 49 }, (_, i) => (i + 1) / 50), 0.995, 0.999];

/** `law` is a frozen SciPy distribution. The classes end at quantiles of the sample. */
export function assertFollows(label, sample, law) {
  const sorted = valuesOf(sample).sort();
  const edges = [...new Set(QUANTILES.map((q) => sorted[Math.floor(q * sorted.length)]))].filter(
    (edge) => edge < sorted.at(-1),
  );
  assert.ok(edges.length > 0, `${label}: every value is ${sorted[0]}`);
  const differences = (totals, end) => [...totals, end].map((total, i) => total - (totals[i - 1] ?? 0));
  const below = edges.map((edge) => sorted.lastIndexOf(edge) + 1);
  assertCounts(label, differences(below, sorted.length), differences(law.cdf(Float64Array.from(edges)).tolist(), 1));
}

/** How often each item occurs, by its text. */
export function tally(rows) {
  const counts = new Map();
  for (const row of rows) counts.set(String(row), (counts.get(String(row)) ?? 0) + 1);
  return counts;
}

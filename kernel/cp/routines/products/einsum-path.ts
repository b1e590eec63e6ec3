/** Chooses the order in which einsum contracts its operands. */
import { ValueError, describeValue } from '../../ir/errors.js';
import { checkInterrupt } from '../../ir/interrupt.js';
import type { Labels } from './einsum-subscripts.js';

/** Each step takes the operands at these places out of the list, and appends their contraction. */
type Path = readonly (readonly number[])[];

export type Optimize = boolean | 'greedy' | 'optimal' | readonly ['einsum_path', ...Path];

interface Step {
  pair: [number, number];
  /** The labels of the result. */
  kept: Labels;
  /** Whether the two have no label in common. */
  isOuter: boolean;
  /** The size of the result, less those of the two. */
  growth: number;
  products: number;
}

type Steps = (terms: Labels[]) => Step[];

/** With more operands, only the latest result is tried against the others. */
const ALL_PAIRS_UP_TO = 64;

const after = (terms: Labels[], { pair: [i, j], kept }: Step): Labels[] => [
  ...terms.toSpliced(j, 1).toSpliced(i, 1),
  kept,
];

function possibleSteps(terms: Labels[], output: Labels, sizes: ReadonlyMap<string, number>): Step[] {
  checkInterrupt();
  const sizeOf = (labels: Labels): number => labels.reduce((size, label) => size * sizes.get(label)!, 1);
  const uses = new Map<string, number>();
  for (const label of [output, ...terms].flat()) uses.set(label, (uses.get(label) ?? 0) + 1);
  return terms.flatMap((b, j) =>
    terms.slice(0, j === terms.length - 1 || terms.length <= ALL_PAIRS_UP_TO ? j : 0).map((a, i): Step => {
      const all = [...new Set([...a, ...b])];
      const kept = all.filter((label) => uses.get(label)! > Number(a.includes(label)) + Number(b.includes(label)));
      return {
        pair: [i, j],
        kept,
        isOuter: all.length === a.length + b.length,
        growth: sizeOf(kept) - sizeOf(a) - sizeOf(b),
        products: sizeOf(all),
      };
    }),
  );
}

/** Takes the step that frees the most memory, with outer products last. */
function greedy(terms: Labels[], steps: Steps): Path {
  if (terms.length === 1) return [];
  const best = steps(terms).reduce((a, b) =>
    (Number(a.isOuter) - Number(b.isOuter) || a.growth - b.growth || a.products - b.products) <= 0 ? a : b,
  );
  return [best.pair, ...greedy(after(terms, best), steps)];
}

/** The path with the fewest products, if that is below `budget`. */
function optimal(terms: Labels[], steps: Steps, budget = Infinity): { path: Path; products: number } | undefined {
  if (terms.length === 1) return { path: [], products: 0 };
  let best;
  for (const step of steps(terms)) {
    const limit: number = best?.products ?? budget;
    const rest = step.products < limit ? optimal(after(terms, step), steps, limit - step.products) : undefined;
    if (rest) best = { path: [step.pair, ...rest.path], products: step.products + rest.products };
  }
  return best;
}

function checkPath(path: readonly unknown[], operands: number): Path {
  let count = operands;
  for (const step of path) {
    const isPlace = (i: unknown): boolean => Number.isInteger(i) && (i as number) >= 0 && (i as number) < count;
    if (!Array.isArray(step) || step.length === 0 || !step.every(isPlace) || new Set(step).size < step.length)
      throw new ValueError(`a step of the path must list distinct operands below ${count}, not [${String(step)}]`);
    count -= step.length - 1;
  }
  if (count > 1) throw new ValueError(`the path leaves ${count} operands; it must contract them all`);
  return path as Path;
}

export function contractionPath(
  terms: Labels[],
  output: Labels,
  sizes: ReadonlyMap<string, number>,
  optimize: Optimize,
): Path {
  const steps: Steps = (present) => possibleSteps(present, output, sizes);
  if (typeof optimize === 'boolean' || optimize === 'greedy') return greedy(terms, steps);
  if (optimize === 'optimal') return optimal(terms, steps)!.path;
  if (Array.isArray(optimize) && optimize[0] === 'einsum_path') return checkPath(optimize.slice(1), terms.length);
  throw new TypeError(
    `optimize must be a boolean, 'greedy', 'optimal' or ['einsum_path', ...steps], not ${describeValue(optimize)}`,
  );
}

/** The original text of functions that a compiler has rewritten. Each carries a mark that says where it was written. */

export interface Source {
  /** A cell's label, or a file's URL. */
  readonly name: string;
  readonly text: string;
  readonly isCell: boolean;
  /** The property of the global object that a free name stands for. */
  globalName(name: string): string;
}

const sources = new Map<string, Source>();

export function keepSource(id: string, source: Source): void {
  sources.set(id, source);
}

export const sourceById = (id: string): Source | undefined => sources.get(id);

/** A string literal, which does nothing where it stands and shows in the function's `toString`. */
export const markOf = (id: string, from: number, to: number): string => `"source ${id} ${from} ${to}"`;

export interface Origin {
  readonly source: Source;
  readonly from: number;
  readonly to: number;
  /** In code that a bundler may have seen: an object literal of the captured variables, by their original names. */
  readonly captures: string | undefined;
}

/** A minifier chooses its own quotes, and may put a constant's value in place of its name. */
const MARK = /["'`]source (\w+) (\d+) (\d+)["'`](?:,\s*(\{(?:[^"'`}]|(["'`])(?:\\.|(?!\5)[^\\])*\5)*\}))?/g;

/** Where the function with this text was written. The functions within it have marks too, which span less. */
export function originOf(text: string): Origin | undefined {
  return [...text.matchAll(MARK)]
    .filter(([, id]) => sources.has(id))
    .map(([, id, from, to, captures]) => ({ source: sources.get(id)!, from: Number(from), to: Number(to), captures }))
    .sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}

/** The variable that holds another's kind. */
export const kindName = (name: string): string => `__cpKind_${name}`;

/** The function that the compiler declares beside a variable: an `Accessor` of variables.ts. */
export const accessorName = (variable: string): string => `__cpVariable_${variable}`;

/** For an arrow function, a function that gives its `this`, which no closure shows. The compiler notes it. */
export const lexicalReceivers = new WeakMap<object, () => unknown>();

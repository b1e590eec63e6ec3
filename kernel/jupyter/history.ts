/** The cells that this kernel has run, for `history_request`. */
import type { Json } from './wire.js';

/** Nothing is kept from earlier processes, so there is one session. */
const SESSION = 1;

export interface Entry {
  line: number;
  input: string;
  output: string | null;
}

/** Whether `text` fits a pattern in which `*` is any text and `?` any character. The time is at most their product. */
function fits(text: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (pattern[next] === '*') [star, resume] = [next++, at];
    else if (pattern[next] === '?' || pattern[next] === text[at]) [at, next] = [at + 1, next + 1];
    else if (star >= 0) [at, next] = [++resume, star + 1];
    else return false;
  }
  return /^\**$/.test(pattern.slice(next));
}

const last = (entries: Entry[], n: unknown): Entry[] =>
  typeof n === 'number' ? entries.slice(Math.max(0, entries.length - n)) : entries;

export class History {
  private readonly entries: Entry[] = [];

  /** Returns the entry, whose `output` the caller fills in. */
  add(line: number, input: string): Entry {
    const entry = { line, input, output: null };
    this.entries.push(entry);
    return entry;
  }

  answer(request: Json): unknown[] {
    return this.select(request).map(({ line, input, output }) => [
      SESSION,
      line,
      request.output ? [input, output] : input,
    ]);
  }

  private select({ hist_access_type, session, start, stop, n, pattern, unique }: Json): Entry[] {
    if (hist_access_type === 'tail') return last(this.entries, n);
    if (hist_access_type === 'range') {
      if (session && session !== SESSION) return [];
      return this.entries.filter(({ line }) => line >= Number(start ?? 0) && line < Number(stop ?? Infinity));
    }
    if (hist_access_type !== 'search') throw new TypeError("hist_access_type must be 'tail', 'range' or 'search'");
    const found = this.entries.filter(({ input }) => fits(input, String(pattern ?? '*')));
    const newest = new Map(found.map((entry) => [entry.input, entry]));
    return last(unique ? found.filter((entry) => newest.get(entry.input) === entry) : found, n);
  }
}

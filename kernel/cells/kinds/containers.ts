/** Notes the kinds in lists and objects that are made from other numbers: literals, spreads and the rest of a pattern. */
import { type Kind, kindOfValue } from '../../cp/ir/kinds.js';
import { isList, isTransparent, ledgerOf, noteList, setKindOfItem } from '../../cp/kinds/items.js';
import { kindAt, kindInTurn, peek } from './reads.js';

/** For a literal with no spread. It has a kind for each item, or one for all. */
export function noteItems(list: unknown[], kinds: Kind | readonly Kind[]): void {
  noteList(list, (_, position) => (typeof kinds === 'number' ? kinds : kinds[position]));
}

/** One item's kind, or what was spread, in a list of its own. */
export type Part = Kind | readonly [source: unknown];

const lengthOf = (source: unknown): number | undefined =>
  isList(source) || ArrayBuffer.isView(source) ? (source as unknown[]).length : undefined;

/** For a list that was joined from parts. At most one source may be of a length that cannot be told. */
export function noteParts(list: unknown[], parts: readonly Part[]): void {
  const lengths = parts.map((part) => (typeof part === 'number' ? 1 : lengthOf(part[0])));
  const spare = lengths.reduce<number>((left, length) => left - (length ?? 0), list.length);
  const open = lengths.filter((length) => length === undefined).length;
  if (open > 1 || spare < 0 || (open === 0 && spare > 0)) return;
  let [at, start] = [0, 0];
  noteList(list, (item, position) => {
    while (position >= start + (lengths[at] ?? spare)) start += lengths[at++] ?? spare;
    const part = parts[at];
    return typeof part === 'number' ? part : kindInTurn(part[0], position - start, item);
  });
}

/** Notes what `target` has taken from `source`, as a spread or `Object.assign` copies it. */
export function noteCopied(target: unknown, source: unknown): void {
  if (!isTransparent(source) || !isTransparent(target) || !(ledgerOf(source) ?? ledgerOf(target))) return;
  for (const key of Object.keys(source)) {
    const value = peek(target, key);
    if (typeof value === 'number')
      setKindOfItem(target, key, value, peek(source, key) === value ? kindAt(source, key) : kindOfValue(value));
  }
}

/** For an object literal. `parts` alternate between a key and its kind, or null and what was spread. */
export function noteProperties(object: object, parts: readonly unknown[]): void {
  for (let i = 0; i < parts.length; i += 2) {
    if (parts[i] === null) noteCopied(object, parts[i + 1]);
    else setKindOfItem(object, parts[i], peek(object, parts[i]), parts[i + 1] as Kind);
  }
}

/** For `...rest` in a pattern. A list's starts at `from`. */
export function noteRest(rest: unknown, source: unknown, from: number): void {
  if (isList(rest)) noteList(rest, (item, position) => kindInTurn(source, from + position, item));
  else noteCopied(rest, source);
}

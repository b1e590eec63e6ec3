/** Names in text, found without a parser. */
import type { Match } from './messages.js';

export const isName = (text: string): boolean => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(text);

const lineBefore = (text: string, cursor: number): string => text.slice(Math.max(0, cursor - 200), cursor);

/** The part of a name that ends at the cursor. */
export const wordBefore = (text: string, cursor: number): string =>
  /#?[\p{ID_Continue}$]*$/u.exec(lineBefore(text, cursor))![0];

/** Names joined by dots, the last of which ends at the cursor and may be empty. */
export const pathBefore = (text: string, cursor: number): string =>
  /[\p{ID_Continue}$.]*$/u.exec(lineBefore(text, cursor))![0];

/** Each text once. Case is ignored only if nothing matches otherwise. */
export function startingWith<M extends Match>(prefix: string, candidates: M[]): M[] {
  const exact = candidates.filter(({ text }) => text.startsWith(prefix));
  const lower = prefix.toLowerCase();
  const found = exact.length > 0 ? exact : candidates.filter(({ text }) => text.toLowerCase().startsWith(lower));
  return [...new Map(found.map((match) => [match.text, match])).values()];
}

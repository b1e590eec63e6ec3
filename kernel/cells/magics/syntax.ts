/** How magics are written. Every cell passes through here, so this loads neither them nor a parser. */

export const NAMES = [
  '%cd',
  '%env',
  '%help',
  '%npm',
  '%pwd',
  '%reset',
  '%time',
  '%timeit',
  '%typecheck',
  '%who',
  '%whos',
  '%%bash',
  '%%html',
  '%%python',
  '%%sh',
  '%%time',
  '%%timeit',
] as const;

export type Name = (typeof NAMES)[number];

export const isKnown = (name: string): name is Name => NAMES.includes(name as Name);
export const takesCode = (name: string): boolean => /^%%?time(it)?$/.test(name);

export const mayHoldMagics = (source: string): boolean => /^[ \t]*%%?[a-z]/im.test(source);
export const isCellMagic = (source: string): boolean => /^\s*%%/.test(source);

/** `name?` and `?name` ask for help, and two marks for the source as well. */
export function helpTopicOf(source: string): { name: string; detail: number } | undefined {
  const [, before, name, after] = /^(\?{0,2})(%{0,2}[\p{ID_Continue}$.]+)(\?{0,2})$/u.exec(source.trim()) ?? [];
  return before || after ? { name, detail: (before || after).length - 1 } : undefined;
}

/** A line that starts with `%`. The numbers are positions in the cell. */
export interface MagicLine {
  name: string;
  args: string;
  start: number;
  nameEnd: number;
  /** Where code starts, after the name and any of `%timeit`'s options. */
  codeStart: number;
  end: number;
}

export function magicLinesOf(source: string): MagicLine[] {
  return [...source.matchAll(/^([ \t]*)(%%?\w*)(?![^\s])(.*)/gm)].map(
    ({ index, 0: line, 1: indent, 2: name, 3: rest }) => {
      const nameEnd = index + indent.length + name.length;
      const options = name.endsWith('timeit') ? /^(\s+-[nr]\s*\d+(?!\S))*/.exec(rest)![0] : '';
      const [start, codeStart, end] = [index + indent.length, nameEnd + options.length, index + line.length];
      return { name, args: rest.trim(), start, nameEnd, codeStart, end };
    },
  );
}

export const magicLineAt = (source: string, cursor: number): MagicLine | undefined =>
  magicLinesOf(source).find(({ start, end }) => (start < cursor && cursor <= end) || start === cursor);

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** A part of the cell, at its own lines and columns. */
export const isolate = (source: string, from: number, to = source.length): string =>
  blank(source.slice(0, from)) + source.slice(from, to);

/** The cell with blanks for all that is not code. Undefined for a cell in another language. */
export function codeOnly(source: string): string | undefined {
  if (helpTopicOf(source)) return source.replace(/[?%]/g, ' ');
  let code = source;
  for (const { name, start, nameEnd, codeStart, end } of magicLinesOf(source).filter(({ name }) => isKnown(name))) {
    if (name.startsWith('%%') && !takesCode(name)) return undefined;
    const to = takesCode(name) ? codeStart : name === '%help' && !source.includes('%', nameEnd) ? nameEnd : end;
    code = `${code.slice(0, start)};${blank(code.slice(start + 1, to))}${code.slice(to)}`;
  }
  return code;
}

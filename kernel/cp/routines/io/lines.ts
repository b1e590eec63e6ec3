/** Splits text into lines, and lines into fields. */
import { gunzipSync } from 'node:zlib';
import { ValueError, messageOf } from '../../ir/errors.js';
import { type FileLike, type Source, inMemory, piecesOf, reading, refuseDamaged } from './files.js';

/** A file, or its lines. */
export type TextLike = FileLike | readonly string[];

const LINE_END = /\r\n|\r|\n/;
const GZIP_MAGIC = '1f8b';
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

function unzipped(source: Source): Source {
  const bytes = Buffer.concat([...piecesOf(source)]);
  try {
    return inMemory(source.name, gunzipSync(bytes));
  } catch (error) {
    return refuseDamaged(source.name, messageOf(error));
  }
}

export function* linesOf(source: Source, encoding: string | null): Generator<string> {
  const start = source.read(0, Math.min(2, source.size)).toString('hex');
  if (start === GZIP_MAGIC) return yield* linesOf(unzipped(source), encoding);
  const label = encoding?.replace(/-sig$/i, '').replace(/^latin-1$/i, 'latin1');
  const decoder = new TextDecoder(BYTE_ORDER_MARKS[start] ?? label ?? 'utf-8');
  let rest = '';
  for (const piece of piecesOf(source, 0, source.size, 1 << 20)) {
    const text = rest + decoder.decode(piece, { stream: true });
    // A carriage return at the end may be half of a line ending.
    const held = text.endsWith('\r') ? '\r' : '';
    const lines = text.slice(0, text.length - held.length).split(LINE_END);
    rest = lines.pop() + held;
    yield* lines;
  }
  rest += decoder.decode();
  if (rest) yield rest.replace(/\r$/, '');
}

export function readingLines<R>(file: TextLike, encoding: string | null, body: (lines: Iterable<string>) => R): R {
  if (Array.isArray(file))
    return body(
      file.flatMap((line) =>
        String(line)
          .replace(/\r?\n$/, '')
          .split(LINE_END),
      ),
    );
  return reading(file as FileLike, (source) => body(linesOf(source, encoding)));
}

export interface Dialect {
  /** Null for runs of white space. Numbers are the widths of fixed columns. */
  delimiter: string | number | readonly number[] | null;
  comments: readonly string[];
  quotechar: string | null;
}

export interface Row {
  /** Counted from 1. */
  line: number;
  text: string;
  fields: string[];
}

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A spreadsheet's `#DIV/0!` and its kin are cells. Read as comments, they would drop their rows unnoticed. */
const ERROR_CELL = String.raw`#(?:N/A\b|NAME\?|(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!)`;

/** Matches where a comment starts, or else at the end. */
const endOfData = ({ comments }: Dialect): string => `(?!${ERROR_CELL})(?:${[...comments.map(escape), '$'].join('|')})`;

function splitPlain(data: string, { delimiter }: Dialect): string[] {
  if (data.trim() === '' && !(delimiter === '\t' && data.includes('\t'))) return [];
  if (delimiter === null) return data.trim().split(/\s+/);
  if (typeof delimiter === 'string') return (delimiter === ' ' ? data.trim() : data).split(delimiter);
  const widths =
    typeof delimiter === 'number' ? new Array<number>(Math.ceil(data.length / delimiter)).fill(delimiter) : delimiter;
  let at = 0;
  return widths.map((width) => data.slice(at, (at += width)));
}

/** Returns a splitter for lines with quotes, which gives undefined while a quote is still open. */
function quotedSplitter(dialect: Dialect): (text: string) => string[] | undefined {
  const { delimiter, quotechar } = dialect;
  const quote = escape(quotechar!);
  const between = delimiter === null ? '\\s+' : escape(String(delimiter));
  const end = endOfData(dialect);
  const opening = new RegExp(` *${quote}`, 'y');
  const inside = new RegExp(`((?:${quote}${quote}|(?!${quote}).)*)${quote}(?!${quote})`, 'ys');
  const outside = new RegExp(`(.*?)(?:${delimiter === null ? '\\s*' : ''}(?:${end})|(${between}))`, 'ys');
  return (line) => {
    const text = delimiter === null ? line.trimStart() : line;
    const fields: string[] = [];
    let at = 0;
    const take = (pattern: RegExp): RegExpExecArray | null => {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (match) at = pattern.lastIndex;
      return match;
    };
    for (;;) {
      const quoted = take(opening) ? take(inside)?.[1] : '';
      if (quoted === undefined) return undefined;
      const [, bare, separator] = take(outside)!;
      fields.push(quoted.replaceAll(quotechar! + quotechar!, quotechar!) + bare);
      if (separator === undefined) return fields.length === 1 && fields[0].trim() === '' ? [] : fields;
    }
  };
}

/** The lines after the first `skipped` that are neither blank nor comments. */
export function* rowsOf(lines: Iterable<string>, dialect: Dialect, skipped: number): Generator<Row> {
  const { delimiter, quotechar } = dialect;
  const splitQuoted = quotechar && (delimiter === null || typeof delimiter === 'string') && quotedSplitter(dialect);
  const end = new RegExp(endOfData(dialect));
  const uncommented = (text: string): string =>
    dialect.comments.some((mark) => text.includes(mark)) ? text.slice(0, text.search(end)) : text;
  let number = 0;
  let open: Row | undefined;
  for (const text of lines) {
    if (++number <= skipped) continue;
    const row: Row = open ?? { line: number, text, fields: [] };
    if (open) row.text += `\n${text}`;
    const hasQuote = splitQuoted && text.includes(quotechar);
    const fields = hasQuote ? splitQuoted(row.text) : open ? undefined : splitPlain(uncommented(text), dialect);
    open = fields ? undefined : row;
    if (fields?.length) yield Object.assign(row, { fields });
  }
  if (open) throw new ValueError(`line ${open.line}: a quote is never closed; close it, or pass quotechar: null`);
}

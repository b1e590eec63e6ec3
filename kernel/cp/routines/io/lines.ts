/** Splits text into lines, and lines into fields. */
import { TextDecoder } from 'node:util';
import { toText } from '../../core/array/arguments.js';
import { ValueError } from '../../ir/errors.js';
import { type FileLike, type Source, piecesOf, reading } from './files.js';
import { gunzipped } from './inflate.js';

/** A file, or its lines. */
export type TextLike = FileLike | readonly string[];

const LINE_END = /\r\n|\r|\n/;
const GZIP_MAGIC = '1f8b';
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A line is split whole, and V8's lists and strings have limits. */
const MAX_LINE_CHARACTERS = 100_000_000;

function decoderFor(start: Uint8Array, encoding: string | null): TextDecoder {
  const label = toText(encoding ?? 'utf-8', 'encoding')
    .replace(/-sig$/i, '')
    .replace(/^latin-1$/i, 'latin1');
  try {
    return new TextDecoder(BYTE_ORDER_MARKS[Buffer.from(start.subarray(0, 2)).toString('hex')] ?? label);
  } catch {
    throw new ValueError(`the encoding '${encoding}' is not known; use one such as 'utf-8', 'latin-1' or 'utf-16'`);
  }
}

/** The text of a file, which may be compressed, in pieces. */
export function* textOf(source: Source, encoding: string | null): Generator<string> {
  const isCompressed = source.read(0, Math.min(2, source.size)).toString('hex') === GZIP_MAGIC;
  let decoder: TextDecoder | undefined;
  for (const piece of isCompressed ? gunzipped(source) : piecesOf(source, 0, source.size, 1 << 20)) {
    if (piece.length > 0) yield (decoder ??= decoderFor(piece, encoding)).decode(piece, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

function checkLine(text: string, line: number, remedy: string): void {
  if (text.length > MAX_LINE_CHARACTERS)
    throw new ValueError(`line ${line} is longer than ${MAX_LINE_CHARACTERS} characters; ${remedy}`);
}

function* linesOf(source: Source, encoding: string | null): Generator<string> {
  let rest = '';
  let count = 0;
  let followsReturn = false;
  for (const text of textOf(source, encoding)) {
    if (text === '') continue;
    // A line ending may be cut in half between two pieces.
    const lines = (followsReturn && text.startsWith('\n') ? text.slice(1) : text).split(LINE_END);
    followsReturn = text.endsWith('\r');
    lines[0] = rest + lines[0];
    checkLine(lines[0], count + 1, 'check that the file is a table, or read it with fromfile and sep');
    rest = lines.pop()!;
    count += lines.length;
    yield* lines;
  }
  if (rest) yield rest;
}

export function readingLines<R>(file: TextLike, encoding: string | null, body: (lines: Iterable<string>) => R): R {
  if (Array.isArray(file))
    return body(
      file.flatMap((line) =>
        (typeof line === 'object' ? toText(line, 'a line') : String(line)).replace(/\r?\n$/, '').split(LINE_END),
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

/** Excel saves its errors in the user's language: English, German, French, Spanish, Italian, Portuguese and Dutch here. */
const ERROR_WORDS =
  'DIV/0 DEEL/0 VALUE WERT VALEUR VALOR VALORE WAARDE REF BEZUG RIF VERW NUM ZAHL NOMBRE NÚM GETAL NULL NUL NULO LEEG SPILL CALC';

/** A spreadsheet's `#DIV/0!` and its kin are cells. Read as comments, they would drop their rows unnoticed. */
export const ERROR_CELL = String.raw`#(?:(?:N/[ABD]|NV)\b|¿?(?:NAME|NOM|NOMBRE|NOME|NAAM)\?|¡?(?:${ERROR_WORDS.replaceAll(' ', '|')})!)`;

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
    const takeInside = (): string | undefined => {
      const { length } = quotechar!;
      let close = text.indexOf(quotechar!, at);
      while (close >= 0 && text.startsWith(quotechar!, close + length))
        close = text.indexOf(quotechar!, close + 2 * length);
      return close < 0 ? undefined : text.slice(at, (at = close + length) - length);
    };
    for (;;) {
      const quoted = take(opening) ? takeInside() : '';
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
    if (open) checkLine((row.text += `\n${text}`), row.line, 'close its quote, or pass quotechar: null');
    // Doubled quotes cannot close an open one, so the lines before need not be split again for them.
    const hasQuote = splitQuoted && (open ? text.replaceAll(quotechar + quotechar, '') : text).includes(quotechar);
    const fields = hasQuote ? splitQuoted(row.text) : open ? undefined : splitPlain(uncommented(text), dialect);
    open = fields ? undefined : row;
    if (fields?.length) yield Object.assign(row, { fields });
  }
  if (open) throw new ValueError(`line ${open.line}: a quote is never closed; close it, or pass quotechar: null`);
}

/** Finds the header among a table's first rows, and gathers the cells below it into columns. */
import { ValueError } from '../../../ir/errors.js';
import { type Row, SPACES, UNDIVIDED, delimiterOf, eachRow, modeOf, sampleOf } from './cells.js';
import { looksNumeric } from './notation.js';

export interface LayoutOptions {
  delimiter: string | null;
  hasDecimalCommas: boolean;
  /** Whether there is a header. With null there must clearly be one, and with 'optional' numbers are data. */
  header: boolean | null | 'optional';
  /** How many lines to skip, or which ones, counted from 0. */
  skiprows: number | number[];
  skipfooter: number;
}

export interface Grid {
  delimiter: string;
  header: Row | undefined;
  columns: string[][];
  /** The line of each row. */
  lines: number[];
}

/** Skipped lines become blank, so that the others keep their numbers. */
function withoutSkipped(text: string, { skiprows, skipfooter }: LayoutOptions): string {
  if (skiprows === 0 && skipfooter === 0) return text;
  const isSkipped = (i: number): boolean => (typeof skiprows === 'number' ? i < skiprows : skiprows.includes(i));
  const lines = text.trimEnd().split('\n');
  return lines
    .slice(0, Math.max(0, lines.length - skipfooter))
    .map((line, i) => (isSkipped(i) ? '' : line))
    .join('\n');
}

const extentOf = ({ cells }: Row): number => cells.findLastIndex(Boolean) + 1;
const filledIn = ({ cells }: Row): number => cells.filter(Boolean).length;
const isComment = ({ cells }: Row): boolean => /^#(?![¡¿]?[A-ZÚ/0]+[!?]?$|\w*$)|^#$/.test(cells[0]);

/** `savetxt` and instruments write the header as the last comment. */
function uncommented({ line, cells: [first, ...rest] }: Row, delimiter: string): Row {
  const name = first.replace(/^#+\s*/, '');
  return { line, cells: name === '' && delimiter === SPACES ? rest : [name || first, ...rest] };
}

/** Years in order, after a name, head the columns of many published tables. */
function isYears({ cells }: Row): boolean {
  const years = cells.filter(looksNumeric);
  const isInOrder = years.every((year, i) => /^(19|20)\d\d$/.test(year) && (i === 0 || year > years[i - 1]));
  return years.length > 1 && years.length < cells.length && isInOrder;
}

/** Whether the row has numbers, and names none of the columns of numbers below it. */
function looksLikeData(row: Row, below: Row[]): boolean {
  const namesNumbers = (cell: string, i: number): boolean =>
    /\p{L}/u.test(cell) &&
    !/^(n\/?a|null|none)$/i.test(cell) &&
    !looksNumeric(cell) &&
    2 * below.filter(({ cells }) => looksNumeric(cells[i] ?? '')).length > below.length;
  return row.cells.some(looksNumeric) && !row.cells.some(namesNumbers) && !isYears(row);
}

/** A title above a single column is as wide as its header, so only a blank line and the numbers below set it apart. */
function startOfColumn(rows: Row[]): number {
  const at = rows.findIndex(({ cells }) => looksNumeric(cells[0])) - 1;
  const isApart = at > 0 && at < 5 && rows[at].line > rows[at - 1].line + 1;
  return isApart && rows.slice(at + 1).every(({ cells }) => looksNumeric(cells[0])) ? at : 0;
}

function findStart(sample: Row[], delimiter: string, options: LayoutOptions): { first: Row; header?: Row } {
  const comments = sample.findIndex((row) => !isComment(row));
  const rows = sample.slice(Math.max(0, comments));
  const width = modeOf(rows.map(({ cells }) => cells.length).filter((length) => length > 1)) || 1;
  const extent = modeOf(rows.filter(({ cells }) => cells.length === width).map(extentOf));
  // A title is narrower than the table, or spills over it, or has one cell that a spreadsheet has padded.
  const fits = (row: Row): boolean =>
    extentOf(row) >= extent && extentOf(row) <= width && (filledIn(row) > 1 || extent <= 2);
  if (options.header === false) return { first: rows.find((row) => row.cells.length === width) ?? rows[0] };
  let at = width === 1 ? startOfColumn(rows) : Math.max(0, rows.findIndex(fits));
  // Among rows of text alone, nothing shows that a line of several cells is a title.
  const hasNoNumbers = !rows.slice(at).some(({ cells }) => cells.some(looksNumeric));
  if (hasNoNumbers && at > 0 && rows[at - 1].line === rows[at].line - 1 && filledIn(rows[at - 1]) > 1) at--;
  const first = rows[at];
  const below = rows.slice(at + 1, at + 21);
  const isData = looksLikeData(first, below);
  const comment = at === 0 && comments > 0 ? uncommented(sample[comments - 1], delimiter) : undefined;
  const isNumbered = sample[comments - 1]?.cells[0] === '#' && delimiter !== SPACES;
  if (comment && fits(comment) && (isData || (hasNoNumbers && width > 1))) {
    if (isData || isNumbered || options.header === true) return { first, header: comment };
    throw new ValueError(
      `line ${comment.line} may be a comment or the header; pass header: true if it is the header, ` +
        `or else skiprows: ${comment.line}`,
    );
  }
  if (isData && options.header === 'optional')
    return { first: rows.find((row) => row.cells.length >= width && looksLikeData(row, below)) ?? first };
  if (isData && options.header === null) {
    const isOneColumn = at > 0 && delimiter === ',' && width === 2;
    throw new ValueError(
      `line ${first.line} has numbers where the header should be; pass header: true if they are names, or ` +
        `header: false if there is no header${isOneColumn ? `, or decimal: ',' if this is one column` : ''}`,
    );
  }
  return { first: below[0] ?? { line: Infinity, cells: [] }, header: first };
}

export function gridOf(whole: string, options: LayoutOptions): Grid {
  // Excel's own way to state the delimiter.
  const stated = /^"?sep=(.)"?$/m.exec(whole.slice(0, whole.indexOf('\n') + 1));
  const text = withoutSkipped(stated ? whole.slice(stated[0].length) : whole, options);
  const delimiter = options.delimiter ?? stated?.[1] ?? delimiterOf(text, options.hasDecimalCommas);
  const sample = sampleOf(text, delimiter);
  if (sample.length === 0) throw new ValueError('the file has no rows; check it, and skiprows and skipfooter');
  const { first, header } = findStart(sample, delimiter, options);
  const model = header ?? first;
  const least = extentOf(model);
  const columns = model.cells.map((): string[] => []);
  const lines: number[] = [];
  eachRow(text, delimiter, (row, isSound) => {
    const { line, cells } = row;
    if (!isSound)
      throw new ValueError(`line ${line}: a quote is not closed at the end of its cell; correct or skip it`);
    if (line < first.line) return true;
    // Dashes below a header underline it, or stand for no units.
    if (header && line === header.line + 1 && least > 1 && cells.every((cell) => /^(-+|=+)$/.test(cell))) return true;
    const isRagged = cells.length < least || extentOf(row) > columns.length;
    if (isComment(row) && (isRagged || delimiter === SPACES || (filledIn(row) === 1 && least > 1))) return true;
    if (isRagged) refuseWidth(row, model, delimiter);
    for (let i = 0; i < columns.length; i++) columns[i].push(cells[i] ?? '');
    return lines.push(line) > 0;
  });
  return { delimiter, header, columns, lines };
}

function refuseWidth({ line, cells }: Row, model: Row, delimiter: string): never {
  const parted = delimiter === SPACES ? 'spaces' : delimiter === '\t' ? 'tabs' : `'${delimiter}'`;
  const remedy =
    cells.length > model.cells.length && delimiter !== UNDIVIDED
      ? 'quote the cells that hold the delimiter, or pass another delimiter'
      : 'the file may be cut short; pass skipfooter if notes follow the table';
  throw new ValueError(
    `line ${line} has ${cells.length} cell${cells.length === 1 ? '' : 's'} between ${parted}, and line ${model.line} ` +
      `has ${model.cells.length}; ${remedy}; if the table starts at line ${line}, pass skiprows: ${line - 1}`,
  );
}

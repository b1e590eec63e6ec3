/** Gives each column of cells its type. */
import { fromBytes } from '../../../core/array/convert.js';
import type { NDArray } from '../../../core/array/ndarray.js';
import { type DType, dtypes, isInexact } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import { checkInterrupt } from '../../../ir/interrupt.js';
import { ERROR_CELL } from '../../../routines/io/lines.js';
import { Elements, type Notation, normalize, parseScalar } from '../../../routines/io/numbers.js';
import type { Grid } from './layout.js';
import { looksNumeric, numberIn, readingsOf } from './notation.js';

export interface Column {
  name: string;
  cells: string[];
  /** Undefined to infer it. */
  dtype?: DType | 'str';
}

export interface TypingOptions {
  notations: Notation[];
  /** Marks of a missing value, beside the usual ones. */
  gaps: string[];
}

const USUAL_GAPS = new RegExp(`^(|#?n/?a|null|none|-+|[–—?.]|${ERROR_CELL})$`, 'i');

/** Postal codes and serial numbers lose their leading zeros or their last digits as numbers. */
const isCode = (cell: string): boolean =>
  /^0\d+$/.test(cell) || (/^\d{19,}$/.test(cell) && parseScalar(cell, dtypes.int64) === undefined);

const quoted = (text: string): string => `'${text.slice(0, 60)}'`;

class Typing {
  readonly filled: string[];
  /** The notations in which the whole column is numbers. */
  readonly readings: Notation[];
  /** A cell whose value depends on which of those is meant. */
  readonly doubtful: string | undefined;

  constructor(
    private readonly column: Column,
    private readonly grid: Grid,
    private readonly options: TypingOptions,
  ) {
    checkInterrupt();
    this.filled = column.dtype === 'str' ? [] : column.cells.filter((cell) => !this.isGap(cell));
    const isText = column.dtype ? column.dtype === 'str' : this.filled.some(isCode);
    this.readings = isText ? [] : readingsOf(this.filled, options.notations);
    this.doubtful = this.readings.length > 1 ? this.filled.find((cell) => /[.,]/.test(cell)) : undefined;
  }

  /** The decimal mark, if the column's numbers show it. */
  get decimal(): string | undefined {
    return this.readings.length === 1 ? this.readings[0].decimal : undefined;
  }

  private isGap(cell: string): boolean {
    return USUAL_GAPS.test(cell) || this.options.gaps.includes(cell);
  }

  private place(cell: string): string {
    return `line ${this.grid.lines[this.column.cells.indexOf(cell)]}, column ${quoted(this.column.name)}`;
  }

  /** `decimal` is the mark that the other columns agree on. */
  read(decimal: string | undefined): NDArray | string[] {
    const { cells, dtype } = this.column;
    if (dtype === 'str') return cells;
    if (this.readings.length > 0) return this.readNumbers(this.notation(decimal));
    if (dtype) return this.convert(dtype, this.likeliest().notation);
    const isComplete = this.filled.length === cells.length;
    if (isComplete && cells.every((cell) => /^(true|false)$/i.test(cell)))
      return this.convert(dtypes.bool, this.options.notations[0]);
    if (!this.filled.some(isCode)) this.checkIsText();
    return cells;
  }

  private notation(decimal: string | undefined): Notation {
    const { readings, doubtful } = this;
    if (doubtful === undefined) return readings[0];
    // Semicolons are the delimiter where a point groups digits.
    const usual = doubtful.includes('.') && this.grid.delimiter !== ';' ? '.' : undefined;
    const chosen = readings.find((each) => each.decimal === (decimal ?? usual));
    if (chosen) return chosen;
    const choices = readings.map((each) => `decimal: '${each.decimal}' for ${numberIn(doubtful, each)}`);
    throw new ValueError(`${this.place(doubtful)}: ${quoted(doubtful)} is ambiguous; pass ${choices.join(', or ')}`);
  }

  private readNumbers(notation: Notation): NDArray {
    const { cells, dtype } = this.column;
    const isWhole = (cell: string): boolean => parseScalar(normalize(cell, notation)!, dtypes.int64) !== undefined;
    const isIntegral = cells.length > 0 && this.filled.length === cells.length && cells.every(isWhole);
    if (dtype || isIntegral) return this.convert((dtype as DType | undefined) ?? dtypes.int64, notation);
    const values = new Float64Array(cells.length);
    for (let i = 0; i < cells.length; i++) values[i] = this.isGap(cells[i]) ? NaN : numberIn(cells[i], notation)!;
    return fromBytes(values, dtypes.float64, [cells.length]);
  }

  private convert(dtype: DType, notation: Notation): NDArray {
    const elements = new Elements(dtype);
    for (const cell of this.column.cells) {
      const gap = isInexact(dtype) ? NaN : undefined;
      const value = this.isGap(cell) ? gap : parseScalar(normalize(cell, notation) ?? '', dtype);
      if (value === undefined)
        throw new ValueError(
          `${this.place(cell)}: cannot read ${quoted(cell)} as ${dtype}; pass a dtype that holds it, such as ` +
            (this.readings.length > 0 ? `'float64'` : `'str'`),
        );
      elements.push(value);
    }
    return elements.toArray([elements.length]);
  }

  /** The notation that reads the most cells, and the cells that it does not. */
  private likeliest(): { notation: Notation; strays: string[] } {
    const sample = this.filled.slice(0, 1000);
    const counts = this.options.notations.map(
      (each) => sample.filter((cell) => numberIn(cell, each) !== undefined).length,
    );
    const notation = this.options.notations[counts.indexOf(Math.max(...counts))];
    return { notation, strays: this.filled.filter((cell) => numberIn(cell, notation) === undefined) };
  }

  /** A typing error or a second header must not turn a column of numbers into text unnoticed. */
  private checkIsText(): void {
    if (2 * this.filled.filter(looksNumeric).length < this.filled.length) return;
    const [stray] = this.likeliest().strays;
    const row = this.column.cells.indexOf(stray);
    const line = this.grid.lines[row];
    const isNear = row < 50 && !this.grid.columns.some((cells) => looksNumeric(cells[row]));
    const remedies = [
      looksNumeric(stray)
        ? 'write its numbers in one notation'
        : `na_values: [${quoted(stray)}] if it is a missing value`,
      `dtype: { ${quoted(this.column.name)}: 'str' } to read the column as text`,
      `skiprows: [${line - 1}] to drop the line`,
      ...(isNear ? [`skiprows: ${line - 1} if the line is the header`] : []),
    ];
    throw new ValueError(
      `${this.place(stray)}: ${quoted(stray)} does not match the numbers around it; ` +
        `${looksNumeric(stray) ? `${remedies.shift()}, or ` : ''}pass ${remedies.join(', or ')}`,
    );
  }
}

/** A row of totals would count everything twice. It is known by its label, and by a column that it sums. */
export function refuseTotals({ columns, lines }: Grid, notations: Notation[]): void {
  const isLabel = (cells: string[]): boolean => /^((grand )?totals?|sum|summe|gesamt):?$/i.test(cells.at(-1)!);
  const isSummed = (cells: string[], notation: Notation): boolean => {
    const total = numberIn(cells.at(-1)!, notation) ?? NaN;
    const sum = cells.slice(0, -1).reduce((sum, cell) => sum + (numberIn(cell, notation) || 0), 0);
    return total !== 0 && Math.abs(sum - total) <= 1e-3 * Math.abs(total);
  };
  if (lines.length < 3 || !columns.some(isLabel)) return;
  if (columns.some((cells) => notations.some((notation) => isSummed(cells, notation))))
    throw new ValueError(`line ${lines.at(-1)} totals the rows above; pass skipfooter: 1 to drop it, or 0 to keep it`);
}

export function valuesOf(columns: Column[], grid: Grid, options: TypingOptions): (NDArray | string[])[] {
  const typings = columns.map((column) => new Typing(column, grid, options));
  const marks = new Set(typings.flatMap((typing) => typing.decimal ?? []));
  return typings.map((typing) => typing.read(marks.size === 1 ? [...marks][0] : undefined));
}

/** Points as a table of text, with or without a header. */
import type { NDArray } from '../../../core/array/ndarray.js';
import { dtypes } from '../../../ir/dtype.js';
import { ValueError } from '../../../ir/errors.js';
import type { Source, Write } from '../../../routines/io/files.js';
import { wholeText } from '../tables/cells.js';
import { valuesOf } from '../tables/columns.js';
import { gridOf } from '../tables/layout.js';
import { notationsFor } from '../tables/notation.js';
import { columnsOf } from '../tables/tables.js';
import { type Field, checkSingle, writeRecords } from './fields.js';

const AXES = ['x', 'y', 'z'];

/** Meshes have no signature that sets them apart from every table, so `formatOf` leaves them to this reader. */
const MESHES = {
  OBJ: /^v( +[-+.\de]+){3}/m,
  OFF: /^[CN]*OFF\s+(#.*\s+)?\d+ \d+/,
  STL: /^solid\b.*\s+facet normal/,
};

function refuseMesh(source: Source): void {
  const start = source.read(0, Math.min(source.size, 4096));
  // A binary STL has a header of 80 bytes, a count, and 50 bytes for each triangle.
  const isBinaryStl = source.size > 84 && source.size === 84 + 50 * start.readUInt32LE(80);
  const format = isBinaryStl
    ? 'STL'
    : Object.entries(MESHES).find(([, form]) => form.test(start.toString('latin1')))?.[0];
  if (format) throw new ValueError(`${source.name} is an ${format} mesh; export it as PLY`);
}

function readColumns(source: Source, decimal: string | null, encoding: string | null): [string, NDArray][] {
  const options = { delimiter: null, hasDecimalCommas: decimal === ',', skiprows: 0, skipfooter: 0 };
  const grid = gridOf(wholeText(source, encoding), { ...options, header: 'optional' });
  const columns = columnsOf(grid);
  if (columns.length < 3)
    throw new ValueError(
      `${source.name} is neither PLY, nor PCD, nor text with columns for x, y and z; convert it to one`,
    );
  // CloudCompare starts its header with two slashes.
  const named = AXES.map((axis) => columns.find(({ name }) => new RegExp(`^(//)?${axis}\\b`, 'i').test(name)));
  const axes = named.includes(undefined) ? columns.slice(0, 3) : named;
  axes.forEach((column, i) => Object.assign(column!, { name: AXES[i], dtype: dtypes.float64 }));
  // Coordinates are not written with grouped digits.
  const notations = notationsFor(decimal, null).filter(({ thousands }) => thousands === null);
  const values = valuesOf(columns, grid, { notations, gaps: [] });
  return columns.map(({ name }, i) => {
    if (!Array.isArray(values[i])) return [name, values[i] as NDArray];
    throw new ValueError(`the column '${name}' of ${source.name} is text; read the file with read_table`);
  });
}

export function readXyz(source: Source, decimal: string | null, encoding: string | null): [string, NDArray][] {
  refuseMesh(source);
  try {
    return readColumns(source, decimal, encoding);
  } catch (error) {
    // Those errors advise options that only read_table has.
    if (!(error instanceof ValueError) || !/dtype|delimiter|skip(rows|footer)/.test(error.message)) throw error;
    const [cause] = error.message.split('; ');
    throw new ValueError(`${cause}; correct ${source.name}, or read it with read_table, which has more options`);
  }
}

export function writeXyz(write: Write, fields: Field[], length: number): void {
  checkSingle(fields, 'XYZ');
  if (fields.length > 3 || length === 0) write(Buffer.from(`# ${fields.map(({ name }) => name).join(' ')}\n`));
  writeRecords(write, fields, length, true);
}

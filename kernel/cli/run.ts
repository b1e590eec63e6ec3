/** `cupola run`: a TypeScript file with cell syntax, or a notebook's cells, in the terminal. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isTypeScript } from '../cells/modules/extensions.js';
import { extendToWorkers } from '../cells/modules/workers.js';
import { Session } from '../cells/session.js';
import { describeFailure } from '../cells/traces.js';
import { messageOf } from '../cp/ir/errors.js';
import { terminal } from '../display/output.js';
import { type Parameter, injectedCell, takeParameters } from './parameters.js';

interface Cell {
  source: string;
  tags: string[];
}

const textOf = (path: string): string => readFileSync(path, 'utf8').replace(/^\uFEFF/, '');

function codeCellsOf(path: string): Cell[] {
  try {
    const { cells } = JSON.parse(textOf(path)) as {
      cells?: { cell_type: string; source: string | string[]; metadata?: { tags?: string[] } }[];
    };
    if (!Array.isArray(cells)) throw new Error('it has no list of cells');
    return cells
      .filter((cell) => cell.cell_type === 'code')
      .map(({ source, metadata }) => ({ source: [source].flat().join(''), tags: metadata?.tags ?? [] }));
  } catch (error) {
    throw new Error(`${path} is not a notebook in format 4: ${messageOf(error)}`, { cause: error });
  }
}

/** As in papermill, new parameters replace those that an earlier run has injected. */
async function withParameters(cells: Cell[], parameters: Parameter[]): Promise<Cell[]> {
  if (parameters.length === 0) return cells;
  const kept = cells.filter(({ tags }) => !tags.includes('injected-parameters'));
  const at = kept.findIndex(({ tags }) => tags.includes('parameters'));
  if (at < 0)
    throw new Error("no code cell is tagged 'parameters'; give that tag to the one that declares the defaults");
  const known = (await import('./exported-script.js')).namesDeclaredIn(kept[at].source);
  return kept.toSpliced(at + 1, 0, { source: injectedCell(parameters, known), tags: [] });
}

function fail(traceback: string[]): never {
  terminal.stream('stderr', `${traceback.join('\n')}\n`);
  process.exit(1);
}

async function runCells(path: string, cells: string[], showsResults: boolean): Promise<never> {
  process.chdir(dirname(path));
  extendToWorkers();
  const session = new Session(terminal);
  for (const [i, source] of cells.entries()) {
    const { result, failure } = await session.run(source, String(i + 1), terminal);
    await session.typeChecking.reported;
    if (failure) fail(failure.traceback);
    if (result && showsResults) terminal.display(result);
  }
  // Exiting skips this event, at which a GPU reports a failure that nothing has waited for.
  try {
    process.emit('beforeExit', 0);
  } catch (thrown) {
    fail(describeFailure(thrown).traceback);
  }
  // A kernel would be shut down here, whatever timers the cells left.
  process.exit(0);
}

/** Blank lines go before each cell, so that a trace gives the script's own line numbers. */
function runExported(path: string, cells: string[]): Promise<never> {
  let before = '';
  const placed = cells.map((cell) => {
    const whole = before + cell;
    before += cell.replace(/[^\n]/g, '');
    return whole;
  });
  return runCells(path, placed, false);
}

/** What extension/python/cupola_nbconvert.py writes above each cell. */
const MARKER = /^\/\/ %% cell \d+\r?$/gm;

/** Signs of a magic, a request for help, or a cell that JavaScript would join to the one before. A test with no parser. */
const MAY_MISREAD = /^[%?]|^[\w$.]+\?\??$|[^;\s]\s*\n\r?\n([([`+-]|\/[^/*])/m;

async function runScript(path: string): Promise<void> {
  const script = textOf(path);
  if (script.trimStart().search(MARKER) === 0) return runExported(path, script.split(MARKER).slice(1));
  const runIfExported = async (redeclares: boolean): Promise<void> => {
    const cells = (await import('./exported-script.js')).inferCells(script, redeclares);
    if (cells) await runExported(path, cells);
  };
  if (MAY_MISREAD.test(script)) await runIfExported(false);
  const { runProgram } = await import('../cells/modules/program.js');
  await runProgram(path).catch(async (thrown: unknown) => {
    if (thrown instanceof SyntaxError && /has already been declared/.test(thrown.message)) await runIfExported(true);
    fail(describeFailure(thrown).traceback);
  });
}

/** A notebook's parameters may stand on either side of it. Whatever follows a script is its own. */
export async function runFile(words: string[]): Promise<void> {
  const isScript = isTypeScript(words[0]);
  const [parameters, [file, ...args]] = isScript ? [[], words] : takeParameters(words);
  if (file === undefined) throw new Error('give a .ts file or an .ipynb notebook to run');
  const path = resolve(file);
  if (!existsSync(path)) throw new Error(file.startsWith('-') ? `unknown option ${file}` : `there is no file ${file}`);
  process.argv = [process.argv[0], path, ...args];
  // What a timer or the end of the program throws is shown as any other error, unless the program handles it.
  process.on('uncaughtException', (thrown) => {
    if (process.listenerCount('uncaughtException') === 1) fail(describeFailure(thrown).traceback);
  });
  if (isScript) return runScript(path);
  if (isTypeScript(path)) throw new Error(`only a notebook takes parameters; put a script's arguments after ${file}`);
  if (!path.endsWith('.ipynb')) throw new Error(`${file} is neither a .ts file nor an .ipynb notebook`);
  const cells = await withParameters(codeCellsOf(path), parameters);
  return runCells(
    path,
    cells.map(({ source }) => source),
    true,
  );
}

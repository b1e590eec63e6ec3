/** Puts stack traces in the cells' own lines. */
import { SourceMap, type SourceMapping, findSourceMap } from 'node:module';
import { inspect } from 'node:util';
import type { Compiled } from './compiler/index.js';

interface Cell {
  lines: string[];
  compiled?: Compiled;
  map?: SourceMap;
}

const cells = new Map<string, Cell>();
const OWN_CODE = [new URL('..', import.meta.url).href, '/node_modules/commander/'];

/** Returns the cell's record, whose `compiled` the caller fills in. */
export function rememberCell(name: string, source: string): Cell {
  const cell = { lines: source.split('\n') };
  cells.set(name, cell);
  return cell;
}

function mapOf(file: string): SourceMap | undefined {
  const cell = cells.get(file);
  if (!cell?.compiled) return file.startsWith('file:') ? findSourceMap(file) : undefined;
  return (cell.map ??= new SourceMap(JSON.parse(cell.compiled.sourceMap())));
}

function describeFrame(site: NodeJS.CallSite): string {
  const [file, line, column] = [site.getFileName(), site.getLineNumber(), site.getColumnNumber()];
  const origin = (file && line && column ? mapOf(file)?.findEntry(line - 1, column - 1) : undefined) as
    SourceMapping | undefined;
  if (origin?.originalSource === undefined) return String(site);
  return String(site).replace(
    `${file}:${line}:${column}`,
    () => `${origin.originalSource}:${origin.originalLine + 1}:${origin.originalColumn + 1}`,
  );
}

export function installTraceMapping(): void {
  // The library's own frames come on top of the user's.
  Error.stackTraceLimit = 40;
  Error.prepareStackTrace = (error, sites) =>
    [Error.prototype.toString.call(error), ...sites.map(describeFrame)].join('\n    at ');
}

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

/** The user's frames, each in a cell followed by its line. */
function userFrames(stack: string): string[] {
  const frames = stack
    .split('\n')
    .filter(
      (line) =>
        /^\s+at /.test(line) &&
        !OWN_CODE.some((place) => line.includes(place)) &&
        !/\(?node:|\(<anonymous>\)|<anonymous>$/.test(line),
    );
  return frames.flatMap((frame) => {
    const [, name, line] = /(In\[[^\]]+\]):(\d+):\d+\)?$/.exec(frame) ?? [];
    const text = cells.get(name)?.lines[Number(line) - 1];
    return text === undefined ? [frame] : [frame, `      ${line} | ${text.trim().slice(0, 200)}`];
  });
}

export function describeFailure(thrown: unknown, depth = 0): Failure {
  if (!(thrown instanceof Error)) {
    const evalue = typeof thrown === 'string' ? thrown : inspect(thrown);
    return { ename: 'Uncaught', evalue, traceback: [`Uncaught: ${evalue}`] };
  }
  const [ename, evalue] = [String(thrown.name), String(thrown.message)];
  const traceback = [`${ename}: ${evalue}`, ...userFrames(String(thrown.stack))];
  if (thrown.cause !== undefined && depth < 5)
    traceback.push('Caused by:', ...describeFailure(thrown.cause, depth + 1).traceback);
  return { ename, evalue, traceback };
}

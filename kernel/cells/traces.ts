/** Puts stack traces in the cells' own lines. */
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping, findSourceMap } from 'node:module';
import { inspect } from 'node:util';
import { RUNTIME } from './compiler/contract.js';
import type { Compiled } from './compiler/index.js';
import { remedyFor } from './remedies.js';

const cells = new Map<string, string>();
const scripts = new Map<string, { sourceMap(): string; map?: SourceMap }>();
const OWN_CODE = [new URL('..', import.meta.url).href, '/node_modules/commander/'];

export const rememberCell = (name: string, source: string): void => void cells.set(name, source);

/** Returns the file name to run it under. Magics divide a cell into several scripts. */
export function rememberScript(name: string, { sourceMap }: Compiled): string {
  const file = scripts.has(name) ? `${name}#${scripts.size}` : name;
  scripts.set(file, { sourceMap });
  return file;
}

function mapOf(file: string): SourceMap | undefined {
  const script = scripts.get(file);
  if (!script) return file.startsWith('file:') ? findSourceMap(file) : undefined;
  return (script.map ??= new SourceMap(JSON.parse(script.sourceMap())));
}

/** A line and a column, counted from 0. */
export type Place = readonly [source: string, line: number, column: number];

/** The function that finishes a turn of a specialised loop. Its frame stands for that of the loop's own function. */
export const RESUMED = `${RUNTIME}Resumed`;

/** For text that was put together from pieces of another source: where each piece came from. */
const fragments = new Map<string, (line: number, column: number) => Place>();

export const rememberFragment = (name: string, originOf: (line: number, column: number) => Place): void =>
  void fragments.set(name, originOf);

function placeOf(site: NodeJS.CallSite): Place | undefined {
  const [file, line, column] = [site.getFileName(), site.getLineNumber(), site.getColumnNumber()];
  const origin = (file && line && column ? mapOf(file)?.findEntry(line - 1, column - 1) : undefined) as
    SourceMapping | undefined;
  if (origin?.originalSource === undefined) return undefined;
  let place: Place = [origin.originalSource, origin.originalLine, origin.originalColumn];
  while (fragments.has(place[0])) place = fragments.get(place[0])!(place[1], place[2]);
  return place;
}

function describeFrames(sites: readonly NodeJS.CallSite[]): string[] {
  let resumed: Place | undefined;
  return sites.flatMap((site) => {
    try {
      const own = placeOf(site);
      if (!own) return String(site);
      const [source, line, column] = (resumed ??= own);
      if (site.getFunctionName() === RESUMED) return [];
      resumed = undefined;
      const place = `${source}:${line + 1}:${column + 1}`;
      // V8 names an anonymous function after the code around it, which may be the compiler's.
      if (site.getFunctionName()?.includes(RUNTIME)) return place;
      const compiled = `${site.getFileName()}:${site.getLineNumber()}:${site.getColumnNumber()}`;
      return String(site).replace(compiled, () => place);
    } catch {
      // Where the stack is too short to make the map, a frame has no line in place of a wrong one.
      return String(site.getFileName());
    }
  });
}

const prepareStackTrace = (error: Error, sites: NodeJS.CallSite[]): string =>
  [Error.prototype.toString.call(error), ...describeFrames(sites)].join('\n    at ');

export function installTraceMapping(): void {
  // The library's own frames come on top of the user's.
  Error.stackTraceLimit = 40;
  Error.prepareStackTrace = prepareStackTrace;
}

/** For code that Node's own source maps do not cover, in a program that is no kernel. */
export function withTraceMapping<R>(body: () => R): R {
  const [prepare, limit] = [Error.prepareStackTrace, Error.stackTraceLimit];
  if (prepare === prepareStackTrace) return body();
  installTraceMapping();
  try {
    return body();
  } catch (error) {
    // V8 formats a trace when it is first read.
    if (error instanceof Error) void error.stack;
    throw error;
  } finally {
    [Error.prepareStackTrace, Error.stackTraceLimit] = [prepare, limit];
  }
}

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

/** An error from another language, which comes with its own trace. */
export class ForeignError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.evalue);
    this.name = failure.ename;
  }
}

/** The text of a cell, or of a file that is not a package's. */
function sourceOf(place: string): string | undefined {
  if (!place.startsWith('file:') || place.includes('/node_modules/')) return cells.get(place);
  try {
    return readFileSync(new URL(place), 'utf8');
  } catch {
    // The frame is still shown, without its line.
    return undefined;
  }
}

function withSourceLine(frame: string): string[] {
  const [, place = '', line] = /(In\[[^\]]+\]|file:\S+):(\d+):\d+\)?$/.exec(frame) ?? [];
  const text = sourceOf(place)?.split(/\r\n?|[\n\u2028\u2029]/)[Number(line) - 1];
  return text === undefined ? [frame] : [frame, `      ${line} | ${text.trim().slice(0, 200)}`];
}

const isUsers = (line: string): boolean =>
  /^\s+at .*:\d+:\d+\)?$/.test(line) && !OWN_CODE.some((place) => line.includes(place)) && !/[( ]node:/.test(line);

/** The user's frames, each followed by its line. A recursion is shown once. */
function userFrames({ stack, message }: Error): string[] {
  // A message may itself hold a trace, such as a child process's.
  const frames = String(stack).replace(message, '').split('\n').filter(isUsers);
  return frames.flatMap((frame, i) => {
    if (frame !== frames[i - 1]) return withSourceLine(frame);
    return frame === frames[i + 1] ? [] : ['    ... the same call again'];
  });
}

/** Never throws, though what was thrown may be a proxy, or have getters that do. */
export function describeFailure(thrown: unknown): Failure {
  try {
    return describeThrown(thrown, 0);
  } catch {
    const evalue = 'a value was thrown that cannot be described, as reading it throws too';
    return { ename: 'Uncaught', evalue, traceback: [`Uncaught: ${evalue}`] };
  }
}

function describeThrown(thrown: unknown, depth: number): Failure {
  if (thrown instanceof ForeignError) return thrown.failure;
  if (!(thrown instanceof Error)) {
    const evalue = typeof thrown === 'string' ? thrown : inspect(thrown);
    return { ename: 'Uncaught', evalue, traceback: [`Uncaught: ${evalue}`] };
  }
  const [ename, evalue, frames] = [String(thrown.name), String(thrown.message), userFrames(thrown)];
  const remedy = remedyFor(`${ename}: ${evalue}`, frames[1] ?? '');
  const traceback = [`${ename}: ${evalue}${remedy ? `; ${remedy}` : ''}`, ...frames];
  if (thrown.cause !== undefined && depth < 5)
    traceback.push('Caused by:', ...describeThrown(thrown.cause, depth + 1).traceback);
  const gathered: unknown[] = thrown instanceof AggregateError && depth < 5 ? thrown.errors.slice(0, 5) : [];
  for (const error of gathered) traceback.push('Among its errors:', ...describeThrown(error, depth + 1).traceback);
  return { ename, evalue, traceback };
}

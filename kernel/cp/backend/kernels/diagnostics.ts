/** Turns NVRTC's and the host compiler's logs into one kind of message, which shows the user's own lines. */
import { CompileException } from '../../ir/errors.js';
import { NAME_SECTION } from './signature.js';

const MAX_SHOWN = 8;

/** NVRTC writes `file(3): error: …`, and the host compiler `file:3:7: error: …`. */
const LOCATED = /^(.+?)(?:\((\d+)\)|:(\d+)(?::(\d+))?): (?:fatal |catastrophic )?error(?: #[\w-]+)?: (.*)$/;
/** The host compiler names the line that used a macro or a template apart from the error itself. */
const USED_AT = /^(.+?):(\d+):\d+: +(?:note: in expansion of macro|required from here)/;

/** The source's lines by `file:line`, as its `#line` directives number them. */
function indexLines(source: string): Map<string, string> {
  const lines = new Map<string, string>();
  let file = 'kernel.cu';
  let number = 1;
  for (const text of source.split(/\r?\n/)) {
    const directive = /^\s*#\s*line\s+(\d+)(?:\s+"(.*)")?/.exec(text);
    if (directive) [number, file] = [Number(directive[1]), directive[2] ?? file];
    else if (!lines.has(`${file}:${number++}`)) lines.set(`${file}:${number - 1}`, text);
  }
  return lines;
}

export function compileError(log: string, source: string, name?: string): CompileException {
  const lines = indexLines(source);
  const show = (file: string, line: string): string => {
    const text = lines.get(`${file}:${line}`);
    return text === undefined ? '' : `\n${line.padStart(5)} | ${text}`;
  };
  const reports = new Set<string>();
  /** The probe follows the source, and fails where that leaves something open. */
  let isUnfinished = false;
  let nameProblem: string | undefined;
  for (const row of log.split('\n')) {
    const [, file, nvrtcLine, hostLine, , text] = LOCATED.exec(row) ?? [];
    const [, user, userLine] = USED_AT.exec(row) ?? [];
    const line = nvrtcLine ?? hostLine;
    if (file === NAME_SECTION || file === '__nv_name_map') nameProblem ??= text;
    else if (file?.endsWith('cupola/signature.cuh')) isUnfinished = true;
    else if (file) reports.add(`${file}, line ${line}: ${text}${show(file, line)}`);
    else if (user && user !== NAME_SECTION && show(user, userLine))
      reports.add(`by way of ${user}, line ${userLine}:${show(user, userLine)}`);
  }
  if (reports.size === 0 && isUnfinished)
    reports.add('the source ends in the middle of a declaration; look for a missing } or ;');
  if (reports.size === 0 && nameProblem !== undefined) {
    return new CompileException(
      `the source has no single __global__ function ${name === undefined ? 'for a name expression' : `'${name}'`} (${nameProblem}); ` +
        "check the spelling, and give a template its arguments, as in 'scale<float>'",
    );
  }
  const details = reports.size > 0 ? [...reports].slice(0, MAX_SHOWN).join('\n') : log.trim();
  return new CompileException(
    `${name === undefined ? 'the source' : `the kernel '${name}'`} does not compile:\n${details}`,
  );
}

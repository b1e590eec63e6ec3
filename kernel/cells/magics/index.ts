/** The table of magics, and the help that it gives. */
import type { Completions } from '../language/messages.js';
import { MODES, type Mode } from '../language/type-checking.js';
import { startingWith } from '../language/words.js';
import { cd, env, pwd } from './environment.js';
import { type Magic, UsageError, refuseArguments } from './magic.js';
import { npm, shell } from './processes.js';
import { python } from './python.js';
import { type MagicLine, NAMES, type Name, isKnown } from './syntax.js';
import { table } from './table.js';
import { time, timeit } from './timing.js';
import { reset, who } from './variables.js';

const typecheck: Magic = {
  usage: `[${MODES.join(' | ')}]`,
  summary: 'Reports type errors and runs the cell, refuses to run it, or does not check',
  choices: () => [...MODES],
  run({ args }, { typeChecking, output }) {
    if (!args) return output.stream('stdout', `%typecheck is ${typeChecking.modeFor(output)}\n`);
    if (!MODES.includes(args as Mode)) throw new UsageError(`%typecheck takes warn, strict or off, not '${args}'`);
    typeChecking.chosen = args as Mode;
  },
};

const html: Magic = {
  usage: '',
  summary: 'Shows the cell as HTML',
  run(invocation, { output }) {
    refuseArguments(invocation);
    output.display({ 'text/html': invocation.body, 'text/plain': invocation.body });
  },
};

const help: Magic = {
  usage: '[name]',
  summary: 'Lists the magics, or describes a name or a magic; so does name?',
  async run({ args }, { assistant, output }) {
    const text = args
      ? await assistant.explain(args, 0)
      : table(NAMES.map((name) => [usageOf(name), MAGICS[name].summary]));
    output.stream('stdout', `${text}\n`);
  },
};

export const MAGICS: Record<Name, Magic> = {
  '%cd': cd,
  '%env': env,
  '%help': help,
  '%npm': npm,
  '%pwd': pwd,
  '%reset': reset,
  '%time': time,
  '%timeit': timeit,
  '%typecheck': typecheck,
  '%who': who,
  '%whos': { ...who, summary: 'The same as %who' },
  '%%bash': shell('bash'),
  '%%html': html,
  '%%python': python,
  '%%sh': shell('sh'),
  '%%time': { ...time, usage: '', summary: 'Times one run of the cell' },
  '%%timeit': { ...timeit, usage: '[-n loops] [-r runs] [set-up]', summary: 'Times many runs of the cell' },
};

const usageOf = (name: Name): string => `${name} ${MAGICS[name].usage}`.trim();

export const describeMagic = (name: string): string | undefined =>
  isKnown(name) ? `${usageOf(name)}\n${MAGICS[name].summary}.` : undefined;

/** Undefined where the cursor is in code. */
export function completeMagic({ name, args, start, nameEnd, end }: MagicLine, cursor: number): Completions | undefined {
  if (cursor <= nameEnd) {
    const all = NAMES.map((text) => ({ text, type: 'magic', signature: MAGICS[text].usage }));
    return { start, end: cursor, matches: startingWith(name.slice(0, cursor - start), all) };
  }
  const magic = isKnown(name) ? MAGICS[name] : undefined;
  if (!magic?.choices) return undefined;
  const typed = args.slice(0, Math.max(0, args.length - (end - cursor)));
  const choices = magic.choices(typed).map((text) => ({ text, type: magic === cd ? 'path' : 'keyword' }));
  return { start: cursor - typed.length, end: cursor, matches: startingWith(typed, choices) };
}

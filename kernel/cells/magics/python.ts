/** `%%python`: its options, and the variables that go in and come out. */
import { DISPLAY } from '../../display/bundle.js';
import { type Variable, endPython, runInPython } from '../../python/session.js';
import { typeOf } from '../../python/types.js';
import { readCell } from '../compiler/parse.js';
import { resumed } from '../execution.js';
import { declarations, globalName, isBuiltin, variables } from '../globals.js';
import { kindOfGlobal, setKindOfGlobal } from '../kinds/globals.js';
import * as preloaded from '../preloaded.js';
import { ForeignError } from '../traces.js';
import { closeWatches } from '../watches.js';
import { type Magic, UsageError } from './magic.js';

const USAGE = '[-i names] [-o names] [--restart]';
const NAME_IN_BOTH = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

function optionsOf(args: string): { '-i': string[]; '-o': string[]; restarts: boolean } {
  const options = { '-i': [] as string[], '-o': [] as string[], restarts: false };
  for (const part of args
    .replace(/(^|\s+)(#|\/\/).*/, '')
    .split(/\s+(?=-)/)
    .filter(Boolean)) {
    const [option, ...names] = part.split(/[\s,]+/).filter(Boolean);
    if (part === '--restart') options.restarts = true;
    else if ((option === '-i' || option === '-o') && names.length > 0) options[option].push(...names);
    else throw new UsageError(`%%python takes ${USAGE}, as in %%python -i a,b -o c, and cannot use '${part}'`);
  }
  const odd =
    [...options['-i'], ...options['-o']].find((name) => !NAME_IN_BOTH.test(name)) ??
    options['-o'].find((name) => !canDeclare(name));
  if (odd === undefined) return options;
  throw new UsageError(`%%python: '${odd}' is not a variable's name in both languages; give the value one that is`);
}

/** The parser leaves the words that only strict mode reserves to the checker. */
const canDeclare = (name: string): boolean =>
  !/^(arguments|await|eval|implements|interface|let|package|private|protected|public|static|yield|undefined)$/.test(
    name,
  ) && !readCell('', `let ${name}`).problem;

const isVariable = (name: string): boolean =>
  Object.hasOwn(globalThis, globalName(name)) && !isBuiltin(globalName(name));

function inputOf(name: string): Variable {
  if (!isVariable(name)) throw new UsageError(`%%python -i: there is no variable ${name}; %who lists them`);
  return { name, value: Reflect.get(globalThis, globalName(name)), kind: kindOfGlobal(name) };
}

function remedyFor(message: string): string[] {
  const name = /^name '(.+?)' is not defined/.exec(message)?.[1];
  return name && isVariable(name) && !(name in preloaded) ? [`To use the kernel's ${name}, add -i ${name}`] : [];
}

export const python: Magic = {
  usage: USAGE,
  summary: 'Runs the cell in Python, with copies of the variables after -i, and takes back those after -o',
  async run({ args, body, code }, { name, output, signal, declare }) {
    const { '-i': inputs, '-o': outputs, restarts } = optionsOf(args);
    closeWatches();
    // Blank lines keep the body at its lines in the cell.
    const source = code.slice(0, code.length - body.length).replace(/[^\n]/g, '') + body;
    const cell = { name, source, inputs: inputs.map(inputOf), outputs };
    if (restarts) resumed(await endPython());
    const { failure, result, outputs: given } = resumed(await runInPython(cell, output, signal));
    if (failure)
      throw new ForeignError({ ...failure, traceback: [...failure.traceback, ...remedyFor(failure.evalue)] });
    for (const { name, value, kind } of given) {
      declarations.define({ [name]: value }, false);
      setKindOfGlobal(name, kind);
      declare(`let ${name}!: ${typeOf(value)};`);
    }
    return result ? [{ [DISPLAY]: () => result }] : [];
  },
  choices(typed) {
    const before = typed.replace(/[^\s,]*$/, '');
    const names = [...variables()].map(([name]) => name).filter((name) => !(name in preloaded));
    return (typed.startsWith('-', before.length) ? ['-i', '-o', '--restart'] : names).map((word) => before + word);
  },
};

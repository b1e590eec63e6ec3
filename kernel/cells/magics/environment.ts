/** The working folder and the environment's variables. */
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Magic, UsageError, refuseArguments } from './magic.js';

const unquoted = (text: string): string => text.replace(/^(['"])(.*)\1$/, '$2');
const pathOf = (text: string): string => resolve(unquoted(text).replace(/^~(?=\/|$)/, () => homedir()));

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

let previous: string | undefined;

export const cd: Magic = {
  usage: '[folder | -]',
  summary: 'Changes the folder that files and imports are found from',
  run({ args }, { output }) {
    const folder = args === '-' ? previous : pathOf(args || '~');
    if (folder === undefined) throw new UsageError('%cd - returns to the folder before, and there is none yet');
    if (!isFolder(folder)) throw new UsageError(`%cd: there is no folder ${folder}`);
    const left = process.cwd();
    process.chdir(folder);
    [previous, process.env.PWD] = [left, folder];
    output.stream('stdout', `${process.cwd()}\n`);
  },
  choices(typed) {
    const parent = typed.slice(0, typed.lastIndexOf('/') + 1);
    const names = isFolder(pathOf(parent)) ? readdirSync(pathOf(parent)) : [];
    return names.map((name) => `${parent}${name}/`).filter((path) => isFolder(pathOf(path)));
  },
};

export const pwd: Magic = {
  usage: '',
  summary: 'Gives the working folder',
  run: (invocation) => (refuseArguments(invocation), [process.cwd()]),
};

/** Notebooks are shared with their output, so a listing leaves these out. */
const SECRET = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;

export const env: Magic = {
  usage: '[NAME | NAME=value]',
  summary: 'Lists, gives or sets environment variables',
  choices: () => Object.keys(process.env),
  run({ args }, { output }) {
    if (!args) {
      const names = Object.keys(process.env).sort();
      const lines = names.map((name) => `${name}=${SECRET.test(name) ? '<hidden>' : process.env[name]}\n`);
      return output.stream('stdout', lines.join(''));
    }
    const [, name, value] = /^([^\s=]+)(?:(?:\s*=\s*|\s+)(.*))?$/.exec(args) ?? [];
    if (!name) throw new UsageError(`%env takes NAME or NAME=value, not '${args}'`);
    if (value === undefined) {
      if (process.env[name] === undefined) throw new UsageError(`${name} is not set; set it with %env ${name}=value`);
      return [process.env[name]];
    }
    process.env[name] = unquoted(value);
    output.stream('stdout', `env: ${name}=${SECRET.test(name) ? '<hidden>' : process.env[name]}\n`);
  },
};

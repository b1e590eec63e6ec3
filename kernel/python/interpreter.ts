/** Finds the user's Python. */
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export class PythonError extends Error {
  override name = 'PythonError';
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const onPath = (name: string): string[] =>
  (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? resolve(folder, name) : []));

export function findInterpreter(): string {
  const { CUPOLA_PYTHON: named, VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const active = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((prefix) => (prefix ? join(prefix, 'bin', 'python') : []));
  const candidates = !named
    ? [...active, ...onPath('python3')]
    : named.includes('/')
      ? [resolve(named)]
      : onPath(named);
  const found = candidates.find(isProgram);
  if (found) return found;
  throw new PythonError(
    named
      ? `CUPOLA_PYTHON is '${named}', which is no program; name an interpreter, as in %env CUPOLA_PYTHON=.venv/bin/python`
      : 'there is no python3 on PATH; install Python 3.10 or later with NumPy, or name one with %env CUPOLA_PYTHON=path',
  );
}

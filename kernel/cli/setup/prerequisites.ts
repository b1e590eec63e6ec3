/** What the machine itself has to provide, and how to get it. */
import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { compilerCommand } from '../../system/paths.js';
import { HOW_TO_INSTALL } from '../../system/platform/packages.js';

/** A command's standard output, if it can be run and succeeds. */
export function outputOf(command: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** Returns the compiler's version line. */
export function requireCompiler(): string {
  const version = outputOf(compilerCommand(), ['--version']);
  // A C compiler answers to --version too.
  const compilesCxx = outputOf(compilerCommand(), ['-std=c++17', '-fsyntax-only', '-x', 'c++', devNull]) !== undefined;
  if (version && compilesCxx) return version.split('\n')[0];
  throw new Error(
    `no C++ compiler${version ? ' for C++17' : ''} was found as '${compilerCommand()}'. ` +
      `Install one (${HOW_TO_INSTALL.compiler}), or name it in CXX`,
  );
}

export function requirePython(): string {
  const script = 'import sys; assert sys.version_info >= (3, 10); import venv, ensurepip';
  const names = ['python3', 'python3.14', 'python3.13', 'python3.12', 'python3.11', 'python3.10'];
  const found = names.find((name) => outputOf(name, ['-c', script]) !== undefined);
  if (found) return found;
  throw new Error(`no Python 3.10 or later with its venv module was found. Install it (${HOW_TO_INSTALL.python})`);
}

export function hasCmake(): boolean {
  const [, major, minor] = /version (\d+)\.(\d+)/.exec(outputOf('cmake', ['--version']) ?? '') ?? [];
  return 100 * Number(major) + Number(minor) >= 318;
}

export const hasBuildTool = (): boolean => ['ninja', 'make'].some((tool) => outputOf(tool, ['--version']));

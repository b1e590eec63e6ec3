/** Teaches a program's checker array syntax, for notebooks and for projects alike. */
import { fileURLToPath } from 'node:url';
import type { Ts } from '../compiler/typescript.js';
import { typeBuiltIns, typeInteract, typeReads } from './call-types.js';
import { typeBrackets } from './index-types.js';
import { internalsOf } from './internals.js';
import { Kinds } from './kinds.js';
import { typeOperators } from './operator-types.js';
import { typeOptions } from './option-types.js';
import { Rebinding } from './rebinding.js';

const declarationsOf = (module: string): string => fileURLToPath(new URL(`${module}.d.ts`, import.meta.url));
export const PACKAGE = declarationsOf('../../index');
export const PRELOADED = declarationsOf('../preloaded');
export const LIBRARY_TYPES = declarationsOf('./library-types');

export interface ArrayTypes {
  readonly checker: Ts.TypeChecker;
  readonly kinds: Kinds;
  readonly rebinding: Rebinding;
}

function moduleOf(program: Ts.Program, path: string): Ts.Symbol {
  const file = program.getSourceFile(path);
  if (!file) throw new Error(`${path} is missing; run cupola setup`);
  return program.getTypeChecker().getSymbolAtLocation(file)!;
}

/** Makes globals of the names that need no import in a cell. `PRELOADED` is a file of the program. */
export function typePreloaded(program: Ts.Program): void {
  for (const symbol of program.getTypeChecker().getExportsOfModule(moduleOf(program, PRELOADED)))
    internalsOf(program).globals.set(symbol.escapedName, symbol);
}

/**
 * Call it once, before the checker's first use. `libraryTypes` is a file of the program. `rebound` collects the places
 * that change between numbers and arrays.
 */
export function typeArrays(program: Ts.Program, libraryTypes: string, rebound: WeakSet<Ts.Symbol>): ArrayTypes {
  const [checker, internals] = [program.getTypeChecker(), internalsOf(program)];
  const kinds = new Kinds(checker, moduleOf(program, libraryTypes));
  const rebinding = new Rebinding(checker, internals, kinds, rebound);
  typeOperators(checker, internals, kinds, rebinding);
  typeBrackets(checker, internals, kinds);
  typeBuiltIns(program, internals, kinds, rebinding);
  typeOptions(checker, internals, kinds);
  typeReads(checker, internals, kinds);
  typeInteract(checker, internals);
  return { checker, kinds, rebinding };
}

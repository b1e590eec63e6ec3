/** The kinds of cells' top-level variables. Each is a hidden global, which compiled code reads and assigns. */
import { type Kind, UNKNOWN } from '../../cp/ir/kinds.js';
import { work } from '../../cp/kinds/budget.js';
import { kindName } from '../compiler/contract.js';

const scope = globalThis as Record<string, unknown>;

export const kindOfGlobal = (name: string): Kind => (scope[kindName(name)] as Kind | undefined) ?? UNKNOWN;

export function setKindOfGlobal(name: string, kind: Kind): void {
  Object.defineProperty(scope, kindName(name), { value: kind, writable: true, configurable: true });
}

/** The variables that were last assigned by an earlier cell in which arrays worked. A boolean there may be theirs. */
export const assignedAmongArrays = new Set<string>();
let assignedByCell: readonly string[] = [];

/** Call as a cell starts, with the variables that it assigns. */
export function noteAssignments(names: readonly string[]): void {
  for (const name of assignedByCell) assignedAmongArrays[work.count === work.beforeCell ? 'delete' : 'add'](name);
  assignedByCell = names;
}

/** For a variable that has been given a value from elsewhere. */
export function forgetKindOfGlobal(name: string): void {
  assignedAmongArrays.delete(name);
  if (kindName(name) in scope) setKindOfGlobal(name, UNKNOWN);
}

/** For an imported name, whose module may change it. */
export function linkKindOfGlobal(name: string, get: () => Kind): void {
  Object.defineProperty(scope, kindName(name), { get, set() {}, configurable: true });
}

/** Makes sure of the hidden globals that a cell uses. */
export function declareKinds(names: readonly string[]): void {
  for (const name of names) if (!(kindName(name) in scope)) setKindOfGlobal(name, UNKNOWN);
}

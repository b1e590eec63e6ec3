/** What the debugger's two halves agree on: the adapter on the I/O thread, and the debuggee on the main thread. */

/** The debuggee is the global under this symbol. */
export const DEBUGGEE = 'cupola.debuggee';

/** The reference of the cells' variables. */
export const GLOBALS = 1;

/** A variable, as the Debug Adapter Protocol has it. */
export interface Variable {
  name: string;
  value: string;
  type?: string;
  evaluateName?: string;
  variablesReference: number;
}

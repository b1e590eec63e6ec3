/** Switches off the parts of V8's optimiser that fail under a debugger, for as long as one is attached. */
import { setFlagsFromString } from 'node:v8';
import type { Remote } from './remote.js';

const SWITCHES: { off: string; on: string }[] = [
  // V8 aborts the process if, during a step, an error is thrown through code that has `forEach` or the like inlined.
  { off: '--no-turbo-inline-array-builtins', on: '--turbo-inline-array-builtins' },
  // The middle tier inlines them too, and has no such switch. No function passes this filter.
  { off: '--maglev-filter=~', on: '--maglev-filter=*' },
  // In Node 22, a hot loop that was paused asks to be optimised on every turn, and then hears the debugger no more.
  ...(process.versions.v8.startsWith('12.') ? [{ off: '--no-use-osr', on: '--use-osr' }] : []),
];

export async function restrainOptimiser(remote: Remote): Promise<void> {
  for (const { off } of SWITCHES) setFlagsFromString(off);
  // Starting coverage is how the inspector has V8 discard the code that it has optimised so far.
  await remote.post('Profiler.enable');
  await remote.post('Profiler.startPreciseCoverage');
  await remote.post('Profiler.disable');
}

export function restoreOptimiser(): void {
  for (const { on } of SWITCHES) setFlagsFromString(on);
}

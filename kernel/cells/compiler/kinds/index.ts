/** Follows the kinds of numbers through a cell or a module. */
import { calls, waits } from './calls.js';
import { defaults, parameters, results } from './parameters.js';
import { enums, fields, literals, stores } from './stores.js';
import type { Advice } from './tracker.js';
import { assignments, declarations, walks } from './variables.js';

/** Those that ask for a node's own kind come first, as the others must know whether it was asked for. */
export const ADVICE: readonly Advice[] = [
  results,
  defaults,
  fields,
  declarations,
  assignments,
  walks,
  stores,
  literals,
  enums,
  parameters,
  calls,
  waits,
];

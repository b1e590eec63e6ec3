/** Turns a value into the MIME bundle that a front end shows. */
import { inspect } from 'node:util';
import { NDArray } from '../cp/index.js';
import { reprOf } from '../cp/routines/printing/layout.js';

export type Bundle = Record<string, unknown>;

/** An object's method under this symbol gives its bundle. */
export const DISPLAY = Symbol.for('Jupyter.display');

export function bundleOf(value: unknown): Bundle {
  if (value instanceof NDArray) return { 'text/plain': reprOf(value) };
  const render = typeof value === 'object' ? (value as Record<symbol, unknown> | null)?.[DISPLAY] : undefined;
  const rich = typeof render === 'function' ? (render.call(value) as Bundle) : {};
  return { ...rich, 'text/plain': rich['text/plain'] ?? inspect(value) };
}

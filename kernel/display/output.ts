/** Where `console`, `print` and `display` write. */
import { StringDecoder } from 'node:string_decoder';
import { refuseKeyword } from '../cp/core/arguments.js';
import { type Bundle, bundleOf } from './bundle.js';

export interface Output {
  stream(name: 'stdout' | 'stderr', text: string): void;
  display(bundle: Bundle): void;
}

const writers = {
  stdout: process.stdout.write.bind(process.stdout),
  stderr: process.stderr.write.bind(process.stderr),
};

/** The process's own streams. */
export const terminal: Output = {
  stream: (name, text) => void writers[name](text),
  display: (bundle) => void writers.stdout(`${bundle['text/plain'] ?? `[${Object.keys(bundle).join(', ')}]`}\n`),
};

let current = (): Output => terminal;

/** Sends all later output, that of `process.stdout` and `process.stderr` too, to wherever `choose` says. */
export function routeOutput(choose: () => Output): void {
  current = choose;
  for (const name of ['stdout', 'stderr'] as const) {
    const decoder = new StringDecoder();
    process[name].write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      choose().stream(name, typeof chunk === 'string' ? chunk : decoder.write(chunk));
      const done = rest.at(-1);
      if (typeof done === 'function') process.nextTick(done);
      return true;
    };
  }
}

/**
 * Prints values on one line, as `console.log` does.
 * @example print('total:', cp.arange(4).sum())
 */
export function print(...values: unknown[]): void {
  console.log(...values);
}

/**
 * Shows a value as a cell's result would be shown. With `raw`, the value is itself a MIME bundle.
 * @example display({ 'text/html': '<b>bold</b>' }, { raw: true })
 */
export function display(value: unknown, { raw = false, ...others }: { raw?: boolean } = {}): void {
  for (const key in others) refuseKeyword(key, ['raw']);
  current().display(raw ? (value as Bundle) : bundleOf(value));
}

/** Links what `rawkernel` and `vectorize` return to the function that they were given, so that kernels can call it. */

export type AnyFunction = (...args: never[]) => unknown;

const originals = new WeakMap<object, AnyFunction>();

export function wrapsFunction<Wrapper extends object>(wrapper: Wrapper, original: AnyFunction): Wrapper {
  originals.set(wrapper, original);
  return wrapper;
}

export const functionBehind = (subject: AnyFunction): AnyFunction => originals.get(subject) ?? subject;

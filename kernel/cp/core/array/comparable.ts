/**
 * Lets `node:assert`, Chai, Vitest and Jest compare arrays by value. None of them has a hook for that: they compare own
 * enumerable properties, and hiding an array's fields as it is made would cost more than a small operation does. But each
 * first reads one of `PROBES` from both sides. That read hides the fields, and shows the values as one property.
 */

/** What `Object.prototype.toString` reads, and what tells a matcher such as `expect.any` from a value. */
const PROBES = [Symbol.toStringTag, 'asymmetricMatch'];

const hiddenFields = new WeakMap<object, string[]>();

/** The fields that were enumerable before a comparison hid them, if one has. */
export const hiddenFieldsOf = (owner: object): string[] | undefined => hiddenFields.get(owner);

function callerOf(callee: () => unknown): string | null | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { prepareStackTrace: (_error: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: 1 });
  try {
    Error.captureStackTrace(holder, callee);
    return holder.stack?.[0]?.getFunctionName();
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/**
 * Vitest and Jest would walk an iterable before they compare its properties. That makes an array of each element, throws
 * at a 0-d one, and never ends in a sparse matrix, whose rows are matrices. So their `hasIterator` finds none.
 */
function iterator(this: object): unknown {
  return callerOf(iterator) === 'hasIterator' ? undefined : Reflect.get(Object.getPrototypeOf(this), Symbol.iterator);
}

/** To print a difference, Jest copies all but built-in objects through every getter, and `a.T.T.T` has no end. */
function maker(this: object): unknown {
  return callerOf(maker) === 'isBuiltInObject' ? Float64Array : Reflect.get(Object.getPrototypeOf(this), 'constructor');
}

/** `contentsOf` gives all that makes two values equal, as plain data. Without it, their fields are compared. */
export function compareByValue<Owner extends object>(prototype: Owner, contentsOf?: (owner: Owner) => object): void {
  function contents(this: Owner): object {
    return contentsOf!(this);
  }
  function probe(this: Owner): undefined {
    const fields = Object.keys(this);
    // A prototype has no fields.
    if (fields.length === 0 || Object.hasOwn(this, Symbol.iterator)) return;
    if (!Object.isExtensible(this))
      throw new TypeError('a frozen or sealed array cannot be compared here; use cp.testing.assert_array_equal');
    Object.defineProperty(this, Symbol.iterator, { get: iterator, configurable: true });
    Object.defineProperty(this, 'constructor', { get: maker, configurable: true });
    if (!contentsOf) return;
    // Jest writes back what it has read.
    Object.defineProperty(this, 'contents', { get: contents, set() {}, enumerable: true, configurable: true });
    hiddenFields.set(this, fields);
    for (const field of fields) Object.defineProperty(this, field, { enumerable: false });
  }
  for (const key of PROBES) Object.defineProperty(prototype, key, { get: probe, configurable: true });
}

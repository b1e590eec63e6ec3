/** The types that the checker is told for values from Python. */
import { NDArray } from '../cp/core/array/ndarray.js';
import { isTuple, namesOf } from '../cp/core/array/tuple.js';
import { Complex } from '../cp/ir/scalar.js';

/** A longer tuple is typed as a list, and a larger object as a record. */
const MAX_MEMBERS = 64;

/** Items of several types are `any`, as a union would refuse each use of one. */
function commonType(items: Iterable<unknown>): string {
  const types = new Set(Array.from(items, typeOf));
  return types.size === 1 ? [...types][0] : 'any';
}

export function typeOf(value: unknown): string {
  if (value === null) return 'any';
  if (typeof value !== 'object') return typeof value;
  if (value instanceof NDArray) return 'NDArray';
  if (value instanceof Complex) return "import('cupola').Complex";
  if (value instanceof Buffer) return 'Buffer';
  if (value instanceof Map) return `Map<${commonType(value.keys())}, ${commonType(value.values())}>`;
  if (isTuple(value) && value.length <= MAX_MEMBERS) {
    const items = `[${value.map(typeOf).join(', ')}]`;
    const fields = namesOf(value).map((name, i) => [name, value[i]]);
    return fields.length === 0 ? items : `(${items} & ${typeOf(Object.fromEntries(fields))})`;
  }
  if (Array.isArray(value)) return `${commonType(value)}[]`;
  const entries = Object.entries(value);
  if (entries.length === 0 || entries.length > MAX_MEMBERS)
    return `Record<string, ${commonType(Object.values(value))}>`;
  return `{ ${entries.map(([key, item]) => `${JSON.stringify(key)}: ${typeOf(item)}`).join('; ')} }`;
}

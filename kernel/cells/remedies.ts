/** Remedies that a traceback adds to V8's own errors, which name none. */
import { functionInPlaceOf } from '../display/plot/matplotlib.js';
import { pythonVariables } from '../python/names.js';

const PYTHON_NAMES = new Map([
  ['True', 'write true'],
  ['False', 'write false'],
  ['None', 'write null'],
  ['len', 'write x.length'],
  ['range', 'write cp.arange(n), or for (let i = 0; i < n; i++)'],
  ['plt', 'draw with plot.line(x, y) and its kin'],
  ['math', 'write Math'],
  ['scipy', 'write cupyx.scipy'],
]);

/** What an array has in place of a list's methods. */
const LIST_METHODS = new Map([
  ['map', 'write the expression on all of it, as in a * 2, or use cp.vectorize'],
  ['forEach', 'write for (const x of a)'],
  ['filter', 'index it with a mask, as in a[a > 0]'],
  ['slice', "write a['1:3'] or a[cp.slice(i, j)]"],
  ['push', 'collect the items in a list, and then call cp.array or cp.stack'],
]);

/** `heading` is the error's name and message, and `line` the source line that threw it. */
export function remedyFor(heading: string, line: string): string | undefined {
  const [, owner, method = ''] = /^TypeError: (.*)\.(\w+) is not a function$/.exec(heading) ?? [];
  const instead = LIST_METHODS.get(method);
  if (instead) return `for an ndarray, ${instead}`;
  const drawing = (owner === 'plot' || method === 'savefig') && functionInPlaceOf(method);
  if (drawing) return `use ${drawing}`;
  const missing = /^ReferenceError: (\w+) is not defined$/.exec(heading)?.[1];
  // A cell's constant is a property of the global object, and V8 reports it as it does one of a frozen object.
  const fixed = /^TypeError: Cannot assign to read only property '(\w+)' of object '#<Object>'$/.exec(heading)?.[1];
  const name = missing ?? fixed;
  if (!name) return undefined;
  const isAssigned = new RegExp(String.raw`(^|[|;{)])\s*${name}\s*(([-+*/%]|\*\*)?=(?![=>])|\+\+|--)`).test(line);
  if (!isAssigned && missing && pythonVariables.has(missing))
    return `to use Python's ${missing}, run %%python -o ${missing}`;
  if (!isAssigned) return missing && PYTHON_NAMES.get(missing);
  return missing
    ? `declare it first, as in let ${name} = …`
    : `${name} is a const; declare it again, as in let ${name} = …`;
}

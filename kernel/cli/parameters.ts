/** papermill's `-p NAME VALUE`, for `cupola run`. extension/python/cupola_papermill.py writes the same cell. */
import { closest } from 'fastest-levenshtein';

export interface Parameter {
  name: string;
  /** The value, as source text. */
  code: string;
}

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = new RegExp(`^[+-]?${DIGITS}$`);
const FLOAT = new RegExp(String.raw`^[+-]?(${DIGITS}(\.(${DIGITS})?)?|\.${DIGITS})(e[+-]?${DIGITS})?$`, 'i');
const CONSTANTS = new Map(Object.entries({ True: 'true', False: 'false', None: 'null' }));

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** papermill reads a value as Python's `int` would, then as its `float` would, and otherwise as text. */
function codeOf(name: string, value: string): string {
  const number = value.trim();
  if (INTEGER.test(number)) {
    const whole = BigInt(number.replace(/[_+]/g, ''));
    return Number.isSafeInteger(Number(whole)) ? `${whole}` : `${whole}n`;
  }
  if (FLOAT.test(number)) return number.replace(/_|^\+/g, '').replace(/^(-?)0+(?=\d)/, '$1');
  if (/^[+-]?inf(inity)?$/i.test(number)) return number.startsWith('-') ? '-Infinity' : 'Infinity';
  if (/^[+-]?nan$/i.test(number)) return 'NaN';
  if (value === 'true' || value === 'false') return `typeof ${name} === "boolean" ? ${value} : "${value}"`;
  // As text, a list would still have a length and items.
  if (/^\[[^]*\]$|^\{[^]*\}$/.test(number) && isJson(number))
    throw new Error(`-p gives no lists or objects; use papermill's -y for ${name}, or -r to give it as text`);
  return CONSTANTS.get(value) ?? JSON.stringify(value);
}

const IS_RAW = new Map(Object.entries({ '-p': false, '--parameters': false, '-r': true, '--parameters_raw': true }));

/** Separates the parameters from the other words. Nothing after `--` is one. */
export function takeParameters(words: readonly string[]): [parameters: Parameter[], others: string[]] {
  const [parameters, others]: [Parameter[], string[]] = [[], []];
  for (let i = 0; i < words.length; i++) {
    const [option, name, value] = words.slice(i, i + 3) as [string, string?, string?];
    if (option === '--') return [parameters, [...others, ...words.slice(i + 1)]];
    if (/^(-[yfb]|--parameters_(yaml|file|base64))$/.test(option))
      throw new Error(
        `${option} is papermill's own; give each value with -p NAME VALUE, or put the notebook's own arguments after --`,
      );
    if (!IS_RAW.has(option)) others.push(option);
    else if (name === undefined || value === undefined) throw new Error(`${option} needs a name and a value`);
    else {
      parameters.push({ name, code: IS_RAW.get(option) ? JSON.stringify(value) : codeOf(name, value) });
      i += 2;
    }
  }
  return [parameters, others];
}

/** The cell that follows the one tagged `parameters`, which declares `known`. */
export function injectedCell(parameters: readonly Parameter[], known: readonly string[]): string {
  for (const { name } of parameters.filter(({ name }) => !known.includes(name))) {
    const hint = known.length > 0 ? `did you mean ${closest(name, known)}? It has ${known.join(', ')}` : 'it has none';
    throw new Error(`the notebook has no parameter ${name}; ${hint}`);
  }
  const latest = new Map(parameters.map(({ name, code }) => [name, code]));
  return [...latest].map(([name, code]) => `let ${name} = ${code};`).join('\n');
}

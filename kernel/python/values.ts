/** Values as trees of JSON, in which an array is only a number: its place in a list of blocks. */
import { isTypedArray } from 'node:util/types';
import { isKeywords } from '../cp/core/array/arguments.js';
import { borrow } from '../cp/core/array/convert.js';
import { NDArray } from '../cp/core/array/ndarray.js';
import { isTuple, namedTuple, namesOf } from '../cp/core/array/tuple.js';
import type { TypedArray } from '../cp/ir/dtype.js';
import { ValueError, describeValue } from '../cp/ir/errors.js';
import { FLOAT, INTEGER, type Kind, UNKNOWN, kindOfValue } from '../cp/ir/kinds.js';
import { Complex } from '../cp/ir/scalar.js';
import { kindOfItem, newLedger, notePosition, setKindOfItem } from '../cp/kinds/items.js';

/** Integers are hexadecimal, floats as JavaScript spells them, and bytes base64. */
export type Tree =
  | null
  | boolean
  | string
  | ['int' | 'float' | 'bytes', string]
  | ['complex', string, string]
  | ['array' | 'scalar', number]
  | ['list' | 'tuple', Tree[], names?: readonly string[]]
  | ['dict', [Tree, Tree][]];

const spell = (x: number): string => (Object.is(x, -0) ? '-0' : String(x));

function encodeNumber(x: number, kind: Kind): Tree {
  const isInteger = kind === UNKNOWN ? Number.isSafeInteger(x) && !Object.is(x, -0) : Number.isInteger(x);
  return kind !== FLOAT && isInteger ? ['int', BigInt(x).toString(16)] : ['float', spell(x)];
}

const isKey = (key: unknown): boolean => key === null || ['string', 'number', 'bigint', 'boolean'].includes(typeof key);

/** Gathers the arrays that the trees refer to. */
export class Encoder {
  readonly arrays: NDArray[] = [];
  private readonly indices = new Map<object, number>();
  private readonly enclosing = new Set<unknown>();

  encode(value: unknown, kind: Kind, path: string): Tree {
    if (value === null || value === undefined) return null;
    if (typeof value === 'boolean' || typeof value === 'string') return value;
    if (typeof value === 'number') return encodeNumber(value, kind);
    if (typeof value === 'bigint') return ['int', value.toString(16)];
    if (value instanceof Complex) return ['complex', spell(value.real), spell(value.imag)];
    if (Buffer.isBuffer(value)) return ['bytes', value.toString('base64')];
    if (value instanceof NDArray || isTypedArray(value)) return ['array', this.indexOf(value as NDArray | TypedArray)];
    if (this.enclosing.has(value)) throw new ValueError(`${path} cannot go to Python: it contains itself`);
    this.enclosing.add(value);
    const tree = this.encodeItems(value, path);
    this.enclosing.delete(value);
    return tree;
  }

  private encodeItems(owner: unknown, path: string): Tree {
    const item = (key: unknown, value: unknown): Tree =>
      this.encode(value, kindOfItem(owner, key, value), `${path}[${typeof key === 'string' ? `'${key}'` : key}]`);
    if (Array.isArray(owner)) {
      const [items, names] = [Array.from(owner, (x, i) => item(i, x)), namesOf(owner)];
      return names.length > 0 && names.length === items.length
        ? ['tuple', items, names]
        : [isTuple(owner) ? 'tuple' : 'list', items];
    }
    const entries = owner instanceof Map ? [...owner] : isKeywords(owner) ? Object.entries(owner) : undefined;
    if (!entries) {
      throw new TypeError(
        `${path} cannot go to Python: it is ${describeValue(owner)}; ` +
          'pass arrays, numbers, strings, and lists or plain objects of them',
      );
    }
    if (!entries.every(([key]) => isKey(key)))
      throw new TypeError(`${path} cannot go to Python: a key is neither a string nor a number`);
    return ['dict', entries.map(([key, value]) => [this.encode(key, kindOfValue(key), path), item(key, value)])];
  }

  private indexOf(value: NDArray | TypedArray): number {
    if (!this.indices.has(value))
      this.indices.set(value, this.arrays.push(value instanceof NDArray ? value : borrow(value)) - 1);
    return this.indices.get(value)!;
  }
}

export const kindOfTree = (tree: Tree): Kind => (Array.isArray(tree) && tree[0] === 'float' ? FLOAT : INTEGER);

function decodeInteger(text: string): number | bigint {
  const value = text.startsWith('-') ? -BigInt(`0x${text.slice(1)}`) : BigInt(`0x${text}`);
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** A field hides the list's own member of that name. Nothing relies on `values`, which is a common field. */
function checkFields(names: readonly string[]): readonly string[] {
  const taken = names.find((name) => name in Array.prototype && name !== 'values');
  if (taken === undefined) return names;
  throw new TypeError(
    `a named tuple with the field '${taken}' cannot leave Python, as every list has that name; pass its _asdict()`,
  );
}

export function decode(tree: Tree, arrays: readonly NDArray[]): unknown {
  if (!Array.isArray(tree)) return tree;
  switch (tree[0]) {
    case 'int':
      return decodeInteger(tree[1]);
    case 'float':
      return Number(tree[1]);
    case 'complex':
      return new Complex(Number(tree[1]), Number(tree[2]));
    case 'bytes':
      return Buffer.from(tree[1], 'base64');
    case 'array':
    case 'scalar':
      arrays[tree[1]].isScalar = tree[0] === 'scalar';
      return arrays[tree[1]];
    case 'list':
    case 'tuple': {
      const list: unknown[] = tree[0] === 'tuple' ? namedTuple(checkFields(tree[2] ?? [])) : [];
      const ledger = newLedger(list);
      for (const [i, item] of tree[1].entries())
        notePosition(ledger, i, (list[i] = decode(item, arrays)), kindOfTree(item));
      return list;
    }
    case 'dict': {
      const entries = tree[1].map(([key, item]) => [decode(key, arrays), decode(item, arrays)] as const);
      const dict = entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : new Map(entries);
      for (const [i, [, item]] of tree[1].entries()) setKindOfItem(dict, ...entries[i], kindOfTree(item));
      return dict;
    }
  }
}

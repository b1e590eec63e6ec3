/** What compiled brackets call, once they know that their owner takes an index. */
import { Bracketed, GET, SET } from '../cp/core/array/brackets.js';
import { NDArray } from '../cp/core/array/ndarray.js';
import { Slice } from '../cp/core/array/index-syntax.js';
import { knownPosition } from '../cp/core/indexing/indexing.js';
import { isEager } from '../cp/core/schedule/dispatch.js';
import { asIntermediate } from '../cp/core/array/pending.js';
import { settle } from '../cp/routines/array/operators.js';
import { countOperation } from '../cp/kinds/budget.js';
import { PLACE_KEY } from './compiler/contract.js';

/** Whether the index may be the name of a member, which JavaScript's own access looks for first. */
function mayBeName(index: readonly unknown[]): boolean {
  const key = index[0];
  if (index.length !== 1 || typeof key !== 'string') return index.length === 1 && typeof key === 'symbol';
  for (let i = 0; i < key.length; i++) if (key[i] === ':' || key[i] === ',') return false;
  return true;
}

type Members = Record<PropertyKey, unknown>;

function getitem(owner: Bracketed, index: readonly unknown[]): unknown {
  countOperation();
  return mayBeName(index) ? (owner as unknown as Members)[index[0] as PropertyKey] : owner[GET](index);
}

/** As `getitem`, for a parent that takes pending values. What a mask or an index array picks is a new array. */
function operandAt(owner: Bracketed, index: readonly unknown[]): unknown {
  const value = getitem(owner, index);
  if (!(value instanceof NDArray) || value.isScalar || value.base !== null || !(owner instanceof NDArray)) return value;
  return isEager() && !mayBeName(index) && value.node.memory !== owner.node.memory ? asIntermediate(value) : value;
}

function setitem(owner: Bracketed, index: readonly unknown[], value: unknown): unknown {
  countOperation();
  if (mayBeName(index)) (owner as unknown as Members)[index[0] as PropertyKey] = settle(value);
  else owner[SET](index, owner instanceof NDArray ? value : settle(value));
  return value;
}

const isViewOf = (value: unknown, owner: unknown): boolean =>
  value instanceof NDArray &&
  value.base !== null &&
  owner instanceof NDArray &&
  value.node.memory === owner.node.memory;

/** A reference to `owner[index]`, for the syntax that needs one: `+=`, `++` and destructuring. */
export class Place {
  private read: unknown = undefined;

  constructor(
    private readonly owner: Bracketed,
    private readonly index: readonly unknown[],
  ) {}

  get [PLACE_KEY](): unknown {
    return (this.read = getitem(this.owner, this.index));
  }

  set [PLACE_KEY](value: unknown) {
    // A view that was updated in place is already there.
    if (value !== this.read || !isViewOf(value, this.owner)) setitem(this.owner, this.index, value);
  }
}

/** A bound that a template has substituted, or undefined if only its text can say what it is. */
function boundOf(value: unknown): number | null | undefined {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? value + 0 : undefined;
  return value === null ? null : isEager() ? knownPosition(value) : undefined;
}

function sliceOf(start: unknown, stop: unknown, step: unknown): Slice | string {
  const first = boundOf(start);
  const end = boundOf(stop);
  const by = boundOf(step);
  if (first !== undefined && end !== undefined && by !== undefined) return new Slice(first, end, by);
  return (step === null ? [start, stop] : [start, stop, step])
    .map((part) => (part === null ? '' : `${part}`))
    .join(':');
}

/** Stands around a comparison in brackets. That of a plain list gives one boolean, which would select all rows or none. */
function mask(value: unknown, left: unknown, right: unknown): unknown {
  if (typeof value !== 'boolean' || Array.isArray(left) === Array.isArray(right)) return value;
  throw new TypeError(
    `comparing a list gives ${value}, and not a mask; write a[names.map((name) => name === 'x')], or for numbers use cp.array(list)`,
  );
}

export const subscripts = {
  mask,
  sliceOf,
  positionOf: (value: unknown): number | string => boundOf(value) ?? `${value}`,
  Bracketed,
  getitem,
  operandAt,
  setitem,
  placeOf: (owner: Bracketed, index: readonly unknown[]): Place => new Place(owner, index),
};

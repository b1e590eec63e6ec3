/** What an expression in a kernel can stand for. */
import { type DType, dtypes } from '../../../ir/dtype.js';
import { describeValue } from '../../../ir/errors.js';
import { type Shape, packedStrides, sizeOf } from '../../../ir/shape.js';
import type { Scope } from './context.js';
import { type NumberType, type NumberValue, codeAs, fromStored, heldAs, storedName, typeOf } from './numbers.js';
import { type FunctionNode, type Ts, refuse } from './syntax.js';

/** A strided view, as a C expression of the type `js::Array`. */
export interface ArrayValue {
  readonly kind: 'array';
  readonly code: string;
  readonly dtype: DType;
  readonly ndim: number;
  /** The kernel's parameter that it shows. */
  readonly pointer?: string;
  /** Why it cannot be written to. */
  readonly readOnly?: string;
  /** A 0-d array, which is a number and also a vector of one element. */
  readonly isScalar?: boolean;
  /** Whether it is the thread's own. */
  readonly isLocal?: boolean;
  /** Whether a loop makes it anew in each round, in the same memory. */
  readonly isRenewed?: boolean;
  /** The length of a vector, where the source fixes it. */
  readonly length?: number;
  /** A list's items are plain numbers. One that can be written to widens its slot, as a variable does. */
  readonly items?: { readonly type: NumberType; readonly slot?: string };
}

/** A few values that are known one by one, such as a shape. */
export interface TupleValue {
  readonly kind: 'tuple';
  readonly items: readonly Value[];
}

/** A JavaScript value that is known when the kernel is translated: a namespace, a function, a dtype, a table. */
export interface StaticValue {
  readonly kind: 'static';
  readonly value: unknown;
}

/** A function that is defined within the kernel. */
export interface ClosureValue {
  readonly kind: 'closure';
  readonly node: FunctionNode;
  readonly scope: Scope;
}

export interface VoidValue {
  readonly kind: 'void';
  readonly code: string;
}

export type Value = NumberValue | ArrayValue | TupleValue | StaticValue | ClosureValue | VoidValue;

export const staticValue = (value: unknown): StaticValue => ({ kind: 'static', value });
export const voidValue = (code: string): VoidValue => ({ kind: 'void', code });

export const cTypeOf = (value: NumberValue | ArrayValue): string =>
  value.kind === 'number' ? heldAs(value.type).name : `js::Array<${storedName(value.dtype)}, ${value.ndim}>`;

/** A packed view of a C array. */
export function viewOver(memory: string, dtype: DType, shape: Shape): ArrayValue {
  const ndim = shape.length;
  const code = `js::Array<${storedName(dtype)}, ${ndim}>{${memory}, {${shape.join(', ')}}, {${packedStrides(shape, 1).join(', ')}}}`;
  return { kind: 'array', code, dtype, ndim, length: ndim === 1 ? sizeOf(shape) : undefined };
}

export function describe(value: Value): string {
  if (value.kind === 'number') return value.type.dtype.kind === 'b' ? 'a boolean' : `a number (${value.type.dtype})`;
  if (value.kind === 'array') return `a ${value.ndim}-d array of ${value.dtype}`;
  if (value.kind === 'static') return describeValue(value.value);
  return { tuple: 'a list', closure: 'a function', void: 'a call that returns nothing' }[value.kind];
}

export const itemTypeOf = (array: ArrayValue): NumberType => array.items?.type ?? typeOf(array.dtype);

export function asNumber(node: Ts.Node, value: Value): NumberValue {
  if (value.kind === 'number') return value;
  if (value.kind === 'array' && value.isScalar) return fromStored(`*${value.code}.data`, value.dtype);
  const advice =
    value.kind === 'array' ? 'index it down to one element' : 'a kernel computes with numbers and booleans';
  refuse(node, `expected a number, not ${describe(value)}; ${advice}`);
}

export function asReal(node: Ts.Node, value: Value): NumberValue {
  const number = asNumber(node, value);
  if (number.type.dtype.kind === 'c') refuse(node, 'this needs a real number, not a complex one; use .real or cp.abs');
  return number;
}

/** A whole number that the source fixes. */
export function asConstant(node: Ts.Node, value: Value, name: string): number {
  const constant = value.kind === 'number' ? value.constant : undefined;
  if (typeof constant === 'bigint' || Number.isSafeInteger(constant)) return Number(constant);
  refuse(node, `${name} must be a whole number that is known before the launch; use a literal or a const`);
}

/** The low 32 bits, as JavaScript's bitwise operators take them. */
export const lowBits = (value: NumberValue, as: 'int32' | 'uint32'): string => `${as}(${codeAs(value, dtypes.int64)})`;

/** The value, computed after some steps. */
export function after(steps: readonly string[], value: Value): Value {
  if (steps.length === 0 || !('code' in value)) return value;
  const code = `(${[...steps, value.code].join(', ')})`;
  return value.kind === 'number' ? { ...value, code, constant: undefined } : { ...value, code };
}

/** Universal functions: NumPy's type resolution and keywords around an elementwise computation. */
import { type Casting, type DType, type DTypeLike, canCast, dtypes, isInexact, promote, toDType } from '../ir/dtype.js';
import { ELEMENTWISE, type FunctionName } from '../ir/elementwise.js';
import { ValueError } from '../ir/errors.js';
import { formatShape, sameShape } from '../ir/shape.js';
import { assign } from './assign.js';
import { type Lazy, type Operand, isLazy } from './convert.js';
import { applyAs, castTo, dtypeOf, resultType, shapeOf } from './elementwise.js';
import type { NDArray } from './ndarray.js';
import type { Routine } from './routine-types.js';
import { routine } from './routine.js';

export interface Kernel {
  /** The type to compute in. */
  resolve(operands: readonly Operand[]): DType;
  compute(common: DType, operands: readonly Operand[]): Lazy;
}

/** The narrowest float that holds every value of a type. */
export const floatFor = (dtype: DType): DType => promote(dtype, dtypes.float16);

export function inexactType(operands: readonly Operand[]): DType {
  const common = resultType(operands);
  return isInexact(common) ? common : floatFor(resultType(operands, floatFor));
}

/** Resolves as NumPy does: to the first type that the row has and that all operands cast to safely. */
export function tableKernel(name: FunctionName): Kernel {
  const { kinds } = ELEMENTWISE[name];
  return {
    resolve(operands) {
      if (kinds === 'b') return dtypes.bool;
      if (!kinds.includes('i')) return inexactType(operands);
      const common = resultType(operands);
      return common === dtypes.bool && !kinds.includes('b') ? dtypes.int8 : common;
    },
    compute: (common, operands) => applyAs(name, common, operands),
  };
}

export function checkCast(what: string, from: DType, to: DType, casting: Casting): void {
  if (canCast(from, to, casting)) return;
  throw new TypeError(
    `cannot cast ${what} from ${from} to ${to} under the '${casting}' rule; use astype, or a wider dtype`,
  );
}

/** Stores a result in the `out` that the caller gave, if any, which must have its shape. */
export function storeIn(out: NDArray | null, result: Lazy, casting: Casting = 'same_kind'): Lazy {
  if (out === null) return result;
  if (!sameShape(out.node.shape, result.node.shape)) {
    throw new ValueError(
      `out has shape ${formatShape(out.node.shape)}, and the result has ${formatShape(result.node.shape)}`,
    );
  }
  checkCast('the result', result.dtype, out.dtype, casting);
  assign(out, result);
  return out;
}

function run(
  kernel: Kernel,
  operands: Operand[],
  out: NDArray | null,
  dtype: DTypeLike | null,
  casting: Casting,
  where: Operand | null,
): Lazy {
  const common = dtype === null ? kernel.resolve(operands) : toDType(dtype);
  if (dtype !== null || casting !== 'same_kind') {
    for (const operand of operands) {
      const from = isLazy(operand) ? operand.dtype : resultType([castTo(false, common), operand]);
      if (common !== dtypes.bool) checkCast('an operand', from, common, casting);
    }
  }
  let result = kernel.compute(common, operands);
  if (out === null && where === null) return result;
  if (out !== null) {
    checkCast('the result', result.dtype, out.dtype, casting);
    if (shapeOf(result).length > out.ndim) return storeIn(out, result, casting);
  }
  if (where !== null) {
    checkCast('where', dtypeOf(where), dtypes.bool, 'safe');
    result = applyAs('where', (out ?? result).dtype, [where, result, out ?? false]);
  }
  if (out === null) return result;
  assign(out, result);
  return out;
}

const KEYWORDS = ['>out', 'dtype', 'casting', '#where'] as const;
type Options = [out?: NDArray | null, dtype?: DTypeLike | null, casting?: Casting, where?: Operand | null];

export type Unary = Routine<readonly ['#x', ...typeof KEYWORDS], [x: Operand, ...Options], Lazy>;
export type Binary = Routine<readonly ['#x1', '#x2', ...typeof KEYWORDS], [x1: Operand, x2: Operand, ...Options], Lazy>;

const toKernel = (kernel: FunctionName | Kernel): Kernel => (typeof kernel === 'string' ? tableKernel(kernel) : kernel);

/** A ufunc of one operand, from a row of the table or from a composition. */
export function unary(definition: FunctionName | Kernel): Unary {
  const kernel = toKernel(definition);
  return routine(
    ['#x', ...KEYWORDS],
    (
      x: Operand,
      out: Options[0] = null,
      dtype: Options[1] = null,
      casting: Options[2] = 'same_kind',
      where: Options[3] = null,
    ) => run(kernel, [x], out, dtype, casting, where),
  );
}

/** A ufunc of two operands. */
export function binary(definition: FunctionName | Kernel): Binary {
  const kernel = toKernel(definition);
  return routine(
    ['#x1', '#x2', ...KEYWORDS],
    (
      x1: Operand,
      x2: Operand,
      out: Options[0] = null,
      dtype: Options[1] = null,
      casting: Options[2] = 'same_kind',
      where: Options[3] = null,
    ) => run(kernel, [x1, x2], out, dtype, casting, where),
  );
}

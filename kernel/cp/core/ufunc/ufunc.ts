/** Universal functions: NumPy's type resolution and keywords around an elementwise computation. */
import { type Casting, type DType, type DTypeLike, dtypes, isInexact, promote, toDType } from '../../ir/dtype.js';
import { ELEMENTWISE, type FunctionName } from '../../ir/elementwise.js';
import { ValueError } from '../../ir/errors.js';
import { UnknownWhole } from '../../ir/scalar.js';
import { assign } from '../array/assign.js';
import { type Lazy, type Operand, force, isLazy } from '../array/convert.js';
import { applyAs, castTo, dtypeOf, resultType, shapeOf } from '../array/elementwise.js';
import { ELLIPSIS } from '../array/index-syntax.js';
import { basicView } from '../indexing/indexing.js';
import { NDArray } from '../array/ndarray.js';
import { checkCast, storeIn } from '../array/output.js';
import { here, refuseMixing } from '../array/placement.js';
import type { Routine } from '../calls/routine-types.js';
import { routine } from '../calls/routine.js';
import { tuple } from '../array/tuple.js';
import { methodsOf, unaryMethodsOf } from './ufunc-methods.js';

export { checkCast, storeIn };

export interface Computation {
  /** The type to compute in. */
  resolve(operands: readonly Operand[]): DType;
  compute(common: DType, operands: readonly Operand[]): Lazy;
  /** The result's type, where it does not depend on the operands. */
  readonly output?: DType;
  /** Whether it takes an operand of any type for its truth, as the logical functions do. */
  readonly takesTruth?: boolean;
  /** The values of a plain second operand that `compute` treats apart. */
  readonly specials?: readonly number[];
  /** The row of the table that does the same work, for `reduce`, `at` and their kin. */
  row?(common: DType): FunctionName;
}

/** The narrowest float that holds every value of a type. */
export const floatFor = (dtype: DType): DType => promote(dtype, dtypes.float16);

export function inexactType(operands: readonly Operand[]): DType {
  const common = resultType(operands);
  if (isInexact(common)) return common;
  // A number that may be a float must not be rounded to the float16 that suffices for a narrow integer.
  return operands.some((each) => each instanceof UnknownWhole)
    ? dtypes.float64
    : floatFor(resultType(operands, floatFor));
}

/** Resolves as NumPy does: to the first type that the row has and that all operands cast to safely. */
export function tableComputation(name: FunctionName): Computation {
  const { kinds, signature } = ELEMENTWISE[name];
  return {
    resolve(operands) {
      if (kinds === 'b') return dtypes.bool;
      if (!kinds.includes('i')) return inexactType(operands);
      const common = resultType(operands);
      return common === dtypes.bool && !kinds.includes('b') ? dtypes.int8 : common;
    },
    compute: (common, operands) => applyAs(name, common, operands),
    output: signature.endsWith('?') ? dtypes.bool : undefined,
    takesTruth: kinds === 'b',
    row: () => name,
  };
}

/** A composition that is defined for real floats. It gets its operands in the common type. */
export function realComputation(compose: (...operands: Lazy[]) => Lazy): Computation {
  return {
    resolve: inexactType,
    compute(common, operands) {
      if (common.kind !== 'f') throw new TypeError(`not defined for ${common}; convert the operands to a float type`);
      return compose(...operands.map((operand) => castTo(operand, common)));
    },
  };
}

type Resolution = Pick<Computation, 'resolve' | 'output' | 'takesTruth'>;

function commonType(computation: Resolution, operands: Operand[], dtype: DTypeLike | null, casting: Casting): DType {
  const wanted = dtype === null ? undefined : toDType(dtype);
  if (wanted && computation.output && wanted !== computation.output) {
    throw new TypeError(
      `the result is always ${computation.output}, so dtype cannot be ${wanted}; convert it with astype`,
    );
  }
  const common = wanted && !computation.output ? wanted : computation.resolve(operands);
  if ((dtype !== null || casting !== 'same_kind') && !(computation.takesTruth && common === dtypes.bool)) {
    for (const operand of operands) {
      const from = isLazy(operand) ? operand.dtype : resultType([castTo(false, common), operand]);
      checkCast('an operand', from, common, casting);
    }
  }
  return common;
}

export function storeResult(result: Lazy, out: NDArray | null, casting: Casting, where: Operand | null): Lazy {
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
type Settings = [dtype?: DTypeLike | null, casting?: Casting, where?: Operand | null];
type Options = [out?: NDArray | null, ...Settings];

function run(computation: Computation, operands: Operand[], options: Options): Lazy {
  const casting = options[2] ?? 'same_kind';
  const result = computation.compute(commonType(computation, operands, options[1] ?? null, casting), operands);
  return storeResult(result, options[0] ?? null, casting, options[3] ?? null);
}

/** How many operands and results a ufunc has, and their total. */
type Counts = Readonly<Record<'nin' | 'nout' | 'nargs', number>>;

const counts = (nin: number, nout: number): Counts => ({ nin, nout, nargs: nin + nout });

type UnaryCall = Routine<readonly ['#x', ...typeof KEYWORDS], [x: Operand, ...Options], Lazy>;
export type Unary = UnaryCall & Counts & ReturnType<typeof unaryMethodsOf>;

interface BinaryMethods extends ReturnType<typeof methodsOf> {
  /**
   * Applies the function to every pair of an element of `A` and an element of `B`.
   * @example cp.multiply.outer(cp.arange(3), cp.arange(4))
   */
  readonly outer: Routine<readonly ['@A', '~B', ...typeof KEYWORDS], [A: NDArray, B: Lazy, ...Options], Lazy>;
}

type BinaryCall = Routine<readonly ['#x1', '#x2', ...typeof KEYWORDS], [x1: Operand, x2: Operand, ...Options], Lazy>;
export type Binary = BinaryCall & Counts & BinaryMethods;

const toComputation = (computation: FunctionName | Computation): Computation =>
  typeof computation === 'string' ? tableComputation(computation) : computation;

/** A ufunc of one operand, from a row of the table or from a composition. */
export function unary(definition: FunctionName | Computation): Unary {
  const computation = toComputation(definition);
  const call: UnaryCall = routine(
    ['#x', ...KEYWORDS],
    (x: Operand, ...options: Options) => run(computation, [x], options),
    {
      elementwise: { arity: 1 },
    },
  );
  return Object.assign(call, counts(1, 1), unaryMethodsOf(computation));
}

/** A ufunc of two operands, with its methods. */
export function binary(definition: FunctionName | Computation): Binary {
  const computation = toComputation(definition);
  const call: BinaryCall = routine(
    ['#x1', '#x2', ...KEYWORDS],
    (x1: Operand, x2: Operand, ...options: Options) => run(computation, [x1, x2], options),
    { elementwise: { arity: 2, specials: computation.specials } },
  );
  const outer = routine(['@A', '~B', ...KEYWORDS], (A: NDArray, B: Lazy, ...options: Options) =>
    run(computation, [basicView(A, [ELLIPSIS, ...B.node.shape.map(() => null)]), B], options),
  );
  return Object.assign(call, counts(2, 1), methodsOf(computation), { outer });
}

type Marked<Mark extends string, Names> = { [I in keyof Names]: `${Mark}${Names[I] & string}` };
type Each<Names, T> = { -readonly [I in keyof Names]: T };
type List<T> = T extends unknown[] ? T : never;

/** A ufunc of more than two operands. */
export type Nary<Names extends readonly string[]> = Routine<
  readonly [...Marked<'#', Names>, ...typeof KEYWORDS],
  [...List<Each<Names, Operand>>, ...Options],
  Lazy
> &
  Counts;

export function nary<const Names extends readonly string[]>(names: Names, computation: Computation): Nary<Names> {
  const body = (...args: unknown[]): Lazy =>
    run(computation, operandsIn(args, names), args.slice(names.length) as Options);
  const call = routine([...names.map((name) => `#${name}`), ...KEYWORDS], body);
  return Object.assign(call, counts(names.length, 1)) as never;
}

function operandsIn(args: unknown[], names: readonly string[]): Operand[] {
  const missing = names.find((_, i) => args[i] === undefined || args[i] === null);
  if (missing) throw new TypeError(`the argument '${missing}' is missing, undefined or null`);
  return args.slice(0, names.length) as Operand[];
}

const OUTPUTS = { 2: ['out1', 'out2'], 4: ['out1', 'out2', 'out3', 'out4'] } as const;
const LATER_KEYWORDS = ['?out', 'dtype', 'casting', '#where'] as const;
type LaterOptions = [out?: readonly (NDArray | null)[] | null, ...Settings];
type Outputs = typeof OUTPUTS;

/** A ufunc of several results. */
export type Several<Names extends readonly string[], Count extends keyof Outputs> = Routine<
  readonly [...Marked<'#', Names>, ...Marked<'>', Outputs[Count]>, ...typeof LATER_KEYWORDS],
  [...List<Each<Names, Operand>>, ...List<Partial<Each<Outputs[Count], NDArray | null>>>, ...LaterOptions],
  Each<Outputs[Count], Lazy>
> &
  Counts;

function outputsOf(given: unknown[], out: LaterOptions[0]): readonly (NDArray | null)[] {
  if (!out) return given.map((each) => (each ?? null) as NDArray | null);
  if (given.some(Boolean)) throw new TypeError("the outputs are given both by position and as 'out'");
  const count = given.length === 2 ? 'two' : 'four';
  if (!Array.isArray(out) || out.length !== given.length)
    throw new ValueError(`there are ${count} results; give out a list of ${count} arrays`);
  return out.map((each: unknown) => {
    if (each === null) return null;
    if (!(each instanceof NDArray)) throw new TypeError('each item of out must be an array or null');
    return each.backend === here() ? each : refuseMixing(each.backend, here());
  });
}

/** `compute` learns from `typeFor` which type the call's keywords leave a computation. */
export function several<const Names extends readonly string[], Count extends keyof Outputs>(
  names: Names,
  count: Count,
  compute: (operands: Operand[], typeFor: (resolution: Resolution) => DType) => Lazy[],
): Several<Names, Count> {
  const body = (...args: unknown[]): Lazy[] => {
    const operands = operandsIn(args, names);
    const [out, dtype = null, casting = 'same_kind', where = null] = args.slice(names.length + count) as LaterOptions;
    const outputs = outputsOf(
      OUTPUTS[count].map((_, i) => args[names.length + i]),
      out,
    );
    // All are computed before any is stored, since an output may be an operand.
    const results = compute(operands, (resolution) => commonType(resolution, operands, dtype, casting)).map(force);
    return tuple(...results.map((result, i) => storeResult(result, outputs[i], casting, where)));
  };
  const parameters = [...names.map((name) => `#${name}`), ...OUTPUTS[count].map((name) => `>${name}`)];
  return Object.assign(routine([...parameters, ...LATER_KEYWORDS], body), counts(names.length, count)) as never;
}

const pair = <const Names extends readonly string[]>(names: Names, computations: Computation[]): Several<Names, 2> =>
  several(names, 2, (operands, typeFor) => computations.map((each) => each.compute(typeFor(each), operands)));

export type UnaryPair = Several<readonly ['x'], 2>;
export type BinaryPair = Several<readonly ['x1', 'x2'], 2>;

/** A ufunc of one operand and two results. */
export const unaryPair = (...computations: [Computation, Computation]): UnaryPair => pair(['x'], computations);

/** A ufunc of two operands and two results. */
export const binaryPair = (...computations: [Computation, Computation]): BinaryPair => pair(['x1', 'x2'], computations);

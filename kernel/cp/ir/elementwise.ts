/**
 * The elementwise functions that back ends run. Each has a row here and a definition of the same name
 * in native/scalar. The CPU's loops are generated from this table at build time.
 */
import { ALL_DTYPES, type DType, dtypes, promote, realOf } from './dtype.js';

export interface Row {
  /**
   * Inputs and result, as in `TT>T`. `T` is the common type, `R` its real counterpart, `C` its complex
   * one, `?` is bool and `L` is int64.
   */
  readonly signature: string;
  /** The kinds that `T` ranges over. float16 is computed in float32. */
  readonly kinds: string;
  /** The work per element, where an addition is 1. */
  readonly cost: number;
  /** Calls libm, whose vector forms need whole vectors. */
  readonly libm?: true;
  /** Associative and commutative, so that it can combine a reduction. */
  readonly folds?: true;
  /** Also takes int64 against uint64. */
  readonly compares?: true;
}

const ANY = 'biufc';
const row = (signature: string, kinds: string, cost = 1): Row => ({ signature, kinds, cost });
const libm = (signature: string, kinds: string): Row => ({ signature, kinds, cost: 12, libm: true });
const folding = (kinds: string, cost = 1): Row => ({ ...row('TT>T', kinds, cost), folds: true });
const foldingLibm: Row = { ...libm('TT>T', 'f'), folds: true };
const comparison: Row = { ...row('TT>?', ANY), compares: true };

export const ELEMENTWISE = {
  add: folding(ANY),
  subtract: row('TT>T', 'iufc'),
  multiply: folding(ANY),
  divide: row('TT>T', 'fc', 3),
  floor_divide: row('TT>T', 'iuf', 20),
  remainder: row('TT>T', 'iuf', 20),
  fmod: row('TT>T', 'iuf', 20),
  gcd: folding('iu', 40),
  lcm: folding('iu', 40),
  power: { ...libm('TT>T', 'iufc'), cost: 25 },
  negative: row('T>T', 'iufc'),
  absolute: row('T>R', ANY),
  sign: row('T>T', 'iufc'),
  square: row('T>T', 'iufc'),
  sqrt: row('T>T', 'fc', 4),
  cbrt: libm('T>T', 'f'),
  hypot: foldingLibm,
  copysign: row('TT>T', 'f'),
  nextafter: row('TT>T', 'f', 6),
  ldexp: row('TL>T', 'f', 6),
  mantissa_of: row('T>T', 'f', 6),
  exponent_of: row('T>L', 'f', 6),

  exp: libm('T>T', 'fc'),
  exp2: libm('T>T', 'fc'),
  expm1: libm('T>T', 'fc'),
  log: libm('T>T', 'fc'),
  log2: libm('T>T', 'fc'),
  log10: libm('T>T', 'fc'),
  log1p: libm('T>T', 'fc'),
  logaddexp: foldingLibm,
  logaddexp2: foldingLibm,

  sin: libm('T>T', 'fc'),
  cos: libm('T>T', 'fc'),
  tan: libm('T>T', 'fc'),
  arcsin: libm('T>T', 'fc'),
  arccos: libm('T>T', 'fc'),
  arctan: libm('T>T', 'fc'),
  arctan2: libm('TT>T', 'f'),
  sinh: libm('T>T', 'fc'),
  cosh: libm('T>T', 'fc'),
  tanh: libm('T>T', 'fc'),
  arcsinh: libm('T>T', 'fc'),
  arccosh: libm('T>T', 'fc'),
  arctanh: libm('T>T', 'fc'),

  erf: libm('T>T', 'f'),
  erfc: libm('T>T', 'f'),
  gamma: row('T>T', 'f', 40),
  gammaln: row('T>T', 'f', 40),
  i0: row('T>T', 'f', 100),

  floor: row('T>T', 'f'),
  ceil: row('T>T', 'f'),
  trunc: row('T>T', 'f'),
  rint: row('T>T', 'f'),

  real: row('T>R', 'c'),
  imag: row('T>R', 'c'),
  conjugate: row('T>T', 'c'),
  make_complex: row('TT>C', 'f'),

  equal: comparison,
  not_equal: comparison,
  less: comparison,
  less_equal: comparison,
  greater: comparison,
  greater_equal: comparison,
  maximum: folding(ANY),
  minimum: folding(ANY),
  fmax: folding('fc'),
  fmin: folding('fc'),
  isnan: row('T>?', ANY),
  isinf: row('T>?', ANY),
  isfinite: row('T>?', ANY),
  where: row('?TT>T', ANY),

  logical_and: folding('b'),
  logical_or: folding('b'),
  logical_xor: folding('b'),
  logical_not: row('T>T', 'b'),
  bitwise_and: folding('biu'),
  bitwise_or: folding('biu'),
  bitwise_xor: folding('biu'),
  invert: row('T>T', 'biu'),
  left_shift: row('TT>T', 'iu'),
  right_shift: row('TT>T', 'iu'),
  bitwise_count: row('T>T', 'iu', 4),
} satisfies Record<string, Row>;

export type FunctionName = keyof typeof ELEMENTWISE;

/** One function, or a cast, at one set of types. */
export interface Loop {
  readonly name: FunctionName | 'cast' | 'load';
  readonly inputs: readonly DType[];
  readonly output: DType;
  readonly cost: number;
  /** Names the loop in the native table and in kernel caches. */
  readonly key: string;
  /** Loops count up from 0, as they are first needed. */
  readonly id: number;
}

export const isAssociative = ({ name }: Loop): boolean => (ELEMENTWISE as Record<string, Row>)[name]?.folds === true;

const loopsByKey = new Map<string, Loop>();

export function makeLoop(name: Loop['name'], inputs: DType[], output: DType, cost: number): Loop {
  const key = `${name}:${inputs.join()}>${output}`;
  if (!loopsByKey.has(key)) loopsByKey.set(key, { name, inputs, output, cost, key, id: loopsByKey.size });
  return loopsByKey.get(key)!;
}

/** What a letter of a signature stands for when the common type is `common`. */
export function typeOfLetter(letter: string, common: DType): DType {
  if (letter === 'T') return common;
  if (letter === 'R') return realOf(common);
  if (letter === 'C') return promote(common, dtypes.complex64);
  return letter === '?' ? dtypes.bool : dtypes.int64;
}

const loops = new Map<FunctionName, (Loop | undefined)[]>();

/** The function's loop for a common type, if it has one. */
export function loopOf(name: FunctionName, common: DType): Loop | undefined {
  let byType = loops.get(name);
  if (!byType) {
    const { signature, kinds, cost } = ELEMENTWISE[name];
    byType = ALL_DTYPES.map((dtype) => {
      if (!kinds.includes(dtype.kind) || dtype === dtypes.float16) return undefined;
      const types = [...signature.replace('>', '')].map((letter) => typeOfLetter(letter, dtype));
      return makeLoop(name, types.slice(0, -1), types.at(-1)!, dtype.kind === 'c' ? 4 * cost : cost);
    });
    loops.set(name, byType);
  }
  return byType[common.id];
}

/** Compares int64 with uint64, in either order. */
export function mixedComparison(name: FunctionName, first: DType): Loop {
  return makeLoop(name, [first, first === dtypes.int64 ? dtypes.uint64 : dtypes.int64], dtypes.bool, 1);
}

const casts: Loop[] = [];

export function castLoop(from: DType, to: DType): Loop {
  return (casts[from.id * ALL_DTYPES.length + to.id] ??= makeLoop('cast', [from], to, 1));
}

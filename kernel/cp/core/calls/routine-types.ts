/** Derives the types of a routine's calls from its parameter names and its body. */
import type { DType } from '../../ir/dtype.js';
import type { Composite } from '../array/composite.js';
import type { ArrayLike, Input } from '../array/convert.js';
import type { NDArray } from '../array/ndarray.js';
import type { Pending } from '../array/pending.js';
import type { Resident } from '../array/resident.js';

type Unmarked<Name> = Name extends `...${infer Rest}`
  ? Unmarked<Rest>
  : Name extends `${'@' | '~' | '#' | '*' | '>' | '?'}${infer Rest}`
    ? Rest
    : Name;

/** What a marked parameter's own type may add to arrays. */
type NotArrays =
  | null
  | undefined
  | string
  | DType
  | Composite
  | Resident
  | readonly (NDArray | number | string | null)[]
  | readonly (Composite | ArrayLike)[];

/** What a caller may give for a parameter whose body receives `T`. */
type Accepted<Name, T, Arrays> = Name extends `...${infer Rest}`
  ? Accepted<Rest, T extends readonly (infer Item)[] ? Item : never, Arrays>
  : Name extends `${'@' | '~' | '#' | '?'}${string}`
    ? Arrays | Exclude<Extract<T, NotArrays>, readonly ArrayLike[]>
    : Name extends `*${string}`
      ? readonly Arrays[] | NDArray
      : Name extends '>out'
        ? T | readonly [NDArray]
        : T;

type Positional<Names extends readonly string[], P extends unknown[], Arrays> = {
  [I in keyof P]: Accepted<Names[I & keyof Names], P[I], Arrays>;
};

type Keywords<Names extends readonly string[], P extends unknown[], Arrays> = {
  [I in keyof P & `${number}` as Unmarked<Names[I & keyof Names]> & string]?: Accepted<
    Names[I & keyof Names],
    P[I],
    Arrays
  >;
};

type Prefixes<P extends unknown[]> = P extends [...infer Front, unknown] ? Front | Prefixes<Front> : never;

type Gathering<Names extends readonly string[], P extends unknown[]> = Names extends readonly [
  infer Name,
  ...infer Others extends string[],
]
  ? Required<P> extends [infer First, ...infer Later]
    ? Name extends `...${string}`
      ? First[]
      : [First, ...Gathering<Others, Later>]
    : []
  : [];

type Calls<Names extends readonly string[], P extends unknown[], K, Result> = [
  Extract<Names[number], `...${string}`>,
] extends [never]
  ? { (...args: P): Result; (...args: [...Prefixes<Required<P>>, keywords: K]): Result }
  : { (...args: Gathering<Names, P>): Result; (...args: [...Gathering<Names, P>, keywords: K]): Result };

type Callable<Names extends readonly string[], P extends unknown[], Result, Arrays> =
  Positional<Names, P, Arrays> extends infer Given extends unknown[]
    ? Calls<Names, Given, Keywords<Names, P, Arrays>, Result>
    : never;

/** Exported, like `forms`, because a user's declaration of `export const f = cp.add` names it. */
export declare const parts: unique symbol;

interface Described<Names, P, Result> {
  /** Exists in types only. */
  readonly [parts]: [Names, P, Result];
}

/** The form that routines call: pending values go in and may come out. */
export type Routine<Names extends readonly string[], P extends unknown[], Result> = Callable<Names, P, Result, Input> &
  Described<Names, P, Result>;

type Settled<Result> = Result extends Pending
  ? NDArray
  : Result extends NDArray | readonly NDArray[]
    ? Result
    : Result extends readonly unknown[]
      ? { [I in keyof Result]: Settled<Result[I]> }
      : Result;

/** Where an option decides between one array and several, the result can be used as either. */
type Delivered<Result, Lists = Extract<Settled<Result>, readonly unknown[]>> = [Lists] extends [never]
  ? Settled<Result>
  : NDArray extends Settled<Result>
    ? NDArray & Lists
    : Settled<Result>;

export declare const forms: unique symbol;

/** A routine whose result's type depends on its arguments'. Users' calls try `Forms` first. */
export type WithForms<T, Forms> = T & { readonly [forms]?: Forms };

type ArrayForEach<Given> = { -readonly [I in keyof Given]: NDArray };

/** The forms of a routine that gives as many arrays as it is given, so that they can be destructured. */
export interface OneForEach<Options = never> {
  <Given extends ArrayLike[]>(...arrays: Given): ArrayForEach<Given>;
  <Given extends ArrayLike[]>(...args: [...arrays: Given, keywords: Options]): ArrayForEach<Given>;
}

type FormsOf<T> = typeof forms extends keyof T ? NonNullable<T[typeof forms]> : unknown;

/** The form that users call. */
export type Published<T> =
  T extends Described<infer Names extends readonly string[], infer P extends unknown[], infer Result>
    ? FormsOf<T> & Callable<Names, P, Delivered<Result>, ArrayLike> & Namespace<Omit<T, typeof parts | typeof forms>>
    : T extends { readonly [Symbol.toStringTag]: 'Namespace' }
      ? Namespace<T>
      : T;

export type Namespace<Members> = { readonly [Name in keyof Members]: Published<Members[Name]> };

/** The form in which the first argument is the array itself. */
export type Method<T> =
  T extends Described<readonly [string, ...infer Names extends string[]], [unknown, ...infer P], infer Result>
    ? Callable<Names, P, Settled<Result>, ArrayLike>
    : never;

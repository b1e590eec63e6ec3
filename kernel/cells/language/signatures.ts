/** Writes types and signatures for people to read. */
import { type Ts, ts } from '../compiler/typescript.js';

const FORMAT =
  ts.TypeFormatFlags.NoTruncation |
  ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope |
  ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

export const resolved = (checker: Ts.TypeChecker, symbol: Ts.Symbol): Ts.Symbol =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

export function typeOf(checker: Ts.TypeChecker, given: Ts.Symbol): Ts.Type {
  const symbol = resolved(checker, given);
  return symbol.flags & ts.SymbolFlags.Value ? checker.getTypeOfSymbol(symbol) : checker.getDeclaredTypeOfSymbol(symbol);
}

export const typeText = (checker: Ts.TypeChecker, type: Ts.Type): string =>
  checker.typeToString(type, undefined, FORMAT & ~ts.TypeFormatFlags.NoTruncation);

export function signaturesOf(type: Ts.Type): readonly Ts.Signature[] {
  const calls = type.getNonNullableType().getCallSignatures();
  return calls.length > 0 ? calls : type.getConstructSignatures();
}

/** The type of the trailing object, if this is the form of a routine that takes keywords. */
function keywordsIn(checker: Ts.TypeChecker, { parameters }: Ts.Signature): Ts.Type | undefined {
  if (parameters.length !== 1) return undefined;
  const rest = checker.getTypeOfSymbol(parameters[0]);
  const list = (rest.isUnion() ? rest.types[0] : rest) as Ts.TupleTypeReference;
  const label = checker.isTupleType(list) ? list.target.labeledElementDeclarations?.at(-1) : undefined;
  return label?.name.getText() === 'keywords' ? checker.getTypeArguments(list).at(-1) : undefined;
}

/** The type of a routine's keywords. Any other function has none. */
export const keywordsOf = (checker: Ts.TypeChecker, callee: Ts.Type): Ts.Type | undefined =>
  signaturesOf(callee).map((signature) => keywordsIn(checker, signature)).find(Boolean);

/** A routine's keyword form is left out, as it repeats the positional one. */
export function signatureTexts(checker: Ts.TypeChecker, type: Ts.Type, most: number): string[] {
  const all = signaturesOf(type);
  const positional = all.filter((signature) => !keywordsIn(checker, signature));
  return (positional.length > 0 ? positional : all).slice(0, most).map((signature) =>
    checker
      .signatureToString(signature, undefined, FORMAT)
      .replace(/(\?: [^:]*?) \| undefined/g, '$1')
      .replaceAll('number | bigint | boolean | NDArray | Complex | TypedArray | readonly ArrayLike[]', 'ArrayLike'),
  );
}

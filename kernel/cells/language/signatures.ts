/** Writes types and signatures for people to read. */
import { type Ts, ts } from '../compiler/typescript.js';
import { membersOf } from './kinds.js';

const FORMAT =
  ts.TypeFormatFlags.NoTruncation |
  ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope |
  ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

export const resolved = (checker: Ts.TypeChecker, symbol: Ts.Symbol): Ts.Symbol =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

export function typeOf(checker: Ts.TypeChecker, given: Ts.Symbol): Ts.Type {
  const symbol = resolved(checker, given);
  return symbol.flags & ts.SymbolFlags.Value
    ? checker.getTypeOfSymbol(symbol)
    : checker.getDeclaredTypeOfSymbol(symbol);
}

export const typeText = (checker: Ts.TypeChecker, type: Ts.Type): string =>
  checker
    .typeToString(type, undefined, FORMAT & ~ts.TypeFormatFlags.NoTruncation)
    .replace(/^typeof import\(.*\)$/, 'module');

export function signaturesOf(type: Ts.Type): readonly Ts.Signature[] {
  const calls = type.getNonNullableType().getCallSignatures();
  return calls.length > 0 ? calls : type.getConstructSignatures();
}

/** The lists of parameters that a signature such as `(...args: A | B)` stands for. */
function formsOf(checker: Ts.TypeChecker, { parameters }: Ts.Signature): Ts.TupleTypeReference[] {
  const declaration = parameters[0]?.valueDeclaration as Ts.ParameterDeclaration | undefined;
  if (!declaration?.dotDotDotToken) return [];
  const forms = membersOf(checker.getTypeOfSymbol(parameters[0]));
  return forms.filter((form): form is Ts.TupleTypeReference => checker.isTupleType(form));
}

const endsInKeywords = ({ target }: Ts.TupleTypeReference): boolean =>
  target.labeledElementDeclarations?.at(-1)?.name.getText() === 'keywords';

/** The type of a routine's keywords. Any other function has none. */
export function keywordsOf(checker: Ts.TypeChecker, callee: Ts.Type): Ts.Type | undefined {
  const form = signaturesOf(callee)
    .flatMap((signature) => formsOf(checker, signature))
    .find(endsInKeywords);
  return form && checker.getTypeArguments(form).at(-1);
}

/** A keyword form repeats a positional one, and is left out. */
function textsOf(checker: Ts.TypeChecker, signature: Ts.Signature): string[] {
  const forms = formsOf(checker, signature);
  const positional = forms.filter((form) => !endsInKeywords(form));
  if (forms.length === 0 || (forms.length === 1 && positional.length === 1))
    return [checker.signatureToString(signature, undefined, FORMAT)];
  const result = typeText(checker, signature.getReturnType());
  return positional.map(
    (form) =>
      `(${checker.typeToString(form, undefined, FORMAT | ts.TypeFormatFlags.InTypeAlias).slice(1, -1)}): ${result}`,
  );
}

export function signatureTexts(checker: Ts.TypeChecker, type: Ts.Type, most: number): string[] {
  const signatures = signaturesOf(type);
  const texts: string[] = [];
  for (const signature of signatures) if (texts.length < most) texts.push(...textsOf(checker, signature));
  if (texts.length === 0 && signatures.length > 0)
    texts.push(checker.signatureToString(signatures[0], undefined, FORMAT));
  return texts
    .slice(0, most)
    .map((text) =>
      text
        .replace(/(\?: [^:]*?) \| undefined/g, '$1')
        .replaceAll('number | bigint | boolean | NDArray | Complex | TypedArray | readonly ArrayLike[]', 'ArrayLike'),
    );
}

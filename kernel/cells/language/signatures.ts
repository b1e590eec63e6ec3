/** Writes types and signatures for people to read. */
import { fileURLToPath } from 'node:url';
import { type Ts, ts } from '../compiler/typescript.js';
import { membersOf } from './kinds.js';

const LIBRARY = fileURLToPath(new URL('../..', import.meta.url));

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

/** The type of the trailing `options` object of one of the library's functions, such as a plot or a widget. */
export function optionsOf(checker: Ts.TypeChecker, callee: Ts.Type): Ts.Type | undefined {
  return signaturesOf(callee)
    .filter(isLibrarys)
    .flatMap((signature) => parameterListsOf(checker, signature))
    .flatMap((list) => (list.at(-1)?.name === 'options' ? membersOf(list.at(-1)!.type) : []))
    .find((type) => isObject(type) && !checker.isArrayLikeType(type));
}

const isObject = ({ flags }: Ts.Type): boolean => (flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) !== 0;

const isLibrarys = ({ declaration }: Ts.Signature): boolean =>
  !!declaration?.getSourceFile().fileName.startsWith(LIBRARY);

interface Parameter {
  name: string;
  type: Ts.Type;
  isOptional: boolean;
  isRest: boolean;
}

/** A keyword form repeats a positional one, and is left out. So is a form that nothing fits. */
function parameterListsOf(checker: Ts.TypeChecker, signature: Ts.Signature): Parameter[][] {
  const ofForm = (form: Ts.TupleTypeReference): Parameter[] =>
    form.target.elementFlags.map((flags, i) => ({
      name: form.target.labeledElementDeclarations?.[i]?.name.getText() ?? 'value',
      type: checker.getTypeArguments(form)[i],
      isOptional: (flags & ts.ElementFlags.Optional) !== 0,
      isRest: (flags & ts.ElementFlags.Rest) !== 0,
    }));
  const forms = formsOf(checker, signature);
  const lists = forms.filter((form) => !endsInKeywords(form)).map(ofForm);
  const own = signature.parameters.map((symbol): Parameter => {
    const declaration = symbol.valueDeclaration as Ts.ParameterDeclaration | undefined;
    const [type, isRest] = [checker.getTypeOfSymbol(symbol), !!declaration?.dotDotDotToken];
    const isOptional = !!declaration && checker.isOptionalParameter(declaration);
    return { name: symbol.name, type: (isRest && type.getNumberIndexType()) || type, isOptional, isRest };
  });
  return (forms.length > 0 ? lists : [own]).filter(
    (list) => !list.some(({ type, isRest }) => !isRest && type.flags & ts.TypeFlags.Never),
  );
}

/** Leaves out the type arguments that are the library's own machinery: a class's, and objects that are spelt out. */
export function briefText(checker: Ts.TypeChecker, type: Ts.Type): string {
  const text = checker
    .typeToString(type, undefined, FORMAT)
    .replace(/ \| undefined$/, '')
    .replace('number | bigint | boolean | NDArray | Complex | TypedArray | readonly ArrayLike[]', 'ArrayLike');
  const isClass = ({ symbol }: Ts.Type): boolean => !!(symbol?.flags & ts.SymbolFlags.Class);
  if (isClass(type) && text.startsWith(`${type.symbol.name}<`)) return type.symbol.name;
  if (!/^(?!Promise)(\w+<)+(\w+ & |\{)/.test(text)) return text;
  return (type.isIntersection() && type.types.find(isClass)?.symbol.name) || '{ … }';
}

function textsOf(checker: Ts.TypeChecker, signature: Ts.Signature): string[] {
  if (!isLibrarys(signature)) return [checker.signatureToString(signature, undefined, FORMAT)];
  const written = ({ name, type, isOptional, isRest }: Parameter): string => {
    const text = briefText(checker, type);
    if (isRest) return `...${name}: ${text.includes(' ') ? `(${text})` : text}[]`;
    return `${name}${isOptional ? '?' : ''}: ${text}`;
  };
  // A list that follows the arguments is shown by its items.
  const returned = signature.getReturnType();
  const apparent = checker.getApparentType(returned);
  const result = briefText(checker, checker.isArrayType(apparent) ? apparent : returned);
  return parameterListsOf(checker, signature).map((list) => `(${list.map(written).join(', ')}): ${result}`);
}

export function signatureTexts(checker: Ts.TypeChecker, type: Ts.Type, most: number): string[] {
  const signatures = signaturesOf(type);
  const texts: string[] = [];
  for (const signature of signatures) if (texts.length < most) texts.push(...textsOf(checker, signature));
  if (texts.length === 0 && signatures.length > 0)
    texts.push(checker.signatureToString(signatures[0], undefined, FORMAT));
  return texts.slice(0, most).map((text) => text.replace(/(\?: [^:]*?) \| undefined/g, '$1'));
}

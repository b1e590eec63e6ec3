/** Recognises the library's types among the checker's. */
import { type Ts, ts } from '../compiler/typescript.js';

/** The classes, in the order in which they win an operator. The first seven take operators. */
const KINDS = [
  'Rotation',
  'Poly1d',
  'StateSpace',
  'LinearOperator',
  'SparseMatrix',
  'NDArray',
  'Complex',
  'Flat',
  'Indexer',
] as const;
export type Kind = (typeof KINDS)[number];
type Name = Kind | 'ArrayLike' | 'MatrixLike' | 'Index' | 'DType' | 'AnyMatrix' | 'AnyArray';

/** What a value of a type may be. A generic type that is bounded by a union may be any of that union's members. */
export function membersOf(type: Ts.Type): Ts.Type[] {
  if (type.isUnion()) return type.types.flatMap(membersOf);
  const bound = type.flags & (ts.TypeFlags.Instantiable | ts.TypeFlags.Intersection) ? type.getConstraint() : undefined;
  return bound?.isUnion() ? bound.types : [type];
}

export const isAny = (type: Ts.Type): boolean => (type.flags & ts.TypeFlags.Any) !== 0;

export class Kinds {
  private readonly known = new WeakMap<Ts.Type, Kind | undefined>();

  /** `module` is `library-types.ts`. */
  constructor(
    private readonly checker: Ts.TypeChecker,
    private readonly module: Ts.Symbol,
  ) {}

  private symbol(name: Name): Ts.Symbol {
    return this.checker.getAliasedSymbol(this.module.exports!.get(name as Ts.__String)!);
  }

  type(name: Name): Ts.Type {
    return this.checker.getDeclaredTypeOfSymbol(this.symbol(name));
  }

  /** A union has no kind. */
  of(type: Ts.Type): Kind | undefined {
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection | ts.TypeFlags.InstantiableNonPrimitive)))
      return undefined;
    if (!this.known.has(type)) {
      // A class that extends itself ends here.
      this.known.set(type, undefined);
      const own = KINDS.find((kind) => this.symbol(kind) === type.symbol);
      const inherited = () => this.parentsOf(type).map((parent) => this.of(parent));
      this.known.set(type, own ?? inherited().find(Boolean));
    }
    return this.known.get(type);
  }

  private parentsOf(type: Ts.Type): Ts.Type[] {
    if (type.isIntersection()) return [...type.types, type.getConstraint() ?? type];
    if (type.aliasSymbol?.name === 'Readonly') return [...(type.aliasTypeArguments ?? [])];
    if (type.flags & ts.TypeFlags.InstantiableNonPrimitive)
      return [this.checker.getBaseConstraintOfType(type) ?? []].flat();
    const declared = (type as Ts.TypeReference).target ?? type;
    return declared.isClassOrInterface() ? this.checker.getBaseTypes(declared) : [];
  }

  /** The string that a property always is, such as a sparse matrix's `kind` or `format`. */
  literalOf(type: Ts.Type, name: string): string | undefined {
    const property = type.getProperty(name);
    const value = property && this.checker.getTypeOfSymbol(property);
    return value?.isStringLiteral() ? value.value : undefined;
  }

  /** The kind that decides what an operator gives, if either operand takes operators. */
  winner(...operands: Ts.Type[]): Kind | undefined {
    return KINDS.slice(0, 7).find((kind) => operands.some((operand) => this.of(operand) === kind));
  }

  /** Whether the value may be one that takes operators. */
  takesOperators(type: Ts.Type): boolean {
    return this.winner(...membersOf(type)) !== undefined;
  }

  hasBrackets(type: Ts.Type): boolean {
    return membersOf(type).every(
      (member) => ![undefined, 'Complex', 'StateSpace', 'LinearOperator'].includes(this.of(member)),
    );
  }

  /** Whether a value can stand beside an array. */
  isOperand(type: Ts.Type): boolean {
    return this.takesOperators(type) || this.checker.isTypeAssignableTo(type, this.type('ArrayLike'));
  }
}

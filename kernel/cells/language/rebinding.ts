/**
 * Lets a place with no annotation change between numbers and arrays, as `total` does in `let total = 0; total += a.sum()`.
 * From there on, its type is `any`.
 */
import { type Ts, rootOf, ts, unwrap } from '../compiler/typescript.js';
import type { Internals } from './internals.js';
import { type Kinds, isAny, membersOf } from './kinds.js';

const { NumberLike, Null, Undefined, Never } = ts.TypeFlags;

function isUnannotated(declaration: Ts.Declaration | undefined): boolean {
  if (!declaration || declaration.getSourceFile().isDeclarationFile) return false;
  const { type, initializer } = rootOf(declaration) as Partial<Ts.VariableDeclaration>;
  const isTyped =
    initializer && (ts.isAssertionExpression(initializer) || (initializer as Ts.NewExpression).typeArguments);
  return !type && !isTyped;
}

export class Rebinding {
  constructor(
    private readonly checker: Ts.TypeChecker,
    private readonly internals: Internals,
    private readonly kinds: Kinds,
    readonly rebound: WeakSet<Ts.Symbol>,
  ) {
    const { checkIdentifier, checkPropertyAccessExpression, checkReferenceAssignment } = internals;
    const unlessRebound = (node: Ts.Expression, type: Ts.Type): Ts.Type =>
      this.isRebound(node) ? checker.getAnyType() : type;
    internals.checkIdentifier = (node, mode) => unlessRebound(node, checkIdentifier(node, mode));
    internals.checkPropertyAccessExpression = (node, ...rest) =>
      unlessRebound(node, checkPropertyAccessExpression(node, ...rest));
    internals.checkReferenceAssignment = (target, value, mode) =>
      this.takes(target, internals.checkExpression(target), value)
        ? value
        : checkReferenceAssignment(target, value, mode);
  }

  isRebound(place: Ts.Expression): boolean {
    return this.rebound.has(this.ownerOf(place)!);
  }

  /** The variable or property that a checked expression names, or is an item of. */
  private ownerOf(place: Ts.Expression): Ts.Symbol | undefined {
    const node = unwrap(place);
    if (ts.isElementAccessExpression(node)) return this.ownerOf(node.expression);
    const symbol = ts.isIdentifier(node)
      ? this.internals.getResolvedSymbol(node)
      : this.internals.getNodeLinks(node).resolvedSymbol;
    // Each widening of an object's type makes new symbols for its properties.
    return (symbol?.valueDeclaration as { symbol?: Ts.Symbol } | undefined)?.symbol;
  }

  /** Whether a place that holds `held` takes `value` although their types differ. */
  takes(place: Ts.Expression, held: Ts.Type, value: Ts.Type): boolean {
    const { checker, kinds } = this;
    const isNumeric = (type: Ts.Type): boolean =>
      membersOf(type).every((it) => it.flags & (NumberLike | Null | Undefined | Never) || kinds.takesOperators(it));
    // A value of unknown type may be an array.
    const isMixed = isAny(value)
      ? held.flags & NumberLike
      : (kinds.takesOperators(value) || (kinds.takesOperators(held) && value.flags & NumberLike)) &&
        !checker.isTypeAssignableTo(value, held);
    if (!isMixed || !isNumeric(held)) return false;
    // A typed array converts what it is given.
    const list = ts.isElementAccessExpression(place) && this.internals.checkExpression(place.expression);
    if (list && list.getProperty('BYTES_PER_ELEMENT')) return kinds.of(value) === 'NDArray';
    const owner = this.ownerOf(place);
    if (!isUnannotated(owner?.valueDeclaration)) return false;
    this.rebound.add(owner!);
    return true;
  }
}

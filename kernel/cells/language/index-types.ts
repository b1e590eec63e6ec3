/** Teaches the checker what brackets give for arrays. */
import { itemsOf } from '../compiler/brackets.js';
import { type Ts, isIncrement, ts } from '../compiler/typescript.js';
import { type Internals, isAssignmentTarget } from './internals.js';
import { isInKernel, isKernelArray } from './kernel-types.js';
import { type Kinds, isAny, membersOf } from './kinds.js';

export function typeBrackets(checker: Ts.TypeChecker, internals: Internals, kinds: Kinds): void {
  const { checkElementAccessExpression: asUsual } = internals;

  const isNumber = (type: Ts.Type): boolean => (type.flags & ts.TypeFlags.NumberLike) !== 0;

  const isIndex = (type: Ts.Type): boolean =>
    checker.isTypeAssignableTo(
      checker.isArrayLikeType(type) ? (type.getNumberIndexType() ?? type) : type,
      kinds.type('Index'),
    );

  function itemOf(owner: Ts.Type, items: Ts.Type[]): Ts.Type {
    const kind = kinds.of(owner);
    if (kind === 'Indexer') {
      return checker.getTypeOfSymbol(owner.getProperty('getitem')!).getCallSignatures()[0].getReturnType();
    }
    if (kind === 'Rotation') return owner;
    if (kind !== 'SparseMatrix' || (items.length === 2 && items.every(isNumber))) return kinds.type('NDArray');
    // Two index arrays pick elements, and anything else a submatrix.
    const isSlice = (type: Ts.Type): boolean => (type.flags & ts.TypeFlags.StringLike) !== 0;
    const isArray = kinds.literalOf(owner, 'kind') === 'array';
    const format = kinds.literalOf(owner, 'format');
    // Types do not count axes, and one number picks an element of an array that has only one.
    const mayBeElement = isArray && format !== 'csr' && format !== 'csc';
    if (!items.some(isSlice) && (items.length > 1 || mayBeElement)) return checker.getAnyType();
    return isArray ? kinds.type('AnyArray') : format === 'dia' ? kinds.type('AnyMatrix') : owner;
  }

  internals.checkElementAccessExpression = (node, owner, mode) => {
    const nodes = itemsOf(node.argumentExpression);
    const check = (): Ts.Type[] => nodes.map((item) => internals.checkExpression(item));
    if (isAny(owner)) return (check(), owner);
    if (isKernelArray(owner) || (kinds.of(owner) === 'NDArray' && isInKernel(node)))
      return (check(), checker.getAnyType());
    if (!kinds.hasBrackets(owner)) {
      // A 0-d array stands for its number in a list's brackets.
      const element = owner.getNumberIndexType();
      const isByArray = element && nodes.length === 1 && kinds.of(check()[0]) === 'NDArray';
      return isByArray ? element : asUsual(node, owner, mode);
    }
    const items = check();
    const namesMember = items.length === 1 && items[0].isStringLiteral() && owner.getProperty(items[0].value);
    if (namesMember || !items.every((it) => isIndex(it) || isIndex(it.getNonNullableType())))
      return asUsual(node, owner, mode);
    items.forEach((it, i) => isIndex(it) || internals.checkNonNullType(it, nodes[i]));
    if (isIncrement(node.parent)) return checker.getNumberType();
    const item = internals.getUnionType(membersOf(owner).map((member) => itemOf(member, items)));
    const isCompound =
      ts.isBinaryExpression(node.parent) && node.parent.operatorToken.kind !== ts.SyntaxKind.EqualsToken;
    if (isCompound || !isAssignmentTarget(node) || kinds.of(owner) === 'Rotation') return item;
    return kinds.type(kinds.of(owner) === 'SparseMatrix' ? 'MatrixLike' : 'ArrayLike');
  };
}

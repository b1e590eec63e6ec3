/** Teaches the checker what operators give for arrays. Plain values keep TypeScript's own rules and errors. */
import { ARRAY_OPERATORS, COMPARISONS, EQUALITIES } from '../compiler/facts.js';
import { type Ts, isAssignment, isIncrement, isWrapper, operatorOf, ts } from '../compiler/typescript.js';
import type { Internals } from './internals.js';
import { type Kinds, isAny, membersOf } from './kinds.js';
import type { Rebinding } from './rebinding.js';

const { BooleanLike, NumberLike, BigIntLike, StringLike, Null, Undefined } = ts.TypeFlags;
const UNARY = [ts.SyntaxKind.MinusToken, ts.SyntaxKind.PlusToken, ts.SyntaxKind.TildeToken];

/** The operator within `+=` and its kin. */
const compounded = (text: string): string | undefined =>
  !COMPARISONS.includes(text) && ARRAY_OPERATORS.includes(text.slice(0, -1)) && text.endsWith('=')
    ? text.slice(0, -1)
    : undefined;

function isCompoundTarget(node: Ts.Node): boolean {
  const { parent } = node;
  if (isWrapper(parent)) return isCompoundTarget(parent);
  return isAssignment(parent) && parent.left === node && compounded(operatorOf(parent)) !== undefined;
}

export function typeOperators(checker: Ts.TypeChecker, internals: Internals, kinds: Kinds, rebinding: Rebinding): void {
  const original = { ...internals };

  const isDense = (type: Ts.Type): boolean =>
    kinds.of(type) === 'NDArray' || (!kinds.of(type) && (type.flags & ts.TypeFlags.Object) !== 0);

  function sparseResult(operator: string, left: Ts.Type, right: Ts.Type): Ts.Type {
    const [matrix, other] = kinds.of(left) === 'SparseMatrix' ? [left, right] : [right, left];
    if (isAny(other)) return other;
    const kind = kinds.literalOf(matrix, 'kind');
    if (operator === '/') return kinds.of(other) === 'SparseMatrix' ? kinds.type('NDArray') : matrix;
    if (isDense(other)) {
      if (operator !== '*' || kind === 'matrix') return kinds.type('NDArray');
      if (!kind) return checker.getAnyType();
    }
    const keepsFormat = ['csr', 'csc'].includes(kinds.literalOf(matrix, 'format')!) || !kind;
    return keepsFormat ? matrix : kinds.type(kind === 'array' ? 'AnyArray' : 'AnyMatrix');
  }

  function linearResult(operator: string, left: Ts.Type, right: Ts.Type): Ts.Type | undefined {
    const other = kinds.of(left) === 'LinearOperator' ? right : left;
    if (isAny(other)) return other;
    const isApplied = operator === '*' && (isDense(other) || kinds.of(other) === 'SparseMatrix');
    return COMPARISONS.includes(operator) ? undefined : kinds.type(isApplied ? 'NDArray' : 'LinearOperator');
  }

  /** For operands that are not unions. Undefined where JavaScript would not accept them or has its own meaning. */
  function resultOf(operator: string, left: Ts.Type, right: Ts.Type): Ts.Type | undefined {
    const kind = kinds.winner(left, right);
    const isComparison = COMPARISONS.includes(operator);
    if (!kind) {
      if ([left, right].some(isAny)) return checker.getAnyType();
      if (![left, right].every(({ flags }) => flags & (NumberLike | BigIntLike))) return undefined;
      return isComparison ? checker.getBooleanType() : checker.getBaseTypeOfLiteralType(left);
    }
    if (!kinds.isOperand(left) || !kinds.isOperand(right)) return undefined;
    if (kind === 'SparseMatrix') return sparseResult(operator, left, right);
    if (kind === 'LinearOperator') return linearResult(operator, left, right);
    const hasList = [left, right].some((type) => !kinds.of(type) && type.flags & ts.TypeFlags.Object);
    if (kind === 'NDArray' || (kind === 'Complex' && hasList)) return kinds.type('NDArray');
    if (kind === 'Complex' && [left, right].some(isAny)) return checker.getAnyType();
    if (!isComparison) return kind !== 'StateSpace' ? kinds.type(kind) : kinds.of(left) === kind ? left : right;
    return EQUALITIES.includes(operator) ? checker.getBooleanType() : undefined;
  }

  function binaryResult(operator: string, left: Ts.Type, right: Ts.Type): Ts.Type | undefined {
    if (!kinds.takesOperators(left) && !kinds.takesOperators(right)) return undefined;
    const pairs = membersOf(left).flatMap((one) => membersOf(right).map((other) => resultOf(operator, one, other)));
    const results = pairs.filter((type) => type !== undefined);
    return results.length > 0 ? internals.getUnionType(results) : undefined;
  }

  internals.checkBinaryLikeExpressionWorker = (left, token, right, leftType, rightType, ...rest) => {
    const asUsual = (l = leftType, r = rightType) =>
      original.checkBinaryLikeExpressionWorker(left, token, right, l, r, ...rest);
    const text = ts.tokenToString(token.kind)!;
    if (text === '=') return rebinding.takes(left, leftType, rightType) ? rightType : asUsual();
    // A dtype converts to its name.
    if (['==', '!='].includes(text) && [leftType, rightType].includes(kinds.type('DType')))
      return checker.getBooleanType();
    const operator = compounded(text) ?? text;
    if (!ARRAY_OPERATORS.includes(operator)) return asUsual();

    const result = binaryResult(operator, leftType, rightType);
    if (!result) {
      // An operand of unknown type may be an array, and then so is the result.
      const usual = asUsual();
      const isPlain = [leftType, rightType].some(({ flags }) => flags & (StringLike | Null | Undefined));
      if (isPlain || ![leftType, rightType].some(isAny)) return usual;
      if (operator !== text) rebinding.takes(left, leftType, rightType);
      return checker.getAnyType();
    }
    if (!EQUALITIES.includes(operator)) {
      internals.checkNonNullType(leftType, left);
      internals.checkNonNullType(rightType, right);
    }
    if (
      operator !== text &&
      !isAny(leftType) &&
      kinds.of(leftType) !== 'NDArray' &&
      !rebinding.takes(left, leftType, result) &&
      !kinds.takesOperators(leftType)
    ) {
      const assign = ts.factory.createToken(ts.SyntaxKind.EqualsToken);
      original.checkBinaryLikeExpressionWorker(
        left,
        Object.assign(assign, { parent: token.parent }),
        right,
        leftType,
        result,
      );
    }
    return result;
  };

  internals.checkPrefixUnaryExpression = (node) => {
    if (!UNARY.includes(node.operator)) return original.checkPrefixUnaryExpression(node);
    const operand = internals.checkExpression(node.operand);
    if (isAny(operand)) return operand;
    return kinds.takesOperators(operand)
      ? internals.checkNonNullType(operand, node.operand)
      : original.checkPrefixUnaryExpression(node);
  };

  internals.checkArithmeticOperandType = (operand, type, ...rest) =>
    (isIncrement(operand.parent) && kinds.of(type) === 'NDArray') ||
    original.checkArithmeticOperandType(operand, type, ...rest);

  /** `+=` writes into these, so the name that holds one may be constant. */
  function isWrittenInPlace(target: Ts.Node, symbol: Ts.Symbol): boolean {
    if (!isCompoundTarget(target)) return false;
    const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
    return isAny(type) || membersOf(type).some((member) => ['NDArray', 'SparseMatrix'].includes(kinds.of(member)!));
  }

  internals.checkIdentifier = (node, mode) => {
    const symbol = internals.getResolvedSymbol(node);
    const declaration = symbol.valueDeclaration;
    const isConstant =
      symbol.flags & ts.SymbolFlags.Alias || (declaration && ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const);
    return isConstant && isWrittenInPlace(node, symbol)
      ? checker.getNonNullableType(checker.getTypeOfSymbol(symbol))
      : original.checkIdentifier(node, mode);
  };

  internals.isAssignmentToReadonlyEntity = (target, symbol, kind) =>
    original.isAssignmentToReadonlyEntity(target, symbol, kind) && !isWrittenInPlace(target, symbol);

  // Types do not count dimensions. With none, a boolean result is a JavaScript boolean, and `switch` sees a number.
  internals.isSimpleTypeRelatedTo = (source, target, relation, report) => {
    if (original.isSimpleTypeRelatedTo(source, target, relation, report)) return true;
    const accepted =
      relation === internals.assignableRelation
        ? BooleanLike
        : relation === original.comparableRelation
          ? NumberLike
          : 0;
    return (target.flags & accepted) !== 0 && kinds.of(source) === 'NDArray';
  };

  // That does not make an array a primitive, which `instanceof` would refuse.
  internals.allTypesAssignableToKind = (source, flags, isStrict) =>
    original.allTypesAssignableToKind(source, kinds.of(source) === 'NDArray' ? flags & ~BooleanLike : flags, isStrict);
}

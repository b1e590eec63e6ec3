/**
 * Calls of JavaScript's built-ins that look at a value without converting it: predicates, assertions, keys and searches.
 * A site is chosen by its method's name, and the runtime checks that the owner is the built-in.
 */
import { around, pathOf, unlessObject } from './around.js';
import { isCallee, isOfSuper } from './brackets.js';
import { canDefer } from './calls.js';
import { type Code, code } from './code.js';
import { KINDS, RUNTIME } from './contract.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { type Ts, findAll, operatorOf, ownerOf, ts, unwrap, wrapped } from './typescript.js';

const PREDICATES = ['filter', 'some', 'every', 'find', 'findIndex', 'findLast', 'findLastIndex'];
const MAPPERS = ['map', 'flatMap', 'forEach', 'reduce', 'reduceRight'];
const KEYED = ['has', 'get', 'set', 'add', 'delete'];
const SEARCHES = ['includes', 'indexOf', 'lastIndexOf'];
const TRUTH_ASSERTIONS = ['assert', 'ok', 'strict', 'default'];
const EQUALITY_ASSERTION = /^(not)?(deep)?(strict)?equal$/i;

type MethodCall = Ts.CallExpression & { readonly expression: Ts.PropertyAccessExpression };

const isMethodCall = (node: Ts.Node | undefined): node is MethodCall =>
  !!node &&
  ts.isCallExpression(node) &&
  ts.isPropertyAccessExpression(node.expression) &&
  node.expression.expression.kind !== ts.SyntaxKind.SuperKeyword &&
  node.arguments.length > 0 &&
  !ts.isSpreadElement(node.arguments[0]);

const isInline = (node: Ts.Node): node is Ts.ArrowFunction | Ts.FunctionExpression =>
  ts.isArrowFunction(node) || ts.isFunctionExpression(node);

function returnsPrimitive({ facts }: Rewriter, callback: Ts.Node): boolean {
  if (!isInline(callback)) return false;
  const { body } = callback;
  const values = ts.isBlock(body) ? findAll(body, ts.isReturnStatement).map(({ expression }) => expression) : [body];
  return values.every((value) => !value || facts.isPrimitive(value));
}

/** What the first argument of a method may be to a built-in. */
function roleOf(rewriter: Rewriter, call: MethodCall): 'predicate' | 'mapper' | 'key' | undefined {
  const { name, expression: owner } = call.expression;
  const first = unwrap(call.arguments[0]);
  if (rewriter.facts.isPrimitive(first) || (ts.isIdentifier(owner) && ['cp', 'np'].includes(owner.text)))
    return undefined;
  if (KEYED.includes(name.text)) return isInline(first) || ts.isObjectLiteralExpression(first) ? undefined : 'key';
  if (PREDICATES.includes(name.text)) return returnsPrimitive(rewriter, first) ? undefined : 'predicate';
  return MAPPERS.includes(name.text) && (ts.isIdentifier(first) || ts.isPropertyAccessExpression(first))
    ? 'mapper'
    : undefined;
}

/** The temporaries that hold the owners of the calls that are being emitted. */
const owners = new WeakMap<Ts.Node, string>();

/** A name is read again, which keeps it in JavaScript's own error messages. So is an optional chain, which must stay whole. */
function isReadAgain(owner: Ts.Node, role: string): boolean {
  const [root, names] = pathOf(owner);
  const isPath = ts.isIdentifier(root) || root.kind === ts.SyntaxKind.ThisKeyword;
  return isPath && (names.length === 0 || role === 'key' || ts.isOptionalChain(owner));
}

/** Reserves a temporary for the owner, from the start of the call until its first argument has been checked. */
const methodCalls: Rule = around((rewriter, node, emit) => {
  const role = isMethodCall(node) && roleOf(rewriter, node);
  if (!role) return undefined;
  const owner = (node as MethodCall).expression.expression;
  if (isReadAgain(owner, role) || ts.isOptionalChain(owner)) return undefined;
  owners.set(owner, rewriter.temporary());
  return emit();
});

const methodOwners: Rule = around((_rewriter, node, emit) => {
  const kept = owners.get(node);
  if (kept) return code`(0, ${kept} = (0, ${emit()}))`;
  const call = node.parent?.parent;
  if (!isMethodCall(call) || call.expression.expression !== node || !SEARCHES.includes(call.expression.name.text))
    return undefined;
  if (ts.isOptionalChain(node) || ts.isStringLiteralLike(call.arguments[0])) return undefined;
  return runtimeCall('searchable', node.getStart(), emit());
});

/** Within a predicate that is written in place, the owner of the method that it is given to. */
const OWNER = `${RUNTIME}Owner`;
const inlinePredicates = new WeakSet<Ts.Node>();

/** Such a predicate tests its own result, so that V8 inlines it as it would have. */
const predicateResults: Rule = around((rewriter, node, emit) => {
  const { parent } = node;
  if (!parent || ts.isBlock(node)) return undefined;
  const isBody = ts.isArrowFunction(parent) && parent.body === node;
  if (!(isBody || ts.isReturnStatement(parent)) || !inlinePredicates.has(ownerOf(node))) return undefined;
  return unlessObject(rewriter, emit(), (kept, clear) => runtimeCall('verdict', node.getStart(), OWNER, kept, clear));
});

/** Any other gets a wrapper, which is the site's own. */
function testedPredicate(callback: string, hasReceiver: boolean): Code {
  const [fn, result] = [`${RUNTIME}Callback`, `${RUNTIME}Result`];
  const call = hasReceiver ? `${fn}.call(this, a, b, c)` : `${fn}(a, b, c)`;
  const verdict = `typeof ${result} !== "object" ? ${result} : ${RUNTIME}.test(${result})`;
  return `((${fn}) => function (a, b, c) { const ${result} = ${fn} === Boolean ? a : ${call}; return ${verdict}; })(${callback})`;
}

const firstArguments: Rule = around((rewriter, node, emit) => {
  const call = node.parent;
  const role = isMethodCall(call) && call.arguments[0] === node && roleOf(rewriter, call);
  if (!role) return undefined;
  const { expression: ownerNode, name } = (call as MethodCall).expression;
  const held = owners.get(ownerNode);
  if (!held && !isReadAgain(ownerNode, role)) return undefined;
  const isInlinePredicate = role === 'predicate' && isInline(unwrap(node));
  if (isInlinePredicate) inlinePredicates.add(unwrap(node));
  const [at, value, owner] = [node.getStart(), emit(), held ?? rewriter.emit(ownerNode)];
  const kept = rewriter.temporary();
  const clear = held ? `${held} = 0` : '0';
  if (isInlinePredicate) return code`((${OWNER}) => ${value})(${owner}, ${clear})`;
  if (role === 'key') {
    // A test at the site has type feedback of its own. Only a computed key can be pending.
    const isKey = canDefer(rewriter, node) ? `${RUNTIME}.isElement(${kept})` : `${kept} instanceof ${RUNTIME}.NDArray`;
    const key = runtimeCall('keyIn', at, owner, kept, `${kept} = ${clear}`);
    // V8 knows the owner's class by now, and drops the whole test for a method of the user's.
    const isKeyed = held || pathOf(ownerNode)[1].length === 0 ? code`${KINDS}.isCollection(${owner}) && ` : '';
    return code`(0, ${kept} = (0, ${value}), ${isKeyed}typeof ${kept} === "object" && ${isKey} ? ${key} : (${clear}, ${kept}))`;
  }
  const check = runtimeCall(
    'isListCallback',
    at,
    owner,
    `"${name.text}"`,
    kept,
    JSON.stringify(pathOf(node)[1].length > 0 || ts.isIdentifier(node) ? node.getText() : 'f'),
    clear,
  );
  const [item, isNumberTest] = [`${RUNTIME}Item`, rewriter.facts.memberOf(node, 'Number')?.startsWith('is')];
  const given = isNumberTest
    ? `(${item}) => ${node.getText()}(${RUNTIME}.value(${item}))`
    : role === 'predicate'
      ? testedPredicate(kept, (call as MethodCall).arguments.length > 1)
      : kept;
  return code`(0, ${kept} = (0, ${value}), ${check} ? ${given} : ${kept})`;
});

/** The name under which `node:assert` exports a function that this file imports, or else the name itself. */
function exportedName({ facts }: Rewriter, name: Ts.Identifier): string {
  const declaration = facts.bindings.resolve(name)?.declaration;
  const statement = ts.findAncestor(declaration, ts.isImportDeclaration);
  if (!declaration || !/^.(node:)?assert(\/strict)?.$/.test(statement?.moduleSpecifier.getText() ?? ''))
    return name.text;
  return ts.isImportSpecifier(declaration) ? (declaration.propertyName ?? declaration.name).text : 'default';
}

const assertions: Rule = around((rewriter, node, emit) => {
  const call = node.parent;
  if (!call || !ts.isCallExpression(call) || ts.isSpreadElement(node)) return undefined;
  const position = call.arguments.indexOf(node as Ts.Expression);
  if (position !== 0 && position !== 1) return undefined;
  const [root, names] = pathOf(call.expression);
  if (!ts.isIdentifier(root) && !/^require\(.(node:)?assert/.test(root.getText())) return undefined;
  const name = names.at(-1) ?? (ts.isIdentifier(root) ? exportedName(rewriter, root) : 'default');
  const isTruth = position === 0 && TRUTH_ASSERTIONS.includes(name);
  if (
    (!isTruth && (!EQUALITY_ASSERTION.test(name) || ['cp', 'np'].includes(root.getText()))) ||
    rewriter.facts.isPrimitive(node)
  )
    return undefined;
  const isDeep = /deep/i.test(name);
  // Only an array makes the callee be read again.
  const slow = (kept: string, clear: string): Code => {
    const asserted = runtimeCall(
      isTruth ? 'asserted' : isDeep ? 'deeplyCompared' : 'compared',
      node.getStart(),
      rewriter.emit(call.expression),
      kept,
      clear,
    );
    return code`${RUNTIME}.${isDeep ? 'holdsArray' : 'isArray'}(${kept}) ? ${asserted} : ${kept}`;
  };
  return unlessObject(rewriter, emit(), slow);
});

/** The first argument of `new Set`, `new Map`, `Array` and `BigInt`. */
const constructors: Rule = around((rewriter, node, emit) => {
  const call = node.parent;
  if (!call || !(ts.isNewExpression(call) || ts.isCallExpression(call)) || call.arguments?.[0] !== node)
    return undefined;
  const name = ['Set', 'Map', 'Array', 'BigInt'].find((each) => rewriter.facts.isBuiltin(call.expression, each));
  if (!name || ts.isSpreadElement(node) || rewriter.facts.isPrimitive(node)) return undefined;
  if (name === 'Set' || name === 'Map') return runtimeCall('members', node.getStart(), emit(), String(name === 'Map'));
  if (call.arguments.length > 1) return undefined;
  return unlessObject(rewriter, emit(), (kept, clear) =>
    runtimeCall(name === 'Array' ? 'value' : 'toKey', node.getStart(), kept, clear),
  );
});

/** Whether JavaScript makes a property key of a node, other than in brackets that an array might take. */
function isPropertyKey(node: Ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent))
    return parent.left === node && operatorOf(parent) === 'in' && !ts.isPrivateIdentifier(node);
  if (ts.isComputedPropertyName(parent)) return ts.isPropertyAssignment(parent.parent);
  return (
    ts.isElementAccessExpression(parent) &&
    parent.argumentExpression === node &&
    (isCallee(parent) || isOfSuper(parent))
  );
}

const propertyKeys: Rule = around((rewriter, node, emit) =>
  node.parent && isPropertyKey(node) && !rewriter.facts.isPrimitive(node)
    ? unlessObject(rewriter, emit(), (kept, clear) => runtimeCall('propertyKey', node.getStart(), kept, clear))
    : undefined,
);

const enumerations: Rule = around((_rewriter, node, emit) =>
  node.parent && ts.isForInStatement(node.parent) && node.parent.expression === node
    ? runtimeCall('enumerated', node.getStart(), emit())
    : undefined,
);

const isInversion = (node: Ts.Node | undefined): node is Ts.PrefixUnaryExpression =>
  !!node && ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.TildeToken;

/** The operand of a lone `~`. If arrays worked while it was computed, a boolean there is theirs. */
const inversions: Rule = around((rewriter, node, emit) => {
  if (!isInversion(node.parent) || isInversion(wrapped(node.parent).parent)) return undefined;
  if (isInversion(unwrap(node)) || rewriter.facts.isPrimitive(node)) return undefined;
  const name = unwrap(node);
  if (ts.isIdentifier(name)) {
    const variable = emit();
    const global = rewriter.facts.isGlobal(name) ? ['void 0', JSON.stringify(name.text)] : [];
    return code`(typeof ${variable} === "boolean" ? ${runtimeCall('inverted', node.parent.getStart(), variable, ...global)} : ${variable})`;
  }
  const before = rewriter.temporary();
  const value = emit();
  const kept = rewriter.temporary();
  const check = runtimeCall('inverted', node.parent.getStart(), kept, before);
  return code`(0, ${before} = ${KINDS}.work.count, ${kept} = (0, ${value}), typeof ${kept} === "boolean" ? ${check} : ${kept})`;
});

export const builtInCalls: Rule[] = [
  propertyKeys,
  enumerations,
  inversions,
  predicateResults,
  methodOwners,
  firstArguments,
  assertions,
  constructors,
  methodCalls,
];

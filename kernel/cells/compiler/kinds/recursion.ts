/**
 * A recursive function that runs hot with no array in sight goes on in a twin, which passes no kinds from call to call.
 * Its result's kind is worked out beforehand where all its numbers are integers or its results all floats.
 */
import { FLOAT, INTEGER, UNKNOWN } from '../../../cp/ir/kinds.js';
import { isReference } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { RUNTIME } from '../contract.js';
import { markFor } from '../marks.js';
import { type Ts, contains, findAll, ts } from '../typescript.js';
import { Analysis } from './analysis.js';
import { mayBeNumber } from './forms.js';
import { isAwake } from './places.js';
import { type Tracker, call } from './tracker.js';

type Recursive = Ts.FunctionLikeDeclaration & { readonly body: Ts.Node };

function nameOf(node: Ts.Node): Ts.Node | undefined {
  if (ts.isFunctionDeclaration(node)) return node.name;
  const isValue = ts.isArrowFunction(node) || (ts.isFunctionExpression(node) && !node.name);
  return isValue && ts.isVariableDeclaration(node.parent) ? node.parent.name : undefined;
}

/** What a copy of the body, in a function of its own, would see differently or have to copy once more. */
const isTiedToOriginal = (node: Ts.Node): boolean =>
  ts.isFunctionLike(node) ||
  ts.isClassLike(node) ||
  ts.isMetaProperty(node) ||
  node.kind === ts.SyntaxKind.ThisKeyword ||
  node.kind === ts.SyntaxKind.SuperKeyword ||
  (ts.isIdentifier(node) && ['arguments', 'eval'].includes(node.text));

const isSimple = (node: Recursive): boolean =>
  !node.asteriskToken &&
  !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Async) &&
  node.parameters.every(
    ({ name, initializer, dotDotDotToken }) =>
      ts.isIdentifier(name) && name.text !== 'this' && !initializer && !dotDotDotToken,
  );

/** The function's calls of itself, if it can have a twin. */
function recursiveCalls({ rewriter: { facts } }: Tracker, node: Recursive, name: Ts.Identifier): Ts.CallExpression[] {
  const binding = facts.bindings.resolve(name);
  const uses = findAll(node.body, ts.isIdentifier).filter(
    (each) => each.text === name.text && isReference(each) && facts.bindings.resolve(each) === binding,
  );
  const calls = uses
    .map(({ parent }) => parent)
    .filter((parent, i): parent is Ts.CallExpression => ts.isCallExpression(parent) && parent.expression === uses[i]);
  const canBeCopied =
    calls.length === uses.length &&
    binding?.writes.length === 0 &&
    !facts.isShadowed(name.text) &&
    !facts.bindings.declaredIn(node.body).has(name.text);
  return calls.length > 0 && canBeCopied && isSimple(node) && !contains(node.body, isTiedToOriginal) ? calls : [];
}

/** Whether a name still stands for a function, as a later cell may declare it again. */
function isStill({ rewriter }: Tracker, name: Ts.Identifier, { body }: Recursive, place: string): Code {
  if (!rewriter.facts.isGlobal(name)) return 'true';
  const value = rewriter.variable(name);
  return code`${place}.stub?.owner === ${value} || ${call('isMarked', place, value, markFor(body)!)}`;
}

/** Code for the kind of a function's result, given code for the sum of the arguments' kinds. */
function kindOfResult(kinds: Tracker, node: Recursive, calls: Ts.CallExpression[], given: Code): Code {
  const results = ts.isBlock(node.body)
    ? findAll(node.body, ts.isReturnStatement).flatMap(({ expression }) => expression ?? [])
    : [node.body];
  const holds = (kind: typeof INTEGER | typeof FLOAT, nodes: readonly Ts.Node[]): boolean => {
    const assumed = [...calls, ...(kind === INTEGER ? node.parameters : [])].map((each) => [each, kind] as const);
    const analysis = new Analysis(kinds.rewriter.facts, node, new Map<Ts.Node, typeof kind>(assumed));
    return nodes.every(
      (each) => !ts.isSpreadElement(each) && (!mayBeNumber(each) || analysis.fixedKind(each) === kind),
    );
  };
  if (holds(FLOAT, results)) return String(FLOAT);
  const staysInteger = holds(INTEGER, [...results, ...calls.flatMap((each) => [...each.arguments])]);
  return staysInteger ? code`${given} === ${INTEGER} ? ${INTEGER} : ${UNKNOWN}` : String(UNKNOWN);
}

/** Code for the kind of a call's result without asking the callee, if that is a function of the same file. */
export function foreseenKind(
  kinds: Tracker,
  { expression: callee, arguments: args }: Ts.CallExpression,
  place: string,
  given: Code,
): Code {
  const binding = ts.isIdentifier(callee) ? kinds.rewriter.facts.bindings.resolve(callee) : undefined;
  const declared = binding?.writes.length === 0 ? binding.declaration : undefined;
  const node = (declared && ts.isVariableDeclaration(declared) ? declared.initializer : declared) as
    Recursive | undefined;
  if (!node || !nameOf(node) || !node.body || !isSimple(node) || args.length !== node.parameters.length)
    return String(UNKNOWN);
  const kind = kindOfResult(kinds, node, [], given);
  return kind === String(UNKNOWN)
    ? kind
    : code`(${isStill(kinds, callee as Ts.Identifier, node, place)}) ? (${kind}) : ${UNKNOWN}`;
}

/** The statement that hands a hot call to the twin, if the function has one. `emitBody` emits the body once more. */
export function twinOf(kinds: Tracker, body: Ts.Node, emitBody: () => Code): Code[] {
  const node = body.parent as Recursive;
  const name = nameOf(node);
  if (kinds.isBlind || !name || !ts.isIdentifier(name)) return [];
  const calls = recursiveCalls(kinds, node, name);
  if (calls.length === 0) return [];
  kinds.places.twinned.add(node);
  const names = node.parameters.map((parameter) => parameter.name.getText());
  const twin = kinds.blindly(calls, emitBody);
  const given = code`(${joined([String(INTEGER), ...names.map((each, slot) => call('argument', slot, each))], ' | ')})`;
  const place = kinds.places.of(body, true);
  kinds.places.names.add(place);
  // V8 compiles a function best while there is one of it, and a top-level one closes over nothing that changes.
  const isShared = kinds.rewriter.facts.bindings.resolve(name)!.isTopLevel;
  const [result, kind] = [`${RUNTIME}Twin`, `${RUNTIME}TwinKind`];
  return [
    code`if (${isAwake(place)}) ${call('spend', JSON.stringify(place))}; else if (${isStill(kinds, name, node, place)}) {
      const ${kind} = ${kindOfResult(kinds, node, calls, given)};
      const ${result} = ${isShared ? `${place}.stub.twin ??= ` : ''}function ${name.text}(${names.join(', ')}) ${twin};
      return ${call('give', `${result}(${names.join(', ')})`, kind)};
    }`,
  ];
}

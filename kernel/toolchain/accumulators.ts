/**
 * The checker learns that `let total = 0` becomes an array when it meets `total += a.sum()`. In a project another
 * function, or a hover, may ask for its type first. So such assignments are checked before anything else.
 */
import { type Ts, isAssignment, ts, unwrap } from '../cells/compiler/typescript.js';
import type { BoundFile } from '../cells/language/internals.js';

function descendants(root: Ts.Node): Ts.Node[] {
  const nodes = [root];
  for (const node of nodes) ts.forEachChild(node, (child) => void nodes.push(child));
  return nodes.sort((a, b) => a.pos - b.pos);
}

const isNumber = (node: Ts.Node): boolean =>
  ts.isPrefixUnaryExpression(node)
    ? isNumber(node.operand)
    : ts.isNumericLiteral(node) || (ts.isIdentifier(node) && node.text === 'Infinity');

const nameOf = (node: Ts.Node | undefined): string | undefined =>
  node && (ts.isPropertyAccessExpression(node) ? node.name.text : ts.isMemberName(node) ? node.text : undefined);

const found = new WeakMap<Ts.SourceFile, Ts.Node[]>();

/** The assignments to names that start as a number and have no annotation, those of a callee before its caller's. */
function assignmentsIn(file: Ts.SourceFile): Ts.Node[] {
  if (found.has(file)) return found.get(file)!;
  const nodes = descendants(file) as (Ts.Node &
    Partial<Pick<Ts.VariableDeclaration, 'name' | 'type' | 'initializer'>>)[];
  const numbers = new Set(nodes.map((it) => it.initializer && !it.type && isNumber(it.initializer) && nameOf(it.name)));
  const isCandidate = (node: Ts.Node): boolean =>
    isAssignment(node) && !isNumber(node.right) && numbers.has(nameOf(unwrap(node.left)) ?? '');
  const functions = nodes.filter((node) => ts.isFunctionLike(node.initializer ?? node) && node.name);
  const ordered = new Set<Ts.Node>();
  const visited = new Set<Ts.Node>();
  const visit = (root: Ts.Node): void => {
    if (visited.has(root)) return;
    visited.add(root);
    const inner = descendants(root);
    const callees = new Set(inner.filter(ts.isCallExpression).map((call) => nameOf(call.expression)));
    functions.filter(({ name }) => callees.has(nameOf(name))).forEach(visit);
    inner.filter(isCandidate).forEach((node) => ordered.add(node));
  };
  if (nodes.some(isCandidate)) visit(file);
  found.set(file, [...ordered]);
  return found.get(file)!;
}

/** Returns a function to call before a file's types are asked for. */
export function accumulatorFinder(checker: Ts.TypeChecker): (file: Ts.SourceFile) => void {
  const visited = new Set<Ts.SourceFile>();
  return function visit(file) {
    if (file.isDeclarationFile || visited.has(file)) return;
    visited.add(file);
    for (const specifier of (file as BoundFile).imports)
      checker.getSymbolAtLocation(specifier)?.declarations?.filter(ts.isSourceFile).forEach(visit);
    for (const assignment of assignmentsIn(file)) checker.getTypeAtLocation(assignment);
  };
}

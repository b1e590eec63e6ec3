/** A cell's type errors, less those that are no faults in a notebook. */
import { ts } from '../compiler/typescript.js';
import { trueDiagnostics } from './diagnostics.js';
import { type BoundFile, diagnosticsOf } from './internals.js';
import type { Problem } from './messages.js';
import { nodeAt } from './positions.js';
import type { Analysis } from './project.js';

const IMPLICIT_ANY = [
  2683, 7005, 7006, 7008, 7009, 7010, 7011, 7015, 7016, 7017, 7018, 7019, 7022, 7023, 7024, 7031, 7032, 7033, 7034,
  7051, 7052, 7053, 7055, 7057,
];
export const MISSING_NAME = [2304, 2552, 18004];
const UNUSED = [6133, 6192, 6196, 6198, 6199];
const UNASSIGNED = 2454;

/** `@ts-ignore` and `@ts-expect-error` cover the line after them. */
function isIgnored(file: BoundFile, start: number): boolean {
  const lineOf = (position: number): number => file.getLineAndCharacterOfPosition(position).line;
  return !!file.commentDirectives?.some(({ range }) => lineOf(range.end) + 1 === lineOf(start));
}

function isHarmless({ checker, settings }: Analysis, file: BoundFile, problem: Problem): boolean {
  const { code, start } = problem;
  if (IMPLICIT_ANY.includes(code)) return !settings.reportsImplicitAny;
  const node = nodeAt(file, start);
  // Other cells may use a top-level name, or assign to it.
  if (UNUSED.includes(code))
    return !ts.findAncestor(node.parent?.parent, (it) => ts.isBlock(it) || ts.isFunctionLike(it));
  return code === UNASSIGNED && checker.getSymbolAtLocation(node)?.valueDeclaration?.getSourceFile() !== file;
}

export function problemsIn(analysis: Analysis, file: BoundFile): Problem[] {
  return trueDiagnostics(analysis, file, diagnosticsOf(analysis.checker, file))
    .filter((found) => found.file === file && found.category === ts.DiagnosticCategory.Error)
    .map(({ start = 0, length = 0, code, messageText }) => ({
      start,
      length,
      code,
      message: ts.flattenDiagnosticMessageText(messageText, '\n'),
      missing: MISSING_NAME.includes(code) ? file.text.slice(start, start + length) : undefined,
    }))
    .filter((problem) => !isIgnored(file, problem.start) && !isHarmless(analysis, file, problem));
}

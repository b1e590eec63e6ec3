/** Translates `console.log` and `print` to `printf`. */
import { DType, dtypes } from '../../../ir/dtype.js';
import type { Scope } from './context.js';
import { inOrder } from './expressions.js';
import { type NumberValue, heldAs } from './numbers.js';
import { type Ts, refuse, ts, unwrap } from './syntax.js';
import { type Value, after, asNumber, voidValue } from './values.js';

/** CUDA's limit for one call. */
const MAX_ARGUMENTS = 32;

/** Text, or an expression whose value is shown. */
type Piece = string | Ts.Expression;

export const isPrinter = (subject: unknown): boolean =>
  subject === console.log || subject === Reflect.get(globalThis, 'print');

function piecesOf(written: Ts.Expression): Piece[] {
  const node = unwrap(written);
  if (!ts.isTemplateExpression(node)) return [node];
  return [node.head.text, ...node.templateSpans.flatMap((span) => [...piecesOf(span.expression), span.literal.text])];
}

/** The arguments with spaces between them, apart from those that take the place of a `%d` or its kin in the first. */
function lineOf(args: readonly Ts.Expression[]): Piece[] {
  const [first, ...rest] = args;
  if (!first) return [];
  const fill = (part: string, i: number): Piece[] => {
    if (i % 2 === 0 || rest.length === 0) return [part];
    return piecesOf(rest.shift()!);
  };
  const start = ts.isStringLiteralLike(first) ? first.text.split(/(%[dfs])/).flatMap(fill) : piecesOf(first);
  return [...start, ...rest.flatMap((arg) => [' ', ...piecesOf(arg)])];
}

type Printed = [format: string, ...codes: string[]];

const verbatim = (text: string): Printed => [text.replaceAll('%', '%%')];

function printNumber({ type, code }: NumberValue): Printed {
  const held = heldAs(type);
  if (held.kind === 'b') return ['%s', `${code} ? "true" : "false"`];
  if (held.kind === 'i') return ['%lld', `(long long)${code}`];
  if (held.kind === 'u') return ['%llu', `(unsigned long long)${code}`];
  const digits = held === dtypes.float32 || held === dtypes.complex64 ? 7 : 15;
  if (held.kind === 'f') return [`%.${digits}g`, `float64(${code})`];
  return [`(%.${digits}g%+.${digits}gj)`, `float64(${code}.re)`, `float64(${code}.im)`];
}

export function printLine(scope: Scope, node: Ts.CallExpression): Value {
  const pieces = lineOf(node.arguments);
  const shown = pieces.filter((piece) => typeof piece !== 'string');
  return inOrder(scope, shown, (values) => {
    const steps: string[] = [];
    const parts = pieces.map((piece): Printed => {
      if (typeof piece === 'string') return verbatim(piece);
      const value = values[shown.indexOf(piece)];
      if (value.kind === 'static' && (typeof value.value === 'string' || value.value instanceof DType))
        return verbatim(String(value.value));
      return printNumber(scope.frame.hold(asNumber(piece, value), steps));
    });
    const codes = parts.flatMap(([, ...each]) => each);
    if (codes.length > MAX_ARGUMENTS)
      refuse(node, `a kernel prints at most ${MAX_ARGUMENTS} numbers in one call; use several`);
    scope.frame.noteEffect();
    const format = JSON.stringify(`${parts.map(([text]) => text).join('')}\n`);
    return after(steps, voidValue(`void(printf(${[format, ...codes].join(', ')}))`));
  });
}

/** Adds the remedy to TypeScript's errors about habits from a notebook, or from CuPy. */
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { MISSING_NAME } from '../cells/language/problems.js';
import { nodeAt } from '../cells/language/positions.js';

const [NO_NAMESPACE, TYPE_AS_VALUE, UNASSIGNABLE, ARGUMENT_COUNT] = [2503, 1362, 2322, 2554];
const IMPORTABLE = ['cp', 'np', 'cupyx', 'display', 'print', 'plot', 'progress', 'jit', 'value_and_grad', 'NDArray'];

function adviceOn(
  file: Ts.SourceFile,
  { code, start = 0, length = 0, messageText }: Ts.Diagnostic,
): string | undefined {
  const text = file.text.slice(start, start + length);
  if (MISSING_NAME.includes(code) && IMPORTABLE.includes(text))
    return `Only cells have it preloaded; import it from 'cupola'.`;
  if (code === NO_NAMESPACE && ['cp', 'np'].includes(text))
    return `Import types such as NDArray and DType from 'cupola'.`;
  if (code === TYPE_AS_VALUE && text === 'NDArray') return 'The class is cp.ndarray.';
  if (code === UNASSIGNABLE && messageText === "Type 'NDArray' is not assignable to type 'number'.")
    return 'Read a single value with item().';
  if (code !== ARGUMENT_COUNT || !String(messageText).startsWith('Expected 0 ')) return undefined;
  const call = ts.findAncestor(nodeAt(file, start), (node) => ts.isCallExpression(node) && node.arguments.pos <= start);
  const isPrint = (call as Ts.CallExpression | undefined)?.expression.getText() === 'print';
  return isPrint ? `Unless it is imported from 'cupola', print is a browser's.` : undefined;
}

export function withAdvice(diagnostic: Ts.Diagnostic): Ts.Diagnostic {
  const { file, messageText } = diagnostic;
  const advice = file && typeof messageText === 'string' && adviceOn(file, diagnostic);
  return advice ? { ...diagnostic, messageText: `${messageText} ${advice}` } : diagnostic;
}

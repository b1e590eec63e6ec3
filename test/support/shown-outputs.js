// Compares the outputs that an example shows in its comments with what it prints. docs/contributing.md has the rule.
import { mock } from 'node:test';
import { format } from 'node:util';
import { ts } from '../../dist/cells/compiler/typescript.js';

const isRemark = (text) => /^[A-Z`].*[.:]$/.test(text);
const isDirective = (text) => /^(@ts-|prettier-ignore)/.test(text);
const collapsed = (text) => text.trim().replace(/\s+/g, ' ');

/** The output among the comments between two tokens. Their first line continues the line of the earlier token. */
function outputAmong(comments, isAboveCode) {
  const [trailing, ...below] = comments
    .split('\n')
    .map((line) => line.replace(/^\s*(\/\/|\/?\*+\/?)|\*\/$/g, '').trim());
  const lines = below.filter((line) => line && !isDirective(line));
  const remark = isAboveCode ? lines.findIndex((_, i) => isRemark(lines.slice(i).join(' '))) : -1;
  return collapsed([trailing, ...(remark < 0 ? lines : lines.slice(0, remark))].join(' '));
}

/** Each shown output, with the outermost statement that ends just before it, if one does. */
function shownOutputs(source) {
  const settings = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const file = ts.createSourceFile('example.ts', source, settings, true);
  const [outputs, statementEndingAt] = [[], new Map()];
  (function visit(node) {
    if (ts.isStatement(node) && !statementEndingAt.has(node.end)) statementEndingAt.set(node.end, node);
    if (!ts.isToken(node)) return node.getChildren().forEach(visit);
    const comments = (node.pos === 0 ? '\n' : '') + source.slice(node.pos, node.getStart());
    const shown = outputAmong(comments, node !== file.endOfFileToken);
    if (shown) outputs.push({ shown, statement: statementEndingAt.get(node.pos), printed: '' });
  })(file);
  return outputs;
}

/** Brackets each statement that shows an output with calls of `$shown`, on the same lines. */
function instrumented(source, outputs) {
  const insertions = outputs.flatMap(({ statement }, i) => {
    if (!statement) return [];
    const { expression } = ts.isExpressionStatement(statement) ? statement : {};
    return [
      [statement.getStart(), `$shown.start(${i}); ${expression ? `$shown.end(${i}, (` : ''}`],
      expression ? [expression.end, '))'] : [statement.end, ` $shown.end(${i});`],
    ];
  });
  return insertions
    .sort(([a], [b]) => b - a)
    .reduce((code, [at, text]) => code.slice(0, at) + text + code.slice(at), source);
}

/** Runs an example as `run(code, write)`, and describes its wrong outputs. `write` takes text that skips `console.log`. */
export async function wrongOutputs(source, run) {
  const outputs = /\/[/*]/.test(source) ? shownOutputs(source) : [];
  let log = '';
  const write = (text) => void (log += text);
  globalThis.$shown = {
    start: (i) => void (outputs[i].from = log.length),
    end: (i, value) =>
      void (outputs[i].printed += log.slice(outputs[i].from) || (value === undefined ? '' : `${format(value)}\n`)),
  };
  const logging = mock.method(console, 'log', (...values) => write(`${format(...values)}\n`));
  try {
    await run(instrumented(source, outputs), write);
  } finally {
    logging.mock.restore();
  }
  return outputs
    .filter(({ shown, printed }) => shown !== collapsed(printed))
    .map(({ shown, statement, printed }) =>
      printed
        ? `${statement.getText()} shows "${shown}" but gives "${collapsed(printed)}"`
        : `"${shown}" is no statement's output; a remark is a sentence on its own line, above the code`,
    );
}

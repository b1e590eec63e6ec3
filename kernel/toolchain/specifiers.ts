/** Points imports at the files that a build writes, since Node knows neither `paths`, nor `./m` and `./m.ts`. */
import { dirname, relative } from 'node:path';
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { isTypeScript } from '../cells/modules/extensions.js';

function isSpecifier(node: Ts.Node, parent: Ts.Node, grandparent: Ts.Node | undefined): boolean {
  if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent)) return parent.moduleSpecifier === node;
  if (ts.isCallExpression(parent))
    return parent.expression.kind === ts.SyntaxKind.ImportKeyword && parent.arguments[0] === node;
  return (
    ts.isModuleDeclaration(parent) ||
    (!!grandparent && ts.isImportTypeNode(grandparent) && grandparent.argument === parent)
  );
}

/** `rename` gives undefined for a specifier that stays. */
export const renamingImports =
  <Root extends Ts.Node>(rename: (specifier: string) => string | undefined): Ts.TransformerFactory<Root> =>
  (context) => {
    // The nodes that earlier transformers have made do not know their parents.
    const visitChildren = <Parent extends Ts.Node>(parent: Parent, grandparent?: Ts.Node): Parent =>
      ts.visitEachChild(
        parent,
        (node) => {
          const name = ts.isStringLiteralLike(node) && isSpecifier(node, parent, grandparent) && rename(node.text);
          return name ? ts.setTextRange(ts.factory.createStringLiteral(name), node) : visitChildren(node, parent);
        },
        context,
      );
    return visitChildren;
  };

/** Whether a string is resolved against its module, as in `new URL('w.ts', import.meta.url)`. */
function isAddress({ parent }: Ts.StringLiteralLike): boolean {
  if (ts.isCallExpression(parent)) return parent.expression.getText() === 'import.meta.resolve';
  return (
    ts.isNewExpression(parent) &&
    parent.expression.getText() === 'URL' &&
    parent.arguments?.[1]?.getText() === 'import.meta.url'
  );
}

/**
 * The file's text, with new addresses for TypeScript files such as a worker's. Unlike an import, an address is an
 * expression, which the cell compiler rewrites beyond recognition.
 */
export function withAddresses(file: Ts.SourceFile, rename: (specifier: string) => string | undefined): string {
  let [text, done] = ['', 0];
  const visit = (node: Ts.Node): void => {
    if (!ts.isStringLiteralLike(node)) return ts.forEachChild(node, visit);
    const name = isTypeScript(node.text) && isAddress(node) && rename(node.text.replace(/^(?!\.{0,2}\/)/, './'));
    if (!name) return;
    text += file.text.slice(done, node.getStart()) + JSON.stringify(name);
    done = node.end;
  };
  visit(file);
  return text + file.text.slice(done);
}

/** The specifier by which one file imports another. */
export const specifierOf = (target: string, importer: string): string =>
  relative(dirname(importer), target).replace(/^(?!\.\.\/)/, './');

/** Node reads a specifier as a URL. */
export const asUrl = (path: string): string => path.replace(/[%#? ]/g, encodeURIComponent);

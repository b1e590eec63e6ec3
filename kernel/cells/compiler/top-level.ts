/**
 * Turns a cell into the body of a function. Its top-level names become globals, so that they outlive it,
 * can be declared again, and are looked up afresh by the functions of earlier cells.
 */
import { type Bindings, identifiersOf, isReference, isVar } from './bindings.js';
import { type Code, code, joined, span } from './code.js';
import { RUNTIME, shadowName } from './contract.js';
import { functionBody } from './control.js';
import { noteOfEnum } from './kinds/stores.js';
import { type Rewriter, type Rule, runtimeCall } from './rewriter.js';
import { type Ts, hasModifier, isAssignment, ownerOf, rootOf, ts } from './typescript.js';
import { afterDeclaring } from './kinds/variables.js';

const declaresVariable = (name: Ts.Identifier): boolean =>
  (ts.isBindingElement(name.parent) || ts.isVariableDeclaration(name.parent)) && name.parent.name === name;

/** Redirects the uses of variables that have a built-in global's name. */
export function shadowedNames(isShadowed: (name: string) => boolean): Rule {
  return ({ facts }, node) => {
    if (!ts.isIdentifier(node) || !isShadowed(node.text) || !(isReference(node) || declaresVariable(node)))
      return undefined;
    if (facts.bindings.resolve(node)?.isTopLevel === false) return undefined;
    const { parent } = node;
    const isShorthand =
      (ts.isShorthandPropertyAssignment(parent) && parent.name === node) ||
      (ts.isBindingElement(parent) &&
        parent.name === node &&
        ts.isObjectBindingPattern(parent.parent) &&
        !parent.propertyName &&
        !parent.dotDotDotToken);
    return `${isShorthand ? `${node.text}: ` : ''}${shadowName(node.text)}`;
  };
}

const isCellVar = (list: Ts.Node): list is Ts.VariableDeclarationList => isVar(list) && ts.isSourceFile(ownerOf(list));

/** `var` anywhere outside a function declares a global, which `hoisted` creates. What is left is an assignment. */
export const cellVars: Rule = (rewriter, node) => {
  if (!isCellVar(node)) return undefined;
  if (ts.isForInStatement(node.parent) || ts.isForOfStatement(node.parent))
    return rewriter.emit(node.declarations[0].name);
  const assignments = node.declarations.flatMap((declaration) => {
    const { name, initializer } = declaration;
    if (!initializer) return [];
    const effects = afterDeclaring(rewriter.kinds, declaration);
    return [code`${rewriter.emit(name)} = ${rewriter.emit(initializer)}`, ...effects];
  });
  return joined(['0', ...assignments], ', ');
};

/** Imports resolve from the notebook's folder. */
export const moduleAccess: Rule = (_rewriter, node) => {
  if (node.kind === ts.SyntaxKind.ImportKeyword) return `${RUNTIME}.import`;
  return ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword
    ? runtimeCall('meta', node.getStart())
    : undefined;
};

function variables(rewriter: Rewriter, list: Ts.VariableDeclarationList): Code {
  const kind = list.flags & ts.NodeFlags.BlockScoped;
  const isConstant = String(kind !== ts.NodeFlags.Let);
  const declare = ({ name, initializer }: Ts.VariableDeclaration, i: number): Code => {
    const at = name.getStart();
    if (!initializer && kind !== ts.NodeFlags.Let) throw syntaxError(name, 'Missing initializer in const declaration');
    const value = initializer ? rewriter.emit(initializer) : 'undefined';
    if (!ts.isIdentifier(name)) {
      const names = JSON.stringify(identifiersOf(name).map(({ text }) => text));
      return code`0, ${rewriter.emit(name)} = ${runtimeCall('unlock', at, names, value)}; ${kind === ts.NodeFlags.Const ? runtimeCall('lock', at, names) : ''};`;
    }
    // A property gives an anonymous function its name, as a declaration would.
    const define = runtimeCall('define', at, code`{ ${name.text}: ${value} }`, isConstant);
    if (!(kind & ts.NodeFlags.Using)) return [define, ';'];
    return code`${kind === ts.NodeFlags.AwaitUsing ? 'await ' : ''}using ${RUNTIME}Held${list.pos}_${i} = ${define}.${name.text};`;
  };
  return list.declarations.map((declaration, i) =>
    rewriter.withTemporaries(() => {
      const effects = afterDeclaring(rewriter.kinds, declaration);
      return [declare(declaration, i), effects.map((effect) => code`0, ${effect};`)];
    }),
  );
}

function importDeclaration(node: Ts.ImportDeclaration, { referenced }: Bindings): Code {
  const clause = node.importClause;
  if (clause?.phaseModifier === ts.SyntaxKind.TypeKeyword) return '';
  // Each is the local name, the export's name, and whether the cell uses it as a value.
  const names: [string, string, boolean][] = [];
  if (clause?.name) names.push([clause.name.text, 'default', true]);
  if (clause?.namedBindings && ts.isNamespaceImport(clause.namedBindings))
    names.push([clause.namedBindings.name.text, '*', true]);
  else if (clause?.namedBindings && ts.isNamedImports(clause.namedBindings)) {
    for (const { name, propertyName, isTypeOnly } of clause.namedBindings.elements) {
      if (!isTypeOnly) names.push([name.text, (propertyName ?? name).text, referenced.has(name.text)]);
    }
  }
  const attributes = node.attributes ? `{ with: ${node.attributes.getText().replace(/^\w+/, '')} }` : 'undefined';
  return code`await ${runtimeCall('importNames', node.getStart(), node.moduleSpecifier.getText(), attributes, JSON.stringify(names))};`;
}

function syntaxError(node: Ts.Node, message: string): SyntaxError {
  return syntaxErrorAt(node.getSourceFile(), node.getStart(), message);
}

export function syntaxErrorAt(file: Ts.SourceFile, offset: number, message: string): SyntaxError {
  const { line, character } = file.getLineAndCharacterOfPosition(offset);
  const error = new SyntaxError(message);
  error.stack = `SyntaxError: ${message}\n    at ${file.fileName}:${line + 1}:${character + 1}`;
  return error;
}

/** Within one cell a `let`, `const` or `class` is declared once, as anywhere else. */
function checkRedeclarations(file: Ts.SourceFile): void {
  const seen = new Set<string>();
  for (const statement of file.statements) {
    const isLexical = ts.isVariableStatement(statement) && !isVar(statement.declarationList);
    const names = isLexical ? statement.declarationList.declarations.flatMap(({ name }) => identifiersOf(name)) : [];
    for (const name of ts.isClassDeclaration(statement) && statement.name ? [statement.name] : names) {
      if (seen.has(name.text)) throw syntaxError(name, `Identifier '${name.text}' has already been declared`);
      seen.add(name.text);
    }
  }
}

const localName = (name: string): string => `${RUNTIME}Function_${name}`;

function hoisted(file: Ts.SourceFile, bindings: Bindings): Code {
  const declarations = [...bindings.topLevel].map(([name, { declaration }]): Code => {
    if (ts.isFunctionDeclaration(declaration)) return code`${RUNTIME}.defineFunction("${name}", ${localName(name)});`;
    return isVar(rootOf(declaration).parent) ? code`${RUNTIME}.unlock(["${name}"]);` : '';
  });
  return [
    file.statements.filter(ts.isImportDeclaration).map((node) => importDeclaration(node, bindings)),
    declarations,
  ];
}

/**
 * V8 leaves the values of earlier statements in a frame's scratch registers, where they would keep an array alive after
 * `a = null` until the cell ends. A call's arguments overwrite those registers.
 */
const CLEAR_REGISTERS = `Boolean(${Array(32).fill(0).join()})`;

const isRebinding = (node: Ts.Node): boolean =>
  isAssignment(node) &&
  node.operatorToken.kind === ts.SyntaxKind.EqualsToken &&
  !ts.isElementAccessExpression(node.left);

function statement(rewriter: Rewriter, node: Ts.Statement): Code {
  const isOnlyTypes =
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    hasModifier(node, ts.SyntaxKind.DeclareKeyword);
  if (isOnlyTypes || ts.isImportDeclaration(node) || (ts.isExportDeclaration(node) && !node.moduleSpecifier)) return '';
  if (
    ts.isExportAssignment(node) ||
    ts.isExportDeclaration(node) ||
    ts.isImportEqualsDeclaration(node) ||
    ts.isReturnStatement(node)
  ) {
    throw syntaxError(
      node,
      'a cell cannot hold this statement; its top-level names are visible to later cells as they are',
    );
  }
  if (ts.isVariableStatement(node))
    return isVar(node.declarationList)
      ? rewriter.emit(node.declarationList)
      : variables(rewriter, node.declarationList);
  if (ts.isExpressionStatement(node) && isRebinding(node.expression))
    return code`0, ${rewriter.emit(node.expression)}, ${CLEAR_REGISTERS}`;
  const isNamed =
    ts.isFunctionDeclaration(node) ||
    ts.isClassDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isModuleDeclaration(node);
  if (!isNamed) return rewriter.emit(node);
  if (!node.name) throw syntaxError(node, 'a declaration in a cell needs a name');

  const { text } = node.name;
  const declared = rewriter.copy(node, (child) => {
    if (child.kind === ts.SyntaxKind.ExportKeyword || child.kind === ts.SyntaxKind.DefaultKeyword) return '';
    if (!ts.isFunctionDeclaration(node)) return undefined;
    return child === node.name ? localName(text) : child === node.body ? functionBody(rewriter, child) : undefined;
  });
  if (ts.isFunctionDeclaration(node)) return declared;
  const note = ts.isEnumDeclaration(node) ? noteOfEnum(rewriter.kinds, node) : '';
  // A namespace that holds only types leaves no value.
  return code`{ ${declared}${note}; if (typeof ${text} !== "undefined") ${RUNTIME}.define({ ${text} }, false); }`;
}

/** The body returns a list with the cell's value, or nothing. */
export function cellBody(rewriter: Rewriter, file: Ts.SourceFile): Code {
  checkRedeclarations(file);
  const last = file.statements.at(-1);
  const statements = file.statements.map((node): Code => {
    const isValue =
      node === last &&
      ts.isExpressionStatement(node) &&
      !(isAssignment(node.expression) && ts.isElementAccessExpression(node.expression.left));
    return [
      span(node.getStart()),
      isValue ? code`return [(${rewriter.emit(node.expression)})]` : statement(rewriter, node),
      ';\n',
    ];
  });
  return [hoisted(file, rewriter.facts.bindings), statements];
}

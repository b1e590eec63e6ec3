/** Takes kinds across `import` and `export`. A module tells the runtime of its exports, by its own namespace object. */
import { type Binding, identifiersOf } from '../bindings.js';
import { type Code, code, joined } from '../code.js';
import { KINDS, RUNTIME, kindName } from '../contract.js';
import { type Ts, hasModifier, ts } from '../typescript.js';
import { mayBeNumber } from './forms.js';
import { type Tracker, call } from './tracker.js';

export class ModuleLinks {
  /** The names under which the namespaces of other modules are imported, by the rest of their import statement. */
  private readonly namespaces = new Map<string, string>();

  constructor(
    private readonly kinds: Tracker,
    private readonly file: Ts.SourceFile,
  ) {}

  private namespaceOf({ moduleSpecifier, attributes }: Ts.ImportDeclaration | Ts.ExportDeclaration): string {
    const from = `${moduleSpecifier!.getText()} ${attributes?.getText() ?? ''}`;
    if (!this.namespaces.has(from)) this.namespaces.set(from, `${RUNTIME}From${this.namespaces.size}`);
    return this.namespaces.get(from)!;
  }

  /** Code for the kind of a name, if it is imported from what may be cell syntax. */
  ofImport({ declaration }: Binding): Code | undefined {
    if (!ts.isImportSpecifier(declaration) && !ts.isImportClause(declaration)) return undefined;
    const statement = ts.findAncestor(declaration, ts.isImportDeclaration)!;
    const name = ts.isImportSpecifier(declaration) ? (declaration.propertyName ?? declaration.name).text : 'default';
    if (ts.isTypeOnlyImportDeclaration(declaration) || /^.(node:|cupola.$)/.test(statement.moduleSpecifier.getText()))
      return undefined;
    return call('ofExport', this.namespaceOf(statement), JSON.stringify(name));
  }

  private exportsOf(statement: Ts.Statement): [name: string, kind: Code][] {
    const { kinds } = this;
    if (ts.isExportAssignment(statement))
      return mayBeNumber(statement.expression) ? [['default', kinds.unhooked(statement.expression)]] : [];
    if (ts.isVariableStatement(statement) && hasModifier(statement, ts.SyntaxKind.ExportKeyword)) {
      const declared = statement.declarationList.declarations.filter(
        ({ name, initializer }) => !ts.isIdentifier(name) || !initializer || mayBeNumber(initializer),
      );
      return declared.flatMap(({ name }) => identifiersOf(name)).map((name) => [name.text, kinds.ofVariable(name)]);
    }
    if (!ts.isExportDeclaration(statement) || statement.isTypeOnly) return [];
    const { exportClause, moduleSpecifier } = statement;
    if (!exportClause || !ts.isNamedExports(exportClause)) return [];
    return exportClause.elements.flatMap(({ name, propertyName = name, isTypeOnly }): [string, Code][] => {
      if (isTypeOnly) return [];
      if (moduleSpecifier)
        return [[name.text, call('ofExport', this.namespaceOf(statement), JSON.stringify(propertyName.text))]];
      return [[name.text, kinds.ofVariable(propertyName as Ts.Identifier)]];
    });
  }

  /** What goes before the module's statements, and what goes after them. Ask once they have been emitted. */
  frame(self: string): [opening: Code, closing: Code] {
    const { kinds, file } = this;
    const named = file.statements.flatMap((statement) => this.exportsOf(statement));
    const others = file.statements.flatMap((statement) =>
      ts.isExportDeclaration(statement) && !statement.exportClause && !statement.isTypeOnly
        ? [this.namespaceOf(statement)]
        : [],
    );
    const shadows = [...kinds.rewriter.facts.bindings.topLevel].flatMap(([name, binding]) =>
      kinds.hasShadow(binding) ? [kindName(name)] : [],
    );
    const getters = named.map(([name, kind]) => code`[${JSON.stringify(name)}]: () => ${kind}`);
    const tells = named.length + others.length > 0;
    // These come last, so that they do not change the order in which modules are evaluated.
    const imports = [...this.namespaces].map(([from, name]) => `import * as ${name} from ${from};`);
    // This is a module of its own, as a cycle of imports may call a function before the first statement has run.
    const declaration = `${KINDS}.declare([], ${JSON.stringify([...kinds.places.names])})`;
    return [
      [
        kinds.places.names.size > 0 ? `import "data:text/javascript,${encodeURIComponent(declaration)}";` : '',
        shadows.length > 0 ? `var ${shadows.join(', ')};` : '',
        tells ? code`${call('exports', `${RUNTIME}Self`, code`{ ${joined(getters, ', ')} }`, ...others)};` : '',
      ],
      [imports, tells ? `import * as ${RUNTIME}Self from ${JSON.stringify(self)};` : ''],
    ];
  }
}

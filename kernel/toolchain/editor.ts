/**
 * `cupola/typescript-plugin`. An editor's TypeScript cannot be taught array syntax, and may be of any version, so a
 * second language service answers the questions that depend on types.
 */
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { MISSING_NAME } from '../cells/language/problems.js';
import { EditorService } from './editor-service.js';

type Methods = Record<string, (fileName: string, ...rest: unknown[]) => unknown>;

/** These methods take a file's name first. */
const ABOUT_TYPES = [
  'getSemanticDiagnostics',
  'getRegionSemanticDiagnostics',
  'getSuggestionDiagnostics',
  'getQuickInfoAtPosition',
  'getSignatureHelpItems',
  'getEncodedSemanticClassifications',
  'getDocumentHighlights',
  'getRenameInfo',
  'getApplicableRefactors',
  'getEditsForRefactor',
];

/** So do these, whose answers may name any file. */
const ABOUT_PLACES = [
  'getDefinitionAtPosition',
  'getDefinitionAndBoundSpan',
  'getTypeDefinitionAtPosition',
  'getImplementationAtPosition',
  'getReferencesAtPosition',
  'findReferences',
  'findRenameLocations',
  'prepareCallHierarchy',
  'provideCallHierarchyIncomingCalls',
  'provideCallHierarchyOutgoingCalls',
  'provideInlayHints',
];

/** Whether these are the names in scope, and not members, keys or strings. */
const listsScope = (found: Ts.CompletionInfo | undefined): boolean =>
  !!found && !found.isMemberCompletion && found.entries.some(({ kind }) => kind === ts.ScriptElementKind.keyword);

function create(
  editor: typeof ts,
  { project, languageService: theirs }: Ts.server.PluginCreateInfo,
): Ts.LanguageService {
  const ours = new EditorService(project);

  function ask<Result>(fileName: string, question: (service: Ts.LanguageService) => Result): Result {
    try {
      return question(ours.programFor(fileName) ? ours.service : theirs);
    } catch (error) {
      throw error instanceof ts.OperationCanceledException ? new editor.OperationCanceledException() : error;
    }
  }

  /** The editor turns offsets into lines, for the files that it knows. It has other `lib` files. */
  function introduceFiles(): void {
    for (const { fileName } of ours.service.getProgram()!.getSourceFiles())
      project.projectService.getOrCreateScriptInfoForNormalizedPath(editor.server.toNormalizedPath(fileName), false);
  }

  const routed: Methods = {};
  for (const name of [...ABOUT_TYPES, ...ABOUT_PLACES]) {
    routed[name] = (fileName, ...rest) => {
      const answer = ask(fileName, (service) => (service as unknown as Methods)[name](fileName, ...rest));
      if (ABOUT_PLACES.includes(name)) introduceFiles();
      return answer;
    };
  }

  // Only the editor's service knows the packages that the program does not import yet, so it suggests imports.
  const importing: Partial<Ts.LanguageService> = {
    getCompletionsAtPosition(fileName, position, options, ...rest) {
      const alone = { ...options, includeCompletionsForModuleExports: false };
      const found = ask(fileName, (service) => service.getCompletionsAtPosition(fileName, position, alone, ...rest));
      const mayImport = options?.includeCompletionsForModuleExports && listsScope(found);
      return mayImport ? theirs.getCompletionsAtPosition(fileName, position, options, ...rest) : found;
    },
    getCompletionEntryDetails(...args) {
      const [fileName, , , , , , importData] = args;
      const own = importData ? undefined : ask(fileName, (service) => service.getCompletionEntryDetails(...args));
      return own ?? theirs.getCompletionEntryDetails(...args);
    },
    getCodeFixesAtPosition(...args) {
      const [fileName, , , codes] = args;
      if (codes.some((code) => MISSING_NAME.includes(code))) return theirs.getCodeFixesAtPosition(...args);
      return ask(fileName, (service) => service.getCodeFixesAtPosition(...args));
    },
    getCombinedCodeFix(...args) {
      const [{ fileName }, fix] = args;
      if (fix === 'fixMissingImport') return theirs.getCombinedCodeFix(...args);
      return ask(fileName, (service) => service.getCombinedCodeFix(...args));
    },
  };

  return {
    ...theirs,
    ...routed,
    ...importing,
    // typescript-eslint reads types from this program, which only the same version of TypeScript can do.
    getProgram() {
      const isUpdating = (project as { updateFromProjectInProgress?: boolean }).updateFromProjectInProgress;
      const program = theirs.getProgram();
      return isUpdating || editor.version !== ts.version ? program : ours.programFor();
    },
    dispose() {
      ours.service.dispose();
      theirs.dispose();
    },
  };
}

export const editorPlugin: Ts.server.PluginModuleFactory = ({ typescript: editor }) => ({
  create(info) {
    // An editor runs a second server for syntax alone, where types are not known.
    const isSemantic = info.project.projectService.serverMode === editor.LanguageServiceMode.Semantic;
    return isSemantic ? create(editor, info) : info.languageService;
  },
});

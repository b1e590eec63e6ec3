/** A language service on Cupola's own TypeScript, which follows an editor's project and its unsaved texts. */
import { type Ts, ts } from '../cells/compiler/typescript.js';
import { modifiedAt } from '../cells/language/settings.js';
import { teach } from './program.js';
import { readProject } from './projects.js';

export class EditorService {
  readonly service: Ts.LanguageService;
  /** A program gets a new checker when a request is cancelled. */
  private readonly preparers = new WeakMap<Ts.TypeChecker, (file: Ts.SourceFile) => void>();
  private followed: { version?: string; options?: Ts.CompilerOptions; files?: string } = {};
  private project!: Ts.ParsedCommandLine;
  /** Whether imports may resolve differently than in the last program. */
  private isStale = false;

  constructor(private readonly editors: Ts.server.Project) {
    const scriptOf = (name: string) => editors.projectService.getScriptInfo(name);
    const host: Ts.LanguageServiceHost = {
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      fileExists: (name) => !!scriptOf(name)?.isScriptOpen() || ts.sys.fileExists(name),
      getCurrentDirectory: () => editors.getCurrentDirectory(),
      getCancellationToken: () => editors.getCancellationToken(),
      getProjectVersion: () => editors.getProjectVersion(),
      getCompilationSettings: () => this.project.options,
      getProjectReferences: () => this.project.projectReferences,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getScriptFileNames: () => editors.getScriptFileNames(),
      getScriptVersion: (name) => scriptOf(name)?.getLatestVersion() ?? modifiedAt(name),
      getScriptSnapshot(name) {
        const snapshot = scriptOf(name)?.getSnapshot();
        const text = snapshot ? snapshot.getText(0, snapshot.getLength()) : ts.sys.readFile(name);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    };
    const unpublished = {
      useSourceOfProjectReferenceRedirect: () => true,
      hasInvalidatedResolutions: () => this.isStale,
    };
    this.service = ts.createLanguageService({ ...host, ...unpublished });
  }

  /** The tsconfig file is read again here, as defaults differ between versions and errors should be those of `check`. */
  private follow(): void {
    const { editors } = this;
    const version = editors.getProjectVersion();
    if (version === this.followed.version) return;
    const [options, files] = [editors.getCompilationSettings(), editors.getFileNames().join()];
    const path = options.configFilePath as string | undefined;
    if (options !== this.followed.options)
      this.project = path ? readProject(path) : { options, fileNames: [], errors: [] };
    this.isStale = files !== this.followed.files;
    this.followed = { version, options, files };
  }

  /** The current program, ready for questions about one file or all. Undefined if it does not have that file. */
  programFor(fileName?: string): Ts.Program | undefined {
    this.follow();
    const program = this.service.getProgram()!;
    const files = fileName === undefined ? program.getSourceFiles() : [program.getSourceFile(fileName)];
    if (!files[0]) return undefined;
    const checker = program.getTypeChecker();
    if (!this.preparers.has(checker)) this.preparers.set(checker, teach(program));
    for (const file of files) this.preparers.get(checker)!(file!);
    return program;
  }
}

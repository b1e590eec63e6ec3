/** Strips the types from rewritten code, and maps the result back to what the user wrote. */
import { GenMapping, addSegment, toEncodedMap } from '@jridgewell/gen-mapping';
import { TraceMap, eachMapping } from '@jridgewell/trace-mapping';
import type { Rendered } from './code.js';
import { type Ts, ts } from './typescript.js';

export const stripTypes = (text: string, options: Ts.CompilerOptions, how?: Ts.TranspileOptions): Ts.TranspileOutput =>
  ts.transpileModule(text, {
    fileName: 'cell.ts',
    ...how,
    compilerOptions: {
      ...options,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.ESNext,
      moduleDetection: ts.ModuleDetectionKind.Legacy,
    },
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
  });

/** Puts TypeScript's map of the rewritten text in the user's lines. With `isFinal`, that text runs as it is. */
function originalMap(name: string, rendered: Rendered, stripped: Ts.TranspileOutput, isFinal: boolean): string {
  const source = ts.createSourceMapSource(name, rendered.source);
  const between = ts.createSourceMapSource('', rendered.text) as Ts.SourceFileLike;
  const map = new GenMapping();
  eachMapping(
    new TraceMap(stripped.sourceMapText!),
    ({ generatedLine, generatedColumn, originalLine, originalColumn }) => {
      if (originalLine === null) return;
      const offset = ts.getPositionOfLineAndCharacter(between, originalLine - 1, 0) + originalColumn;
      const { line, character } = source.getLineAndCharacterOfPosition(rendered.originOf(offset));
      const [row, column] = isFinal ? [originalLine, originalColumn] : [generatedLine, generatedColumn];
      addSegment(map, row - 1, column, name, line, character);
    },
  );
  return JSON.stringify(toEncodedMap(map));
}

/** Returns the function that makes the map. It is kept for every cell that has run, so it holds text and no syntax tree. */
export function lazySourceMap(name: string, rendered: Rendered, options: Ts.CompilerOptions, isFinal: boolean) {
  return (): string => originalMap(name, rendered, stripTypes(rendered.text, { ...options, sourceMap: true }), isFinal);
}

/** For a module, whose map Node wants at once. */
export function withSourceMap(
  name: string,
  rendered: Rendered,
  options: Ts.CompilerOptions,
  transformers?: Ts.CustomTransformers,
): { text: string; map: string } {
  const fileName = name.endsWith('.tsx') ? 'module.tsx' : 'module.ts';
  const stripped = stripTypes(rendered.text, { ...options, sourceMap: true }, { fileName, transformers });
  const text = stripped.outputText.slice(0, stripped.outputText.lastIndexOf('//# sourceMappingURL='));
  return { text, map: originalMap(name, rendered, stripped, false) };
}

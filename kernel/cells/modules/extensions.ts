/** The files that have cell syntax, and the ways in which TypeScript lets an import name them. */
import { statSync } from 'node:fs';

/** The compiler refuses `.cts`. It is listed so that no other tool gets to give it JavaScript's meaning. */
export const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts'];

export const isTypeScript = (path: string): boolean => EXTENSIONS.some((extension) => path.endsWith(extension));

export const isDeclaration = (path: string): boolean => /\.d\.[cm]?ts$/.test(path);

/** TypeScript lets `./m` and `./m.js` stand for `./m.ts`, and a folder for its index. */
export function sourceFor(specifier: string, parent: string | undefined): string {
  if (!parent?.startsWith('file:') || !/^\.{0,2}\//.test(specifier)) return specifier;
  const typed = [specifier.replace(/(?:\.([cm]?)js)?$/, '.$1ts'), specifier.replace(/(?:\.jsx?)?$/, '.tsx')];
  const indexes = ['ts', 'tsx', 'js'].map((extension) => `${specifier}/index.${extension}`);
  const candidates = [specifier, ...typed, `${specifier}.js`, ...indexes];
  const isFile = (candidate: string): boolean => {
    try {
      return statSync(new URL(candidate, parent)).isFile();
    } catch {
      return false;
    }
  };
  return candidates.find(isFile) ?? specifier;
}

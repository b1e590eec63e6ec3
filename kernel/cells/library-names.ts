/** The library's names, for the compiler, which does not load the library itself. */
import '../cp/index.js';
import { publishedNames } from '../cp/core/calls/publish.js';
import { fusingMethodNames } from '../cp/routines/array/methods.js';
import type { LibraryNames } from './compiler/contract.js';

export const libraryNames: LibraryNames = {
  functions: new Set(publishedNames),
  fusingMethods: new Set(fusingMethodNames),
};

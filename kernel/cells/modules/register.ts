/** `node --import cupola/register program.ts` runs TypeScript files with cell syntax. */
import { register } from 'node:module';
import { libraryNames } from '../library-names.js';

process.setSourceMapsEnabled(true);
register('./hooks.js', import.meta.url, { data: libraryNames });

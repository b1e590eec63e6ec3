import { messageOf } from '../../ir/errors.js';
import { native } from '../native.js';
import { binaries } from '../../../system/binaries.js';
import { libraryFile } from '../../../system/platform/libraries.js';

const CANDIDATES = [binaries().openBlas, libraryFile('openblas', 0)];

let description: string | undefined;

/** Loads OpenBLAS, the private copy or else the system's, and says which build it is. */
export function openBlas(): string {
  const failures: string[] = [];
  for (const path of CANDIDATES) {
    try {
      return (description ??= native.openBlas(path));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new Error(`OpenBLAS could not be loaded; run \`cupola setup\`. ${failures.join('; ')}`);
}

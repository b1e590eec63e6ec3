import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';

/** Returns a function that names files in a new folder, which goes when the tests end. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'cupola-files-'));
  after(() => rmSync(folder, { recursive: true }));
  return (name = '') => join(folder, name);
}

/** Prepares the private JupyterLab's own folder. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfChanged } from '../../scripts/steps.js';
import { pythonDir } from '../system/paths.js';

/** The user's settings come first. */
const DEFAULTS = {
  // JupyterLab drops completions that take over a second, as a new kernel's first may.
  '@jupyterlab/completer-extension:manager': { providerTimeout: 30_000 },
  // The file browser would open a page of the manual as source text.
  '@jupyterlab/docmanager-extension:plugin': { defaultViewers: { markdown: 'Markdown Preview' } },
};

export function configureLab(): void {
  // JupyterLab runs scripts of its own with Node, which would take them for modules of the package around them.
  writeIfChanged(join(pythonDir, 'package.json'), JSON.stringify({ type: 'commonjs' }));
  const settings = join(pythonDir, 'share/jupyter/lab/settings');
  mkdirSync(settings, { recursive: true });
  writeIfChanged(join(settings, 'overrides.json'), JSON.stringify(DEFAULTS));
}

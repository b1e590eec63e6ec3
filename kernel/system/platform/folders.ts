/** The user's folders, by the system's conventions. */
import { homedir } from 'node:os';
import { join } from 'node:path';

export const userDataHome = (): string => process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');

export const userCacheHome = (): string => process.env.XDG_CACHE_HOME || join(homedir(), '.cache');

/** Where Jupyter looks for the user's kernels and extensions. */
export const userJupyterDir = (): string => join(userDataHome(), 'jupyter');

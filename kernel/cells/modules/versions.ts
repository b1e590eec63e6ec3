/** Node never loads a URL twice, so a file gets a new one when it, or a file that it imports, has been edited. */
import { statSync } from 'node:fs';

interface Version {
  readonly id: number;
  /** Undefined once loading it has failed for a reason outside the file. */
  stamp: string | undefined;
  readonly imports: Map<string, Version>;
}

const latest = new Map<string, Version>();
let count = 0;

function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${stats?.mtimeNs} ${stats?.size} ${stats?.ino}`;
}

function isCurrent(path: string, version: Version, seen = new Set<Version>()): boolean {
  if (seen.has(version)) return true;
  seen.add(version);
  if (latest.get(path) !== version || version.stamp !== stampOf(path)) return false;
  return [...version.imports].every(([file, imported]) => isCurrent(file, imported, seen));
}

/** The number to load a file under. `importer` is loaded again whenever this file is. */
export function versionOf(path: string, importer: string | undefined): number {
  let version = latest.get(path);
  if (!version || !isCurrent(path, version))
    latest.set(path, (version = { id: ++count, stamp: stampOf(path), imports: new Map() }));
  if (importer) latest.get(importer)?.imports.set(path, version);
  return version.id;
}

/** Lets a file be tried again, such as after the package that it lacked has been installed. */
export function forgetVersion(path: string): void {
  const version = latest.get(path);
  if (version) version.stamp = undefined;
}

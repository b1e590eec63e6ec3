/** The variables that Python had at the end of its last cell, for the errors of cells that miss one. */
export const pythonVariables = new Set<string>();

export function notePythonVariables(names: readonly string[]): void {
  pythonVariables.clear();
  for (const name of names) pythonVariables.add(name);
}

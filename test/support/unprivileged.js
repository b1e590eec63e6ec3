/** Root ignores the permissions of files. This gives a command line that obeys them, whoever runs it. */
export const unprivileged = (...command) =>
  process.getuid() === 0
    ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override', ...command]
    : command;

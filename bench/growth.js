// node bench/growth.js [PATTERN]: processor time for a large job and for one ten times as large.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { np } from 'cupola';
import { run } from '../test/support/cells.js';

const folder = mkdtempSync(join(tmpdir(), 'cupola-'));
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const one = np.ones(3);
const a = 'const a = cp.ones(3);';

function archive(n) {
  np.savez(join(folder, 'many.npz'), Object.fromEntries(times(n, (i) => [`m${i}`, one])));
  np.load(join(folder, 'many.npz'));
}

const JOBS = [
  ['Statements in a cell', 100, (n) => run(a + times(n, (i) => `const v${i} = a * ${i} + 1;`).join('\n'))],
  ['Terms in one expression', 100, (n) => run(a + times(n, () => 'a').join(' + '))],
  ['Nested parentheses', 20, (n) => run(`${a}${'(a + '.repeat(n)}a${')'.repeat(n)}`)],
  ['Numbers in a literal', 3000, (n) => run(`cp.array([${times(n, (i) => `${i}.5`)}])`)],
  ['Arrays in `concatenate`', 1000, (n) => np.concatenate(times(n, () => one))],
  ['Arrays from `split`', 1000, (n) => np.split(np.ones(n), n)],
  ['Operands of `einsum`', 100, (n) => np.einsum(times(n, () => 'i').join(), ...times(n, () => one))],
  ['Characters in an index string', 1e5, (n) => one[`1:${' '.repeat(n)}2`]],
  ['Members of an `.npz` file', 500, archive],
  ['Columns of text', 2e4, (n) => np.loadtxt(Buffer.from('1.5 '.repeat(n)))],
  ['Quoted columns of text', 2e4, (n) => np.loadtxt(Buffer.from('"1.5",'.repeat(n)), { delimiter: ',' })],
  ['Rows of text', 1e4, (n) => np.genfromtxt(Buffer.from('1,2\n'.repeat(n)), { delimiter: ',', skip_footer: n / 2 })],
];

async function millisecondsOf(job, n) {
  const before = process.cpuUsage();
  await job(n);
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

try {
  for (const [name, n, job] of JOBS.filter(([name]) => new RegExp(process.argv[2]).test(name))) {
    await job(n / 10);
    const [usual, larger] = [await millisecondsOf(job, n), await millisecondsOf(job, 10 * n)];
    console.log(`| ${name} | ${n.toLocaleString('en-US')} | ${usual} | ${larger} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}

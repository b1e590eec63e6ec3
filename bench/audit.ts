// Runs the benchmarks' cases on the stand-in, and prints what they ask of a GPU. None of it is a GPU's timing.
import { parseArgs } from 'node:util';
import { type NDArray, cp } from 'cupola';
import { countCalls, inspectKernels, withoutLaunches } from '../test/support/audit.js';
import { createData, drawFrom } from './data.ts';
import { operations } from './operations.ts';
import { programs } from './programs.ts';
import { median } from './report.ts';

const { values: options } = parseArgs({
  options: { only: { type: 'string', default: '' }, size: { type: 'string', default: '16384' } },
});
const size = Number(options.size);
if (!Number.isInteger(size) || size < 1000) throw new Error('--size takes a whole number from 1000 up');
const data = createData(4 * Math.max(1e4, size));

/** The median microseconds of processor time for one run. */
function hostTime(run: () => NDArray, launches: number): number {
  const repeats = Math.ceil(1000 / launches);
  const round = (): number => {
    const start = process.cpuUsage();
    for (let i = 0; i < repeats; i++) run().dispose();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / repeats;
  };
  return withoutLaunches(() => median(Array.from({ length: 21 }, round)));
}

function line(name: string, ...cells: (string | number)[]): void {
  console.log(name.padEnd(30) + cells.map((cell) => String(cell).padStart(13)).join(''));
}

const isChosen = ({ name }: { name: string }): boolean => new RegExp(options.only).test(name);
const users = new Map<object, string>();
line(`at ${size} elements`, 'launches', 'library', 'bytes up', 'bytes down', 'synchronises', 'host µs');
for (const { name, prepare } of [...operations(size), ...programs(size)].filter(isChosen)) {
  const run = prepare(cp, drawFrom(data, cp));
  const first = run();
  let second = first;
  const { launches, libraryCalls, uploaded, downloaded, synchronises, kernels } = countCalls(() => (second = run()));
  cp.cuda.Device().synchronize();
  for (const kernel of kernels) if (!users.has(kernel)) users.set(kernel, name);
  // Any other case would wait for the stand-in's work, or lose its input to `dispose`.
  const isTimed = libraryCalls + uploaded + synchronises === 0 && !Object.is(second, first);
  const time = isTimed ? hostTime(run, launches).toFixed(1) : '';
  line(name, launches, libraryCalls, uploaded, downloaded, synchronises, time);
}

console.log();
line('first used by', 'kernel', 'registers', 'spills', 'stack', 'shared', '16-byte');
const names = [...users.values()];
for (const [i, report] of inspectKernels([...users.keys()]).entries()) {
  const { name, registers, spills, stack, shared, hasVectorLoads, hasVectorStores } = report;
  const vectors = [hasVectorLoads && 'load', hasVectorStores && 'store'].filter(Boolean).join(', ');
  line(names[i], name.replace('cupola_', ''), registers, spills, stack, shared, vectors);
}

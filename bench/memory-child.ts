// Runs one program for memory.ts, which reads this process's figures at each line that it prints.
import { once } from 'node:events';
import { np } from 'cupola';
import { drawFrom } from './data.ts';
import { RUNS } from './memory.ts';
import { programs } from './programs.ts';

const [name, size, data] = process.argv.slice(2);
console.log('idle');
await once(process.stdin, 'data');
const run = programs(Number(size))
  .find((program) => program.name === name)!
  .prepare(np, drawFrom(data, np));
for (let i = 0; i < RUNS; i++) run();
console.log('done');

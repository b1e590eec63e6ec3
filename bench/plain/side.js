// node side.js cupola|node wall|cpu TEXT: runs a program once, and prints its time and its value.
const [side, clock, text] = process.argv.slice(2);

async function asCell() {
  const { prepare } = await import('../../dist/cells/evaluate.js');
  const cell = await prepare(text, 'In[1]');
  return async () => (await cell())[0];
}

function now() {
  const { user, system } = process.cpuUsage();
  return clock === 'cpu' ? (user + system) / 1000 : performance.now();
}

const run = side === 'cupola' ? await asCell() : () => (0, eval)(`'use strict'; ${text}`);
const start = now();
const value = await run();
console.log(JSON.stringify([now() - start, value]));

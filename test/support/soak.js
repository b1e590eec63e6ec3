// Gives one kernel a long, seeded mix of cells, and stops some of them at random moments.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { KernelClient } from './kernel.js';
import { seeded } from './random.js';

const SLOTS = 12;
const CHECK_EVERY = 25;

/** Each makes a cell that sets one variable, and gives the expression that reads it back, with its value. */
const ASSIGNMENTS = [
  (v, n) => [`let ${v} = ${n}`, v, n],
  (v, n) => [`const ${v}: number = ${n} * 2`, v, 2 * n],
  (v, n) => [`var ${v} = 0; for (let i = 0; i < ${n}; i++) ${v} += 0.5`, `2 * ${v}`, n],
  (v, n) => [`const ${v} = cp.arange(${n})`, `${v}.sum()`, (n * (n - 1)) / 2],
  (v, n) => [`let ${v} = cp.ones([${n}, 8]); ${v} = 2 * ${v} + ${v}[0]`, `${v}.sum()`, 24 * n],
  (v, n) => [`const ${v} = cp.asarray(np.full(${n}, 3))['::-1']`, `${v}.sum()`, 3 * n],
  (v, n) => [`const ${v} = cp.matmul(cp.ones([4, ${n}]), cp.ones([${n}, 4]))`, `${v}[3, 3]`, n],
  (v, n) => [`const ${v} = { held: cp.sort(-cp.arange(${n})) }`, `${v}.held[0]`, 1 - n],
  (v, n) => [`function ${v}(x = ${n}) { return x + 1 }`, `${v}()`, n + 1],
  (v, n) => [`const ${v} = await new Promise((resolve) => setImmediate(resolve, ${n}))`, v, n],
];

/** Cells that leave nothing behind, and the error that each ends in, if any. */
const PASSING = [
  ['cp.random.rand(40, 40)'],
  ['print(cp.fft.fft(cp.ones(64)).shape); display(cp.eye(3))'],
  ['%time cp.sum(cp.exp(cp.ones(1000)) ** 2)'],
  ['{ const a = cp.ones(1e5); a[a > 0] = 2; a.dispose() }'],
  ['cp.ones(3) * 2 + cp.ones(4)', 'ValueError'],
  ['cp.ones(3) + (() => { throw new RangeError("on purpose") })()', 'RangeError'],
  ['let = = 1', 'SyntaxError'],
];

/** Cells that run until they are stopped. `ticks` must never fall. */
const ENDLESS = [
  'for (;;) ticks += 0.5',
  'while (true) { cp.sum((cp.ones(1e5) - 2) ** 2); ticks += 1 }',
  '{ let u = cp.ones([200, 200]); for (;;) u = 0.5 * (u + u.T) }',
  '{ const m = cp.random.rand(60, 60); for (;;) cp.linalg.solve(m, cp.sort(m)) }',
  'for (;;) { await new Promise((resolve) => setTimeout(resolve, 1)); cp.ones(1e4) }',
  'for (;;) await cp.zeros(100)',
  'await new Promise(() => {})',
  'for (let i = 0; ; i++) if (i % 1e5 === 0) print(i)',
];

/** Those that have to be terminated, which takes half a second. */
const STUBBORN = [
  'for (;;) try { for (;;) cp.median(cp.ones(1e4)) } catch { ticks += 1 }',
  'for (;;) for (let i = 0; i < Infinity; i++) ticks += 0.5',
  'new Function("for (;;) cp.cumsum(cp.ones(1e4))")()',
];

async function valueOf(kernel, expression) {
  const { reply, text } = await kernel.execute(expression);
  assert.equal(reply.status, 'ok', `${expression}: ${reply.evalue}`);
  return text;
}

/** Returns what was done. It stops early, with its checks, once `seconds` have passed. */
export async function soak({ cells, interrupts, seed, seconds = Infinity }) {
  const { below, pick } = seeded(seed);
  const kernel = await KernelClient.start();
  const deadline = performance.now() + 1000 * seconds;
  const expected = new Map();
  const done = { cells: 0, interrupts: 0 };
  let ticks = 0;

  async function checkVariables() {
    const reads = [...expected.values()];
    const listed = await valueOf(kernel, `[ticks, ${reads.map(([read]) => `Number(${read})`)}].join()`);
    const [now, ...values] = listed.slice(1, -1).split(',').map(Number);
    assert.deepEqual(
      values,
      reads.map(([, value]) => value),
      `the variables after ${done.cells} cells`,
    );
    assert.ok(now >= ticks, `ticks fell from ${ticks} to ${now}`);
    ticks = now;
  }

  async function interruptOne() {
    const code = pick(below(8) === 0 ? STUBBORN : ENDLESS);
    const id = kernel.submit(code, { stop_on_error: false });
    await kernel.next(({ type, parent }) => type === 'execute_input' && parent === id);
    if (below(4) > 0) await sleep(below(30));
    if (below(2) === 0) kernel.process.kill('SIGINT');
    else kernel.send('control', 'interrupt_request');
    assert.equal((await kernel.finish(id)).reply.ename, 'KeyboardInterrupt', code);
    done.interrupts++;
    await checkVariables();
  }

  async function runOne() {
    const name = `v${below(SLOTS)}`;
    const isAssignment = below(3) > 0;
    const [code, ...rest] = isAssignment ? pick(ASSIGNMENTS)(name, 1 + below(2000)) : pick(PASSING);
    const { reply } = await kernel.execute(code, { stop_on_error: false });
    assert.equal(reply.ename, isAssignment ? undefined : rest[0], `${code}: ${reply.evalue}`);
    if (isAssignment) expected.set(name, rest);
  }

  try {
    await valueOf(kernel, 'let ticks = 0');
    for (; done.cells < cells && performance.now() < deadline; done.cells++) {
      await (below(cells - done.cells) < interrupts - done.interrupts ? interruptOne() : runOne());
      if (done.cells % CHECK_EVERY === 0) await checkVariables();
      kernel.messages.length = 0;
    }
    await checkVariables();
    await valueOf(kernel, `var ${[...expected.keys(), 'ticks'].map((name) => `${name} = 0`)}`);
    const used = () => valueOf(kernel, 'cp.get_default_memory_pool().used_bytes()');
    // V8's optimiser may hold an array for a moment: see node-flags.js. A leak stays.
    for (let waits = 0; waits < 20 && (await used()) !== '0'; waits++) await sleep(100);
    assert.equal(await used(), '0', 'bytes in use at the end');
    return done;
  } finally {
    await kernel.close();
  }
}

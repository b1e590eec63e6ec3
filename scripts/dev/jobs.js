// Runs commands side by side, one for each core, and adds up what their tests report.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { root } from '../steps.js';

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string[]} command
 * @property {NodeJS.ProcessEnv} [env]
 * @property {string} [cwd]
 */

/** A line of the totals with which Node's test runner ends. */
const TOTAL = /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]+)\n/gm;

/** @param {Job} job */
async function runJob({ command: [program, ...args], env, cwd = root }) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const [status] = await once(child, 'close').catch((error) => [(output += `${error.message}\n`)]);
  return { output, hasPassed: status === 0 };
}

/**
 * Starts the jobs in order, and prints each one's output whole. Returns the names of those that failed.
 * @param {Job[]} jobs
 */
export async function runJobs(jobs) {
  const waiting = [...jobs];
  /** @type {Map<string, string>} */
  const failures = new Map();
  /** @type {Record<string, number>} */
  const totals = { tests: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0 };

  async function work() {
    for (let job = waiting.shift(); job; job = waiting.shift()) {
      const start = performance.now();
      const { output, hasPassed } = await runJob(job);
      for (const [, name, count] of output.matchAll(TOTAL)) if (name in totals) totals[name] += Number(count);
      const report = output.replace(TOTAL, '');
      process.stdout.write(`\n== ${job.name} (${((performance.now() - start) / 1000).toFixed(0)} s)\n${report}`);
      if (!hasPassed) failures.set(job.name, report.slice(Math.max(0, report.indexOf('✖ failing tests'))));
    }
  }

  await Promise.all(Array.from({ length: availableParallelism() }, work));
  for (const [name, report] of failures) process.stdout.write(`\n== FAILED ${name}\n${report}`);
  console.log(['', ...Object.entries(totals).map(([name, count]) => `ℹ ${name} ${count}`)].join('\n'));
  return [...failures.keys()];
}

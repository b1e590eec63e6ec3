// npm test [-- STAGE… [PATTERN]]: sets up, then runs the usual stages, or the named ones on the files that match.
import { prepareForTests } from '../bootstrap.js';
import { runJobs } from './jobs.js';
import { STAGES, USUAL_STAGES } from './stages.js';

const args = process.argv.slice(2);
const chosen = args.filter((arg) => arg in STAGES);
const pattern = new RegExp(args.filter((arg) => !(arg in STAGES)).join('|'));

await prepareForTests();
const failed = [];
const jobs = [];
for (const stage of chosen.length > 0 ? chosen : Object.keys(USUAL_STAGES)) {
  try {
    const matching = STAGES[stage]().filter(({ name }) => pattern.test(name));
    jobs.push(...matching.map((job) => ({ ...job, name: `${stage}: ${job.name}` })));
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    failed.push(`${stage}: preparation`);
  }
}
if (jobs.length === 0 && args.length > chosen.length) failed.push(`nothing matches ${pattern}`);
failed.push(...(await runJobs(jobs)));
if (failed.length > 0) console.error(`\nFailed:\n${failed.join('\n')}`);
process.exitCode = failed.length > 0 ? 1 : 0;

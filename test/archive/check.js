// The GPU archive's driver. CUPOLA_CHECK_ONLY, a pattern, narrows the test files; CUPOLA_CHECK_WRAPPER
// is a command, such as compute-sanitizer, to run each under; CUPOLA_CHECK_BENCH holds the benchmark's options.
import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, closeSync, mkdirSync, openSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EXACT_COLLECTIONS } from '../support/node-flags.js';

const [mode = 'tests', folder = 'gpu-report'] = process.argv.slice(2);
if (!['tests', 'bench'].includes(mode)) {
  console.error('usage: run.sh [tests|bench] [OUTDIR]');
  process.exit(2);
}
const root = fileURLToPath(new URL('../..', import.meta.url));
const out = resolve(folder);
const deadline = Date.now() + 7.5 * 60_000;
const wordsOf = (name) => process.env[name]?.split(' ').filter(Boolean) ?? [];

const sitePackages = spawnSync('python3', ['-c', 'import os, sys; print(os.pathsep.join(filter(None, sys.path)))'], {
  encoding: 'utf8',
});
const env = {
  CUPOLA_CACHE_DIR: join(root, 'cache'),
  ...process.env,
  CUPOLA_USE_GPU: 'require',
  CUPOLA_CUDA_PATH: [process.env.CUPOLA_CUDA_PATH, sitePackages.stdout?.trim()].filter(Boolean).join(delimiter),
};
for (const name of ['NODE_TEST_CONTEXT', 'OPENBLAS_CORETYPE', 'OPENBLAS_L2_SIZE']) delete env[name];

function report(text) {
  console.log(text);
  appendFileSync(join(out, 'report.md'), `${text}\n`);
}

/** Runs Node with its output going to a log, and reports how it ended. */
async function attempt(name, args, wrapper = []) {
  const start = Date.now();
  if (start >= deadline) return (report(`- NOT RUN ${name}: out of time`), { passed: false, output: '' });
  const path = join(out, `${name.replaceAll('/', '-')}.log`);
  const log = openSync(path, 'w');
  const [command, ...words] = [...wrapper, process.execPath, ...args];
  const child = spawn(command, words, {
    cwd: root,
    env,
    stdio: ['ignore', log, log],
    timeout: deadline - start,
    killSignal: 'SIGKILL',
  });
  const status = await new Promise((done) =>
    child.on('close', (code, signal) => done(signal ?? code)).on('error', (error) => done(error.message)),
  );
  closeSync(log);
  const output = readFileSync(path, 'utf8');
  const notable = output.split('\n').filter((line) => /^\s*not ok|# SKIP|^# (pass|fail) /.test(line));
  report(
    `- ${status === 0 ? 'PASS' : `FAIL (${status})`} ${name}, ${Math.round((Date.now() - start) / 1000)} s${notable.map((line) => `\n  - ${line.trim()}`).join('')}`,
  );
  return { passed: status === 0, output };
}

async function show(name, args) {
  const { passed, output } = await attempt(name, args);
  report(`\n\`\`\`\n${output.trim()}\n\`\`\`\n`);
  return passed;
}

async function runTests() {
  const test = async (file) =>
    (
      await attempt(
        file,
        [...EXACT_COLLECTIONS, '--test-reporter=tap', join('test/cp', file)],
        wordsOf('CUPOLA_CHECK_WRAPPER'),
      )
    ).passed;
  const only = new RegExp(process.env.CUPOLA_CHECK_ONLY ?? '');
  const files = readdirSync(join(root, 'test/cp'), { recursive: true }).filter(
    (file) => file.endsWith('.test.js') && file !== 'smoke.test.js' && only.test(file),
  );
  const results = [await test('smoke.test.js')];
  const shard = async () => {
    while (files.length > 0) results.push(await test(files.shift()));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, shard));
  return results.every(Boolean);
}

mkdirSync(out, { recursive: true });
writeFileSync(join(out, 'report.md'), `# Cupola ${mode}, ${new Date().toISOString()}\n\n`);
const describe =
  "import { cp } from 'cupola'; console.log(cp.cuda.runtime.driverGetVersion(), `${cp.cuda.runtime.getDeviceProperties(0)}`)";
const hasDevice = await show('device', ['--input-type=module', '-e', describe]);
const bench = [
  'dist/cli/main.js',
  'run',
  'bench/main.ts',
  '--on',
  'gpu',
  '--json',
  join(out, 'bench.json'),
  ...wordsOf('CUPOLA_CHECK_BENCH'),
];
const passed = hasDevice && (mode === 'tests' ? await runTests() : await show('bench', bench));
report(`\n${passed ? 'All passed.' : 'There were failures; see the logs.'}`);
process.exit(passed ? 0 : 1);

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { freemem } from 'node:os';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { np } from 'cupola';
import { runWith } from '../support/child.js';
import { launch, withMpi } from '../support/mpi.js';
import { python } from '../support/oracle.js';
import { scratchFolder } from '../support/scratch.js';

const at = scratchFolder();
const run = (ranks, job, argument) => launch(ranks, ['dist/cli/main.js', 'run', `test/cli/jobs/${job}.ts`, argument]);

test("a halo-exchange stencil on two ranks equals one rank's, and NumPy's", withMpi, async () => {
  for (const { status, stderr } of await Promise.all([1, 2].map((ranks) => run(ranks, 'heat', at(`${ranks}.npy`)))))
    assert.equal(status, 0, stderr);
  const code = `
u = np.pad((np.arange(24 * 16) % 17).reshape(24, 16) * 1.0, ((1, 1), (0, 0)))
for _ in range(30): u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
np.save(path, u[1:-1])`;
  python('builtins').exec(code, { np: python('numpy'), path: at('numpy.npy') }, null);
  for (const ranks of [1, 2]) assert.deepEqual(np.load(at(`${ranks}.npy`)).tolist(), np.load(at('numpy.npy')).tolist());
});

/** A process that has ended stays listed until it is reaped. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
    return false;
  }
}

for (const [how, what, message] of [
  ['throw', 'throws', /do not broadcast[^]*failing\.ts[^]*rank 1 of 2 failed/],
  ['timer', 'throws in a timer', /do not broadcast/],
  ['early', 'throws before it joins', /do not broadcast/],
  ['return', 'ends before a collective call', /all_reduce: rank 1 has ended/],
  ['recv', 'ends without sending', /recv: rank 1 has ended without sending/],
  ['send', 'ends without receiving', /rank 1 of 2 ended without receiving what rank 0 sent/],
]) {
  test(`a rank that ${what} ends the job with its error`, { ...withMpi, timeout: 400_000 }, async () => {
    const { status, stdout, stderr } = await run(2, 'failing', how);
    assert.ok(status > 0, `status ${status}`);
    assert.match(stderr, message);
    const pids = [...stdout.matchAll(/^pid (\d+)/gm)].map(([, pid]) => pid);
    assert.ok(pids.length > 0);
    while (pids.some(isRunning)) await pause(20);
  });
}

test(
  'more than 2^31 elements',
  { skip: withMpi.skip || (freemem() < 10 * 2 ** 30 && 'it needs 10 GiB of free memory') },
  async () => {
    const body = `
      import assert from 'node:assert/strict';
      import { cupyx, np } from 'cupola';
      const comm = cupyx.distributed.init_process_group();
      const places = [0, 2 ** 30 - 1, 2 ** 30, 2 ** 31 - 1, 2 ** 31, 2 ** 31 + 4];
      const a = np.empty(2 ** 31 + 5, 'uint8');
      if (comm.rank === 0) {
        a.put(places, [1, 2, 3, 4, 5, 6]);
        comm.send(a, 1);
      } else {
        comm.recv(a, 0);
        assert.deepEqual(a.take(places).tolist(), [1, 2, 3, 4, 5, 6]);
      }`;
    const { status, stderr } = await launch(2, ['--input-type=module', '-e', body]);
    assert.equal(status, 0, stderr);
  },
);

test('a missing library, or one of another kind, is refused with the remedy', () => {
  for (const library of [at('libmpi.so'), 'libm.so.6']) {
    const { stderr } = runWith({ CUPOLA_MPI_LIBRARY: library }, 'cupyx.distributed.init_process_group()');
    assert.match(stderr, /no MPI library could be loaded.*pip install mpich/);
  }
});

test('a job started through a package runner finds its launcher', withMpi, async (t) => {
  const rank = "import('cupola').then(({ cupyx }) => console.log(cupyx.distributed.init_process_group().size))";
  const runner = `
    process.title = 'npm exec';
    process.exit(child_process.spawnSync(process.execPath, ['-e', ${JSON.stringify(rank)}], { stdio: 'inherit' }).status);`;
  const { stdout, stderr } = await launch(2, ['-e', runner]);
  if (stderr.includes('-pmi-port')) return t.skip("this system does not let a process copy its parent's socket");
  assert.equal(stdout, '2\n2\n', stderr);
});

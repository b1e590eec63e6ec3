// Makes the calls fail that come only at a first use: of the driver, a device, a kernel, a library, or NVML.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { cuda, translate } from '../../dist/cp/backend/cuda/addon.js';
import { nvrtc } from '../../dist/cp/backend/cuda/compiler.js';
import { binaries } from '../../dist/system/binaries.js';
import { runWith } from '../support/child.js';
import { scratchFolder } from '../support/scratch.js';

const { env } = process;
const scratch = scratchFolder();

/** Has no cubins, so NVRTC runs. The stand-in's own libraries for those kernels are shared. */
function emptyCache() {
  const runner = join(env.CUPOLA_CACHE_DIR, 'runner');
  mkdirSync(runner, { recursive: true, mode: 0o700 });
  symlinkSync(runner, scratch('runner'));
  return scratch();
}

/** Repeats each step until it works, and prints its errors, its result, and then the count of live objects. */
const FIRST_USES = `const { env } = process;
  const matrix = () => cp.asarray(np.array([2, 0, 0, 4], 'float64').reshape(2, 2));
  const seven = cp.RawKernel('__global__ void seven(double* x) { *x = 7; }', 'seven');
  const steps = {
    discovery: () => np.array([cp.cuda.runtime.getDeviceCount()]),
    context: matrix,
    kernel: () => cp.add(matrix(), 1),
    cuBLAS: () => cp.matmul(matrix(), matrix()),
    cuSOLVER: () => cp.linalg.eigvalsh(matrix()),
    cuFFT: () => cp.fft.fft(matrix()).real,
    cuSPARSE: () => cupyx.scipy.sparse.csr_matrix(matrix()).dot(matrix()),
    RawKernel: (x = matrix()) => (seven(1, 1, [x]), x),
  };
  function repeat([name, step]) {
    const outcome = { errors: [] };
    // A user's kernel takes its own way to the same calls.
    if (name === 'RawKernel' && env.STANDIN_FAIL_ONCE) env.STANDIN_FAIL_ONCE = env.STANDIN_FAIL_ONCE.replace(/ (nvrtc(?!Destroy)|cuModule)\\w+/g, '');
    while (!outcome.values && outcome.errors.length < 30) {
      const before = env.STANDIN_FAIL_ONCE?.length;
      try {
        outcome.values = step().tolist().flat();
      } catch (error) {
        outcome.errors.push({ calls: env.STANDIN_FAIL_ONCE?.slice(before + 1).split(' '), text: String(error) });
      }
    }
    return [name, outcome];
  }
  const outcomes = Object.fromEntries(Object.entries(steps).map(repeat));
  const failed = env.STANDIN_FAIL_ONCE?.split(' ');
  delete env.STANDIN_FAIL_ONCE;
  cp.fft.config.get_plan_cache().clear();
  cp.get_default_memory_pool().free_all_blocks();
  cp.empty(1).dispose();
  console.log(JSON.stringify({ outcomes, failed, live: Number(env.STANDIN_LIVE) }));`;

function runFirstUses(settings) {
  const { status, stdout, stderr } = runWith({ STANDIN_LIVE: '0', ...settings }, FIRST_USES);
  assert.deepEqual([status, stderr], [0, '']);
  return JSON.parse(stdout);
}

/** For each step: its values, and calls whose failure it must report. */
const NVRTC = ['nvrtcCreateProgram', 'nvrtcCompileProgram', 'nvrtcGetCUBINSize', 'nvrtcGetCUBIN'];
const MODULE = ['cuModuleLoadData', 'cuModuleGetFunction'];
const EXPECTED = {
  discovery: [[2], ['cuDriverGetVersion', 'cuInit', 'cuDeviceGetCount', 'cuDeviceGetAttribute', 'nvrtcVersion']],
  context: [[2, 0, 0, 4], ['cuDevicePrimaryCtxRetain']],
  kernel: [
    [3, 1, 1, 5],
    [...NVRTC, ...MODULE],
  ],
  cuBLAS: [[4, 0, 0, 16], ['cublasCreate']],
  cuSOLVER: [
    [2, 4],
    ['cusolverDnCreate', 'cusolverDnCreateParams', 'cusolverDnCreateGesvdjInfo'],
  ],
  cuFFT: [[2, 2, 4, -4], ['cufftCreate']],
  cuSPARSE: [[4, 0, 0, 16], ['cusparseCreate']],
  RawKernel: [
    [7, 0, 0, 4],
    [...NVRTC, 'nvrtcAddNameExpression', 'nvrtcGetLoweredName', ...MODULE],
  ],
};

test('each call fails at its first use: the error names it, a second try works, and nothing leaks', () => {
  const { outcomes, failed, live } = runFirstUses({ STANDIN_FAIL_ONCE: '', CUPOLA_CACHE_DIR: emptyCache() });
  for (const [name, [expected, calls]] of Object.entries(EXPECTED)) {
    const { values, errors } = outcomes[name];
    assert.deepEqual(values, expected, `${name}: ${errors.at(-1)?.text}`);
    // A release beside the failed call may have failed too. That is tried again, and not reported.
    const reported = errors.map(({ calls: failing, text }) => {
      const named = /^CUDARuntimeError: .*?(\w+): \w+(_ERROR_|_FAILED)/.exec(text)?.[1];
      assert.ok(
        failing.some((call) => call.includes(named)),
        `${failing}: ${text}`,
      );
      assert.doesNotMatch(text, /restarted/);
      return named;
    });
    assert.deepEqual(
      calls.filter((call) => !reported.includes(call)),
      [],
      name,
    );
  }
  // What one of these was to free stays.
  const givenUp = failed.filter((call) => /^(nvrtc|cufft|cusparse)Destroy/.test(call));
  assert.equal(live, runFirstUses({}).live + givenUp.length, givenUp.join());
});

test('a log that cannot be read does not hide that the source is at fault', () => {
  nvrtc();
  const compile = () => cuda().compile('nonsense', 'kernel.cu', [], []);
  for (const [n, call] of [
    [3, 'nvrtcGetProgramLogSize'],
    [4, 'nvrtcGetProgramLog'],
  ]) {
    env.STANDIN_FAIL = String(n);
    assert.throws(compile, { name: 'CompileException', message: /log could not be read/ });
    assert.equal(env.STANDIN_FAILED, call);
  }
  assert.throws(compile, { name: 'CompileException', message: /kernel\.cu\(1\): error/ });
});

test('a GPU with no room for a context says what to do', () => {
  const { status, stderr } = runWith(
    {},
    `cp.cuda.runtime.getDeviceCount();
     Object.assign(process.env, { STANDIN_FAIL: 2, STANDIN_FAIL_STATUS: 2 });
     assert.throws(() => cp.empty(1), /cuDevicePrimaryCtxRetain: CUDA_ERROR_OUT_OF_MEMORY.*free_all_blocks.*nvidia-smi/);
     assert.deepEqual(cp.array([1, 2]).tolist(), [1, 2]);`,
  );
  assert.equal(status, 0, stderr);
});

test("every error that NVIDIA's header says needs a new process asks for a restart", () => {
  const header = readFileSync(join(env.STANDIN_REAL_CUDA_LIB, '../include/cuda.h'), 'utf8');
  const fatal = [...header.matchAll(/relaunched\.(?:[^*]|\*(?!\/))*\*\/\s*(CUDA_ERROR_\w+)\s*= (\d+)/g)];
  assert.ok(fatal.length >= 10);
  for (const [, message, status] of fatal)
    assert.match(translate({ library: 'driver', status: Number(status), message }).message, /restarted/);
});

test('each NVML call fails in turn: it is named or costs one reading, and the next try is whole', () => {
  const nvml = createRequire(import.meta.url)(binaries().addon('nvml'));
  const whole = { utilisation: 42, celsius: 61, watts: 123.4, wattsLimit: 300 };
  const read = () => (nvml.open(join(env.CUPOLA_CUDA_PATH, 'lib/libnvidia-ml.so.1')), nvml.read('00:01:00.0'));
  const losses = [/^Error: nvmlInit:/, /^Error: nvmlSystemGetDriverVersion:/, /^Error: nvmlDeviceGetHandle\w+:/];
  [...losses, ...Object.keys(whole)].forEach((loss, i) => {
    env.STANDIN_FAIL = String(i + 1);
    if (loss instanceof RegExp) assert.throws(read, loss);
    else
      assert.deepEqual(
        Object.entries(read()),
        Object.entries(whole).filter(([key]) => key !== loss),
      );
    assert.deepEqual(read(), whole);
  });
});

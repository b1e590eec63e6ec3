// Builds the addons with sanitizers, in a folder of their own, and says how a process loads them.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { generateLoopTable } from '../../dist/cp/backend/cpu/loop-table.js';
import { buildDir, compilerCommand, nativeBuildDir } from '../../dist/system/paths.js';
import { nativeSettings } from '../../scripts/dev/native-settings.js';
import { run, step } from '../../scripts/steps.js';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const folder = join(buildDir, 'sanitized');

export const racesProgram = join(folder, 'races');

export function buildSanitized() {
  const { cmake, options } = nativeSettings({
    CMAKE_LIBRARY_OUTPUT_DIRECTORY: folder,
    CUPOLA_TRANSFORM_OBJECT: join(nativeBuildDir, 'native/CMakeFiles/baseline_transform.dir/cpu/libraries/ducc.cc.o'),
  });
  const files = ['native', 'test/fuzz/native'];
  step(
    {
      name: 'sanitized',
      title: 'building with sanitizers',
      files,
      settings: [options, generateLoopTable()],
      product: racesProgram,
    },
    () => {
      run(cmake, ['-S', beside('native'), '-B', folder, ...options]);
      run(cmake, ['--build', folder, '--parallel', String(availableParallelism())]);
    },
  );
}

/** Node itself is not instrumented, so the runtime has to be loaded ahead of it. */
export function sanitizedEnvironment() {
  const runtime = execFileSync(compilerCommand(), ['-print-file-name=libasan.so'], { encoding: 'utf8' }).trim();
  return {
    LD_PRELOAD: runtime,
    // Pools and plans live until the process ends. A failed allocation is for the code to report.
    ASAN_OPTIONS:
      'detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=1024:quarantine_size_mb=32:malloc_context_size=2',
    UBSAN_OPTIONS: 'print_stacktrace=1',
    CUPOLA_DEBUG_POOL: '1',
    // So that a seed runs the same code on processors with and without AVX-512.
    CUPOLA_SIMD: 'avx2',
    SANITIZED_ADDONS: folder,
    NODE_OPTIONS: `--require ${JSON.stringify(beside('load-sanitized.cjs'))}`,
  };
}

// The inspector's view of a GPU, with the stand-in as the driver and as NVML.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { libraryVersions } from '../../dist/inspector/versions.js';
import { openInspector } from '../support/inspector.js';
import { KernelClient } from '../support/kernel.js';
import { scratchFolder } from '../support/scratch.js';

const folder = scratchFolder()();

async function watch(t, env) {
  const kernel = await KernelClient.start({ env });
  t.after(() => kernel.close());
  return [kernel, openInspector(kernel)];
}

test('each GPU gets its own board’s readings, live in a busy cell, with no context or math library', async (t) => {
  const readings = join(folder, 'readings');
  const [kernel, panel] = await watch(t, { STANDIN_SENSORS: readings, STANDIN_TRACE: '1' });
  const { devices, versions } = await panel.until(({ devices }) => devices[0].sensors.celsius);
  assert.deepEqual(devices[0].sensors, { utilisation: 42, celsius: 61, watts: 123.4, wattsLimit: 300 });
  assert.deepEqual(devices[1].sensors, { utilisation: 7, celsius: 35 });
  assert.deepEqual([versions['NVIDIA driver'], versions.NVRTC, versions.cuBLAS], ['stand-in', '13.0', '13']);
  const mapped = readFileSync(`/proc/${kernel.process.pid}/maps`, 'utf8');
  assert.match(mapped, /libnvidia-ml/);
  assert.doesNotMatch(mapped, /libcu(blas|fft|solver|sparse)|openblas/);

  const { stderr } = await kernel.execute('np.ones(1).to_device(1); 0');
  assert.equal(stderr, 'stand-in: context on device 1\n');
  assert.doesNotMatch(kernel.log + JSON.stringify(kernel.messages), /context on device 0/);

  await kernel.begin("console.log('busy'); for (;;) {}");
  writeFileSync(readings, '100 78 290000');
  await panel.until(({ devices }) => devices[0].sensors.utilisation === 100 && devices[0].sensors.watts === 290);
});

test('an NVML that fails costs only the readings, and says why', async (t) => {
  const [, panel] = await watch(t, { STANDIN_NVML_MISMATCH: '1' });
  const { devices } = await panel.until(({ devices }) => devices[0].sensors.failure || devices[0].sensors.celsius);
  assert.match(devices[0].sensors.failure, /the driver and the library differ.*nvidia-smi/);
});

test('versions are read from a toolkit’s file names and from the records of wheels', () => {
  mkdirSync(join(folder, 'lib64'));
  writeFileSync(join(folder, 'lib64/libcufft.so.12.3.4.5'), '');
  symlinkSync('libcufft.so.12.3.4.5', join(folder, 'lib64/libcufft.so.12'));
  process.env.CUPOLA_CUDA_PATH = folder;
  const pinned = /nvidia-cublas==(.+)/.exec(readFileSync('requirements/cuda.txt', 'utf8'))[1];
  const { cuFFT, cuBLAS } = libraryVersions(13);
  assert.deepEqual([cuFFT, cuBLAS], ['12.3.4.5', pinned]);
});

// Each mistake must be caught, or the stand-in proves nothing.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

const probe = (mistake) => spawnSync(join(process.env.CUPOLA_CUDA_PATH, 'probe'), [mistake], { encoding: 'utf8' });

const OUTCOMES = {
  none: '1 0',
  'no-context': 'CUDA_ERROR_INVALID_CONTEXT',
  'wrong-context': 'CUDA_ERROR_INVALID_HANDLE',
  'foreign-memory': 'CUDA_ERROR_ILLEGAL_ADDRESS',
  overrun: 'CUDA_ERROR_ILLEGAL_ADDRESS',
  'far-overrun': 'CUDA_ERROR_ILLEGAL_ADDRESS',
  underrun: 'CUDA_ERROR_ILLEGAL_ADDRESS',
  'early-free': 'CUDA_ERROR_ILLEGAL_ADDRESS',
  sticky: 'CUDA_ERROR_ILLEGAL_ADDRESS',
  misaligned: 'CUDA_ERROR_MISALIGNED_ADDRESS',
  'divergent-barrier': 'CUDA_ERROR_LAUNCH_FAILED',
  'grid-limit': 'CUDA_ERROR_INVALID_VALUE',
  'leading-dimension': 'CUBLAS_STATUS_INVALID_VALUE',
  'capture-allocation': 'CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED',
  'capture-wait': 'CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED',
  'capture-pageable': 'CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED',
  'capture-null-stream': 'CUDA_ERROR_STREAM_CAPTURE_IMPLICIT',
  'no-synchronise': 'ffffffff ffffffff',
  'new-memory': 'fbfbfbfb fbfbfbfb',
};

for (const [mistake, outcome] of Object.entries(OUTCOMES)) {
  test(`${mistake} gives ${outcome}`, () => assert.equal(probe(mistake).stdout.trim(), outcome));
}

test('the host cannot read device memory', () => assert.equal(probe('host-read').signal, 'SIGSEGV'));

const IPC_OUTCOMES = {
  none: '7',
  'no-synchronise': 'fbfbfbfb',
  interior: 'cuIpcGetMemHandle CUDA_ERROR_INVALID_VALUE',
  'no-flag': 'cuIpcOpenMemHandle_v2 CUDA_ERROR_INVALID_VALUE',
  'own-handle': 'cuIpcOpenMemHandle_v2 CUDA_ERROR_INVALID_CONTEXT',
  'stale-handle': 'cuIpcOpenMemHandle_v2 CUDA_ERROR_INVALID_HANDLE',
  'importer-frees': 'cuMemFree_v2 CUDA_ERROR_INVALID_VALUE',
  'free-while-open': 'cuMemFree_v2 CUDA_ERROR_ILLEGAL_STATE',
  'early-close': 'cuCtxSynchronize CUDA_ERROR_ILLEGAL_ADDRESS',
};

for (const [mistake, outcome] of Object.entries(IPC_OUTCOMES)) {
  test(`in IPC, ${mistake} gives ${outcome}`, () => {
    const { stdout, stderr } = spawnSync('python3', ['-S', 'test/support/ipc_probe.py', mistake], { encoding: 'utf8' });
    assert.equal(stdout.trim(), outcome, stderr);
  });
}

// What can be known of the CUDA back end's speed with no GPU: the calls it makes, and what NVRTC makes of its kernels.
// Import this before any kernel is generated.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { cuda } from '../../dist/cp/backend/cuda/addon.js';
import { Gpu, withPrelude } from '../../dist/cp/backend/cuda/gpu.js';

/** The addon's calls that hand work to one of NVIDIA's libraries. */
const LIBRARY_CALL = /^(gemm|trsm|getr[fs]|potrf|geqrf|orgqr|syev|geev|gesvd|runFftPlan|sparseMatmul)/;

const generated = new Map();
const { kernel } = Gpu.prototype;
Gpu.prototype.kernel = function (name, key, source) {
  const handle = kernel.call(this, name, key, source);
  if (!generated.has(handle)) generated.set(handle, { name, job: [withPrelude(source()), this.compilerOptions] });
  return handle;
};

/** Runs `body` with some of the addon's functions replaced. */
function replacing(replacements, body) {
  const originals = { ...cuda() };
  Object.assign(cuda(), replacements);
  try {
    return body();
  } finally {
    Object.assign(cuda(), originals);
  }
}

/** Counts what `body` asks of the driver. Waits with no new work between them are one synchronise. */
export function countCalls(body) {
  const counts = { launches: 0, libraryCalls: 0, uploaded: 0, downloaded: 0, synchronises: 0, kernels: new Set() };
  let hasWaited = false;
  const wait = () => {
    if (!hasWaited) counts.synchronises++;
    hasWaited = true;
  };
  const add = (name, amount) => {
    counts[name] += amount;
    hasWaited = false;
  };
  const observers = {
    launch(_device, _stream, handle) {
      add('launches', 1);
      if (generated.has(handle)) counts.kernels.add(generated.get(handle));
    },
    upload: (_device, _stream, _to, _from, bytes) => add('uploaded', bytes),
    download(_device, _stream, _to, _from, bytes, waits) {
      if (waits) wait();
      add('downloaded', bytes);
    },
    pollStream: (_device, _stream, milliseconds) => milliseconds > 0 && wait(),
    pollEvent: (_device, _event, milliseconds) => milliseconds > 0 && wait(),
  };
  for (const name in cuda()) if (LIBRARY_CALL.test(name)) observers[name] = () => add('libraryCalls', 1);
  const observed = Object.entries(observers).map(([name, observe]) => {
    const call = cuda()[name];
    return [name, (...args) => (observe(...args), call(...args))];
  });
  replacing(Object.fromEntries(observed), body);
  return counts;
}

/** Runs `body` with launches left out, so that its time is Cupola's own. What it computes is garbage. */
export const withoutLaunches = (body) => replacing({ launch() {} }, body);

const SIXTEEN_BYTES = String.raw`\.global(\.nc)?\.(v4\.[bfsu]32|v2\.[bfsu]64)`;

/** The assembler's report and the PTX's accesses for some of `countCalls`'s kernels. Sizes are in bytes. */
export function inspectKernels(kernels) {
  const script = fileURLToPath(new URL('nvrtc.py', import.meta.url));
  const output = execFileSync('python3', [script, process.env.STANDIN_REAL_CUDA_LIB], {
    input: JSON.stringify(kernels.map(({ job }) => job)),
    maxBuffer: Infinity,
  });
  return JSON.parse(output).map(([log, ptx], i) => {
    const most = (pattern) => Math.max(...Array.from(log.matchAll(pattern), ([, figure]) => Number(figure)));
    return {
      name: kernels[i].name,
      registers: most(/Used (\d+) registers/g),
      spills: most(/(\d+) bytes spill stores/g),
      stack: most(/(\d+) bytes stack frame/g),
      shared: Math.max(0, most(/(\d+) bytes smem/g)),
      hasVectorLoads: new RegExp(`ld${SIXTEEN_BYTES}`).test(ptx),
      hasVectorStores: new RegExp(`st${SIXTEEN_BYTES}`).test(ptx),
      divides: /\b(div|rem)\.[su](32|64)/.test(ptx),
    };
  });
}

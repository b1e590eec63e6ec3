/** Marks and ranges for NVIDIA's profilers. They need no GPU, only an addon that was built with NVTX's headers. */
import { existsSync } from 'node:fs';
import { binaries } from '../../../system/binaries.js';
import { type CudaAddon, cuda } from './addon.js';

declare module './addon.js' {
  interface CudaAddon {
    /** A colour of -1 is none. */
    nvtxAnnotate?(opensRange: boolean, message: string, argb: number): void;
    nvtxPop?(): void;
  }
}

type Nvtx = Pick<CudaAddon, 'nvtxAnnotate' | 'nvtxPop'>;

let bindings: Nvtx | undefined;

/** Without NVTX the members are absent. That is worth a warning only if a profiler is listening. */
export function nvtx(): Nvtx {
  if (bindings) return bindings;
  bindings = existsSync(binaries().addon('cuda')) ? cuda() : {};
  if (!bindings.nvtxPop && process.env.NVTX_INJECTION64_PATH)
    console.warn('Cupola was built without NVTX, so the profiler sees no ranges; run `cupola setup --cuda`');
  return bindings;
}

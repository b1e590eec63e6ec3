import type { Implementations } from '../backend.js';
import { finish, native } from '../native.js';
import { type RandomPrimitives, type Sampler, encodeRequest } from '../primitives/random.js';
import type { CpuBackend } from './index.js';

declare module '../native.js' {
  interface CoreAddon {
    sample(sampler: Sampler, request: Uint32Array): boolean;
  }
}

export const random: Implementations<RandomPrimitives, CpuBackend> = {
  sample: (_, args) => finish(native.sample(args.sampler, encodeRequest(args))),
};

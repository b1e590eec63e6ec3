/** `cupyx.jit`: kernels written in TypeScript. */
import { namespace } from '../../core/publish.js';
import * as intrinsics from './intrinsics.js';
import { rawkernel } from './rawkernel.js';

export const jit = namespace({ ...intrinsics, rawkernel });

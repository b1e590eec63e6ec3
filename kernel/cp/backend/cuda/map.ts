/** The fused elementwise kernel. */
import type { Primitives } from '../backend.js';
import { lower } from '../program.js';
import { BLOCK_SIZE, type Gpu } from './gpu.js';
import { Launch } from './launch.js';
import { Plan, VECTOR_BYTES, storedType } from './plan.js';
import { chooseTiling, mapInTiles } from './tiles.js';

const MAX_BATCH = 4;
/** A costlier expression is bound by its arithmetic, and copies of it would only slow its compilation. */
const MAX_BATCHED_COST = 16;

/** How many steps a thread loads before it stores any, so that it has as many bytes under way as with one vector. */
function batchOf({ program, width, widest }: Plan): number {
  let cost = 0;
  for (const { loop } of program.steps) cost += loop.cost;
  return cost > MAX_BATCHED_COST ? 1 : Math.min(MAX_BATCH, VECTOR_BYTES / (width * widest));
}

function source(plan: Plan): string {
  const batch = batchOf(plan);
  // The output may be one of the inputs, so the compiler would not move a load ahead of a store by itself.
  const steps = (first: string, count: number, width: number): string => {
    const pack = `Pack<${storedType(plan.program.leaves[0].dtype)}, ${width}>`;
    return `${pack} out[${count}];
Offset to[${count}];
#pragma unroll
for (int u = 0; u < ${count}; u++) {
${plan.locate('at', `${first} + u * stride`, plan.axes, undefined, width)}
${plan.evaluate((value) => `out[u].lane[k] = ${value};`, width)}
to[u] = at0;
}
#pragma unroll
for (int u = 0; u < ${count}; u++) *reinterpret_cast<${pack}*>(leaf0 + to[u]) = out[u];`;
  };
  const loop = (count: number): string => `#pragma unroll 1
for (; i + ${count - 1} * stride < Index(count); i += ${count} * stride) {
${steps('i', count, plan.width)}
}`;
  const tail = `if (first < g.shape[0] % ${plan.width}) {\n${steps(`Index(count) * ${plan.width} + first`, 1, 1)}\n}`;
  return `${plan.types()}
extern "C" __global__ void __launch_bounds__(block_size) cupola_map(${plan.parameters()}, int64 count) {
const Index first = Index(blockIdx.x) * block_size + threadIdx.x, stride = Index(gridDim.x) * block_size;
Index i = first;
${batch > 1 ? loop(batch) : ''}
${loop(1)}
${plan.hasTail ? tail : ''}
}`;
}

export function map(gpu: Gpu, { source: expression, out }: Primitives['map']): void {
  const program = lower(expression, out, out.shape);
  const tiling = chooseTiling(program);
  if (tiling) return mapInTiles(gpu, program, tiling);
  const plan = new Plan(program, true);
  const kernel = plan.kernel(gpu, 'cupola_map', '', () => source(plan));
  const count = plan.stepsOver(false);
  let blocks = Math.max(1, Math.ceil(count / BLOCK_SIZE));
  if (blocks > gpu.residentBlocks) blocks = Math.ceil(blocks / batchOf(plan));
  gpu.run(kernel, plan.bind(new Launch()).wide(count), blocks);
}

/** The fused elementwise kernel. */
import type { Primitives } from '../backend.js';
import { lower } from '../program.js';
import { BLOCK_SIZE, type Gpu } from './gpu.js';
import { Launch } from './launch.js';
import { Plan, storedType } from './plan.js';

function source(plan: Plan): string {
  const element = (index: string, width: number): string => {
    const pack = `Pack<${storedType(plan.program.leaves[0].dtype)}, ${width}>`;
    return `${plan.locate('at', index, plan.axes, undefined, width)}
${pack} out;
${plan.evaluate((value) => `out.lane[k] = ${value};`, width)}
*reinterpret_cast<${pack}*>(leaf0 + at0) = out;`;
  };
  const tail = `if (first < g.shape[0] % ${plan.width}) {\n${element(`Index(count) * ${plan.width} + first`, 1)}\n}`;
  return `${plan.types()}
extern "C" __global__ void __launch_bounds__(block_size) cupola_map(${plan.parameters()}, int64 count) {
const Index first = Index(blockIdx.x) * block_size + threadIdx.x;
for (Index i = first; i < Index(count); i += Index(gridDim.x) * block_size) {
${element('i', plan.width)}
}
${plan.hasTail ? tail : ''}
}`;
}

export function map(gpu: Gpu, { source: expression, out }: Primitives['map']): void {
  const plan = new Plan(lower(expression, out, out.shape), true);
  const kernel = gpu.kernel('cupola_map', plan.key, () => source(plan));
  const count = plan.stepsOver(plan.axes);
  gpu.run(kernel, plan.bind(new Launch()).wide(count), Math.max(1, Math.ceil(count / BLOCK_SIZE)));
}

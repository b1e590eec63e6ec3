/**
 * The fused reduction kernel. A group of threads folds one part of one output. Where an output has
 * several parts, their results go to a temporary, which is reduced in turn.
 */
import { type DType, dtypes, integerRange, isInexact } from '../../ir/dtype.js';
import type { FunctionName, Loop } from '../../ir/elementwise.js';
import { identityOf } from '../../ir/identities.js';
import { type Expression, View } from '../../ir/expression.js';
import { Complex, type Scalar } from '../../ir/scalar.js';
import { packedStrides } from '../../ir/shape.js';
import { lower } from '../program.js';
import { Storage } from '../storage.js';
import { BLOCK_SIZE, type Gpu } from './gpu.js';
import { Launch } from './launch.js';
import { Plan, storedType } from './plan.js';

/** A function to fold with, or the search for an extreme's position. */
export type Folding = Loop | 'argmax' | 'argmin';

/** A thread adds up at most this many steps in a row, which keeps sums as accurate as pairwise ones. */
const MAX_RUN = 16;
const MIN_RUN = 8;
const MAX_PARTS = 65535;
const BLOCKS_PER_MULTIPROCESSOR = 8;

/** The value that leaves every other unchanged under `combine`. */
export function neutralValue({ name, output: dtype }: Loop): Scalar {
  if (name === 'maximum' || name === 'minimum') {
    const side = name === 'maximum' ? 0 : 1;
    if (!isInexact(dtype)) return dtype.kind === 'b' ? side : integerRange(dtype)[side];
    const far = side ? Infinity : -Infinity;
    return dtype.kind === 'c' ? new Complex(far, far) : far;
  }
  if (name === 'fmax' || name === 'fmin') return dtype.kind === 'c' ? new Complex(NaN, NaN) : NaN;
  const identity = name === 'lcm' ? 1 : identityOf(name as FunctionName);
  if (identity === undefined) throw new Error(`${name} has no neutral value`);
  if (dtype.kind === 'b') return identity !== 0;
  // Adding +0 would lose the sign of a sum of negative zeros.
  if (name === 'add' && isInexact(dtype)) return dtype.kind === 'c' ? new Complex(-0, -0) : -0;
  return identity;
}

function source(plan: Plan, folding: Folding, dtype: DType, kept: number[], reduced: number[]): string {
  const isArg = typeof folding === 'string';
  const isAlongRows = reduced.includes(plan.shape.length - 1);
  const total = isArg ? `Ranked<${dtype}>` : dtype.name;
  const combine = isArg ? `better<${folding === 'argmax'}>` : `op::${folding.name}`;
  const step = (index: string, width: number): string => {
    const position = `positions ? positions[output * g.shape[${reduced[0]}] + (${index}) * ${width} + k] : int64((${index}) * ${width} + k)`;
    const consume = (value: string): string =>
      `piece = combine(piece, ${isArg ? `Total{${value}, ${position}}` : value});`;
    return `${plan.locate('at', index, reduced, 'base', width)}\nTotal piece = neutral;\n${plan.evaluate(consume, width)}\ntotal = combine(total, piece);`;
  };
  const tail = `for (Index j = Index(count) * ${plan.width}; lane == 0 && blockIdx.y == 0 && j < g.shape[0]; j++) {\n${step('j', 1)}\n}`;
  const stored = storedType(dtype);
  const store = isArg
    ? `if (gridDim.y == 1) *reinterpret_cast<int64*>(leaf0 + base0) = total.position;
else parts[part] = total.value, part_positions[part] = total.position;`
    : `*(gridDim.y == 1 ? reinterpret_cast<${stored}*>(leaf0 + base0) : parts + part) = total;`;
  const more = isArg ? 'int64* part_positions, const int64* positions' : 'Total neutral';

  return `${plan.types()}
using Total = ${total};
extern "C" __global__ void __launch_bounds__(block_size) cupola_reduce(
    ${plan.parameters()}, int64 outputs, int64 count, int lanes, ${stored}* parts, ${more}) {
const auto combine = [](Total a, Total b) { return ${combine}(a, b); };
const int per_block = block_size / lanes;
const int lane = threadIdx.x ${isAlongRows ? '% lanes' : '/ per_block'};
for (Index first = Index(blockIdx.x) * per_block; first < Index(outputs); first += Index(gridDim.x) * per_block) {
const Index output = first + threadIdx.x ${isAlongRows ? '/ lanes' : '% per_block'};
const bool active = output < Index(outputs);
${plan.locate('base', 'active ? output : 0', kept)}
${isArg ? 'const Total neutral = {{}, -1};' : ''}
Total total = neutral;
if (active) {
#pragma unroll 4
for (Index j = Index(blockIdx.y) * lanes + lane; j < Index(count); j += Index(gridDim.y) * lanes) {
${step('j', plan.width)}
}
${plan.hasTail ? tail : ''}
}
total = ${isAlongRows ? 'fold_neighbours' : 'fold_strided'}(total, lanes, combine);
if (active && lane == 0) {
const uint64 part = uint64(output) * gridDim.y + blockIdx.y;
${store}
}
}
}`;
}

const powerOfTwoAtLeast = (n: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, n)));

/** `positions` holds each element's position, where the source is itself a table of partial results. */
export function reduce(gpu: Gpu, folding: Folding, expression: Expression, out: View, positions?: Storage): void {
  const program = lower(expression, out, expression.shape);
  const isAlongRows = program.reduced.at(-1)!;
  const plan = new Plan(program, isAlongRows);
  const kept = plan.axes.filter((axis) => !program.reduced[axis]);
  const reduced = plan.axes.filter((axis) => program.reduced[axis]);
  const outputs = plan.stepsOver(kept);
  const count = plan.stepsOver(reduced);
  const { dtype } = expression;
  const isArg = typeof folding === 'string';

  // Neighbouring threads read neighbouring elements: of one output along rows, else of a warp's worth of them.
  const mostLanes = isAlongRows ? BLOCK_SIZE : BLOCK_SIZE / Math.min(32, powerOfTwoAtLeast(outputs));
  const lanes = Math.min(mostLanes, powerOfTwoAtLeast(count / (isAlongRows ? 2 : MIN_RUN)));
  const blocks = Math.ceil(outputs / (BLOCK_SIZE / lanes));
  const toFillDevice = (gpu.backend.properties.multiProcessorCount * BLOCKS_PER_MULTIPROCESSOR) / blocks;
  const wanted = Math.max(Math.min(toFillDevice, count / (lanes * MIN_RUN)), count / (lanes * MAX_RUN));
  const parts = Math.min(MAX_PARTS, Math.max(1, Math.ceil(wanted)));

  const kernel = gpu.kernel('cupola_reduce', (isArg ? folding : folding.key) + plan.key, () =>
    source(plan, folding, dtype, kept, reduced),
  );
  const partCount = parts > 1 ? outputs * parts : 0;
  const values = new Storage(gpu.backend, partCount * dtype.itemsize);
  const places = new Storage(gpu.backend, isArg ? partCount * 8 : 0);
  try {
    const launch = plan.bind(new Launch()).wide(outputs).wide(count).scalar(dtypes.int32, lanes).wide(values.address);
    if (isArg) launch.wide(places.address).wide(positions?.address ?? 0);
    else launch.scalar(dtype, neutralValue(folding));
    gpu.run(kernel, launch, blocks, parts);
    if (parts === 1) return;

    const keptShape = kept.map((axis) => program.shape[axis]);
    const table = [...keptShape, parts];
    const keptStrides = kept.map((axis) => program.strides[0][axis]);
    reduce(
      gpu,
      folding,
      new View(values, dtype, table, packedStrides(table, dtype.itemsize), 0, false),
      new View(out.memory, out.dtype, [...keptShape, 1], [...keptStrides, 0], out.offset, true),
      places,
    );
  } finally {
    values.dispose();
    places.dispose();
  }
}

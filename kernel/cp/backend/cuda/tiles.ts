/**
 * The elementwise kernel for inputs that lie across the output. A block reads a square of each along its own rows
 * into shared memory, and then works along the output's rows, so that every access is to neighbouring elements.
 */
import { sizeOf } from '../../ir/shape.js';
import type { Program } from '../program.js';
import { BLOCK_SIZE, type Gpu, WARP_SIZE } from './gpu.js';
import { Launch } from './launch.js';
import { Plan, storedType } from './plan.js';

const SIDE = WARP_SIZE;
/** Along a shorter axis, most of a square would be empty, and the cache serves as well. */
const MIN_SIDE = SIDE / 2;
const ROWS_AT_ONCE = BLOCK_SIZE / SIDE;
const MAX_SHARED_BYTES = 40 * 1024;
/** Memory is fetched in sectors of this size. */
const SECTOR_BYTES = 32;

interface Tiling {
  /** The axis along which the `staged` leaves are dense. */
  across: number;
  staged: number[];
}

export function chooseTiling({ shape, leaves, strides }: Program): Tiling | undefined {
  const last = shape.length - 1;
  if (last < 1 || shape[last] < MIN_SIDE) return undefined;
  let tiling: Tiling | undefined;
  let bytes = 0;
  for (let i = 1; i < leaves.length; i++) {
    const { kind, dtype } = leaves[i];
    if (kind !== 'view' || Math.abs(strides[i][last]) < SECTOR_BYTES) continue;
    const across = strides[i].findIndex(
      (stride, axis) => Math.abs(stride) === dtype.itemsize && shape[axis] >= MIN_SIDE,
    );
    if (across < 0 || (tiling && tiling.across !== across)) continue;
    bytes += SIDE * (SIDE + 1) * dtype.itemsize;
    if (bytes > MAX_SHARED_BYTES) break;
    (tiling ??= { across, staged: [] }).staged.push(i);
  }
  return tiling;
}

function source(plan: Plan, { across, staged }: Tiling): string {
  const last = plan.shape.length - 1;
  const typeOf = (i: number): string => storedType(plan.program.leaves[i].dtype);
  const others = plan.axes.filter((axis) => axis !== across && axis !== last);
  // Places beyond an edge are read at the edge, so that the loads need no branch and go out together.
  const eachOwn = (row: string, column: string, body: string): string => `#pragma unroll
for (int u = 0; u < ${SIDE / ROWS_AT_ONCE}; u++) {
const int y = threadIdx.x / ${SIDE} + u * ${ROWS_AT_ONCE};
const Offset row = top + (${row} < height ? ${row} : height - 1), column = left + (${column} < width ? ${column} : width - 1);
const Offset ${plan.moving.map((i) => `at${i} = base${i} + row * g.stride${i}[${across}] + column * g.stride${i}[${last}]`).join(', ')};
${body}
}`;
  const fill = staged.map((i) => `square${i}[y][x] = *reinterpret_cast<const ${typeOf(i)}*>(leaf${i} + at${i});`);
  const squares = new Map(staged.map((i) => [i, `square${i}[x][y]`]));
  // The extra column puts the elements of a column on different banks.
  return `${plan.types()}
extern "C" __global__ void __launch_bounds__(block_size) cupola_map_tiles(${plan.parameters()}, int64 count) {
${staged.map((i) => `__shared__ ${typeOf(i)} square${i}[${SIDE}][${SIDE + 1}];`).join('\n')}
const int x = threadIdx.x % ${SIDE};
const Index rows = (g.shape[${across}] + ${SIDE - 1}) / ${SIDE}, columns = (g.shape[${last}] + ${SIDE - 1}) / ${SIDE};
for (Index tile = blockIdx.x; tile < Index(count); tile += gridDim.x) {
const Offset left = Offset(tile % columns) * ${SIDE}, top = Offset(tile / columns % rows) * ${SIDE};
const Offset width = Offset(g.shape[${last}]) - left, height = Offset(g.shape[${across}]) - top;
${plan.locate('base', 'tile / columns / rows', others)}
${eachOwn('x', 'y', fill.join('\n'))}
__syncthreads();
${typeOf(0)} out[${SIDE / ROWS_AT_ONCE}];
${eachOwn(
  'y',
  'x',
  plan.evaluate((value) => `out[u] = ${value};`, 1, squares),
)}
__syncthreads();
${eachOwn('y', 'x', `if (y < height && x < width) *reinterpret_cast<${typeOf(0)}*>(leaf0 + at0) = out[u];`)}
}
}`;
}

export function mapInTiles(gpu: Gpu, program: Program, tiling: Tiling): void {
  const plan = new Plan(program, false);
  const { across, staged } = tiling;
  const kernel = plan.kernel(gpu, 'cupola_map_tiles', `${across}:${staged.join()}`, () => source(plan, tiling));
  const last = plan.shape.length - 1;
  const count = sizeOf(
    plan.shape.map((length, axis) => (axis === across || axis === last ? Math.ceil(length / SIDE) : length)),
  );
  gpu.run(kernel, plan.bind(new Launch()).wide(count), count);
}

/** Decides how a kernel walks a program, and writes the parts of its source that every kernel shares. */
import type { DType } from '../../ir/dtype.js';
import type { Leaf } from '../../ir/expression.js';
import { sizeOf } from '../../ir/shape.js';
import type { Program } from '../program.js';
import type { Launch } from './launch.js';

/** How a leaf is read along the last axis: in one vector, once for all lanes, or lane by lane. */
type Access = 'vector' | 'uniform' | 'strided';

const VECTOR_BYTES = 16;
const MAX_LANES = 8;

/** The type in which an element lies in memory. */
export const storedType = (dtype: DType): string => (dtype.kind === 'b' ? 'Byte' : dtype.name);

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

export class Plan {
  /** How many neighbouring elements a thread takes at a time. */
  readonly width: number;
  readonly shape: number[];
  /** Whether offsets need 64 bits. */
  readonly isWide: boolean;
  readonly key: string;
  private readonly strides: number[][];
  private readonly access: Access[];

  constructor(
    readonly program: Program,
    mayVectorize: boolean,
  ) {
    const { leaves, steps } = program;
    const hasAxes = program.shape.length > 0;
    this.shape = hasAxes ? program.shape : [1];
    this.strides = hasAxes ? program.strides : leaves.map(() => [0]);
    this.width = mayVectorize ? this.chooseWidth() : 1;
    this.access = leaves.map((leaf, i) => this.accessOf(leaf, i, this.width));
    this.isWide = sizeOf(this.shape) >= 2 ** 31 || this.strides.some((strides) => this.reach(strides) >= 2 ** 31);

    let key = `${this.isWide}${this.width}${program.reduced.map(Number).join('') || 0}>${program.result}`;
    for (let i = 0; i < leaves.length; i++) key += `|${leaves[i].kind}${leaves[i].dtype.id}${this.access[i]}`;
    for (const { loop, args } of steps) key += `|${loop.key}(${args.join()})`;
    this.key = key;
  }

  private reach(strides: number[]): number {
    return strides.reduce((sum, stride, axis) => sum + Math.abs(stride) * this.shape[axis], 0);
  }

  private accessOf(leaf: Leaf, i: number, width: number): Access {
    const strides = this.strides[i];
    const step = strides.at(-1);
    if (width === 1 || step === 0) return 'uniform';
    if (leaf.kind !== 'view' || step !== leaf.dtype.itemsize) return 'strided';
    const bytes = width * step;
    const isAligned = leaf.address % bytes === 0 && strides.slice(0, -1).every((stride) => stride % bytes === 0);
    return isAligned ? 'vector' : 'strided';
  }

  /** Vectors pay when the output of a map, or some input of a reduction, can use them. */
  private chooseWidth(): number {
    const { leaves, reduced } = this.program;
    const widest = Math.max(...leaves.map((leaf, i) => (this.strides[i].at(-1) === 0 ? 1 : leaf.dtype.itemsize)));
    const width = Math.min(MAX_LANES, VECTOR_BYTES / widest);
    if (this.shape.length > 1 && this.shape.at(-1)! % width !== 0) return 1;
    const deciding = reduced.includes(true) ? leaves : leaves.slice(0, 1);
    return deciding.some((leaf, i) => this.accessOf(leaf, i, width) === 'vector') ? width : 1;
  }

  get axes(): number[] {
    return range(this.shape.length);
  }

  /** Whether a last, partial vector may be left over. Only a single axis can have one. */
  get hasTail(): boolean {
    return this.width > 1 && this.shape.length === 1;
  }

  /** How many steps a walk over some of the axes takes. */
  stepsOver(axes: number[]): number {
    const last = this.shape.length - 1;
    return sizeOf(axes.map((axis) => Math.floor(this.shape[axis] / (axis === last ? this.width : 1))));
  }

  private get moving(): number[] {
    return range(this.program.leaves.length).filter((i) => this.program.leaves[i].kind !== 'constant');
  }

  /** Adds the arguments that `parameters` declares. */
  bind(launch: Launch): Launch {
    const geometry = [...this.shape];
    this.program.leaves.forEach((leaf, i) => {
      if (leaf.kind === 'constant') return void launch.scalar(leaf.dtype, leaf.value);
      launch.wide(leaf.kind === 'view' ? leaf.address : leaf.start);
      geometry.push(...this.strides[i]);
    });
    return launch.integers(geometry, this.isWide);
  }

  /** Declares `Index`, `Offset` and `Geometry`. */
  types(): string {
    const ndim = this.shape.length;
    return `
using Index = ${this.isWide ? 'uint64' : 'uint32'};
using Offset = ${this.isWide ? 'int64' : 'int32'};
struct Geometry {
  Index shape[${ndim}];
  Offset ${this.moving.map((i) => `stride${i}[${ndim}]`).join(', ')};
};`;
  }

  parameters(): string {
    const declare = (leaf: Leaf, i: number): string =>
      `${leaf.kind === 'constant' ? leaf.dtype : leaf.kind === 'view' ? 'char*' : 'int64'} leaf${i}`;
    return `${this.program.leaves.map(declare).join(', ')}, Geometry g`;
  }

  /** Declares each leaf's offset `<name><i>` for step `index` of a walk over `axes`, on top of `<base><i>`. */
  locate(name: string, index: string, axes: number[], base?: string, width = this.width): string {
    const last = this.shape.length - 1;
    const lines = [`Offset ${this.moving.map((i) => `${name}${i} = ${base ? base + i : 0}`).join(', ')};`];
    if (axes.length > 0) lines.push(`Index ${name}_rest = ${index};`);
    for (const axis of axes.toReversed()) {
      const scale = axis === last ? width : 1;
      const length = `(g.shape[${axis}] / ${scale})`;
      const position = axis === axes[0] ? `${name}_rest` : `${name}_rest % ${length}`;
      lines.push(`const Offset ${name}_at${axis} = Offset(${position}) * ${scale};`);
      if (axis !== axes[0]) lines.push(`${name}_rest /= ${length};`);
      lines.push(...this.moving.map((i) => `${name}${i} += ${name}_at${axis} * g.stride${i}[${axis}];`));
    }
    return lines.join('\n');
  }

  /** Evaluates `width` elements at the offsets `at<i>`, and runs `consume` on each with its lane in `k`. */
  evaluate(consume: (value: string) => string, width = this.width): string {
    const { leaves, steps, result } = this.program;
    const loads: string[] = [];
    const lane: string[] = [];
    leaves.forEach((leaf, i) => {
      if (i === 0) return;
      const access = width === 1 ? 'uniform' : this.access[i];
      const offset = access === 'strided' ? `at${i} + k * g.stride${i}[${this.shape.length - 1}]` : `at${i}`;
      let value = leaf.kind === 'constant' ? `leaf${i}` : `leaf${i} + (${offset})`;
      if (leaf.kind === 'view') {
        const type = storedType(leaf.dtype);
        if (access === 'strided') {
          value = `canonical(*reinterpret_cast<const ${type}*>(${value}))`;
        } else {
          const pack = `Pack<${type}, ${access === 'vector' ? width : 1}>`;
          loads.push(`const ${pack} in${i} = *reinterpret_cast<const ${pack}*>(${value});`);
          value = `canonical(in${i}.lane[${access === 'vector' ? 'k' : 0}])`;
        }
      }
      lane.push(`const ${leaf.dtype} v${i} = ${value};`);
    });
    steps.forEach(({ loop, args }, i) => {
      const callee =
        loop.name === 'cast'
          ? `convert<${loop.output}>`
          : loop.name === 'load'
            ? `load<${storedType(loop.output)}>`
            : `op::${loop.name}`;
      lane.push(`const ${loop.output} v${leaves.length + i} = ${callee}(${args.map((arg) => `v${arg}`).join(', ')});`);
    });
    return [
      ...loads,
      '#pragma unroll',
      `for (int k = 0; k < ${width}; k++) {`,
      ...lane,
      consume(`v${result}`),
      '}',
    ].join('\n');
  }
}

/** Decides how a kernel walks a program, and writes the parts of its source that every kernel shares. */
import type { DType } from '../../ir/dtype.js';
import type { Leaf } from '../../ir/expression.js';
import { sizeOf } from '../../ir/shape.js';
import type { Program } from '../program.js';
import type { Gpu } from './gpu.js';
import type { Launch } from './launch.js';

/** How a leaf is read along the last axis: in one vector, once for all lanes, or lane by lane. */
const [VECTOR, UNIFORM, STRIDED] = [0, 1, 2];

export const VECTOR_BYTES = 16;
const MAX_LANES = 8;

/** The type in which an element lies in memory. */
export const storedType = (dtype: DType): string => (dtype.kind === 'b' ? 'Byte' : dtype.name);

/** Generated kernels, found by a path of everything that their source depends on. This spares each call a key. */
class KernelTree {
  kernel: number | undefined = undefined;
  private readonly branches = new Map<unknown, KernelTree>();

  at(step: unknown): KernelTree {
    let branch = this.branches.get(step);
    if (!branch) this.branches.set(step, (branch = new KernelTree()));
    return branch;
  }
}

const kernels = new KernelTree();

/** Appends the `multiplier` and `shift` with which `Divisor` in native/cuda/kernels.cuh divides by `length`. */
function pushDivisor(words: number[], length: number): void {
  const shift = 32 - Math.clz32(length - 1);
  // Long division in two halves, because one quotient of doubles may round up to a whole number.
  const excess = (2 ** shift - length) * 2 ** 16;
  words.push(Math.floor(excess / length) * 2 ** 16 + Math.floor(((excess % length) * 2 ** 16) / length) + 1, shift);
}

export class Plan {
  /** How many neighbouring elements a thread takes at a time. */
  readonly width: number = 1;
  /** The size of the largest element that changes along the last axis. */
  readonly widest: number = 1;
  readonly shape: number[];
  readonly strides: number[][];
  /** Whether offsets need 64 bits. */
  readonly isWide: boolean;

  constructor(
    readonly program: Program,
    mayVectorize: boolean,
  ) {
    const { leaves } = program;
    const hasAxes = program.shape.length > 0;
    const shape = (this.shape = hasAxes ? program.shape : [1]);
    this.strides = hasAxes ? program.strides : leaves.map(() => [0]);
    let farthest = sizeOf(shape);
    for (let i = 0; i < leaves.length; i++) {
      const strides = this.strides[i];
      let reach = 0;
      for (let axis = 0; axis < shape.length; axis++) reach += Math.abs(strides[axis]) * shape[axis];
      farthest = Math.max(farthest, reach);
      if (strides[shape.length - 1] !== 0) this.widest = Math.max(this.widest, leaves[i].dtype.itemsize);
    }
    this.isWide = farthest >= 2 ** 31;
    if (mayVectorize) this.width = this.chooseWidth();
  }

  private accessOf(i: number, width: number): number {
    const leaf = this.program.leaves[i];
    const strides = this.strides[i];
    const last = strides.length - 1;
    if (width === 1 || strides[last] === 0) return UNIFORM;
    if (leaf.kind !== 'view' || strides[last] !== leaf.dtype.itemsize) return STRIDED;
    // The low bits survive the conversion to 32 bits.
    let bits = leaf.address | 0;
    for (let axis = 0; axis < last; axis++) bits |= strides[axis];
    return bits & (width * strides[last] - 1) ? STRIDED : VECTOR;
  }

  /** Vectors pay when the output of a map, or some input of a reduction, can use them. */
  private chooseWidth(): number {
    const { leaves, reduced } = this.program;
    const width = Math.min(MAX_LANES, VECTOR_BYTES / this.widest);
    if (this.shape.length > 1 && this.shape[this.shape.length - 1] % width !== 0) return 1;
    const deciding = reduced.includes(true) ? leaves.length : 1;
    for (let i = 0; i < deciding; i++) if (this.accessOf(i, width) === VECTOR) return width;
    return 1;
  }

  /** The kernel `name` of `source()`, which may depend on the plan, apart from its sizes, and on `variant`. */
  kernel(gpu: Gpu, name: string, variant: string, source: () => string): number {
    const { leaves, steps, reduced, result } = this.program;
    let tree = kernels.at(gpu).at(name).at(variant);
    tree = tree.at((((result * 32 + this.widest) * 16 + this.width) * 2 + Number(this.isWide)) * 128 + reduced.length);
    for (const isReduced of reduced) tree = tree.at(isReduced);
    for (let i = 0; i < leaves.length; i++) {
      const { kind, dtype } = leaves[i];
      tree = tree.at(
        (dtype.id * 3 + this.accessOf(i, this.width)) * 3 + (kind === 'view' ? 0 : kind === 'constant' ? 1 : 2),
      );
    }
    for (const { loop, args } of steps) {
      tree = tree.at(loop.key);
      for (const arg of args) tree = tree.at(arg);
    }
    if (tree.kernel === undefined) {
      const text = source();
      tree.kernel = gpu.kernel(name, text, () => text);
    }
    return tree.kernel;
  }

  get axes(): number[] {
    return this.shape.map((_, axis) => axis);
  }

  /** Whether a last, partial vector may be left over. Only a single axis can have one. */
  get hasTail(): boolean {
    return this.width > 1 && this.shape.length === 1;
  }

  private stepsAlong(axis: number): number {
    return axis === this.shape.length - 1 ? Math.floor(this.shape[axis] / this.width) : this.shape[axis];
  }

  /** How many steps a walk over the reduced axes takes, or over the others. */
  stepsOver(isReduced: boolean): number {
    let steps = 1;
    for (let axis = 0; axis < this.shape.length; axis++) {
      if ((this.program.reduced[axis] === true) === isReduced) steps *= this.stepsAlong(axis);
    }
    return steps;
  }

  /** The leaves that have an offset. */
  get moving(): number[] {
    return this.program.leaves.flatMap((leaf, i) => (leaf.kind === 'constant' ? [] : i));
  }

  /** Adds the arguments that `parameters` declares. */
  bind(launch: Launch): Launch {
    const { leaves } = this.program;
    const geometry = this.shape.slice();
    for (let i = 0; i < leaves.length; i++) {
      const leaf = leaves[i];
      if (leaf.kind === 'constant') {
        launch.scalar(leaf.dtype, leaf.value);
      } else {
        launch.wide(leaf.kind === 'view' ? leaf.address : leaf.start);
        for (const stride of this.strides[i]) geometry.push(stride);
      }
    }
    if (this.hasDivisors)
      for (let axis = 1; axis < this.shape.length; axis++) pushDivisor(geometry, this.stepsAlong(axis));
    return launch.integers(geometry, this.isWide);
  }

  /** Whether indices are divided by multiplying, which takes three instructions where a division takes about twenty. */
  private get hasDivisors(): boolean {
    return !this.isWide && this.shape.length > 1;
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
  ${this.hasDivisors ? `Divisor by[${ndim - 1}];` : ''}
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
      const [rest, outer] = [`${name}_rest`, `${name}_outer${axis}`];
      if (axis === axes[0]) {
        lines.push(`const Offset ${name}_at${axis} = Offset(${rest}) * ${scale};`);
      } else {
        lines.push(
          `const Index ${outer} = ${rest} / ${this.hasDivisors ? `g.by[${axis - 1}]` : length};`,
          `const Offset ${name}_at${axis} = Offset(${rest} - ${outer} * ${length}) * ${scale};`,
          `${rest} = ${outer};`,
        );
      }
      lines.push(...this.moving.map((i) => `${name}${i} += ${name}_at${axis} * g.stride${i}[${axis}];`));
    }
    return lines.join('\n');
  }

  /**
   * Evaluates `width` elements at the offsets `at<i>`, and runs `consume` on each with its lane in `k`.
   * `staged` has the text for each leaf that is already loaded.
   */
  evaluate(consume: (value: string) => string, width = this.width, staged?: Map<number, string>): string {
    const { leaves, steps, result } = this.program;
    const loads: string[] = [];
    const lane: string[] = [];
    leaves.forEach((leaf, i) => {
      if (i === 0) return;
      const access = this.accessOf(i, width);
      const offset = access === STRIDED ? `at${i} + k * g.stride${i}[${this.shape.length - 1}]` : `at${i}`;
      let value = leaf.kind === 'constant' ? `leaf${i}` : `leaf${i} + (${offset})`;
      if (staged?.has(i)) {
        value = `canonical(${staged.get(i)})`;
      } else if (leaf.kind === 'view') {
        const type = storedType(leaf.dtype);
        if (access === STRIDED) {
          value = `canonical(*reinterpret_cast<const ${type}*>(${value}))`;
        } else {
          const pack = `Pack<${type}, ${access === VECTOR ? width : 1}>`;
          loads.push(`const ${pack} in${i} = *reinterpret_cast<const ${pack}*>(${value});`);
          value = `canonical(in${i}.lane[${access === VECTOR ? 'k' : 0}])`;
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

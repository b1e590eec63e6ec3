/** Flattens an expression tree, and puts its axes in the order of memory with as few as possible. */
import type { Loop } from '../ir/elementwise.js';
import type { Expression, Leaf, View } from '../ir/expression.js';
import { type Shape, broadcastStrides } from '../ir/shape.js';

/** Back ends take trees up to this size. */
export const MAX_LEAVES = 36;
export const MAX_NODES = 240;

export interface Step {
  readonly loop: Loop;
  /** Values are numbered: first the leaves, then the steps' results. */
  readonly args: number[];
}

export interface Program {
  /** The last axis moves fastest. */
  readonly shape: number[];
  readonly reduced: boolean[];
  /** Leaf 0 is the output. */
  readonly leaves: Leaf[];
  /** For each leaf, a stride on each axis. */
  readonly strides: number[][];
  readonly steps: Step[];
  /** The number of the value to store. */
  readonly result: number;
}

function collect(node: Expression, leaves: Leaf[], inner: Expression[]): void {
  if (node.kind !== 'apply') {
    if (!leaves.includes(node, 1)) leaves.push(node);
  } else if (!inner.includes(node)) {
    for (const arg of node.args) collect(arg, leaves, inner);
    inner.push(node);
  }
}

/** A map follows its output's layout, and a reduction its inputs'. */
function axesBySpeed(shape: Shape, leaves: Leaf[], strides: number[][], isReduction: boolean): number[] {
  const axes: number[] = [];
  for (let axis = 0; axis < shape.length; axis++) if (shape[axis] !== 1) axes.push(axis);
  if (axes.length < 2) return axes;
  const distance = shape.map((_, axis) =>
    isReduction
      ? leaves.reduce((sum, leaf, i) => (i > 0 && leaf.kind === 'view' ? sum + Math.abs(strides[i][axis]) : sum), 0)
      : Math.abs(strides[0][axis]),
  );
  return axes.sort((a, b) => distance[b] - distance[a]);
}

/** `shape` is the index space. An axis on which `out` has size 1 and `shape` more is reduced. */
export function lower(source: Expression, out: View, shape: Shape): Program {
  const leaves: Leaf[] = [out];
  const inner: Expression[] = [];
  collect(source, leaves, inner);
  const numberOf = (node: Expression): number =>
    node.kind === 'apply' ? leaves.length + inner.indexOf(node) : leaves.lastIndexOf(node);
  const steps: Step[] = [];
  for (const node of inner) if (node.kind === 'apply') steps.push({ loop: node.loop, args: node.args.map(numberOf) });

  const full = leaves.map((leaf) => broadcastStrides(leaf.shape, leaf.strides, shape));
  const program: Program = {
    shape: [],
    reduced: [],
    leaves,
    strides: leaves.map(() => []),
    steps,
    result: numberOf(source),
  };
  for (const axis of axesBySpeed(shape, leaves, full, out.shape !== shape)) {
    const last = program.shape.length - 1;
    const isReduced = out.shape[axis] === 1;
    const merges =
      last >= 0 &&
      program.reduced[last] === isReduced &&
      full.every((strides, i) => program.strides[i][last] === strides[axis] * shape[axis]);
    const place = merges ? last : last + 1;
    program.shape[place] = merges ? program.shape[last] * shape[axis] : shape[axis];
    program.reduced[place] = isReduced;
    for (let i = 0; i < leaves.length; i++) program.strides[i][place] = full[i][axis];
  }
  return program;
}

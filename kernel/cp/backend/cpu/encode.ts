/** Writes a program into the command array, as native/cpu/program.cc reads it. */
import type { Loop } from '../../ir/elementwise.js';
import type { Expression, Leaf, View } from '../../ir/expression.js';
import { writeScalar } from '../../ir/scalar.js';
import { type Shape, sizeOf } from '../../ir/shape.js';
import { command, native } from '../native.js';
import { MAX_LEAVES, type Program, lower } from '../program.js';

const CONSTANT_BYTES = 16;
const constants = new Float64Array((CONSTANT_BYTES / 8) * (MAX_LEAVES + 1));
const constantBytes = new DataView(constants.buffer);
const constantsAddress = native.addressOf(constants);

let numbersByKey: Map<string, number> | undefined;
const numbersById: number[] = [];

/** The place in the native table. */
export function numberOfKey(key: string): number {
  numbersByKey ??= new Map(native.loopNames().map((name, i) => [name, i]));
  const number = numbersByKey.get(key);
  if (number === undefined) throw new Error(`the CPU addon has no loop ${key}; run \`cupola setup\` to rebuild it`);
  return number;
}

export const loopNumber = (loop: Loop): number => (numbersById[loop.id] ??= numberOfKey(loop.key));

const HEADER_WORDS = 8;

function addressOf(leaf: Leaf, number: number): number {
  if (leaf.kind !== 'constant') return leaf.kind === 'view' ? leaf.address : leaf.start;
  writeScalar(constantBytes, number * CONSTANT_BYTES, leaf.dtype, leaf.value);
  return constantsAddress + number * CONSTANT_BYTES;
}

function writeHeader(
  ndim: number,
  leaves: number,
  steps: number,
  slots: number,
  result: number,
  source: Expression,
  widest: number,
): void {
  command[0] = ndim;
  command[1] = leaves;
  command[2] = steps;
  command[3] = slots;
  command[4] = result;
  command[5] = source.dtype.itemsize;
  command[6] = widest;
  command[7] = source.cost + 1;
}

function encodeProgram({ shape, reduced, leaves, strides, steps, result }: Program, source: Expression): void {
  let at = HEADER_WORDS;
  let widest = 1;
  for (let axis = 0; axis < shape.length; axis++) {
    command[at++] = shape[axis];
    command[at++] = reduced[axis] ? 1 : 0;
  }
  for (let i = 0; i < leaves.length; i++) {
    const leaf = leaves[i];
    command[at++] = addressOf(leaf, i);
    command[at++] = leaf.kind === 'counter' ? 0 : leaf.dtype.itemsize;
    for (const stride of strides[i]) command[at++] = stride;
    widest = Math.max(widest, leaf.dtype.itemsize);
  }

  // A step's slot is free again after its last use, which keeps the working set in the first-level cache.
  const first = leaves.length;
  const lastUse = new Array<number>(first + steps.length);
  for (let i = 0; i < steps.length; i++) for (const arg of steps[i].args) lastUse[arg] = i;
  const slots = new Array<number>(first + steps.length);
  for (let i = 0; i < first; i++) slots[i] = i;
  const vacant: number[] = [];
  let slotCount = first;
  for (let i = 0; i < steps.length; i++) {
    const { loop, args } = steps[i];
    command[at++] = loopNumber(loop);
    command[at++] = slots[first + i] = vacant.pop() ?? slotCount++;
    for (let k = 0; k < 3; k++) command[at++] = slots[args[k < args.length ? k : 0]];
    for (const arg of args) {
      if (arg < first || lastUse[arg] !== i) continue;
      vacant.push(slots[arg]);
      lastUse[arg] = -1;
    }
    widest = Math.max(widest, loop.output.itemsize);
  }

  writeHeader(shape.length, leaves.length, steps.length, slotCount, slots[result], source, widest);
}

/** Up to here, lowering a tree costs more than computing a shared subtree twice. */
const FLAT_SIZE = 4096;
const FLAT_NODES = 32;
const FLAT_LEAF_WORDS = 3;
const STEP_WORDS = 5;

/** The state of `encodeFlat`. */
const flat = { size: 0, leaves: 0, firstStepSlot: 0, steps: 0, widest: 0 };

/** Returns the slot of the node's value, or -1 if a leaf is neither packed at full size nor a single value. */
function emitFlat(node: Expression): number {
  if (node.dtype.itemsize > flat.widest) flat.widest = node.dtype.itemsize;
  if (node.kind === 'apply') {
    const { args } = node;
    const a = emitFlat(args[0]);
    const b = args.length > 1 ? emitFlat(args[1]) : a;
    const c = args.length > 2 ? emitFlat(args[2]) : a;
    if (a < 0 || b < 0 || c < 0) return -1;
    const at = HEADER_WORDS + 2 + FLAT_LEAF_WORDS * flat.firstStepSlot + STEP_WORDS * flat.steps;
    command[at] = loopNumber(node.loop);
    command[at + 2] = a;
    command[at + 3] = b;
    command[at + 4] = c;
    return (command[at + 1] = flat.firstStepSlot + flat.steps++);
  }
  const isSingle = node.kind === 'constant' || (node.kind === 'view' && node.size === 1);
  if (!isSingle && (node.kind !== 'view' || node.size !== flat.size || !node.isPacked)) return -1;
  const at = HEADER_WORDS + 2 + FLAT_LEAF_WORDS * flat.leaves;
  command[at] = addressOf(node, flat.leaves);
  command[at + 1] = node.dtype.itemsize;
  command[at + 2] = isSingle && flat.size > 1 ? 0 : node.dtype.itemsize;
  return flat.leaves++;
}

/** Writes a small program along one axis straight from its tree, if its layout allows. */
function encodeFlat(source: Expression, out: View, size: number): boolean {
  flat.size = size;
  flat.leaves = flat.steps = flat.widest = 0;
  flat.firstStepSlot = 1 + source.leaves;
  const result = emitFlat(out) < 0 ? -1 : emitFlat(source);
  if (result < 0) return false;
  command[HEADER_WORDS] = size;
  command[HEADER_WORDS + 1] = out.size < size ? 1 : 0;
  writeHeader(1, flat.leaves, flat.steps, flat.leaves + flat.steps, result, source, flat.widest);
  return true;
}

/** `shape` is the index space, as for `lower`. */
export function encode(source: Expression, out: View, shape: Shape): void {
  const size = sizeOf(shape);
  if (size > FLAT_SIZE || source.nodes > FLAT_NODES || !encodeFlat(source, out, size))
    encodeProgram(lower(source, out, shape), source);
}

/** Writes a program into the command array, as native/cpu/program.cc reads it. */
import type { Loop } from '../../ir/elementwise.js';
import type { Expression } from '../../ir/expression.js';
import { writeScalar } from '../../ir/scalar.js';
import { command, native } from '../native.js';
import { MAX_LEAVES, type Program } from '../program.js';

const CONSTANT_BYTES = 16;
const constants = new Float64Array((CONSTANT_BYTES / 8) * (MAX_LEAVES + 1));
const constantBytes = new DataView(constants.buffer);
const constantsAddress = native.addressOf(constants);

let loopNumbers: Map<string, number> | undefined;

export function loopNumber(key: Loop['key']): number {
  loopNumbers ??= new Map(native.loopNames().map((name, i) => [name, i]));
  const number = loopNumbers.get(key);
  if (number === undefined) throw new Error(`the CPU addon has no loop ${key}; run \`cupola setup\` to rebuild it`);
  return number;
}

const HEADER_WORDS = 8;

export function encode({ shape, reduced, leaves, strides, steps, result }: Program, source: Expression): void {
  let at = HEADER_WORDS;
  let widest = 1;
  for (let axis = 0; axis < shape.length; axis++) {
    command[at++] = shape[axis];
    command[at++] = reduced[axis] ? 1 : 0;
  }
  for (let i = 0; i < leaves.length; i++) {
    const leaf = leaves[i];
    if (leaf.kind === 'constant') {
      writeScalar(constantBytes, i * CONSTANT_BYTES, leaf.dtype, leaf.value);
      command[at++] = constantsAddress + i * CONSTANT_BYTES;
    } else {
      command[at++] = leaf.kind === 'view' ? leaf.address : leaf.start;
    }
    command[at++] = leaf.kind === 'counter' ? 0 : leaf.dtype.itemsize;
    for (const stride of strides[i]) command[at++] = stride;
    widest = Math.max(widest, leaf.dtype.itemsize);
  }

  // A step's slot is free again after its last use, which keeps the working set in the first-level cache.
  const first = leaves.length;
  const lastUse: number[] = [];
  steps.forEach(({ args }, i) => args.forEach((arg) => (lastUse[arg] = i)));
  const slotOfStep: number[] = [];
  const slotOf = (value: number): number => (value < first ? value : slotOfStep[value - first]);
  const vacant: number[] = [];
  let slotCount = first;
  steps.forEach(({ loop, args }, i) => {
    slotOfStep[i] = vacant.pop() ?? slotCount++;
    command[at++] = loopNumber(loop.key);
    command[at++] = slotOfStep[i];
    for (let k = 0; k < 3; k++) command[at++] = slotOf(args[k < args.length ? k : 0]);
    args.forEach((arg, k) => {
      if (arg >= first && lastUse[arg] === i && args.indexOf(arg) === k) vacant.push(slotOf(arg));
    });
    widest = Math.max(widest, loop.output.itemsize);
  });

  command[0] = shape.length;
  command[1] = leaves.length;
  command[2] = steps.length;
  command[3] = slotCount;
  command[4] = slotOf(result);
  command[5] = source.dtype.itemsize;
  command[6] = widest;
  command[7] = source.cost + 1;
}

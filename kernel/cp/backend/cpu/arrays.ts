/** The array primitives on the CPU. */
import { realOf } from '../../ir/dtype.js';
import type { View } from '../../ir/expression.js';
import type { ArrayPrimitives, Backend, Implementations } from '../backend.js';
import { matrixLayout } from '../matrix.js';
import { command, finish, native } from '../native.js';
import { lower } from '../program.js';
import { openBlas } from './blas.js';
import { encode, loopNumber } from './encode.js';

function describeMatrices(view: View): number[] {
  const { transposed, leading, batchStride } = matrixLayout(view)!;
  return [view.address, Number(transposed), leading, batchStride * view.dtype.itemsize];
}

export const arrays: Implementations<ArrayPrimitives, Backend> = {
  map(_device, { source, out, isNew }) {
    encode(lower(source, out, out.shape), source);
    finish(native.map(isNew));
  },

  reduce(_device, { source, out, combine }) {
    encode(lower(source, out, source.shape), source);
    finish(native.reduce(loopNumber(combine.key)));
  },

  argReduce(_device, { source, out, largest }) {
    encode(lower(source, out, source.shape), source);
    finish(native.reduce(loopNumber(`${largest ? 'argmax' : 'argmin'}:${source.dtype}`)));
  },

  matmul(_device, { a, b, out }) {
    openBlas();
    const type = [Number(out.dtype.kind === 'c'), Number(realOf(out.dtype).itemsize === 8)];
    command.set([...type, ...out.shape, a.shape[2], ...[a, b, out].flatMap(describeMatrices)]);
    finish(native.matmul());
  },
};

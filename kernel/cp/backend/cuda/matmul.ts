/** Matrix products. cuBLAS gives each matrix of a stack a block of threads, most of which a tiny one leaves idle. */
import { loopOf } from '../../ir/elementwise.js';
import { Apply, type Expression, View } from '../../ir/expression.js';
import type { Primitives } from '../backend.js';
import { gemm } from './cublas.js';
import type { Gpu } from './gpu.js';
import { map } from './map.js';

const MAX_TINY_SIDE = 8;
const MIN_TINY_BATCH = 256;

/** The j-th column or row of each matrix, with size 1 on `axis`. */
const lineOf = ({ memory, dtype, shape, strides, offset }: View, axis: number, j: number): View =>
  new View(memory, dtype, shape.with(axis, 1), strides, offset + j * strides[axis], false);

export function matmul(gpu: Gpu, args: Primitives['matmul']): void {
  const { a, b, out } = args;
  const [batch, m, n] = out.shape;
  const k = a.shape[2];
  if (batch < MIN_TINY_BATCH || Math.max(m, n, k) > MAX_TINY_SIDE) return gemm(gpu, args);
  const apply = (name: 'add' | 'multiply', ...operands: Expression[]): Expression =>
    new Apply(loopOf(name, out.dtype)!, operands, out.shape);
  const terms = Array.from({ length: k }, (_, j) => apply('multiply', lineOf(a, 2, j), lineOf(b, 1, j)));
  map(gpu, { source: terms.reduce((sum, term) => apply('add', sum, term)), out, isNew: true });
}

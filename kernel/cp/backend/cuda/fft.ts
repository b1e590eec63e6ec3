/** Brings a Fourier transform of any layout into the few layouts that cuFFT takes. */
import { type DType, realOf } from '../../ir/dtype.js';
import { loopOf } from '../../ir/elementwise.js';
import { Apply, Constant, type Expression, View } from '../../ir/expression.js';
import { type Shape, packedStrides, sizeOf } from '../../ir/shape.js';
import type { Implementations } from '../backend.js';
import type { FftPrimitives } from '../primitives/fft.js';
import { borrowing } from './borrow.js';
import { correlate } from './correlate.js';
import { MAX_RANK, runPlan } from './cufft.js';
import type { Gpu } from './gpu.js';
import { map } from './map.js';

type Axes = readonly number[];

const reordered = (view: View, order: Axes): View =>
  new View(
    view.memory,
    view.dtype,
    order.map((axis) => view.shape[axis]),
    order.map((axis) => view.strides[axis]),
    view.offset,
    view.writable,
  );

/** The order of axes that puts `last` at the end. */
const endingWith = (view: View, last: Axes): Axes => [
  ...[...view.shape.keys()].filter((axis) => !last.includes(axis)),
  ...last,
];

/** cuFFT wants real data aligned as complex. */
const isUsable = (view: View): boolean => view.isPacked && view.address % (2 * realOf(view.dtype).itemsize) === 0;

function write(gpu: Gpu, out: View, source: Expression): void {
  map(gpu, { source, out, isNew: true });
}

/** Lends `body` a new packed view. */
function withScratch(gpu: Gpu, dtype: DType, shape: Shape, body: (view: View) => void): void {
  const { itemsize } = dtype;
  borrowing(gpu, (borrow) =>
    body(new View(borrow(sizeOf(shape) * itemsize), dtype, shape, packedStrides(shape, itemsize), 0, true)),
  );
}

/** Runs one plan over the last `rank` axes, through copies where a view does not lie as cuFFT needs. */
function overLastAxes(gpu: Gpu, a: View, out: View, rank: number, isInverse: boolean): void {
  if (!isUsable(out)) {
    withScratch(gpu, out.dtype, out.shape, (result) => {
      overLastAxes(gpu, a, result, rank, isInverse);
      write(gpu, out, result);
    });
  } else if (isUsable(a)) {
    const lengths = (a.dtype.kind === 'f' ? a : out).shape.slice(-rank);
    runPlan(gpu, a, out, { lengths, isInterleaved: false, isInverse });
  } else if (a.dtype === out.dtype) {
    write(gpu, out, a);
    overLastAxes(gpu, out, out, rank, isInverse);
  } else {
    withScratch(gpu, a.dtype, a.shape, (copy) => {
      write(gpu, copy, a);
      overLastAxes(gpu, copy, out, rank, isInverse);
    });
  }
}

/** From real or complex values to complex ones, in as many plans as the axes need. */
function toComplex(gpu: Gpu, a: View, out: View, axes: Axes, isInverse: boolean): void {
  const group = axes.slice(-MAX_RANK);
  const order = endingWith(a, group);
  const [from, to] = [reordered(a, order), reordered(out, order)];
  const areLeading = group.every((axis, i) => axis === i);
  if (areLeading && !to.isPacked && a.dtype === out.dtype && isUsable(a) && isUsable(out)) {
    runPlan(gpu, a, out, { lengths: a.shape.slice(0, group.length), isInterleaved: true, isInverse });
  } else {
    overLastAxes(gpu, from, to, group.length, isInverse);
  }
  if (axes.length > MAX_RANK) toComplex(gpu, out, out, axes.slice(0, -MAX_RANK), isInverse);
}

/** Zeroes the imaginary parts at the lowest and the Nyquist frequency. NumPy ignores them, and cuFFT needs them zero. */
function makeHermitian(gpu: Gpu, spectrum: View, length: number): void {
  const real = realOf(spectrum.dtype);
  const bins = spectrum.shape.at(-1)!;
  const shape = [spectrum.size / bins, length % 2 === 0 ? 2 : 1];
  const strides = [bins, bins - 1].map((step) => step * spectrum.dtype.itemsize);
  write(gpu, new View(spectrum.memory, real, shape, strides, real.itemsize, true), new Constant(real, 0));
}

/** Works on a copy, which cuFFT overwrites. The other axes go first, so that only two bins of a line need mending. */
function toReal(gpu: Gpu, a: View, out: View, axes: Axes, isInverse: boolean): void {
  const order = endingWith(a, axes.slice(-1));
  const [from, to] = [reordered(a, order), reordered(out, order)];
  const others = axes.slice(0, -1).map((axis) => order.indexOf(axis));
  withScratch(gpu, a.dtype, from.shape, (spectrum) => {
    if (others.length > 0) toComplex(gpu, from, spectrum, others, isInverse);
    else write(gpu, spectrum, from);
    makeHermitian(gpu, spectrum, to.shape.at(-1)!);
    overLastAxes(gpu, spectrum, to, 1, isInverse);
  });
}

function scaleBy(gpu: Gpu, out: View, scale: number): void {
  const real = realOf(out.dtype);
  const count = (out.size * out.dtype.itemsize) / real.itemsize;
  const parts = new View(out.memory, real, [count], [real.itemsize], out.offset, true);
  write(gpu, parts, new Apply(loopOf('multiply', real)!, [parts, new Constant(real, scale)], parts.shape));
}

export const fft: Implementations<FftPrimitives, Gpu> = {
  fft(gpu, { a, out, axes, isInverse, scale }) {
    (out.dtype.kind === 'f' ? toReal : toComplex)(gpu, a, out, axes, isInverse);
    if (scale !== 1) scaleBy(gpu, out, scale);
  },
  correlate,
};

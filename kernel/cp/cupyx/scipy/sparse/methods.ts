/** Gives sparse matrices their methods, operators and brackets. */
import { ARRAY_MARK } from '../../../backend/backend.js';
import { compareByValue } from '../../../core/array/comparable.js';
import { isLazy, isWeak } from '../../../core/array/convert.js';
import { invoke, publishRoutine } from '../../../core/calls/publish.js';
import { definitionOf, routine } from '../../../core/calls/routine.js';
import { ValueError } from '../../../ir/errors.js';
import { exactValuesOf } from '../../../routines/array/comparison.js';
import { applyInPlace } from '../../../routines/array/operators.js';
import { isNumber } from './elementwise.js';
import { DiaMatrix, SparseMatrix } from './matrix.js';
import { GETTERS, ROUTINES } from './method-routines.js';
import './method-types.js';
import { operate } from './operators.js';
import { listingOf, summaryOf } from './printing.js';

type Self = SparseMatrix;

const listing = definitionOf(routine(['?a'], (a: Self): string => listingOf(a)))!;

/** The order of the entries, duplicates and stored zeros make no difference. */
function contentsOf(a: Self): object {
  const coo = a.tocoo({ copy: true });
  coo.sum_duplicates();
  coo.eliminate_zeros();
  const [row, col, values] = [coo.major, coo.minor, coo.data].map(exactValuesOf);
  return { dtype: a.dtype.name, shape: [...a.shape], row, col, values, is: ARRAY_MARK };
}

compareByValue(SparseMatrix.prototype as Self, contentsOf);

const MEMBERS = {
  ...Object.fromEntries(
    Object.entries(ROUTINES).map(([name, method]) => [name, publishRoutine(name, method, 'operands', true)]),
  ),
  operate,
  update(this: Self, operator: string, value: unknown): boolean {
    const isScaling = ['*', '/'].includes(operator) && (isWeak(value) || (isLazy(value) && isNumber(value)));
    return isScaling && applyInPlace(operator as '*' | '/', this.data, value);
  },
  truth(this: Self): boolean {
    if (this.dtype.kind !== 'b') return true;
    throw new ValueError(
      'the truth value of a boolean sparse matrix is ambiguous; use a.count_nonzero(), or Object.is',
    );
  },
  toString(this: Self): string {
    return invoke('toString', listing, 'operands', [this], false) as string;
  },
  [Symbol.toPrimitive](this: Self, hint: string): string {
    if (hint === 'string') return this.toString();
    throw new TypeError('outside cell syntax, a sparse matrix takes no operators; use a.add, a.dot and their kin');
  },
  [Symbol.for('nodejs.util.inspect.custom')](this: Self): string {
    return this.toString();
  },
  [Symbol.for('Jupyter.display')](this: Self): Record<string, string> {
    return { 'text/plain': summaryOf(this) };
  },
  *[Symbol.iterator](this: Self): Iterator<unknown> {
    const rows = this.tocsr();
    for (let i = 0; i < rows.shape[0]; i++) {
      const row = rows.getitem(i);
      yield row instanceof SparseMatrix ? row.tocsr() : row;
    }
  },
};

for (const name of Reflect.ownKeys(MEMBERS))
  Object.defineProperty(SparseMatrix.prototype, name, { value: Reflect.get(MEMBERS, name) });

for (const [name, getter] of Object.entries(GETTERS))
  Object.defineProperty(SparseMatrix.prototype, name, { get: publishRoutine(name, getter, 'operands', true) });

// `diags` and `eye` give DIA unasked, so undefined would be a riddle.
for (const name of ['indices', 'indptr']) {
  Object.defineProperty(DiaMatrix.prototype, name, {
    get(): never {
      throw new TypeError(`the DIA format has no ${name}; call tocsr(), or build it with { format: 'csr' }`);
    },
  });
}

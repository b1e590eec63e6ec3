import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run, text } from '../support/cells.js';

const SET_UP = 'const { csr_matrix } = cupyx.scipy.sparse; let a = csr_matrix([[1.0, 0], [2, 3]]); let x = cp.ones(2)';

test('sparse matrices in cell syntax', async () => {
  for (const [cell, expected] of [
    ['a.dtype', 'float64'],
    ['csr_matrix([[1, 0], [0, 1]]).multiply(2.0).dtype', 'float64'],
    ['a * (x + 1) - x', '[1. 9.]'],
    ['(x * 2) * a', '[6. 6.]'],
    ['[cp.matmul(a, x), x.matmul(a), a.matmul(x * 2) + 1]', '[1. 5.],[3. 3.],[ 3. 11.]'],
    ['(-a + 2 * a.T / 4).toarray().tolist()', '-0.5,1,-2,-1.5'],
    ['(a ** 2).toarray().tolist()', '1,0,8,9'],
    ['const alias = a; alias *= 2; a.data', '[2. 4. 6.]'],
    ['const old = a; a += a; [a.sum(), old.sum()]', '12.0,6.0'],
    ['x += a; x.tolist()', '2,1,3,4'],
    ["[a[1, 0], a[-1].shape, a[':, 1'].nnz, a[[1, 1, 0], ':'].nnz, a[a > 1]]", '2.0,1,2,1,5,[[2. 3.]]'],
    ['a[0, 1] = 4; a[1, 1] += 1; a[0] *= 2; a.toarray().tolist()', '2,8,2,4'],
    ["a[':, 0'] = x * 5; a.toarray().tolist()", '5,0,5,3'],
    ['[...a].map((row) => row.nnz)', '1,2'],
    ['[a == null, a !== undefined, a ? 1 : 0]', 'false,true,1'],
    ['`${a[0]}`.split("\\n").at(-1)', '  (0, 0)\t1.0'],
    ['if (a != a) 1', /ambiguous/],
    ['a + 1', /would fill the matrix/],
    ['a % 2', /toarray/],
    ['a.tocoo()[0]', /tocsr/],
    ['cp.sum(a)', /csr_matrix/],
  ]) {
    if (expected instanceof RegExp) await assert.rejects(run(SET_UP, cell), expected, cell);
    else assert.equal(await text(SET_UP, cell), expected, cell);
  }
});

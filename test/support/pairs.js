// Pairs of values that every deep comparison must find equal, or different. Each call makes new ones.
import { cp, cupyx, np } from 'cupola';

const { sparse, spatial } = cupyx.scipy;
const twice = (make) => () => [make(), make()];
const varied =
  (make, ...values) =>
  () =>
    values.map((value) => make(value));
const coo = (data, row, col) =>
  sparse.coo_matrix(cp.tuple(cp.array(data), cp.tuple(cp.array(row, cp.int32), cp.array(col, cp.int32))), {
    shape: [2, 2],
  });
const diagonal = (x) => cp.diag(cp.array([1.5, x]));
const turn = (angles) => spatial.transform.Rotation.from_euler('z', angles);

export const equalPairs = {
  copies: twice(() => cp.arange(6).reshape(2, 3)),
  'a strided view and its copy': () => [np.arange(6).reshape(2, 3).T, np.arange(6).reshape(2, 3).T.copy('C')],
  'within lists, objects and maps': twice(() => ({ list: [cp.ones(2)], map: new Map([['k', np.eye(2)]]) })),
  'a reduction and a 0-d array': () => [cp.array([1.5, 1]).sum(), cp.array(2.5)],
  NaN: twice(() => cp.array([NaN, 1.5])),
  booleans: twice(() => cp.array([true, false])),
  'complex values': twice(() => cp.array([cp.complex(1, 2)])),
  'integers beyond 2^53': twice(() => cp.array([2n ** 60n])),
  'empty arrays': twice(() => cp.zeros([0, 3])),
  'sparse matrices': twice(() => sparse.csr_matrix(diagonal(2))),
  'sparse arrays': twice(() => sparse.csc_array(diagonal(2))),
  'diagonal matrices': twice(() => sparse.eye(3)),
  'entries in another order, split or zero': () => [
    coo([1.5, 2], [0, 1], [1, 0]),
    coo([2, 1, 0.5, 0], [1, 0, 0, 1], [0, 1, 1, 1]),
  ],
  rotations: twice(() => turn([[1], [2]])),
};

export const differentPairs = {
  'one value': varied((x) => cp.array([[1, x]]), 2, 3),
  'the last of many values': varied((x) => cp.append(cp.zeros(2000), x), 0, 1e-300),
  'views of one array': () => [...np.arange(4).reshape(2, 2)],
  shapes: varied((shape) => cp.ones(shape), [2, 3], [3, 2]),
  'empty shapes': varied((shape) => cp.ones(shape), [0, 2], [0, 3]),
  'no axis and one': varied((shape) => cp.ones(shape), [], [1]),
  dtypes: varied((dtype) => cp.ones(2, dtype), 'float32', 'float64'),
  'dtypes of empty arrays': varied((dtype) => cp.ones(0, dtype), 'int8', 'uint8'),
  '0-d values': varied((x) => cp.array([x]).sum(), 1.5, 2.5),
  booleans: varied((x) => cp.array([x]), true, false),
  'imaginary parts': varied((x) => cp.array([cp.complex(1, x)]), 2, 3),
  'integers beyond 2^53': varied((x) => cp.array([2n ** 60n + x]), 0n, 1n),
  'within lists and objects': varied((x) => ({ list: [0, { a: cp.full(2, x) }] }), 1.5, 2.5),
  'an array and an empty object': () => [cp.ones(2), {}],
  'sparse values': varied((x) => sparse.csr_matrix(diagonal(x)), 2, 3),
  'sparse positions': varied((col) => coo([1.5], [0], [col]), 0, 1),
  'sparse shapes': varied((n) => sparse.csr_array(cp.zeros([1, n])), 2, 3),
  rotations: varied(turn, 1, 2),
};

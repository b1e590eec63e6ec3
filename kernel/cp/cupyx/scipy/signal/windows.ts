/** SciPy's windows, by name. */
import { type NumberLike, isSeveral, oneOf, toInteger, toItems, toNumber } from '../../../core/arguments.js';
import { type Lazy, force } from '../../../core/convert.js';
import { castTo, counter } from '../../../core/elementwise.js';
import type { NDArray } from '../../../core/ndarray.js';
import { routine } from '../../../core/routine.js';
import { dtypes } from '../../../ir/dtype.js';
import { ValueError, describeValue } from '../../../ir/errors.js';
import { ones } from '../../../routines/creation/from-shape.js';
import { where } from '../../../routines/indexing/where.js';
import {
  absolute,
  add,
  divide,
  maximum,
  multiply,
  power,
  sqrt,
  square,
  subtract,
} from '../../../routines/math/arithmetic.js';
import { less, less_equal } from '../../../routines/math/comparison.js';
import { i0, sinc } from '../../../routines/math/elementary.js';
import { exp } from '../../../routines/math/exponents.js';
import { cos, sin } from '../../../routines/math/trigonometry.js';

type Parameter = NumberLike | readonly NumberLike[] | null;

/** A name, a name and its parameters such as `['tukey', 0.25]`, or the beta of a Kaiser window. */
export type WindowSpec = string | number | readonly [string, ...Parameter[]];

/** The points of a symmetric window of `size`, as distances from its middle. */
interface Points {
  size: number;
  index: Lazy;
  /** In samples. */
  distance: Lazy;
  /** From 0 to 1 at the ends. */
  x: Lazy;
}

interface Window {
  aliases: string[];
  /** The names of its parameters. One with a question mark may be left out. */
  parameters?: string[];
  values: (points: Points, ...parameters: Parameter[]) => Lazy;
}

const cosPi = (x: Lazy, times = 1): Lazy => cos(multiply(x, times * Math.PI));

const cosineSum = ({ x }: Points, weights: readonly number[]): Lazy =>
  weights.map((weight, k) => multiply(k === 0 ? ones(x.node.shape) : cosPi(x, k), weight)).reduce((a, b) => add(a, b));

const fixedCosineSum = (aliases: string[], ...weights: number[]): Window => ({
  aliases,
  values: (points) => cosineSum(points, weights),
});

function generalCosine(points: Points, a: Parameter): Lazy {
  const weights = isSeveral(a) ? toItems(a) : [];
  if (weights.length === 0) throw new ValueError(`a must be a list of weights, not ${describeValue(a)}`);
  return cosineSum(
    points,
    weights.map((weight) => toNumber(weight, 'a weight')),
  );
}

function tukey({ x }: Points, alpha: Parameter = 0.5): Lazy {
  const taper = Math.min(1, toNumber(alpha, 'alpha'));
  if (taper <= 0) return ones(x.node.shape);
  return multiply(add(cosPi(maximum(subtract(x, 1 - taper), 0), 1 / taper), 1), 0.5);
}

function parzen({ distance, size }: Points): Lazy {
  const x = force(divide(distance, size / 2));
  const inner = subtract(1, multiply(multiply(square(x), 6), subtract(1, x)));
  return where(less_equal(distance, (size - 1) / 4), inner, multiply(power(subtract(1, x), 3), 2));
}

const bohman = ({ x }: Points): Lazy =>
  where(less(x, 1), add(multiply(subtract(1, x), cosPi(x)), divide(sin(multiply(x, Math.PI)), Math.PI)), 0);

function kaiser({ x }: Points, beta: Parameter): Lazy {
  const shape = toNumber(beta, 'beta');
  return divide(i0(multiply(sqrt(subtract(1, square(x))), shape)), i0(shape));
}

const generalGaussian = ({ distance }: Points, p: Parameter, sig: Parameter): Lazy =>
  exp(multiply(power(absolute(divide(distance, toNumber(sig, 'the width'))), 2 * toNumber(p, 'p')), -0.5));

function exponential({ index, distance }: Points, center: Parameter = null, tau: Parameter = 1): Lazy {
  const offset = center === null ? distance : absolute(subtract(index, toNumber(center, 'center')));
  return exp(divide(offset, -toNumber(tau, 'tau')));
}

const WINDOWS: Record<string, Window> = {
  barthann: {
    aliases: ['brthan', 'bth'],
    values: ({ x }) => add(subtract(0.62, multiply(x, 0.24)), multiply(cosPi(x), 0.38)),
  },
  bartlett: { aliases: ['bart', 'brt'], values: ({ x }) => subtract(1, x) },
  blackman: fixedCosineSum(['black', 'blk'], 0.42, 0.5, 0.08),
  blackmanharris: fixedCosineSum(['blackharr', 'bkh'], 0.35875, 0.48829, 0.14128, 0.01168),
  bohman: { aliases: ['bman', 'bmn'], values: bohman },
  boxcar: fixedCosineSum(['box', 'ones', 'rect', 'rectangular'], 1),
  cosine: { aliases: ['halfcosine'], values: ({ distance, size }) => cosPi(distance, 1 / size) },
  exponential: { aliases: ['poisson'], parameters: ['center?', 'tau?'], values: exponential },
  flattop: fixedCosineSum(['flat', 'flt'], 0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368),
  gaussian: {
    aliases: ['gauss', 'gss'],
    parameters: ['std'],
    values: (points, std) => generalGaussian(points, 1, std),
  },
  general_cosine: { aliases: ['general cosine'], parameters: ['a'], values: generalCosine },
  general_gaussian: {
    aliases: ['general gaussian', 'general gauss', 'general_gauss', 'ggs'],
    parameters: ['p', 'sig'],
    values: generalGaussian,
  },
  general_hamming: {
    aliases: ['general hamming'],
    parameters: ['alpha'],
    values: (points, alpha) => cosineSum(points, [toNumber(alpha, 'alpha'), 1 - toNumber(alpha, 'alpha')]),
  },
  hamming: fixedCosineSum(['hamm', 'ham'], 0.54, 0.46),
  hann: fixedCosineSum(['han'], 0.5, 0.5),
  kaiser: { aliases: ['ksr'], parameters: ['beta'], values: kaiser },
  lanczos: { aliases: ['sinc'], values: ({ x }) => sinc(x) },
  nuttall: fixedCosineSum(['nutl', 'nut'], 0.3635819, 0.4891775, 0.1365995, 0.0106411),
  parzen: { aliases: ['parz', 'par'], values: parzen },
  triang: {
    aliases: ['triangle', 'tri'],
    values: ({ distance, size }) => subtract(1, divide(distance, Math.ceil(size / 2))),
  },
  tukey: { aliases: ['tuk'], parameters: ['alpha?'], values: tukey },
};

/** Tells a window's description from a list of its values. */
export const isWindowSpec = (value: unknown): value is WindowSpec =>
  typeof value === 'string' || typeof value === 'number' || (Array.isArray(value) && typeof value[0] === 'string');

function lookUp(given: string, count: number): Window {
  const names = Object.keys(WINDOWS);
  const name = names.find((key) => WINDOWS[key].aliases.includes(given)) ?? oneOf(given, 'window', names);
  const { parameters = [] } = WINDOWS[name];
  if (count > parameters.length || count < parameters.filter((parameter) => !parameter.endsWith('?')).length) {
    throw new ValueError(
      `give this window as [${[`'${name}'`, ...parameters].join(', ')}]; it has ${count} parameters here`,
    );
  }
  return WINDOWS[name];
}

/**
 * A window of `Nx` points. It is periodic, for spectra, unless `fftbins` is false: then it is symmetric, for filters.
 * @example cupyx.scipy.signal.get_window(['tukey', 0.25], 64)
 */
export const get_window = routine(
  ['window', 'Nx', 'fftbins'],
  (window: WindowSpec, Nx: NumberLike, fftbins: boolean = true): NDArray => {
    if (!isWindowSpec(window)) {
      throw new ValueError(
        `window must be a name, a list [name, parameters…] or a number, not ${describeValue(window)}`,
      );
    }
    const count = toInteger(Nx, 'Nx');
    if (count < 1) throw new ValueError(`Nx must be at least 1, not ${count}`);
    const [name, ...parameters] =
      typeof window === 'object' ? window : typeof window === 'string' ? [window] : (['kaiser', window] as const);
    const [, stem, suffix] = /^(.*?)(_periodic|_symmetric)?$/s.exec(name)!;
    const { values } = lookUp(stem, parameters.length);
    if (count === 1) return force(ones(1));
    // A periodic window is a symmetric one without its last point.
    const size = (suffix ? suffix === '_periodic' : fftbins) ? count + 1 : count;
    const index = castTo(counter([count], [1]), dtypes.float64);
    const distance = force(absolute(subtract(index, (size - 1) / 2)));
    return force(values({ size, index, distance, x: force(divide(distance, (size - 1) / 2)) }, ...parameters));
  },
);

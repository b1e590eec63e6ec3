// Random arguments, as source text over the names of props.js, so that a failing case reads as code.

export const DTYPES = [
  ...['bool', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'],
  ...['float16', 'float32', 'float64', 'complex64', 'complex128'],
];

export const times = (length, make) => Array.from({ length }, (_, i) => make(i));
export const list = (items) => `[${items.join(', ')}]`;

export function shuffled({ below }, items) {
  const rest = [...items];
  return items.map(() => rest.splice(below(rest.length), 1)[0]);
}

const HUGE = [
  '2 ** 31',
  '2 ** 32 + 1',
  '2 ** 40',
  '2 ** 53 - 1',
  '2 ** 53',
  '2 ** 63',
  '1e308',
  '2n ** 63n',
  '10n ** 400n',
];
const ODD_NUMBERS = ['0', '-0', '-1', '33', '0.5', '-1.5', '5e-324', 'NaN', 'Infinity', '-Infinity', '3n'];
const WRONG_TYPES = [
  ...['null', 'undefined', 'true', 'false', "''", "'x'", "'1'", '[]', '[[]]', '[[1], []]', '[null]', "['x']", '[, 1]'],
  ...['{}', '[{}]', 'new Map()', 'new Date(0)', '() => {}', 'cp.complex(1, 2)', 'cp.float32', 'cp.slice(2)'],
  ...['new ArrayBuffer(3)', 'new DataView(new ArrayBuffer(8))', 'cyclic()', 'nested(33)', 'nested(1e5)'],
  ...['new Array(33).fill(1)', 'new Array(32).fill(1)', 'cp.poly1d([1, 2])', 'cupyx.scipy.sparse.eye(3)'],
  'new (class { valueOf() { return sabotage(1); } })()',
];
const TYPED = ['Uint8Array', 'Uint8ClampedArray', 'Int32Array', 'BigInt64Array', 'Float32Array', 'Float64Array'];

/** Draws the values of one case. Its arrays tend to share a shape and a dtype, so that many calls get past the checks. */
export class Values {
  constructor(random, xp) {
    Object.assign(this, random, { xp });
    this.side = this.pick([1, 2, 3, 3, 4, 5, 9]);
    this.usualShape = this.pick([[this.side], [this.side], [this.side, this.side], this.anyShape(), this.anyShape()]);
    this.usualDType = this.pick([...DTYPES, ...times(6, () => 'float64')]);
  }

  chance(probability) {
    return this.next() < probability;
  }

  /** Calls one of the makers. */
  either(...makers) {
    return this.pick(makers)();
  }

  anyShape() {
    if (this.chance(0.03)) return times(this.pick([31, 32]), (axis) => (axis % 12 ? 1 : 2));
    if (this.chance(0.05)) return [this.pick([17, 64, 129, 1025])];
    return times(this.below(5), () => this.pick([0, 1, 1, 2, 2, 3, 4, 7, this.side, this.side]));
  }

  shape() {
    return this.chance(0.7) ? this.usualShape : this.anyShape();
  }

  huge() {
    return `${this.chance(0.25) ? '-' : ''}(${this.pick(HUGE)})`;
  }

  oddNumber() {
    return this.chance(0.5) ? this.huge() : this.pick(ODD_NUMBERS);
  }

  /** An array with any layout. */
  array({ shape = this.shape(), dtype, fill, xp = this.xp } = {}) {
    dtype ??= this.chance(0.7) ? this.usualDType : this.pick(DTYPES);
    fill ??= this.pick(['small', 'small', 'index', 'unit', 'rising', 'zero', 'wild']);
    const packed = (lengths) => `filled(${xp}, '${dtype}', ${list(lengths)}, '${fill}')`;
    if (shape.length === 0 || shape.length > 8 || this.chance(0.5)) return packed(shape);
    const size = shape.reduce((a, b) => a * b, 1);
    const steps = shape.map(() => this.pick([-2, -1, 0, 1, 3]));
    const reach = (sign) => steps.reduce((sum, step, i) => sum + Math.max(0, sign * step * (shape[i] - 1)), 0);
    const strides = `${list(steps)}.map((step) => step * cp.dtype('${dtype}').itemsize)`;
    return this.either(
      () => `${packed(shape.toReversed())}.T`,
      () => `${packed(shape)}['${shape.map(() => this.pick([':', '::-1'])).join(', ')}']`,
      () => `${packed(shape.with(-1, 2 * shape.at(-1)))}['..., ${this.pick(['1::2', '::-2'])}']`,
      () => `${packed([size + 1])}['1:'].reshape(${list(shape)})`,
      () => `${xp}.broadcast_to(${packed(shape.with(this.below(shape.length), 1))}, ${list(shape)})`,
      () =>
        `${xp}.lib.stride_tricks.as_strided(${packed([reach(1) + reach(-1) + 1])}['${reach(-1)}:'], ${list(shape)}, ${strides})`,
    );
  }

  typed() {
    const fate = this.pick(['shrink', 'detach']);
    return `typed(${this.pick(TYPED)}, ${this.pick([0, 1, this.side, 16])}, ${this.below(4)}, '${fate}')`;
  }

  integers(make = () => this.below(5) - 1) {
    return times(this.pick([1, 2, 2, 3, this.usualShape.length]), make);
  }

  oddArray() {
    return this.either(
      () => `disposed(${this.array()})`,
      () => this.array({ xp: this.pick(['cp', 'np']), shape: this.anyShape() }),
      () => this.array({ dtype: this.pick(['int64', 'uint64', 'int32', 'float64']), fill: 'wild' }),
      () => `${this.xp}.zeros(${list(shuffled(this, ['0', '2 ** 40', this.side].slice(0, 2 + this.below(2))))})`,
      () => `${this.xp}.zeros(${list(shuffled(this, [0, this.side, 2].slice(this.below(2), 2)))})`,
      () => `filled(${this.xp}, 'uint8', [${this.side}], 'small').view('bool')`,
      () => `filled(${this.xp}, 'uint8', [33], 'small')['${this.pick(['1:', ':-1'])}'].view('${this.pick(DTYPES)}')`,
      () => `np.frombuffer(typed(Uint8Array, 32, ${this.below(9)}, 'detach'), '${this.pick(DTYPES)}')`,
      () => this.pick(['again()', `${this.xp}.flip(again())`]),
      () => this.typed(),
      () => `np.asarray(${this.typed()})`,
      () => `sabotage(${this.typed()})`,
      () => `sabotage(np.asarray(${this.typed()}))`,
    );
  }

  /** Something that a careless caller might pass for any parameter. */
  odd() {
    return this.either(
      () => this.oddNumber(),
      () => this.oddNumber(),
      () => this.pick(WRONG_TYPES),
      () => this.pick(WRONG_TYPES),
      () => this.oddArray(),
      () => this.oddArray(),
      () => list(this.integers(() => (this.chance(0.5) ? this.oddNumber() : this.below(4)))),
      () => `shifty(${list(this.integers())}, ${this.below(3)}${this.chance(0.5) ? `, ${this.oddNumber()}` : ''})`,
    );
  }

  /** An odd value that mostly has the form of a fitting one, and so gets further. */
  oddBeside(usual) {
    if (this.chance(0.4)) return this.odd();
    if (usual.includes('filled')) return usual.startsWith('[') ? `[...${usual}, ${this.oddArray()}]` : this.oddArray();
    return /^[-\d.[\], ]+$/.test(usual) ? usual.replace(/-?[\d.]+(?=\]*$)/, this.oddNumber()) : this.odd();
  }

  indexItem() {
    const bound = () => this.pick(['', '', '0', '1', '-1', '2', '-9', '9', '9007199254740993', `-1${'0'.repeat(30)}`]);
    return this.either(
      () => String(this.below(5) - 2),
      () => `'${times(2 + this.below(2), bound).join(':')}'`,
      () => this.pick(["'...'", 'null', "':'", 'true', '[0, 0]', '[]']),
      () => `cp.slice(${times(3, () => this.pick(['null', '1', '-1', this.huge()]))})`,
      () => this.array({ dtype: this.pick(['int64', 'int8', 'uint64']), fill: this.pick(['index', 'small', 'wild']) }),
      () => this.array({ dtype: 'bool', fill: 'index' }),
    );
  }
}

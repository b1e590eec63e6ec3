// Operators, brackets and conditions in cell syntax. One statement must do what its steps do one by one.
import { inspect } from 'node:util';
import { cp, np } from 'cupola';
import { resetRuntime } from '../../../dist/cells/runtime.js';
import { run } from '../../support/cells.js';
import { isInternal } from '../internal-errors.js';
import { sparseMatrix } from '../parameters.js';
import * as props from '../props.js';
import { Values, list, times } from '../values.js';

const ARITHMETIC = '+ - * / + - * / % ** & | ^ << >>'.split(' ');
const BINARY = [...ARITHMETIC, ...'< <= > >= == != === !=='.split(' ')];
const CALLS = ['cp.abs($)', 'cp.sum($)', 'np.sqrt($)', 'cp.where($, v0, 1)', 'sabotage($)', 'Number($)', '[$]'];

Object.assign(globalThis, { sabotage: props.sabotage });

/** Writes one statement twice: as it stands, and with each of its operations in a statement of its own. */
class Statement {
  operands = [];
  steps = [];

  constructor(values) {
    this.v = values;
    this.operand(values.array());
  }

  operand(source) {
    const name = `v${this.operands.push(source) - 1}`;
    return [name, name];
  }

  /** `form` joins the parts' texts. */
  operation(form, ...parts) {
    const name = `t${this.steps.length}`;
    this.steps.push(`const ${name} = ${form(...parts.map((part) => part[1]))};`);
    return [`(${form(...parts.map((part) => part[0]))})`, name];
  }

  array() {
    const { v } = this;
    if (v.chance(0.4)) return ['v0', 'v0'];
    if (v.chance(0.85)) return this.operand(v.array());
    const poly = () => `${v.xp}.poly1d([1, 2, 3])`;
    const flat = () => `${v.array()}.flat`;
    return this.operand(
      v.either(
        () => v.oddArray(),
        () => v.oddArray(),
        () => sparseMatrix(v),
        poly,
        flat,
      ),
    );
  }

  other(depth) {
    const { v } = this;
    if (v.chance(0.6)) return this.expression(depth);
    return this.operand(v.chance(0.35) ? v.odd() : v.pick(['2', '0.5', '-1', 'true', '3n', 'cp.complex(0, 1)', '[1]']));
  }

  index() {
    const { v } = this;
    return times(v.pick([1, 1, 1, 2, 3]), () =>
      v.chance(0.15) ? this.expression(1) : this.operand(v.chance(0.15) ? v.odd() : v.indexItem()),
    );
  }

  expression(depth) {
    const { v } = this;
    if (depth === 0 || v.chance(0.2)) return this.array();
    const [sign, prefix, call] = [BINARY, [...'--+~!'], CALLS].map(v.pick);
    const inner = () => this.expression(depth - 1);
    const binary = (a, b) => `${a} ${sign} ${b}`;
    return v.either(
      ...times(2, () => () => this.operation(binary, inner(), this.other(depth - 1))),
      () => this.operation(binary, this.other(depth - 1), inner()),
      () => this.operation((a) => prefix + a, inner()),
      () => this.operation((a) => call.replace('$', a), inner()),
      () => this.operation((a, ...items) => a + list(items), inner(), ...this.index()),
    );
  }

  /** Returns the two cells. */
  finish() {
    const { v } = this;
    const sign = v.chance(0.5) ? v.pick(ARITHMETIC) : '';
    const [form, ...parts] = v.either(
      () => [(a) => a, this.expression(3)],
      () => [(a) => `${a} ? 1 : 2`, this.expression(2)],
      () => [(a, b) => `${a} ${sign || '+'}= ${b}`, this.array(), this.other(2)],
      () => [
        (a, ...rest) => `void (${a}${list(rest.slice(0, -1))} ${sign}= ${rest.at(-1)})`,
        this.array(),
        ...this.index(),
        this.other(2),
      ],
    );
    const start = `let ${list(this.operands.map((_, i) => `v${i}`))} = operands;`;
    const [whole, last] = [0, 1].map((which) => form(...parts.map((part) => part[which])));
    return [`${start} ${whole}`, `${start} ${this.steps.join(' ')} ${last}`];
  }
}

function contentsOf(value) {
  try {
    props.examine(value);
    if (value instanceof np.ndarray || value instanceof cp.ndarray)
      value = [value.constructor.name, value.dtype.name, value.shape, value.ravel()[':4096'].tolist({ bigint: true })];
    return inspect(value, { maxArrayLength: null, breakLength: Infinity });
  } catch (error) {
    if (isInternal(error)) throw error;
    return error.name;
  }
}

/** Plain values get JavaScript's own operators and brackets, and so its own errors. */
const isJavaScripts = (error) => !error.stack.includes('dist/cp/');

async function outcomeOf(makeOperands, cell) {
  props.forgetArguments();
  const operands = (globalThis.operands = makeOperands());
  let result, refusal;
  try {
    result = await run(cell);
  } catch (error) {
    // As the kernel does after each cell.
    resetRuntime();
    if (isInternal(error) && !isJavaScripts(error)) throw error;
    refusal = isInternal(error) ? new np.ValueError(`JavaScript's own ${error.name}`) : error;
  }
  return { refusal, text: [refusal ? 'refused' : contentsOf(result), ...operands.map(contentsOf)] };
}

async function agree(makeOperands, ...cells) {
  const whole = await outcomeOf(makeOperands, cells[0]);
  const stepwise = await outcomeOf(makeOperands, cells[1]);
  const at = whole.text.findIndex((text, i) => text !== stepwise.text[i]);
  // These destroy the arrays, and the two cells may reach them at different times or not at all.
  const isOpen =
    /shifty|valueOf/.test(makeOperands) || (whole.refusal && stepwise.refusal && /sabotage/.test(cells[0]));
  // A pending value that nothing needs, as for an empty target, is not computed, so its disposed operands go unread.
  // If one is read, AddressSanitizer says so.
  const isUnread = !whole.refusal && /was disposed|was detached/.test(stepwise.refusal);
  if (at >= 0 && !isOpen && !isUnread) {
    const [one, other] = [whole, stepwise].map(
      ({ refusal, text }) => `${text[at].slice(0, 100)} ${refusal?.message ?? ''}`,
    );
    throw new Error(`${at ? `v${at - 1}` : 'the result'} is ${one}, and step by step ${other}`);
  }
  if (whole.refusal) throw whole.refusal;
}

export const scope = { agree };

export const generator = () => (random) => {
  const statement = new Statement(new Values(random, random.pick(['cp', 'np'])));
  const cells = statement.finish().map((cell) => JSON.stringify(cell));
  return `agree(() => ${list(statement.operands)}, ${cells.join(', ')})`;
};

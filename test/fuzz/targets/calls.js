// Calls every function, method, property and class of cp, np and cupyx, with mostly fitting arguments and some odd ones.
import { fitting, sparseMatrix } from '../parameters.js';
import * as props from '../props.js';
import { Values, times } from '../values.js';
import { seeded } from '../../support/random.js';

/** What is left out, and why. */
const LEFT_OUT = [
  // JavaScript's own classes.
  /\.Typed$|Error$|Exception$|Interrupt$/,
  // It opens connections to other processes.
  /^cupyx\.distributed/,
  // It repeats a call as often as it is told to.
  /\.benchmark$/,
  // Devices are never taken away again, so later cases would depend on this one.
  /\.ensure_devices$/,
];

/** The objects whose members are called. */
const RECEIVERS = {
  ndarray: (v) => (v.chance(0.15) ? v.oddArray().replace(/^(sabotage\()?typed.*/, 'np.asarray($&)') : v.array()),
  flat: (v) => `${v.array()}.flat`,
  sparse: sparseMatrix,
  poly1d: (v) => `${v.xp}.poly1d(${v.array({ shape: [v.side], dtype: 'float64' })})`,
  Generator: (v) => `${v.xp}.random.default_rng(1)`,
  RandomState: (v) => `${v.xp}.random.RandomState(1)`,
  MemoryPointer: (v) => `${v.array()}.data`,
  MemoryPool: () => 'cp.cuda.MemoryPool()',
  Device: () => 'cp.cuda.Device(0)',
  Stream: () => 'cp.cuda.Stream()',
  Event: () => 'cp.cuda.Event()',
  PlanCache: () => 'cp.fft.config.get_plan_cache()',
  complex: () => 'cp.complex(1, 2)',
};

const evaluate = (source) => new Function(...Object.keys(props), `return ${source}`)(...Object.values(props));

/** A routine lists its parameters when it refuses a keyword. */
function parametersOf(call) {
  try {
    call({ '': 0 })?.catch?.(() => {});
  } catch (error) {
    return /It takes (.*)/.exec(error.message)?.[1].split(', ');
  }
}

function* functionsIn(owner, path, seen = new Set()) {
  for (const [name, member] of Object.entries(owner)) {
    const here = `${path}.${name}`;
    if (Object(member) !== member || seen.has(member) || LEFT_OUT.some((pattern) => pattern.test(here))) continue;
    seen.add(member);
    if (typeof member === 'function') yield { path: here, callee: () => here, names: parametersOf(member) };
    if (typeof member === 'function' || !member.constructor || member.constructor === Object)
      yield* functionsIn(member, here, seen);
  }
}

/** The members that the published declarations have. Those marked internal are not there. */
function* membersOf(kind, make, isDeclared) {
  const sample = evaluate(make({ __proto__: new Values(seeded(1), 'cp'), chance: () => false, side: 3 }));
  for (let owner = sample; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (name === 'constructor' || owner === Function.prototype || !isDeclared(name)) continue;
      const member = { path: `${kind}.${name}`, callee: (v) => `${make(v)}.${name}` };
      if (get) yield { ...member, form: 'get' };
      if (set) yield { ...member, form: 'set' };
      if (typeof value !== 'function') continue;
      const names = parametersOf(value.bind(evaluate(make(new Values(seeded(2), 'cp')))));
      yield { ...member, names: kind === 'ndarray' ? names?.slice(1) : names };
    }
  }
}

/** Internal names are in camelCase, and public ones in Python's style or JavaScript's own. */
const isPublic = (name) => /^([a-z_\d]+|m?[A-Z]|to[A-Z]\w+|getAsync|getH)$/.test(name) && !/^(operate|place)$/.test(name);

function allCallees() {
  const functions = ['cp', 'np', 'cupyx'].flatMap((name) => [...functionsIn(props[name], name)]);
  const members = Object.entries(RECEIVERS).flatMap(([kind, make]) => [...membersOf(kind, make, isPublic)]);
  // The ufuncs' methods are one piece of code, and would outnumber all else.
  const isRepeat = ({ path }, i) => /\.(reduce|reduceat|accumulate|outer|at)$/.test(path) && i % 7 > 0;
  return [...functions.filter((callee, i) => !isRepeat(callee, i)), ...members, ...members];
}

function argumentsFor(v, { path, names = [] }) {
  const oddness = v.pick([0, 0.15, 0.3, 0.6]);
  const value = (name) => (name !== 'maxiter' && v.chance(oddness) ? v.odd() : fitting(v, name, path));
  const count = Math.min(v.pick([1, 1, 2, 2, 2, 3, 3, 4]), names.length || 3);
  const given = times(v.chance(0.03) ? 0 : count, (i) => value(names[i]));
  const keywords = names
    .slice(count)
    .filter(() => v.chance(1 / (names.length - count + 1)))
    .map((name) => (v.chance(0.03) ? `get ${name}() { return sabotage(${value(name)}); }` : `${name}: ${value(name)}`));
  return [...given, ...(keywords.length > 0 ? [`{ ${keywords.join(', ')} }`] : [])].join(', ');
}

export function generator(match) {
  const callees = allCallees().filter(({ path }) => match.test(path));
  return (random, number) => {
    const callee = callees[number % callees.length];
    const onHost = callee.path.startsWith('np.') || (!callee.path.startsWith('c') && random.next() < 0.5);
    const values = new Values(random, onHost ? 'np' : 'cp');
    const subject = callee.callee(values);
    if (callee.form === 'get') return subject;
    if (callee.form === 'set') return `void (${subject} = ${values.chance(0.5) ? values.odd() : values.array()})`;
    return `${subject}(${argumentsFor(values, callee)})`;
  };
}

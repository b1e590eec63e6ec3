// Launches of custom kernels, benchmarks, and sequences of work on streams, graphs, events, pools and pointers.
import { cp } from 'cupola';
import { isInternal } from '../internal-errors.js';
import { examine } from '../props.js';
import { Values, list, times } from '../values.js';

const kernels = cp.RawModule(`
  struct Pair { int first; float second; };
  extern "C" __global__ void scale(double* out, const double* x, long long n, float factor) {
    if (threadIdx.x < n) out[threadIdx.x] = factor * x[threadIdx.x];
  }
  extern "C" __global__ void mix(void* out, Pair pair, float2 vector, bool flag, unsigned char byte) {
    if (out) *(char*)out = flag ? byte : pair.first + vector.x;
  }`);

/** Their types are fixed, because each new one would be compiled. */
const add = cp.ElementwiseKernel('float64 x, float64 y', 'float64 z', 'z = x + y', 'add');
const first = cp.ElementwiseKernel('raw float64 x', 'float64 z', 'z = x.size() ? x[0] : 0', 'first');
const total = cp.ReductionKernel('float64 x', 'float64 y', 'x', 'a + b', 'y = a', '0', 'total');

/** Goes on after a refusal, as a user does in the next cell. It ends with the streams free and the device working. */
async function inTurn(arrays, ...steps) {
  const [s, t] = [cp.cuda.Stream(), cp.cuda.Stream({ non_blocking: true })];
  const things = { ...arrays, s, t, e: cp.cuda.Event(), f: cp.cuda.Event(), pool: cp.cuda.MemoryPool() };
  things.graph = s.capture(() => things.b.fill(1));
  things.pointer = cp.cuda.alloc(64);
  const attempt = async (step) => {
    try {
      examine(await step(things));
    } catch (error) {
      if (isInternal(error)) throw error;
    }
  };
  try {
    for (const step of steps) await attempt(step);
  } finally {
    for (const stream of [s, t, cp.cuda.Stream.null]) await attempt(() => stream.end_capture());
    cp.cuda.runtime.setDevice(0);
    cp.cuda.Stream.null.use();
  }
  for (const array of [things.a, things.b, things.pinned]) await attempt(() => array);
  let sum;
  try {
    sum = cp.arange(4).sum().item();
  } catch (error) {
    sum = error;
  }
  if (sum !== 6) throw new Error(`the device no longer works: ${sum}`);
}

export const scope = { kernels, add, first, total, inTurn };

const sometimesOdd = (v, usual, chance = 0.12) => (v.chance(chance) ? v.oddBeside(usual) : usual);
const floats = (v) => v.array({ dtype: 'float64' });
const vector = (v) => `filled(cp, 'float64', [${v.side}], 'small')`;
const pointer = (v) => v.pick([vector(v), vector(v), vector(v), floats(v), `${floats(v)}.data`, 'again()', 'null']);

function call(v, callee, positional, keywords) {
  const chosen = Object.entries(keywords).filter(() => v.chance(0.3));
  const options = chosen.map(([name, usual]) => `${name}: ${sometimesOdd(v, usual, 0.4)}`);
  const given = positional.map((usual) => sometimesOdd(v, usual));
  return `${callee}(${[...given, ...(options.length > 0 ? [`{ ${options.join(', ')} }`] : [])].join(', ')})`;
}

const launch = (v, name, args) =>
  call(
    v,
    `kernels.get_function('${name}')`,
    ['[1]', v.pick(['[4]', '[2, 2]', '32']), list(args.map((usual) => sometimesOdd(v, usual)))],
    {
      shared_mem: '16',
      stream: 'cp.cuda.Stream()',
    },
  );

const CHOICES = {
  S: ['$.s', '$.s', '$.s', '$.t', '$.t', 'cp.cuda.Stream.null'],
  E: ['$.e', '$.f'],
  A: ['$.a', '$.b'],
  P: ['$.pointer', '$.pointer', '$.a.data', '$.b.data'],
  H: ['$.pinned', '$.pinned', 'np.ones(8)', 'new Float64Array(8)'],
  N: ['0', '1', '8', '64', '65'],
};

/** A capital after # stands for one of its CHOICES. */
const STEPS = `
  #S.use(); #S.use(); #S.begin_capture(); #S.begin_capture(); ($.graph = #S.end_capture()); ($.graph = #S.end_capture());
  ($.graph = #S.capture(() => #A.fill(2))); #S.capture(() => $.graph.launch()); #S.run(() => #A.sum().item());
  #S.synchronize(); #S.done(); #S.query(); #S.record(#E); #S.wait_event(#E);
  #E.record(#S); #E.synchronize(); #E.done; cp.cuda.get_elapsed_time(#E, #E);
  $.graph.launch(); $.graph.launch(#S); $.graph.upload(#S); $.graph.dispose();
  cp.add(#A, 1, #A); ($.a = cp.add(#A, 1)); ($.b = #A.copy()); #A.dispose(); #A.get(); #A.getAsync(); cp.sort(#A);
  #A.get({ stream: #S, out: #H, blocking: false }); #A.set(#H, #S); ($.a = cp.asarray(#H)); $.pinned.dispose();
  #A.to_device(1); cp.cuda.runtime.setDevice(1); cp.cuda.runtime.deviceSynchronize(); add(#A, 1, #A, { stream: #S });
  #P.memset_async(1, #N, #S); #P.copy_from_device_async(#P, #N, #S); #P.copy_from_host_async(#H, #N, #S);
  #P.copy_to_host_async(#H, #N, #S); ($.pointer = cp.cuda.MemoryPointer(#P.mem, #N)); ($.a = cp.ndarray([2], 'float64', #P));
  ($.pointer = $.pool.malloc(#N)); $.pool.free_all_blocks();
  cupyx.profiler.benchmark(() => #A.fill(0), { n_repeat: 2, n_warmup: 0 })`
  .split(';')
  .map((step) => step.trim());

/** Only an argument is ever odd: a receiver is followed by a dot. */
const step = (v) =>
  v
    .pick(STEPS)
    .replace(/#([A-Z])(\.?)/g, (_, kind, dot) => (!dot && v.chance(0.05) ? v.odd() : v.pick(CHOICES[kind])) + dot);

const KINDS = {
  scale: (v) => launch(v, 'scale', [pointer(v), pointer(v), String(v.side), '0.5']),
  mix: (v) =>
    launch(v, 'mix', [pointer(v), 'new Int32Array(2)', v.pick(['[1, 2]', 'new Float32Array(2)']), 'true', '7']),
  elementwise: (v) =>
    v.chance(0.7)
      ? call(v, 'add', [floats(v), v.pick([floats(v), '2'])], { out: floats(v), block_size: '64', stream: 'null' })
      : call(v, 'first', [floats(v), floats(v)], { size: String(v.side) }),
  reduction: (v) => call(v, 'total', [floats(v)], { axis: '0', keepdims: 'true', out: floats(v), stream: 'null' }),
  benchmark: (v) =>
    call(
      v,
      'cupyx.profiler.benchmark',
      [`tiring(${v.pick(['cp.sum', 'sabotage', 'async () => 1'])})`, list([floats(v)]), '{}', '3'],
      {
        name: "'a'",
        n_warmup: '1',
        max_duration: '1',
        devices: '[0, 1]',
      },
    ),
  sequence: (v) =>
    `inTurn({ a: cp.ones(8), b: cp.ones(8), pinned: cupyx.zeros_pinned(8) }, ${times(3 + v.below(12), () => `($) => ${step(v)}`).join(', ')})`,
};

export function generator(match) {
  const kinds = Object.keys(KINDS).filter((name) => match.test(name));
  return (random, number) => KINDS[kinds[number % kinds.length]](new Values(random, 'cp'));
}

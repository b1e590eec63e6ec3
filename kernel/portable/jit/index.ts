/** Traces a function once for each kind of call, and replays it. */
import type { Backend } from '../../cp/backend/backend.js';
import { optionOf } from '../../cp/core/array/arguments.js';
import { isUnderTape, tapeQueries } from '../../cp/core/schedule/dispatch.js';
import { checkFunction } from '../../cp/ir/errors.js';
import type { NDArray } from '../../cp/core/array/ndarray.js';
import { UNKNOWN } from '../../cp/ir/kinds.js';
import { ANNOUNCED, IDLE, SLOTS, announceArgument, argumentKind, channel, giveKind } from '../../cp/kinds/channel.js';
import { plainNumbers } from '../../cp/core/calls/kinds.js';
import { type Given, isPlainData, toPositions, unfused } from '../arguments.js';
import { isUsers } from '../authors.js';
import { Signature, identityOf } from './signature.js';
import { Survey } from './survey.js';
import { isTracing } from './trace.js';
import { reachOf } from './uses.js';
import { type Call, Variant } from './variant.js';

type Positions = number | readonly number[];

type JitOf<Parameter> = <P extends Parameter[], R>(
  fn: (...args: P) => R,
  static_argnums?: Positions | { static_argnums?: Positions },
) => (...args: { [I in keyof P]: Given<P[I]> }) => R;

/** The first form makes arrays of the parameters that have no type. */
export type Jit = JitOf<NDArray> & JitOf<unknown>;

/** The signatures that one function keeps traces for, and the traces of each. The least recently used goes first. */
const MAX_SIGNATURES = 64;
const MAX_VARIANTS = 8;

/** How many calls in a row may need a new trace before the user is told why. */
const PATIENCE = 12;

export interface Setting {
  /** The device for plain numbers that have no array beside them. */
  home(): Backend;
  /** The current back end, which the function may consult. */
  current(): object;
}

export function compile(setting: Setting, fn: (...args: unknown[]) => unknown, given: unknown): unknown {
  checkFunction(fn, 'jit: fn');
  const statics = toPositions('jit', 'static_argnums', optionOf(given, 'static_argnums') ?? []);
  const traces = new Map<string, Variant[]>();
  let misses = 0;
  /** Whether it calls a routine that takes other steps under a tape, and so needs a trace of its own there. */
  let dependsOnTape = false;
  let hasWarned = false;

  function remember(key: string, first: Variant, others: Variant[]): void {
    traces.delete(key);
    traces.set(
      key,
      others[0] === first ? others : [first, ...others.filter((each) => each !== first)].slice(0, MAX_VARIANTS),
    );
    if (traces.size > MAX_SIGNATURES) traces.delete(traces.keys().next().value!);
  }

  function warn(reason: string): void {
    if (!hasWarned)
      console.warn(`Cupola: jit traces ${fn.name || 'this function'} again at each call, because it ${reason}.`);
    hasWarned = true;
  }

  function traceAnew(key: string, call: Call, variants: Variant[]): unknown {
    const { survey } = call;
    const earlier = variants.find((each) => each.resembles(survey));
    const changed = variants.length > 0 ? survey.names[variants[0].firstMisfit(survey)] : undefined;
    const variant = new Variant(survey, earlier);
    const queries = tapeQueries.count;
    const value = variant.trace(call, earlier);
    dependsOnTape ||= tapeQueries.count > queries;
    if (variant.isLasting)
      remember(
        key,
        variant,
        variants.filter((each) => !variant.supersedes(each)),
      );
    misses++;
    if (variant.obstacle && misses > 2) warn(variant.obstacle);
    if (changed !== undefined && misses > PATIENCE)
      warn(`depends on '${String(changed)}', which keeps changing; pass that as an argument, or update it outside`);
    return giveKind(value, variant.kind);
  }

  /** Plain data stays as it is if the function would notice that it had become an array. */
  function staticsFor(args: unknown[]): number[] {
    const tested = isUsers(fn) ? (reachOf(fn)?.tested ?? []) : [];
    return tested.length > 0 ? [...statics, ...tested.filter((i) => isPlainData(args[i]))] : statics;
  }

  return unfused(function (this: unknown, ...given) {
    if (isTracing()) return fn.apply(this, given);
    const kinds = given.map((arg, i) => (i < SLOTS ? argumentKind(i, arg) : UNKNOWN));
    const unknown = channel.word & ANNOUNCED ? UNKNOWN : plainNumbers.kind;
    channel.word = IDLE;
    const signature = new Signature(given, kinds, unknown, staticsFor(given), setting.home);
    const surveyAgain = (): Survey => new Survey(fn, this, signature.others);
    const run = (args: unknown[]): unknown =>
      fn.apply(
        this,
        args.map((arg, i) => announceArgument(i, arg, kinds[i])),
      );
    const call: Call = { signature, survey: surveyAgain(), surveyAgain, run };
    const key = `${identityOf(setting.current())} ${dependsOnTape && isUnderTape()} ${signature.key}`;
    const variants = traces.get(key) ?? [];
    const fitting = call.survey.obstacle ? undefined : variants.find((each) => each.firstMisfit(call.survey) < 0);
    const replayed = fitting?.replay(call);
    if (!replayed)
      return traceAnew(key, call, fitting ? [fitting, ...variants.filter((each) => each !== fitting)] : variants);
    misses = 0;
    remember(key, fitting!, variants);
    return giveKind(replayed[0], fitting!.kind);
  });
}

/** The caller's end of a call: it announces the kinds of the arguments, and takes that of the result. */
import { INTEGER, UNKNOWN } from '../../../cp/ir/kinds.js';
import { ANNOUNCED, IDLE, SLOTS } from '../../../cp/kinds/channel.js';
import { pathOf } from '../around.js';
import { type Code, code, joined } from '../code.js';
import {
  ADDING_METHODS,
  FOLLOWED_FUNCTIONS,
  FOLLOWED_METHODS,
  KINDS,
  MOVING_METHODS,
  RELAYING_METHODS,
  STORING_FUNCTIONS,
} from '../contract.js';
import { type Ts, ownerOf, ts, unwrap } from '../typescript.js';
import { builtinName, formOfBuiltinCall, mayBeNumber } from './forms.js';
import { foreseenKind } from './recursion.js';
import { blurred, writes } from './stores.js';
import {
  type Advice,
  type Tracker,
  WITHDRAWAL,
  WORD,
  call,
  emptied,
  followedBy,
  isWithinChain,
  thenDo,
} from './tracker.js';

type Call = Ts.CallExpression | Ts.NewExpression;

const isAmong = (names: readonly string[], name: string | undefined): name is string => names.includes(name!);

/** One call's arguments, each with code for its value and its kind once all have been evaluated. */
class Arguments {
  readonly nodes: readonly Ts.Expression[];
  readonly taken: string[] = [];
  private readonly values: Code[] = [];
  private readonly isCalm: boolean;

  constructor(
    private readonly kinds: Tracker,
    node: Call,
  ) {
    this.nodes = node.arguments ?? [];
    this.isCalm = !this.nodes.some(writes);
  }

  /** With `isForLater`, it is needed after the call, which may assign to a variable. */
  valueAt(i: number, isForLater = false): Code {
    const node = this.nodes[i];
    const given = ts.isSpreadElement(node) ? node.expression : node;
    return (this.values[i] ??= this.kinds.valueOf(given, this.taken, this.isCalm && !isForLater));
  }

  kindAt(i: number): Code {
    const node = this.nodes[i];
    if (!this.isCalm) return this.kinds.settled(node, false);
    const kind = this.kinds.of(node);
    return kind.isStable ? kind.code : code`(typeof ${this.valueAt(i)} === "number" ? ${kind.code} : ${UNKNOWN})`;
  }

  /** The effects that announce the arguments after the first `skipped`, and the kinds that are among them. */
  announcement(skipped: number): [effects: Code[], kinds: Map<number, Code>] {
    const spreadAt = this.nodes.findIndex(ts.isSpreadElement);
    const end = Math.min(spreadAt < 0 ? this.nodes.length : spreadAt, SLOTS + skipped);
    const found = new Map<number, Code>();
    for (let i = skipped; i < end; i++) if (mayBeNumber(this.nodes[i])) found.set(i, this.kindAt(i));
    let word = IDLE | ANNOUNCED;
    const varying: Code[] = [];
    for (const [i, kind] of found) {
      const shift = 2 * (i - skipped);
      const known = this.kinds.analysis.fixedKind(this.nodes[i]);
      word = (word & ~(3 << shift)) | ((known ?? INTEGER) << shift);
      if (known === undefined) varying.push(shift > 0 ? code`${kind} << ${shift}` : kind);
    }
    const effects = [...found.keys()].map((i) => call('put', i - skipped, this.valueAt(i)));
    effects.push(`${KINDS}.channel.slots = ${[...found.keys()].reduce((slots, i) => slots | (1 << (i - skipped)), 0)}`);
    effects.push(code`${WORD} = ${joined([String(word), ...varying], ' | ')}`);
    if (spreadAt >= skipped) effects.push(call('announceAll', this.valueAt(spreadAt), spreadAt - skipped));
    return [effects, found];
  }

  /** A list of all the values, for after the call. A spread may be a generator, which must not be walked again. */
  all(): Code {
    const items = this.nodes.map((node, i) =>
      ts.isSpreadElement(node) ? code`...${call('listed', this.valueAt(i))}` : this.valueAt(i),
    );
    return code`[${joined(items, ', ')}]`;
  }
}

/** As `Array.prototype.push.apply` is. */
function isAppliedMutator(callee: Ts.Node): boolean {
  const [, names] = pathOf(callee);
  return isAmong(['call', 'apply'], names.at(-1)) && isAmong([...ADDING_METHODS, ...MOVING_METHODS], names.at(-2));
}

/** For a call that may be one of JavaScript's own: returns the effect that notes what it did, given its result. */
function followBuiltin(
  kinds: Tracker,
  node: Call,
  args: Arguments,
): ((result: string, added: Map<number, Code>) => Code) | undefined {
  const callee = node.expression;
  const [first] = args.nodes;
  const place = kinds.places.ofCall(node);
  const relay = (at: number, name: string, source: Code): void => {
    if (args.nodes.length <= at || args.nodes.some(ts.isSpreadElement)) return;
    const stand = kinds.capture(args.nodes[at]);
    const relayed = kinds.places.budgeted(
      place,
      (spent) => call('relay', spent, JSON.stringify(name), source, stand, args.nodes.length),
      stand,
    );
    kinds.hook(args.nodes[at], (emitted) => code`(0, ${emitted}, ${relayed})`);
    args.taken.push(stand);
    args.valueAt(at, true);
  };
  const name = isAppliedMutator(callee) ? 'method.apply' : builtinName(kinds.rewriter.facts, callee);
  if (isAmong(FOLLOWED_FUNCTIONS, name)) {
    if (args.nodes.length === 0) return undefined;
    if (name === 'Array.from') relay(1, name, args.valueAt(0));
    const all = args.all();
    const blur = isAmong(STORING_FUNCTIONS, name) ? blurred(place, args.valueAt(0), String(UNKNOWN)) : undefined;
    return (result) =>
      kinds.places.budgeted(place, (spent) => call('afterFunction', spent, JSON.stringify(name), result, all), blur);
  }
  if (
    !ts.isCallExpression(node) ||
    !ts.isPropertyAccessExpression(callee) ||
    !isAmong(FOLLOWED_METHODS, callee.name.text)
  )
    return undefined;
  if (callee.expression.kind === ts.SyntaxKind.SuperKeyword) return undefined;
  const method = callee.name.text;
  const [adds, moves] = [ADDING_METHODS, MOVING_METHODS].map((names) => isAmong(names, method));
  // A path stays as it is written, for JavaScript's error messages, unless a resting place needs the owner too.
  const isChained = isWithinChain(callee.expression);
  const path = (adds || moves) && !isChained ? undefined : kinds.pathTo(callee.expression);
  if (isChained && !(path && (adds || moves))) return undefined;
  const owner = path ?? kinds.valueOf(callee.expression, args.taken);
  if (isAmong(RELAYING_METHODS, method)) relay(0, method, owner);
  // A 0-d array that is a key reaches the map as its value.
  if (['get', 'set'].includes(method) && first && !kinds.rewriter.facts.isPrimitive(first)) args.valueAt(0, true);
  const all = args.all();
  return (result, added) => {
    const note = (spent: string): Code => call('afterMethod', spent, JSON.stringify(method), result, owner, all);
    const last = args.nodes.length - 1;
    const isSingle = last === (method === 'set' ? 1 : 0) && added.has(last);
    const isSeveral = !isSingle && args.nodes.some((each) => mayBeNumber(each) || ts.isSpreadElement(each));
    const addsNumbers = adds && (isSingle || isSeveral);
    if (!addsNumbers && !moves) return kinds.places.budgeted(place, note);
    const kind = !addsNumbers ? String(INTEGER) : isSingle ? added.get(last)! : String(UNKNOWN);
    const values = [...args.nodes.keys()].filter((i) => mayBeNumber(args.nodes[i]) && (!isSingle || i === last));
    const areAtHand = !moves && !args.nodes.some(ts.isSpreadElement);
    const blur = blurred(place, owner, kind, areAtHand ? values.map((i) => args.valueAt(i)) : undefined);
    return kinds.places.budgeted(place, note, code`${call('isCollection', owner)} && ${blur}`);
  };
}

export const calls: Advice = (kinds, node) => {
  if (!ts.isNewExpression(node) && (!ts.isCallExpression(node) || formOfBuiltinCall(kinds.rewriter.facts, node)))
    return undefined;
  if (kinds.isCallOfTwin(node) || isWithinChain(node) || ts.isDecorator(node.parent)) return undefined;
  const callee = unwrap(node.expression);
  const method = ts.isPropertyAccessExpression(callee) ? callee.name.text : undefined;
  const args = new Arguments(kinds, node);
  const last = args.nodes.at(-1);

  // An argument's own hooks come first, so that its value is what the callee gets.
  args.nodes.forEach((argument) => mayBeNumber(argument) && kinds.of(argument));
  const builtin = followBuiltin(kinds, node, args);
  const [announcement, added] = args.announcement(method === 'call' ? 1 : 0);
  if (method === 'apply' && args.nodes.length === 2 && !added.has(0))
    announcement.push(call('announceAll', args.valueAt(1), 0));
  const place = builtin
    ? kinds.places.ofCall(node)
    : kinds.places.twinned.has(ownerOf(node))
      ? ''
      : kinds.places.of(node, true);
  // A built-in's effect does the spending.
  const charge = place && !builtin ? call('spend', JSON.stringify(place)) : undefined;
  // Code that runs once ends every rest, so that a hot loop does not cost the next statement its kinds.
  const start = kinds.places.of(node) ? charge : call('wake');
  if (start) announcement.unshift(start);
  const announced = place
    ? [kinds.places.budgeted(place, () => code`(0, ${joined(announcement, ', ')})`, WITHDRAWAL)]
    : announcement;
  if (last)
    kinds.hook(ts.isSpreadElement(last) ? last.expression : last, (emitted) => followedBy(emitted, ...announced));
  // TypeScript puts a class's fields after its call of super, which must be a statement as it stands.
  if (callee.kind === ts.SyntaxKind.SuperKeyword) return undefined;

  const asked = kinds.results.get(node);
  const result = asked || builtin ? kinds.rewriter.temporary() : undefined;
  const effects = builtin ? [builtin(result!, added)] : [];
  const isSummable =
    ts.isCallExpression(node) &&
    added.size === args.nodes.length &&
    args.nodes.every((each) => kinds.of(each).isStable);
  const given = isSummable ? code`(${joined([String(INTEGER), ...added.values()], ' | ')})` : String(UNKNOWN);
  const foreseen = asked && place && ts.isCallExpression(node) ? foreseenKind(kinds, node, place, given) : undefined;
  // The callee may rest before its caller does.
  const returned = (): Code =>
    foreseen && foreseen !== String(UNKNOWN)
      ? code`((${asked!} = ${call('returned', result!)}) === ${UNKNOWN} && typeof ${result!} === "number" ? ${foreseen} : ${asked!})`
      : call('returned', result!);
  if (asked) effects.push(code`${asked} = ${kinds.places.budgeted(place, returned, foreseen)}`);
  // A result that nobody takes could pass for that of a function whose `finally` this call is in.
  else effects.push(kinds.places.budgeted(place, () => WITHDRAWAL, '0'));
  effects.push(...emptied(result ? [result, ...args.taken] : args.taken));
  return (emitted) => {
    const made =
      asked && !last
        ? code`(0, ${start ? [kinds.places.budgeted(place, () => start, '0'), ', '] : ''}${WITHDRAWAL}, ${emitted})`
        : emitted;
    return thenDo(node, result ? code`${result} = ${made}` : made, effects);
  };
};

/** Every wait takes what an async function has left for it, so that no later one can. */
export const waits: Advice = (kinds, node) => {
  if (!ts.isAwaitExpression(node)) return undefined;
  const [asked, value] = [kinds.results.get(node), kinds.rewriter.temporary()];
  const kind = kinds.places.budgeted(
    kinds.places.of(node, true),
    (place) => call('awaited', place, value),
    call('unresolved'),
  );
  return (emitted) =>
    thenDo(node, code`${value} = ${emitted}`, [code`${asked ? `${asked} = ` : ''}${kind}`, `${value} = 0`]);
};

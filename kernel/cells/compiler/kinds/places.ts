/** Names the places in a file that have a budget for following kinds, and writes the code that asks whether one rests. */
import { createHash } from 'node:crypto';
import { UNKNOWN } from '../../../cp/ir/kinds.js';
import { type Code, code } from '../code.js';
import { RELAYING_METHODS, RUNTIME } from '../contract.js';
import { type Ts, isLoop, ts } from '../typescript.js';

/** V8 folds `in` before it inlines, and a comparison only afterwards, when it has already inlined the dead branch. */
export const isAwake = (place: string): string => `"isAwake" in ${place}`;

/** What a resting place that stores under a name does instead. */
export const missed = (place: string): Code => `${place}.stub.isMissed = true`;

export class Places {
  /** The budgets that the code draws on. */
  readonly names = new Set<string>();
  /** The functions that have a twin, which takes over in place of a rest. */
  readonly twinned = new Set<Ts.Node>();
  private id: string | undefined;

  constructor(
    private readonly file: Ts.SourceFile,
    private readonly isCell: boolean,
  ) {}

  /**
   * The name of the budget that a node draws on: its own, or that of its loop or function. Code that runs only once
   * needs none.
   */
  of(node: Ts.Node, isOwn = false): string {
    const region = ts.findAncestor(
      node,
      (each) => isLoop(each) || ts.isFunctionLike(each) || ts.isPropertyDeclaration(each),
    );
    if (!region) return '';
    // A cell that is run again has the places that it had.
    const { fileName, text } = this.file;
    this.id ??= createHash('sha256')
      .update(this.isCell ? text : `${fileName}\n${text}`)
      .digest('hex')
      .slice(0, 8);
    const { pos, end } = isOwn ? node : region;
    return `${RUNTIME}Resting_${this.id}_${pos}_${end}${isOwn ? '' : '_'}`;
  }

  /** `awake` while a place has a budget, and else `resting`. */
  budgeted(place: string, awake: (place: string) => Code, resting: Code = String(UNKNOWN)): Code {
    const spent = awake(JSON.stringify(place));
    if (place) this.names.add(place);
    return place ? code`(${isAwake(place)} ? ${spent} : ${resting})` : spent;
  }

  /** For a function that is written as the callback of `map` or its kin: the place whose rest it shares. */
  ofRelayed(callback: Ts.Node): string {
    const { parent } = callback;
    if (!ts.isCallExpression(parent) || parent.arguments[0] !== callback) return '';
    const method = ts.isPropertyAccessExpression(parent.expression) ? parent.expression.name.text : '';
    return (RELAYING_METHODS as readonly string[]).includes(method) ? this.of(callback, true) : '';
  }

  /** A callback that is written in place rests with its call. */
  ofCall(node: Ts.CallExpression | Ts.NewExpression): string {
    const first = node.arguments?.[0];
    return (first && ts.isFunctionLike(first) && this.ofRelayed(first)) || this.of(node, true);
  }

  /** The place that a function's parameters and results share. */
  ofFunction(node: Ts.Node): string {
    const { body, asteriskToken } = node as Ts.FunctionLikeDeclaration;
    if (!body || asteriskToken || this.twinned.has(node)) return '';
    return this.ofRelayed(node) || this.of(body, true);
  }
}
